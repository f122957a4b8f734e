"""What every other package stands on: errors, safe writes, downloads, options and compiling."""
