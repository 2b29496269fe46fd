"""Campaign storage and input files."""
