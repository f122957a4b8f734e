"""All that touches the JVM. Java objects and exceptions never leave this package."""
