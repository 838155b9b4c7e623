"""Generates clutter around a model, as scenes, engines and slicers leave it.

A style takes a model of longest side 1 that stands on z = 0 about the z axis, and returns the model as it
placed it, and the clutter. The styles in HELD_OUT give the figures in docs/subjects.md.
"""

import itertools

import numpy as np
import trimesh
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from sbsr.inputs.meshes import Geometry
from sbsr.inputs.meshes.geometry import Mesh

UP = np.array([0.0, 0, 1])
TURNS = [0.35, 0.35, 0.2, 0.1]
"""The shares of copies with z up, y up, any axis up and any direction up."""


def joined(meshes):
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces))


def moved(mesh, scale=1, shift=0):
    return Mesh(np.asarray(mesh.vertices) * scale + shift, np.asarray(mesh.faces))


def turned(mesh, matrix):
    return Mesh(mesh.vertices @ matrix.T, mesh.faces)


def standing(mesh):
    low, high = mesh.vertices.min(0), mesh.vertices.max(0)
    return moved(mesh, shift=-np.append((low + high)[:2] / 2, low[2]))


def surface_points(mesh, count):
    return trimesh.sample.sample_surface(
        trimesh.Trimesh(mesh.vertices, mesh.faces, process=False), count, seed=0
    )[0]


def quads(rows, columns, wrap=False):
    grid = np.arange(rows * columns).reshape(rows, columns)
    grid = np.c_[grid, grid[:, 0]] if wrap else grid
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def tube(path, radii, sides):
    """A closed solid with a ring of `sides` corners about each point of a path."""
    path = np.array(path, float)
    along = (path[-1] - path[0]) / np.linalg.norm(path[-1] - path[0])
    x = np.cross([0.0, 1, 0] if abs(along[1]) < 0.9 else UP, along)
    x /= np.linalg.norm(x)
    angles = (np.arange(sides)[:, None] + 0.5) * 2 * np.pi / sides
    ring = np.cos(angles) * x + np.sin(angles) * np.cross(along, x)
    vertices = (path[:, None] + np.broadcast_to(radii, len(path))[:, None, None] * ring).reshape(-1, 3)
    fan = np.array([[0, i, i + 1] for i in range(1, sides - 1)])
    return Mesh(vertices, np.r_[quads(len(path), sides, True), fan[:, ::-1], fan + len(vertices) - sides])


def disc(radius, low, high, sides, top=1.0, at=(0, 0)):
    return tube([[*at, low], [*at, high]], [radius, radius * top], sides)


def box(low, high):
    return moved(disc(0.5**0.5, -0.5, 0.5, 4), np.subtract(high, low), np.add(low, high) / 2)


def ball(radius, at, detail=1):
    return moved(trimesh.creation.icosphere(detail), radius, at)


def hull(points):
    convex = trimesh.convex.convex_hull(points)
    return Mesh(np.asarray(convex.vertices), np.asarray(convex.faces))


def sheet(half, cells, height=lambda x, y: 0 * x):
    x, y = np.meshgrid(*[np.linspace(-half, half, cells + 1)] * 2)
    return Mesh(np.stack([x, y, height(x, y)], -1).reshape(-1, 3), quads(cells + 1, cells + 1))


def solid(mesh):
    """The mesh for boolean operations. Raises `ManifoldError` unless it is watertight."""
    import manifold3d

    vertices, places = np.unique(mesh.vertices, axis=0, return_inverse=True)
    faces = places.ravel()[mesh.faces]
    return manifold3d.Manifold(manifold3d.Mesh(vertices.astype(np.float32), faces.astype(np.uint32)))


def is_watertight(mesh):
    """Two-sided sheets are closed too, but enclose nothing, and a union would delete them."""
    import manifold3d

    try:
        parts = solid(mesh).decompose()
    except manifold3d.ManifoldError:
        return False
    volumes, areas = np.array([(part.volume(), part.surface_area()) for part in parts]).reshape(-1, 2).T
    return areas @ (volumes < 5e-4 * np.ptp(mesh.vertices, axis=0).max() * areas) < 0.02 * areas.sum()


def mesh_of(manifold):
    mesh = manifold.to_mesh()
    return Mesh(np.array(mesh.vert_properties, float), np.array(mesh.tri_verts, int))


