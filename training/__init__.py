"""Reproduces the shipped weights. Not installed with the package."""
