"""Compiled kernels, built from src/_native. They compute; the modules that call them allocate."""