def union(meshes):
    import manifold3d

    return mesh_of(manifold3d.Manifold.batch_boolean([solid(mesh) for mesh in meshes], manifold3d.OpType.Add))


def direction(rng):
    return Rotation.random(rng=rng).as_matrix()[0]


def offset(rng, reach):
    return np.append(rng.uniform(-reach, reach, 2), 0)


def spread(rng, low, high):
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def specks(model, rng):
    places = [direction(rng) * spread(rng, 2, 200) for _ in range(rng.integers(1, 6))]
    return model, [moved(box([0, 0, 0], [1, 1, 1]), spread(rng, 0.002, 0.08), place) for place in places]


def debris(model, rng):
    reach = spread(rng, 3, 30)
    places = [direction(rng) * rng.uniform(1.8, reach) for _ in range(rng.integers(5, 40))]
    shards = [Mesh(place + rng.normal(0, 0.01, (3, 3)), np.array([[0, 1, 2]])) for place in places]
    return model, [*shards, ball(rng.uniform(0.02, 0.1), direction(rng) * reach, 2)]


def plane(model, rng):
    half = spread(rng, 0.8, 25)
    floor = sheet(half, rng.choice([1, 1, 4, 30]))
    return model, [moved(floor, [1, rng.uniform(0.8, 1.3), 1], offset(rng, (half - 0.7) / 3))]


def slab(model, rng):
    half = spread(rng, 1, 8)
    floor = disc(half, -spread(rng, 0.005, 0.15), rng.uniform(-0.02, 0.01) + 0.016, rng.choice([4, 4, 48]))
    return model, [moved(floor, [1.4, 1.4, 1], offset(rng, 0.3) - 0.01 * UP)]


def terrain(model, rng):
    half, waves = spread(rng, 1.5, 10), rng.normal(0, 3, (6, 3))
    relief = rng.uniform(0.005, 0.03) * half

    def height(x, y):
        return relief * sum(np.sin((a * x + b * y) / half + c) - np.sin(c) for a, b, c in waves)

    return model, [sheet(half, rng.integers(10, 60), height)]


def tiles(model, rng):
    side, count, thick = rng.uniform(0.4, 1), rng.integers(3, 6), rng.uniform(0.01, 0.05)
    tile = box([0, 0, -thick], [0.98 * side, 0.98 * side, 0])
    return model, [
        moved(tile, 1, [x * side, y * side, 0]) for x, y in itertools.product(range(-count, count), repeat=2)
    ]


def walls(model, rng):
    half, tall, thick = spread(rng, 1, 5), rng.uniform(1.2, 4), rng.choice([1e-4, 0.05])
    sides = [
        box([-half, half, 0], [half, half + thick, tall]),
        box([-half - thick, -half, 0], [-half, half, tall]),
    ]
    return model, [sheet(half, 1), *sides[: rng.integers(1, 3)]]


def cyclorama(model, rng):
    half, radius = spread(rng, 1.2, 6), rng.uniform(0.3, 1.5)
    bend = [
        (half * 0.6 + radius * np.sin(a), radius * (1 - np.cos(a))) for a in np.linspace(0, np.pi / 2, 10)
    ]
    profile = [(-half, 0), *bend, (bend[-1][0], radius + half)]
    return model, [
        Mesh(np.array([[x, y, z] for y, z in profile for x in (-half, half)]), quads(len(profile), 2))
    ]


def dome(model, rng):
    radius = spread(rng, 2, 100)
    sky = ball(radius, offset(rng, radius / 8), rng.integers(1, 4))
    if rng.random() < 0.4:
        sky = Mesh(sky.vertices, sky.faces[sky.vertices[sky.faces, 2].mean(1) > 0]).compact()
    return model, [Mesh(sky.vertices, sky.faces[:, :: rng.choice([1, -1])])]


def room(model, rng):
    half = spread(rng, 1.5, 30)
    inside = disc(half * 1.4, rng.choice([0, -half]), half, rng.choice([4, 4, 24]))
    return model, [moved(Mesh(inside.vertices, inside.faces[:, ::-1]), 1, offset(rng, half / 4))]


def convex_hull(model, rng):
    return model, [moved(hull(model.vertices), rng.choice([1, 1, 1.01, 1.05]))]


def box_collider(model, rng):
    margin = rng.choice([0, 0.005, 0.03])
    return model, [box(model.vertices.min(0) - margin, model.vertices.max(0) + margin)]


