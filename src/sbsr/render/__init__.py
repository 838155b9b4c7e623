"""Meshes to line drawings and shaded pictures."""
