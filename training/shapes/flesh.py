"""Bodies described as rounded masses, and meshed either as one skin or part by part."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from skimage.measure import marching_cubes

from sbsr.shapes.families import Dice
from sbsr.shapes.solids import Floats, Solid, ball, spline, tube, union


@dataclass(frozen=True, eq=False)
class Mass:
    """A ball swept along rows of (x, y, z, radius), and squashed along each axis."""

    rows: Floats
    squash: Floats


def limb(*rows: ArrayLike, x: float = 1, y: float = 1, z: float = 1, curved: bool = False) -> Mass:
    spine = np.array(rows, float)
    return Mass(spline(spine, 3) if curved else spine, np.array([x, y, z], float))


def lump(centre: ArrayLike, x: float, y: float, z: float) -> Mass:
    """An ellipsoid with these radii."""
    radius = min(x, y, z)
    row = np.append(centre, radius)
    return limb(row, row, x=x / radius, y=y / radius, z=z / radius)


def paired(*masses: Mass) -> list[Mass]:
    return [Mass(mass.rows * (side, 1, 1, 1), mass.squash) for mass in masses for side in (1, -1)]


def heading(rise: float, out: float = 0) -> Floats:
    """The unit vector that rises from +Z towards +Y, and leans out of that plane towards +X."""
    a, b = np.radians([rise, out])
    return np.array([np.sin(b), np.sin(a) * np.cos(b), np.cos(a) * np.cos(b)])


def jointed(start: ArrayLike, lengths: ArrayLike, rises: ArrayLike, outs: ArrayLike = 0) -> Floats:
    """The joints of bones laid end to end, each with its own heading."""
    bones = [length * heading(rise, out) for length, rise, out in np.broadcast(lengths, rises, outs)]
    return np.cumsum([np.asarray(start, float), *bones], axis=0)


def sleeve(
    joints: Sequence[ArrayLike] | Floats, radii: ArrayLike, x: float = 1, curved: bool = False
) -> Mass:
    """A limb over joints. Its radii are spread evenly along them, however many there are."""
    points, widths = np.asarray(joints, float), np.atleast_1d(np.asarray(radii, float))
    stations = np.linspace(0, 1, max(len(points), len(widths)))
    columns = [np.interp(stations, np.linspace(0, 1, len(c)), c) for c in (*points.T, widths)]
    return limb(*np.column_stack(columns), x=x, curved=curved)


def skin(masses: Sequence[Mass], blend: float, hollows: Sequence[Mass] = (), faces: int = 7500) -> Solid:
    """One surface of roughly this many faces, with fillets `blend` wide and the hollows carved out."""
    cell = float(np.sqrt(1.7 * sum(map(_area, masses)) / faces))
    margin = blend + 2 * cell
    bounds = np.vstack([_bounds(mass.rows, mass.squash, margin + cell) for mass in masses])
    origin = bounds.min(axis=0)
    field = np.full(np.ceil(np.ptp(bounds, axis=0) / cell).astype(int) + 1, margin, np.float32)
    for sign, group, width in ((1, masses, blend), (-1, hollows, 1.5 * cell)):
        for mass in group:
            region, distance = _distance(mass, origin, cell, field.shape, margin)
            here = sign * field[region]
            overlap = np.maximum(width - np.abs(here - distance), 0)
            field[region] = sign * (np.minimum(here, distance) - overlap**2 / (4 * width))
    vertices, triangles, _, _ = marching_cubes(field, 0)  # type: ignore[no-untyped-call]
    return _relaxed(Solid(origin + cell * vertices.astype(float), triangles.astype(np.int64)))


def parts(masses: Sequence[Mass], sides: int = 12) -> Solid:
    """Each mass as a solid of its own, the way that bodies are built from primitives."""
    return union(_part(mass, sides) for mass in masses)


def body(d: Dice, masses: Sequence[Mass], blend: float) -> Solid:
    """Usually one skin, and now and then parts, which may be faceted."""
    return skin(masses, blend * d(0.6, 1.4)) if d.odds(0.75) else parts(masses, d.pick(6, 10, 12, 14))


def sawn(solid: Solid, low: float = -np.inf, high: float = np.inf) -> Solid:
    """A solid flattened wherever it passes these heights."""
    return Solid(np.clip(solid.vertices, (-np.inf, low, -np.inf), (np.inf, high, np.inf)), solid.faces)


def surface(solid: Solid, x: float, y: float) -> Floats:
    """Where a finely meshed solid is first met on coming from the front."""
    miss = np.hypot(*(solid.vertices[:, :2] - (x, y)).T)
    return np.array([x, y, solid.vertices[(4 * miss - solid.vertices[:, 2]).argmin(), 2]])


def _part(mass: Mass, sides: int) -> Solid:
    rows = mass.rows / np.append(mass.squash, 1)
    if np.array_equal(rows[0], rows[-1]) and len(rows) == 2:
        return ball(rows[0, 3], *rows[0, :3]).scaled(*mass.squash)
    caps = []
    for end, inner in ((rows[0], rows[1]), (rows[-1], rows[-2])):
        away = (end - inner)[:3] / np.linalg.norm((end - inner)[:3])
        caps.append(
            [[*(end[:3] + away * end[3] * c), end[3] * s] for c, s in ((0.5, 0.87), (0.87, 0.5), (1, 0.1))]
        )
    rows = np.vstack([caps[0][::-1], rows, caps[1]])
    return tube(rows[:, :3], rows[:, 3], sides, smooth=False).scaled(*mass.squash)


def _area(mass: Mass) -> float:
    radii, lengths = np.abs(mass.rows[:, 3]), np.linalg.norm(np.diff(mass.rows[:, :3], axis=0), axis=1)
    stretch = mass.squash @ np.roll(mass.squash, 1) / 3
    ends = 2 * (radii[0] ** 2 + radii[-1] ** 2) * stretch
    return float(np.pi * (ends + lengths @ (radii[1:] + radii[:-1]) * np.sqrt(stretch)))


def _bounds(rows: Floats, squash: Floats, margin: float) -> Floats:
    reach = (
        (np.abs(rows[:, 3:]) + margin) * squash
        if squash.min() >= 1
        else np.abs(rows[:, 3:]) * squash + margin
    )
    return np.array([(rows[:, :3] - reach).min(axis=0), (rows[:, :3] + reach).max(axis=0)])


def _distance(
    mass: Mass, origin: Floats, cell: float, shape: tuple[int, ...], margin: float
) -> tuple[tuple[slice, ...], NDArray[np.float32]]:
    """The block of the grid near a mass, and the approximate signed distance to the mass there."""

    def block(rows: Floats) -> NDArray[np.int64]:
        corners = (_bounds(rows, mass.squash, margin) - origin) / cell + [[0], [1]]
        return np.clip(corners.astype(np.int64), 0, shape)

    first, last = block(mass.rows)
    distance = np.full(last - first, 4 * margin, np.float32)
    thinnest = float(mass.squash.min())
    for a, b in pairwise(mass.rows):
        low, high = block(np.array([a, b]))
        axes = ((origin[i] + cell * np.arange(low[i], high[i]) - a[i]) / mass.squash[i] for i in range(3))
        x, y, z = np.ix_(*(axis.astype(np.float32) for axis in axes))
        u, v, w = ((b - a)[:3] / mass.squash).tolist()
        t = np.clip((x * u + y * v + z * w) / (u * u + v * v + w * w + 1e-12), 0, 1)
        # Anything thinner than a cell would break up into beads.
        radius = np.maximum(float(a[3]) + t * float(b[3] - a[3]), 0.85 * cell / thinnest)
        gap = (np.sqrt((x - t * u) ** 2 + (y - t * v) ** 2 + (z - t * w) ** 2) - radius) * thinnest
        view = distance[tuple(map(slice, low - first, high - first, strict=True))]
        np.minimum(view, gap, out=view)
    return tuple(map(slice, first, last, strict=True)), distance


def _relaxed(solid: Solid) -> Solid:
    """Taubin smoothing, since the slivers that marching cubes leaves would be drawn as creases."""
    start, end = solid.faces.ravel(), np.roll(solid.faces, 1, axis=1).ravel()
    mean = csr_array((1 / np.bincount(start)[start], (start, end)), shape=[len(solid.vertices)] * 2)
    points = solid.vertices
    for step in (0.6, -0.55) * 4:
        points = points + step * (mean @ points - points)
    return Solid(points, solid.faces)
