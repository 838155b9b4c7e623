"""Shape histograms of point clouds, after Ankerst et al. 1999. Importing this module loads Numba."""

import numpy as np
from numpy.typing import NDArray

from sbsr.jit import jit

Points = NDArray[np.float64]
SPHERE_TOLERANCE = 1e-7
SPHERE_ROUNDS, SPHERE_STEPS = 40, 1000


def shape_histogram(points: Points, shells: int, sectors: int, spacing: float) -> NDArray[np.float32]:
    """The share of a cloud in each bin once it is thinned to `spacing` radii, whatever its pose and size."""
    points = normalise(points)
    counts = count_bins(normalise(points[thin(points, spacing)]), shells, sectors)
    shares: NDArray[np.float32] = (counts.ravel() / counts.sum()).astype(np.float32)
    return shares


def normalise(points: Points) -> Points:
    """On its principal axes, the longest along x, with the unit sphere as its bounding sphere.

    The paper leaves the signs of the axes open. Here each points towards the cloud's longer tail.
    """
    centred = points - points.mean(axis=0)
    aligned = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1]
    aligned /= np.abs(aligned).max() or 1
    aligned *= np.where(np.einsum("ij,ij,ij->j", aligned, aligned, aligned) < 0, -1, 1)
    aligned -= bounding_centre(aligned)
    scaled: Points = aligned / (np.sqrt(np.einsum("ij,ij->i", aligned, aligned).max()) or 1)
    return scaled


@jit(inline="always")
def _squared_distance(points: Points, i: int, x: float, y: float, z: float) -> float:
    squared: float = (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 + (points[i, 2] - z) ** 2
    return squared


@jit()
def bounding_centre(points: Points) -> tuple[float, float, float]:
    """The centre of the smallest sphere around points (n, 3).

    It is the weighted mean about which the points' weighted variance is largest. Only a few points have any
    weight, so each round adds the farthest to a small core, and then moves weight from the core's nearest
    point to its farthest, by the best amount, until they are equally far.
    """
    core, weights = np.zeros(SPHERE_ROUNDS + 1, np.intp), np.zeros(SPHERE_ROUNDS + 1)
    weights[0] = 1
    x, y, z, most = points[0, 0], points[0, 1], points[0, 2], 0.0
    for size in range(1, SPHERE_ROUNDS + 1):
        reach = 0.0
        for i in range(len(points)):
            squared = _squared_distance(points, i, x, y, z)
            if squared > reach:
                core[size], reach = i, squared
        if reach <= most * (1 + SPHERE_TOLERANCE):
            break
        for _ in range(SPHERE_STEPS):
            near, far, least, most = 0, 0, np.inf, 0.0
            for i in range(size + 1):
                squared = _squared_distance(points, core[i], x, y, z)
                if squared > most:
                    far, most = i, squared
                if weights[i] > 0 and squared < least:
                    near, least = i, squared
            if most - least <= SPHERE_TOLERANCE * most:
                break
            a, b = points[core[near]], points[core[far]]
            dx, dy, dz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
            moved = min(weights[near], (most - least) / (2 * (dx * dx + dy * dy + dz * dz)))
            weights[near] -= moved
            weights[far] += moved
            x, y, z = x + moved * dx, y + moved * dy, z + moved * dz
    return x, y, z


@jit()
def thin(points: Points, spacing: float) -> NDArray[np.bool_]:
    """Which points of the unit ball to keep: each that is at least `spacing` from all kept before it.

    Kept points are chained by the hash of their cell. A cell is 2 x spacing wide, so that the ball about
    any point touches two cells along each axis.
    """
    kept = np.zeros(len(points), np.bool_)
    heads = np.zeros(2**16, np.intp)  # Points are numbered from 1 in the chains, and 0 ends one.
    links = np.zeros(len(points) + 1, np.intp)
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        free = True
        for corner in range(8):
            other = heads[_bucket(x, y, z, corner, spacing, spacing)]
            while free and other:
                free = _squared_distance(points, other - 1, x, y, z) >= spacing * spacing
                other = links[other]
            if not free:
                break
        if free:
            home = _bucket(x, y, z, 0, 0.0, spacing)
            kept[i], links[i + 1], heads[home] = True, heads[home], i + 1
    return kept


@jit(inline="always")
def _bucket(x: float, y: float, z: float, corner: int, reach: float, spacing: float) -> int:
    """The hash of the cell that holds one of the eight corners of a cube about a point."""
    a = int((x + 2 + (reach if corner & 1 else -reach)) / (2 * spacing))
    b = int((y + 2 + (reach if corner & 2 else -reach)) / (2 * spacing))
    c = int((z + 2 + (reach if corner & 4 else -reach)) / (2 * spacing))
    return (a + 53 * b + 2819 * c) & 0xFFFF


@jit()
def count_bins(points: Points, shells: int, sectors: int) -> NDArray[np.float64]:
    """(shells, sectors) counts of points in the unit ball.

    Shells are equally thick. There is one sector, or six: the directions nearest +x, -x, +y, -y, +z and -z.
    """
    counts = np.zeros((shells, sectors))
    for i in range(len(points)):
        shell = min(int(_squared_distance(points, i, 0.0, 0.0, 0.0) ** 0.5 * shells), shells - 1)
        axis = 0
        for other in (1, 2):
            if abs(points[i, other]) > abs(points[i, axis]):
                axis = other
        counts[shell, (2 * axis + int(points[i, axis] < 0)) % sectors] += 1
    return counts
