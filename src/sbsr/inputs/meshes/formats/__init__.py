"""One module per format. Each has `read(source)`, and raises rather than give part of a model."""
