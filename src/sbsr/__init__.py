"""Find 3D models from a sketch."""
