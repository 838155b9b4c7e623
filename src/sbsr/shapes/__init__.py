"""Procedural 3D models: Y is up and the front faces +Z."""
