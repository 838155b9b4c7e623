"""Generated parts, with true copies of them and near misses."""

import numpy as np
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from sbsr.inputs.meshes import Geometry

AXES = [(0, 0, 0), (90, 0, 0), (0, 90, 0)]


def rod(length, radius, segments):
    return Manifold.cylinder(length, radius, -1, segments, True)


def ring_of(tool, count, radius):
    return sum(
        (tool.translate((radius, 0, 0)).rotate((0, 0, 360 * i / count)) for i in range(count)), Manifold()
    )


def washer(rng, segments=32):
    radius = rng.uniform(3, 20)
    return rod(radius * rng.uniform(0.03, 0.6), radius, segments) - rod(
        99, radius * rng.uniform(0.2, 0.8), segments
    )


def nut(rng, segments=32):
    radius = rng.uniform(3, 20)
    return rod(radius * rng.uniform(0.4, 3), radius, 6) - rod(99, radius * rng.uniform(0.2, 0.7), segments)


def gear(rng, segments=32):
    radius, teeth, width = rng.uniform(10, 30), int(rng.integers(5, 24)), rng.uniform(2, 9)
    tooth = Manifold.cube((radius * rng.uniform(0.2, 0.5), 2 * radius / teeth, width), True)
    return rod(width, radius, segments) + ring_of(tooth, teeth, radius) - rod(99, rng.uniform(1, 5), segments)


def propeller(rng, segments=32):
    """It has a hand, but no third moments and two equal principal spreads."""
    length = rng.uniform(15, 40)
    blade = Manifold.cube((length, rng.uniform(3, 6), 1), True).rotate((rng.uniform(15, 40), 0, 0))
    return rod(8, rng.uniform(6, 8), segments) + ring_of(blade, int(rng.integers(3, 6)), length / 2 + 4.5)


def die(rng, segments=32):
    """All three principal spreads are equal."""
    side = rng.uniform(8, 30)
    bore = rod(99, side * rng.uniform(0.05, 0.2), segments)
    return Manifold.cube([side] * 3, True) - sum((bore.rotate(axis) for axis in AXES), Manifold())


def bracket(rng, segments=32):
    """Blocks and bosses with holes through them. Most have a hand."""
    size = rng.uniform(15, 80) * rng.uniform((0.7, 0.3, 0.05), (1, 1, 0.5))
    body = Manifold.cube(size, True)
    for _ in range(rng.integers(2, 5)):
        sides = size[0] * rng.uniform(0.1, 0.6, 3)
        block = Manifold.cube(sides, True) if rng.random() < 0.6 else rod(sides[0], sides[1] / 2, segments)
        body += block.rotate(AXES[rng.integers(3)]).translate(size * rng.uniform(-0.5, 0.5, 3))
    for _ in range(rng.integers(1, 4)):
        bore = rod(999, size[1] * rng.uniform(0.03, 0.1), segments)
        body -= bore.translate(size * rng.uniform(-0.35, 0.35, 3))
    return body


SYMMETRIC = [washer, nut, gear, die]
FAMILIES = [*SYMMETRIC, propeller, bracket]


def geometry(solid):
    mesh = solid.to_mesh()
    return Geometry(np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, np.int32))


def stretched(solid, rng):
    """3% longer in one dimension."""
    return solid.scale(1 + 0.03 * np.eye(3)[rng.integers(3)])


def drilled(solid, rng, share, blind=False):
    """With one more hole, whose radius is that share of the longest side. A blind one is twice as deep."""
    part = geometry(solid)
    corners = part.vertices[part.faces].astype(float)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    face = rng.choice(len(areas), p=areas / areas.sum())
    side = np.ptp(part.vertices, axis=0).max()
    turn = Rotation.align_vectors(normals[face], [0, 0, 1])[0].as_matrix()
    bore = rod(4 * side * (share if blind else 1), side * share, 16)
    return solid - bore.transform(np.column_stack([turn, rng.dirichlet([9, 9, 9]) @ corners[face]]))


def moved(part, rng, scale=1.0, mirror=False):
    """Turned, shifted and with its faces shuffled, in float32."""
    turn = Rotation.random(random_state=rng).as_matrix() * [-1 if mirror else 1, 1, 1]
    vertices = (part.vertices @ turn.T + rng.uniform(-100, 100, 3)) * scale
    return Geometry(vertices.astype(np.float32), rng.permutation(part.faces))


def subdivided(part, rng):
    """Each face split in three at a random point."""
    inner = np.einsum("fc,fcx->fx", rng.dirichlet([3, 3, 3], len(part.faces)), part.vertices[part.faces])
    new = len(part.vertices) + np.arange(len(inner))
    faces = [np.column_stack([part.faces[:, i], part.faces[:, i - 2], new]) for i in range(3)]
    return Geometry(np.concatenate([part.vertices, inner]), np.concatenate(faces))


def printed(part, form):
    """As a text format with that number format would hold it."""
    return Geometry(np.char.mod(form, part.vertices).astype(np.float64), part.faces)


def plate(bore, segments=32, thickness=3):
    """60 by 40, with one hole of that radius."""
    return Manifold.cube((60, 40, thickness), True) - rod(99, bore, segments).translate((11, 7, 0))


def terrain(other_diagonals):
    """A sheet of bent quads."""
    x, y = np.mgrid[:8, :6].reshape(2, -1)
    vertices = np.column_stack([x, y, np.random.default_rng(0).uniform(0, 0.15, len(x))])
    corner = np.arange(48).reshape(8, 6)[:-1, :-1].ravel()
    quads = np.roll(np.column_stack([corner, corner + 6, corner + 7, corner + 1]), other_diagonals, 1)
    return Geometry(vertices, np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]))
