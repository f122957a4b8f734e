/** The per-row loops of Python's bridge to Weka. Whole arrays go in and come out. */
package wekahnb.bridge;