def coarse_hull(model, rng):
    directions = Rotation.random(rng.integers(30, 80), rng=rng).as_matrix()[:, 0]
    return model, [moved(hull(model.vertices[(model.vertices @ directions.T).argmax(0)]), 1.02, -0.01 * UP)]


def compound_collider(model, rng):
    points = np.r_[model.vertices, surface_points(model, 3000)]
    ordered = points[points[:, np.ptp(points, axis=0).argmax()].argsort()]
    return model, [
        hull(part + rng.normal(0, 1e-4, part.shape)) for part in np.array_split(ordered, rng.integers(2, 5))
    ]


def lower_detail(model, rng):
    vertices, places = np.unique(
        np.rint(model.vertices * (cells := rng.integers(8, 25))), axis=0, return_inverse=True
    )
    faces = places.ravel()[model.faces]
    return model, [Mesh(vertices / cells, faces[(faces != np.roll(faces, 1, 1)).all(1)]).compact()]


def level_chain(model, rng):
    """Two more levels, each with its vertices at the mean of those in a cell."""
    levels = []
    for cells in rng.uniform(14, 30) * np.array([1, 0.5]):
        places = np.unique(np.floor(model.vertices * cells), axis=0, return_inverse=True)[1].ravel()
        vertices = (
            np.c_[*(np.bincount(places, column) for column in model.vertices.T)]
            / np.bincount(places)[:, None]
        )
        faces = places[model.faces]
        levels.append(Mesh(vertices, faces[(faces != np.roll(faces, 1, 1)).all(1)]))
    return model, levels


def footprint(model):
    return max(np.linalg.norm(model.vertices[:, :2], axis=1).max(), 0.25)


def round_base(model, rng):
    radius = footprint(model) * rng.uniform(0.75, 1.5)
    return model, [disc(radius, -rng.uniform(0.04, 0.14), 0.004, rng.integers(24, 65), rng.choice([1, 0.92]))]


def angular_base(model, rng):
    radius = footprint(model) * rng.uniform(1.1, 1.7)
    return model, [disc(radius, -rng.uniform(0.03, 0.2), 0.004, rng.choice([4, 6, 8]), rng.choice([1, 0.9]))]


def stepped_base(model, rng):
    radius, step, sides = footprint(model) * rng.uniform(1, 1.4), rng.uniform(0.03, 0.07), rng.choice([4, 40])
    steps = [disc(radius * 1.15, -2 * step, -0.9 * step, sides), disc(radius, -step, 0.004, sides)]
    return model, [moved(part, [1, 0.8, 1]) for part in steps]


def scenic_base(model, rng):
    radius = footprint(model) * rng.uniform(1, 1.4)
    base = union([disc(radius, -0.08, 0.004, 48, 0.93)])
    return model, [base, *(ball(rng.uniform(0.01, 0.035), offset(rng, radius * 0.6)) for _ in range(12))]


