"""What each number of a copy key is. This is part of the index format.

Every length but the first two is in radii. Only those two depend on the model's scale, and none depends on
its position, its rotation or the winding of its faces.
"""

RADIUS = 0
"""The root-mean-square distance of the surface from its centroid, in the file's own numbers."""
MILLIMETRES = 1
"""The length of the file's unit, or 0 if it has none."""
ROUNDING = 2
"""How far the file's number format may have moved a coordinate."""
TRIANGLES = 3

SHAPE = slice(4, 28)
"""Invariants of integrals over the surface, which neither triangulation nor a reflection changes."""
SPREADS = slice(4, 7)
"""The first three of them: the standard deviations along the principal axes, in rising order."""
AREA = 7
"""The next: half the logarithm of the area."""
HAND = slice(28, 36)
"""Invariants whose signs a reflection changes."""

# These describe the welded mesh. They are NaN for a mesh that is too large to weld quickly.
VERTICES = slice(36, 41)
"""Invariants of the set of vertices, whatever faces join them."""
EULER = 41
"""The Euler characteristic, or NaN if the mesh is not a closed manifold."""
PATCHES = 42
"""The number of regions between creases."""
CREASES = 43
"""The length of the creases."""
FACETING = 44
"""The sum of length * angle ** 2 over the other edges, which falls as curves are divided more finely."""

KEY_LENGTH = 45
