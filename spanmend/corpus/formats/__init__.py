"""One module for each file format, and the parts that several share."""
