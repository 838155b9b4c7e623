"""Meshes to line drawings and shaded pictures. OpenGL is loaded only when something is drawn."""