def brim(model, rng):
    feet = model.vertices[model.vertices[:, 2] < 0.03] * [1, 1, 0]
    pad = disc(rng.uniform(0.06, 0.2), -0.001, spread(rng, 0.003, 0.02), 16).vertices
    return model, [hull((feet[:: len(feet) // 200 + 1, None] + pad).reshape(-1, 3))]


def overhangs(model, rng, lift, count, tilt=0.8):
    """The model tilted and lifted, and about `count` points of its underside."""
    if rng.random() < tilt:
        model = standing(turned(model, Rotation.from_euler("xy", rng.uniform(-0.8, 0.8, 2)).as_matrix()))
    model = moved(model, 1, lift * UP)
    points = surface_points(model, 6000)
    points = points[points[:, 2].argsort()]
    shadow = len(np.unique(np.floor(points[:, :2] * 40) @ [1, 1000])) / 1600
    pitch = max((shadow / count) ** 0.5, 0.035)
    points = points[np.unique(np.floor(points[:, :2] / pitch) @ [1, 1000], return_index=True)[1]]
    return model, points[points[:, 2] > 0.04], pitch


def raft(points, rng, thick):
    pad = disc(rng.uniform(0.03, 0.08), 0, thick, 12, 1.3).vertices
    return hull((points[:, None] * [1, 1, 0] + pad).reshape(-1, 3))


def braces(tops, rng, radius, sides):
    pairs = {tuple(sorted(pair)) for pair in cKDTree(tops[:, :2]).query(tops[:, :2], 2)[1].tolist()}
    for a, b in (tops[list(pair)] for pair in sorted(pairs) if pair[1] < len(tops)):
        rise = np.linalg.norm((a - b)[:2])
        for z in np.arange(0.04, min(a[2], b[2]) - rise, rng.uniform(0.12, 0.25)):
            yield tube([[*a[:2], z], [*b[:2], z + rise]], radius, sides)


def resin_pillars(model, rng):
    model, points, _ = overhangs(model, rng, rng.uniform(0.08, 0.2), rng.integers(20, 150))
    radius, sides, thick = rng.uniform(0.005, 0.014), rng.integers(4, 13), rng.uniform(0.01, 0.03)
    tops = points - [0, 0, 0.045] + rng.normal(0, rng.choice([0, 0.012]), points.shape) * [1, 1, 0]
    parts, feet = [], rng.random() < 0.5
    for point, top in zip(points, tops, strict=True):
        parts += [tube([[*top[:2], thick / 2], top], radius, sides)]
        parts += [tube([top - 0.003 * UP, point + 0.004 * UP], [radius, radius / 3], sides)]
        parts += [disc(radius * 5, 0, thick, 4, at=top[:2])] * feet
    parts += braces(tops, rng, 0.7 * radius, sides) if rng.random() < 0.6 else []
    return model, parts + [raft(tops, rng, thick)] * (not feet)


def resin_jointed(model, rng):
    """Pillars on cones, with a ball at each joint and a slanted head."""
    model, points, _ = overhangs(model, rng, rng.uniform(0.1, 0.18), rng.integers(15, 80))
    radius, sides, parts = rng.uniform(0.006, 0.012), rng.choice([8, 16, 24]), []
    joints = points + [0.03 * direction(rng) * [1, 1, 0] - 0.04 * UP for _ in points]
    for point, joint in zip(points, joints, strict=True):
        parts += [
            disc(3 * radius, 0.015, 0.04, sides, 0.35, joint[:2]),
            tube([[*joint[:2], 0.03], joint], radius, sides),
        ]
        parts += [
            ball(radius * 1.1, joint),
            tube([joint, point], [radius, radius * 0.4], sides),
            ball(radius * 0.6, point),
        ]
    return model, [raft(joints, rng, 0.02), *parts, *braces(joints, rng, radius * 0.8, sides)]


def forks(points, pitch):
    cells = np.floor(points[:, :2] / pitch) @ [1, 1000]
    return [points[cells == cell] for cell in np.unique(cells)]


def resin_trees(model, rng):
    model, points, pitch = overhangs(model, rng, rng.uniform(0.14, 0.25), rng.integers(30, 140))
    radius, sides, parts = rng.uniform(0.008, 0.018), rng.integers(5, 11), []
    for group in forks(points, pitch * rng.uniform(2, 3)):
        fork = np.append(group[:, :2].mean(0), group[:, 2].min() - 0.09)
        parts += [tube([fork * [1, 1, 0], fork + 0.01 * UP], [radius * 1.3, radius], sides)]
        parts += [tube([fork, point + 0.004 * UP], [radius * 0.7, radius * 0.25], sides) for point in group]
    return model, parts + [raft(points, rng, 0.015)] * (rng.random() < 0.7)


def organic_trees(model, rng):
    """Curved branches that thicken towards the bed."""
    model, points, pitch = overhangs(model, rng, rng.choice([0, 0.12]), rng.integers(25, 70), 1)
    radius, parts = rng.uniform(0.018, 0.03), []
    for group in forks(points, pitch * 3):
        root = np.append(group[:, :2].mean(0), 0)
        for point in group:
            t = np.linspace(0, 1, rng.integers(6, 14))[:, None]
            path = root + (point + 0.004 * UP - root) * np.c_[t**2, t**2, t]
            parts.append(tube(path, np.interp(t[:, 0], [0, 0.85, 1], [radius, 0.01, 0.005]), 10))
        parts.append(disc(radius * 1.8, -0.005, 0.008, 16, at=root[:2]))
    return model, parts


def fdm_pillars(model, rng):
    model, points, pitch = overhangs(model, rng, rng.choice([0, 0, 0.05]), rng.integers(25, 120), 1)
    half, gap = min(pitch * rng.uniform(0.12, 0.3), 0.02), rng.choice([-0.004, 0.004])
    return model, [box([x - half, y - half, 0], [x + half, y + half, z - gap]) for x, y, z in points]


def fdm_walls(model, rng):
    model, points, pitch = overhangs(model, rng, rng.choice([0, 0.06]), rng.integers(60, 200), 1)
    half, parts = rng.uniform(0.002, 0.005), []
    for x, y, z in points:
        x, y = np.floor(np.array([x, y]) / pitch) * pitch
        parts.append(box([x - 0.001, y + pitch / 2 - half, 0], [x + pitch, y + pitch / 2 + half, z + 0.003]))
    return model, parts


def fdm_grid(model, rng):
    model, points, pitch = overhangs(model, rng, 0.04, rng.integers(40, 120), 1)
    half, parts = rng.uniform(0.002, 0.004), [raft(points, rng, 0.012)]
    for point in points:
        centre = np.append((np.floor(point[:2] / pitch) + 0.5) * pitch, 0)
        for reach in ([pitch * 0.51, half, 0], [half, pitch * 0.51, 0]):
            parts.append(box(centre - reach + 0.005 * UP, centre + reach + (point[2] + 0.003) * UP))
    return model, parts


def together(*styles):
    def style(model, rng):
        model, clutter = styles[0](model, rng)
        for other in styles[1:]:
            floor = min(
                mesh.vertices[:, 2].min() for mesh in [model, *clutter] if abs(mesh.vertices).max() < 2
            )
            clutter += [moved(mesh, 1, floor * UP) for mesh in other(model, rng)[1]]
        return model, clutter

    style.__name__ = "+".join(part.__name__ for part in styles)
    return style


def fused(inner):
    def style(model, rng):
        return inner(model, rng)

    style.__name__, style.fuses = f"fused_{inner.__name__}", True
    return style


TUNING = {
    "strays": [specks],
    "floors": [plane, slab, terrain, walls],
    "domes": [dome],
    "colliders": [convex_hull, box_collider, compound_collider],
    "lower-detail": [lower_detail],
    "bases": [round_base, angular_base, brim],
    "supports": [resin_pillars, resin_trees, fdm_pillars, fdm_walls],
    "combined": [together(plane, dome, specks), together(round_base, slab)],
    "fused-bases": [fused(round_base)],
    "fused-supports": [fused(resin_pillars), fused(resin_trees), fused(fdm_walls)],
}
HELD_OUT = {
    "strays": [debris],
    "floors": [tiles, cyclorama],
    "domes": [room],
    "colliders": [coarse_hull],
    "lower-detail": [level_chain],
    "bases": [stepped_base, scenic_base],
    "supports": [resin_jointed, organic_trees, fdm_grid],
    "combined": [together(convex_hull, terrain, debris), together(angular_base, cyclorama, dome)],
    "fused-bases": [fused(stepped_base), fused(angular_base)],
    "fused-supports": [fused(resin_jointed), fused(organic_trees), fused(fdm_pillars)],
}


def cluttered(geometry, style, rng, up="y"):
    """A model's copy with clutter, and the model alone as it lies there. `up` is the given model's up axis.

    The copy has any scale and place and no names. In a quarter the shells are in random order.
    A style that fuses needs a watertight model.
    """
    y_up = Rotation.from_euler("x", -90, degrees=True).as_matrix().round()
    model = Mesh(geometry.vertices.astype(float), geometry.faces)
    model = standing(turned(model, y_up.T) if up == "y" else model)
    model, fuses = moved(model, 1 / np.ptp(model.vertices, axis=0).max()), hasattr(style, "fuses")
    model, clutter = style(model, rng)
    parts = [model, *clutter][:: rng.choice([1, 1, -1])]
    if rng.random() < 0.25:
        parts = [parts[i] for i in rng.permutation(len(parts))]
    whole = union(parts) if fuses else joined(parts)
    odd = Rotation.create_group("O")[int(rng.integers(24))].as_matrix().round()
    turn = [np.eye(3), y_up, odd, Rotation.random(rng=rng).as_matrix()][rng.choice(4, p=TURNS)]
    scale, shift = spread(rng, 0.01, 500), rng.normal(0, 1, 3)
    placed = (moved(turned(mesh, turn), scale, shift * scale) for mesh in (whole, model))
    return tuple(Geometry(mesh.vertices.astype(np.float32), mesh.faces) for mesh in placed)
