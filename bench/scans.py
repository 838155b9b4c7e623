"""Simulated scans of a mesh, and the files that scanners and splat trainers write."""

import numpy as np
from scipy.spatial.transform import Rotation

from sbsr.inputs.clouds.formats import SPLAT
from sbsr.render.depth import DEPTH_SPAN, depth_maps
from sbsr.render.surface import prepare
from sbsr.render.views import orbit

Z_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def on_surface(geometry, count, rng):
    """Random points, evenly by area, of a model scaled to a longest side of 1."""
    vertices = (geometry.vertices - geometry.vertices.mean(axis=0)) / np.ptp(geometry.vertices, axis=0).max()
    a, b, c = vertices[geometry.faces.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1).astype(np.float64)
    chosen, (u, v) = rng.choice(len(areas), count, p=areas / areas.sum()), rng.random((2, count, 1))
    return a[chosen] + np.sqrt(u) * (b[chosen] - a[chosen] + v * (c[chosen] - b[chosen]))


def sampled(geometry, count, noise, rng):
    """Heavy-tailed noise, and up to 3% of outliers in a ball around the model."""
    points = on_surface(geometry, count, rng) + noise * rng.standard_t(5, (count, 3)) / 1.3
    return np.concatenate([points, rng.normal(0, 0.8, (int(count * rng.uniform(0, 0.03)), 3))])


def depth_camera(geometry, count, noise, rng):
    """Four to eight views from above the table, row by row, with noise in depth and slightly misaligned."""
    views = rng.integers(4, 9)
    cameras = orbit(np.arange(views) * 360 / views + rng.uniform(0, 90), rng.uniform(0, 50, views))
    surface, parts = prepare(geometry), []
    covered = sum((view.depth < 1).sum() for view in depth_maps(surface, cameras, 100))
    size, length = int(min(14 + 86 * (count / covered) ** 0.5, 1000)), np.ptp(surface.vertices, axis=0).max()
    for view, camera in zip(depth_maps(surface, cameras, size), cameras, strict=True):
        y, x = np.nonzero(view.depth < 1)
        plane = (np.column_stack([x, y]) + 0.5 - size / 2) * (1, -1) / view.scale + view.centre
        depth = (0.5 - view.depth[y, x]) * DEPTH_SPAN + rng.normal(0, noise * length, len(x))
        parts.append(
            Rotation.from_rotvec(rng.normal(0, 0.004, 3)).apply(np.column_stack([plane, depth]) @ camera)
        )
    return np.concatenate(parts) / length


def photogrammetry(geometry, count, noise, rng):
    """Patches up to 20 times as dense as others, two holes, and three clumps of false matches."""
    points = on_surface(geometry, 4 * count, rng)
    texture = np.sin(points @ rng.normal(0, 6, (3, 4)) + rng.uniform(0, 7, 4)).mean(axis=1)
    weights = 20 ** ((texture - texture.min()) / np.ptp(texture))
    for hole in points[:2]:
        weights[np.linalg.norm(points - hole, axis=1) < 0.05] = 0
    points = points[np.argsort(rng.exponential(size=len(points)) / (weights + 1e-12))[:count]]
    clumps = rng.normal(0, 0.7, (3, 1, 3)) + rng.normal(0, 0.02, (3, count // 500, 3))
    return np.concatenate([points + rng.normal(0, noise, points.shape), *clumps])


def voxel_filtered(geometry, count, noise, rng):
    """One point in each cell of a grid, sorted, with z up, in millimetres far from the origin."""
    points = on_surface(geometry, 3 * count, rng) + rng.normal(0, noise, (3 * count, 3))
    cell = 0.04
    while len(kept := np.unique((points // cell) @ [2**34, 2**17, 1], return_index=True)[1]) < count:
        cell *= 0.8
    return points[kept] @ Z_UP * 300 + (5000, -7000, 900)


def splats(geometry, count, noise, rng):
    """Rows of x, y, z and opacity, a third of them faint haze around the model."""
    solid = on_surface(geometry, count, rng) + rng.normal(0, noise, (count, 3))
    haze = on_surface(geometry, count // 2, rng) + rng.normal(0, 0.15, (count // 2, 3))
    opacities = np.concatenate([rng.beta(3, 1, count), rng.beta(1, 25, len(haze))])
    return rng.permutation(np.column_stack([np.concatenate([solid, haze]), opacities]))


KINDS = [sampled, depth_camera, photogrammetry, voxel_filtered, splats]


def write(path, rows, binary=True):
    """Points, or splats if there is a fourth column, in the format that the suffix names."""
    names = [*"xyz", "opacity", "scale_0"][: 5 if rows.shape[1] > 3 else 3]
    if path.suffix == ".splat":
        records = np.zeros(len(rows), SPLAT)
        records["position"], records["colour"][:, 3] = rows[:, :3], 255 * rows[:, 3]
        path.write_bytes(records.tobytes())
        return path
    if rows.shape[1] > 3:
        rows = np.column_stack([rows[:, :3], np.log(rows[:, 3] / (1 - rows[:, 3])), np.full(len(rows), -5)])
    encoding = "binary_little_endian" if binary else "ascii"
    header = {
        ".ply": f"ply\nformat {encoding} 1.0\nelement vertex {len(rows)}\n"
        + "".join(f"property float {name}\n" for name in names)
        + "end_header\n",
        ".off": f"OFF\n{len(rows)} 0 0\n",
        ".pts": f"{len(rows)}\n",
        ".csv": "X,Y,Z\n",
    }.get(path.suffix, "")
    if path.suffix == ".ply" and binary:
        path.write_bytes(header.encode() + rows.astype("<f4").tobytes())
    else:
        line = "v " * (path.suffix == ".obj") + ("," if path.suffix == ".csv" else " ").join(
            ["%.5f"] * len(names)
        )
        path.write_text(header + f"{line}\n" * len(rows) % tuple(rows.ravel().tolist()))
    return path
