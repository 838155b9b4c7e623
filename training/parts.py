"""Parts that look printable, made by adding and cutting blocks, rounds and holes."""

import numpy as np
from manifold3d import CrossSection, Manifold
from numpy.typing import NDArray

from sbsr.inputs.meshes import Geometry

Generator = np.random.Generator
TURNS = [(0, 0, 0), (90, 0, 0), (0, 90, 0)]


def part(rng: Generator) -> Geometry:
    body, symmetric = _block(2, rng), rng.random() < 0.5
    while body.is_empty():
        body = _block(2, rng)
    added, cut = rng.integers(4), rng.integers(1, 6)
    for step in range(added + cut):
        low, high = np.reshape(body.bounding_box(), (2, 3))
        size = (high - low).max()
        if step < added:
            tool, places = _block(size * rng.uniform(0.35, 1), rng), [0, 0.5, 0.5, 1, rng.random()]
        elif rng.random() < 0.55:
            tool, places = _drills(size, rng), [0.12, 0.25, 0.5, 0.5, 0.75, 0.88]
        else:
            tool = _block(size * rng.uniform(0.2, 0.9), rng).scale((1, 1, rng.choice([1, 8])))
            places = [0, 0.5, 0.5, 1]
        tool = tool.rotate(TURNS[rng.choice(3, p=[0.5, 0.25, 0.25])])
        tool = tool.translate(tuple(low + (high - low) * rng.choice(places, 3)))
        if symmetric:
            tool += tool.mirror((1, 0, 0))
        changed = body + tool if step < added else body - tool
        if changed.volume() > 0.3 * body.volume() and len(changed.decompose()) == 1:
            body = changed
    mesh = body.to_mesh()
    return Geometry(np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, np.int32))


def _drills(size: float, rng: Generator) -> Manifold:
    """One, or a pattern of two or four."""
    drill = Manifold.cylinder(4 * size, size * rng.choice([0.025, 0.04, 0.06, 0.15]), -1, 20, True)
    if rng.random() < 0.6:
        return drill
    shift, count = size * rng.uniform(0.12, 0.3), rng.choice([2, 4])
    drill = drill.translate((shift, shift * (count == 4), 0))
    return sum((drill.rotate((0, 0, 360 * i / count)) for i in range(count)), Manifold())


def _block(size: float, rng: Generator) -> Manifold:
    sides: NDArray[np.float64] = size * rng.uniform(0.25, 1, 3) * (1, 1, rng.choice([0.15, 0.4, 1]))
    x, y, z = sides.tolist()
    return _profile(x, y, rng).extrude(z).translate((0, 0, -z / 2))


def _profile(x: float, y: float, rng: Generator) -> CrossSection:
    match rng.integers(7):
        case 0 | 1:
            return CrossSection.square((x, y), True)
        case 2:
            radius = min(x, y) * rng.uniform(0.1, 0.49)
            core = CrossSection.square((x - 2 * radius, y - 2 * radius), True)
            return core.offset(radius, quality=int(rng.choice([4, 24])))
        case 3:
            return CrossSection.circle(max(x, y) / 2, int(rng.choice([6, 32, 32])))
        case 4:
            ends = [CrossSection.circle(y * rng.uniform(0.2, 0.5), 24) for _ in range(2)]
            return CrossSection.batch_hull([ends[0].translate((-x / 2, 0)), ends[1].translate((x / 2, 0))])
        case 5:
            corners = rng.choice([-0.5, -0.5, -0.2, 0.1, 0.5, 0.5], (9, 2)) * (x, y)
            return CrossSection.hull_points(corners + rng.normal(0, 1e-4, (9, 2)))
    outer = _profile(x, y, rng)
    ring = outer - outer.offset(-min(x, y) * rng.uniform(0.06, 0.3))
    gap = CrossSection.square((x * rng.uniform(0.3, 2), 2 * y), True)
    return ring - gap.translate((x * rng.choice([0, 0, 0.8]), y)) if rng.random() < 0.7 else ring
