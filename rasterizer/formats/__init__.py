"""One module for each file format read or written."""
