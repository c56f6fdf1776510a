"""One module per output format, each a function of the Report."""
