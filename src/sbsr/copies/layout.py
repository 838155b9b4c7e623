"""What each number of a copy key is. This is part of the index format."""

RADIUS = 0
"""The root-mean-square distance of the surface from its centroid, in the file's own numbers."""
MILLIMETRES = 1
"""The length of the file's unit, or 0 if it has none."""
ROUNDING = 2
"""How far the file's number format may have moved a coordinate, as a share of the radius."""
SHAPE = slice(3, 27)
"""Invariants to position, rotation, scale and reflection. The first three are the principal spreads."""
SPREADS = slice(3, 6)
HAND = slice(27, 35)
"""Invariants to position, rotation and scale whose signs a reflection changes."""
KEY_LENGTH = 35
