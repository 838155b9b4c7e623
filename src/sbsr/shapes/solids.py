"""A small modelling kit. Angles are in degrees, and primitives are closed with their faces wound outwards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from mapbox_earcut import triangulate_float64
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Axis = Literal["x", "y", "z"]
Span = float | tuple[float, float]
"""An extent along one axis: a size centred on the origin, or its two ends."""


@dataclass(frozen=True, eq=False)
class Solid:
    """Triangles, by default none. `+` joins solids without merging their surfaces."""

    vertices: Floats = field(default_factory=lambda: np.empty((0, 3)))
    faces: NDArray[np.int64] = field(default_factory=lambda: np.empty((0, 3), np.int64))

    def __add__(self, other: Solid) -> Solid:
        return union([self, other])

    def when(self, wanted: bool) -> Solid:
        """This solid if it is wanted, or an empty one."""
        return self if wanted else Solid()

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> Solid:
        return Solid(self.vertices + np.array([x, y, z]), self.faces)

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> Solid:
        """Stretched along each axis. A negative factor reflects."""
        return Solid(self.vertices * (x, y, z), self.faces[:, ::-1] if x * y * z < 0 else self.faces)

    def sized(self, factor: float) -> Solid:
        return self.scaled(factor, factor, factor)

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> Solid:
        """Turned by the right-hand rule about X, then Y, then Z."""
        points = self.vertices.copy()
        for angle, plane in ((x, [1, 2]), (y, [2, 0]), (z, [0, 1])):
            if angle:
                cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
                points[:, plane] = points[:, plane] @ np.array([[cos, sin], [-sin, cos]])
        return Solid(points, self.faces)

    def along(self, axis: Axis) -> Solid:
        """Tipped over so that what pointed up points along the axis."""
        return self.turned(x=90 * (axis == "z"), z=-90 * (axis == "x"))

    def mirrored(self, axes: str = "x") -> Solid:
        """This solid and its reflections: two copies for "x", four for "xz"."""
        solid = self
        for axis in axes:
            solid += solid.scaled(**{axis: -1})
        return solid

    def ring(self, count: int, axis: Axis = "y") -> Solid:
        """Copies spaced evenly around an axis."""
        return union(self.turned(**{axis: 360 * i / count}) for i in range(count))

    def row(self, count: int, x: Span = 0, y: Span = 0, z: Span = 0) -> Solid:
        """Copies at offsets spaced evenly from end to end of the spans. A lone copy goes in the middle."""
        low, high = _corners(x, y, z)
        steps = [0.5] if count == 1 else np.linspace(0, 1, count)
        return union(self.moved(*(low + step * (high - low))) for step in steps)

    def tapered(self, x: float = 1, z: float = 1) -> Solid:
        """Scaled about the Y axis, from not at all at the bottom to these factors at the top."""
        y = self.vertices[:, 1:2]
        rise = (y - y.min()) / np.ptp(y)
        return Solid(self.vertices * (1 + rise * (x - 1, 0, z - 1)), self.faces)


def union(solids: Iterable[Solid]) -> Solid:
    parts = list(solids) or [Solid()]
    faces, start = [], 0
    for part in parts:
        faces.append(part.faces + start)
        start += len(part.vertices)
    return Solid(np.concatenate([part.vertices for part in parts]), np.concatenate(faces))


def path(*columns: ArrayLike) -> Floats:
    """Points from one list per coordinate. A number stands for a constant list."""
    return np.stack(np.broadcast_arrays(*columns), axis=-1).astype(float)


def arc(radius: float, start: float, stop: float, count: int = 12, x: float = 0, y: float = 0) -> Floats:
    """2D points on a circle about (x, y), both ends included."""
    angles = np.radians(np.linspace(start, stop, count))
    return path(x + radius * np.cos(angles), y + radius * np.sin(angles))


def circle(radius: float, x: float = 0, y: float = 0, sides: int = 20) -> Floats:
    return arc(radius, 0, 360, sides + 1, x, y)[:-1]


def oblong(x: Span, y: Span, radius: float = 0) -> Floats:
    """The outline of a rectangle, with rounded corners if given a radius."""
    low, high = _corners(x, y)
    radius = min(radius, 0.49 * (high - low).min())
    (x0, y0), (x1, y1) = low + radius, high - radius
    corners = enumerate([(x1, y1), (x0, y1), (x0, y0), (x1, y0)])
    return np.vstack([arc(radius, 90 * i, 90 * i + 90, 5 if radius else 1, *at) for i, at in corners])


def spline(points: ArrayLike, steps: int = 4, closed: bool = False) -> Floats:
    """A Catmull-Rom curve through points of any dimension, with `steps` pieces between neighbours."""
    p = np.asarray(points, float)
    p = np.vstack([p[-1], p, p[:2]] if closed else [2 * p[0] - p[1], p, 2 * p[-1] - p[-2]])
    t = (np.arange(steps) / steps)[:, None]
    a, b, c, d = p[:-3, None], p[1:-2, None], p[2:-1, None], p[3:, None]
    curve = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    flat: Floats = curve.reshape(-1, p.shape[1])
    return flat if closed else np.vstack([flat, p[-2]])


def loft(rings: ArrayLike, capped: bool = True) -> Solid:
    """A skin over rings of shape (rings, points, 3), each end capped by a fan from its centre."""
    grid = np.asarray(rings, float)
    count, sides, _ = grid.shape
    vertices, faces = grid.reshape(-1, 3), _skin(count, sides)
    if capped:
        vertices = np.vstack([vertices, grid[[0, -1]].mean(axis=1)])
        here, after, last = np.arange(sides), np.arange(1, sides + 1) % sides, (count - 1) * sides
        fans = path(after, here, count * sides), path(last + here, last + after, count * sides + 1)
        faces = np.vstack([faces, *fans]).astype(np.int64)
    volume = np.linalg.det(vertices[faces]).sum()
    return Solid(vertices, faces if volume >= 0 else faces[:, ::-1])


def box(x: Span, y: Span, z: Span, radius: float = 0) -> Solid:
    """A box, with rounded edges if given a radius."""
    low, high = _corners(x, y, z)
    if not radius:
        corners = (np.arange(8)[:, None] >> np.arange(3)) & 1
        quads = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
        return Solid(low + corners * (high - low), np.vstack([quads[:, :3], quads[:, [0, 2, 3]]]))
    radius = min(radius, 0.49 * (high - low).min())
    # A sphere whose eight octants are pulled apart to the corners.
    around = np.radians(np.linspace(0.01, 89.99, 5) + 90 * np.arange(4)[:, None]).ravel()
    up = (around[:10, None] - np.pi / 2) * 0.99
    ball = path(np.cos(up) * np.cos(around), np.sin(up), np.cos(up) * np.sin(around))
    return loft(radius * ball + np.where(ball > 0, high - radius, low + radius))


def lathe(radii: ArrayLike, heights: ArrayLike, sides: int = 24, smooth: bool = False) -> Solid:
    """A profile spun about Y. One that ends where it began makes a ring; any other is capped."""
    profile = path(radii, heights)
    capped = bool((profile[0] != profile[-1]).any())
    if smooth:
        profile = spline(profile)
    radius, height = np.maximum(profile[:, :1], 0), profile[:, 1:]
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return loft(path(radius * np.cos(angles), height, radius * np.sin(angles)), capped)


def cylinder(radius: float, span: Span, axis: Axis = "y", bore: float = 0, sides: int = 20) -> Solid:
    """A cylinder on an axis, hollow if given the radius of a bore."""
    (a,), (b,) = _corners(span)
    radii, heights = ([bore, radius, radius, bore, bore], [a, a, b, b, a]) if bore else (radius, [a, b])
    return lathe(radii, heights, sides).along(axis)


def ellipsoid(x: Span, y: Span, z: Span, sides: int = 18) -> Solid:
    """The ellipsoid that fills a box."""
    low, high = _corners(x, y, z)
    across, up = arc(0.5, -90, 90, sides // 2 + 1).T
    return lathe(across, up, sides).scaled(*(high - low)).moved(*(low + high) / 2)


def ball(radius: float, x: float = 0, y: float = 0, z: float = 0) -> Solid:
    return ellipsoid(2 * radius, 2 * radius, 2 * radius, 16).moved(x, y, z)


def torus(radius: float, thickness: float, axis: Axis = "y", sides: int = 24) -> Solid:
    """A ring about an axis, made of a tube whose own radius is `thickness`."""
    section = circle(thickness, radius, sides=16 if thickness > radius / 8 else 8)
    across, up = np.vstack([section, section[0]]).T
    return lathe(across, up, sides).along(axis)


def tube(points: ArrayLike, radius: ArrayLike, sides: int = 12, smooth: bool = True) -> Solid:
    """A tube through 3D points, with one radius or one for each point."""
    spine = np.asarray(points, float)
    spine = np.column_stack([spine, np.broadcast_to(radius, len(spine))])
    if smooth and len(spine) > 2:
        spine = spline(spine)
    centres, radii = spine[:, :3], np.abs(spine[:, 3])
    tangents = np.gradient(centres, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-12
    # Carrying one normal along the path keeps the tube from twisting.
    normal, normals = np.eye(3)[np.abs(tangents[0]).argmin()], np.empty_like(tangents)
    for i, tangent in enumerate(tangents):
        normal = normal - (normal @ tangent) * tangent
        normals[i] = normal = normal / (np.sqrt(normal @ normal) + 1e-12)
    angles = (np.arange(sides)[:, None] + 0.5) * 2 * np.pi / sides
    offsets = np.cos(angles) * normals[:, None] + np.sin(angles) * np.cross(tangents, normals)[:, None]
    return loft(centres[:, None] + radii[:, None, None] * offsets)


def rod(a: ArrayLike, b: ArrayLike, radius: float, tip: float | None = None, sides: int = 16) -> Solid:
    """A cylinder from a to b, or a cone if the radius at its tip differs."""
    return tube(np.array([a, b]), [radius, radius if tip is None else tip], sides)


def hull(z: ArrayLike, width: ArrayLike, low: ArrayLike, high: ArrayLike, power: float = 2) -> Solid:
    """A smooth body along Z, from its width, bottom and top at each station.

    Sections are superellipses: power 2 is round, and higher powers are squarer.
    """
    z, width, low, high = spline(path(z, width, low, high)).T[:, :, None]
    unit = circle(1)
    x, y = (np.sign(unit) * np.abs(unit) ** (2 / power)).T
    return loft(path(x * np.abs(width) / 2, (low + high + y * np.abs(high - low)) / 2, z))


def extrude(outline: ArrayLike, span: Span, axis: Axis = "z", holes: Sequence[ArrayLike] = ()) -> Solid:
    """A prism over a polygon, which may be concave and have holes.

    The polygon's coordinates are (x, y) for axis "z", (z, y) for "x" and (x, z) for "y".
    """
    loops = [np.asarray(loop, float) for loop in (outline, *holes)]
    loops = [loop if (_area(loop) > 0) == (i == 0) else loop[::-1] for i, loop in enumerate(loops)]
    points, ends = np.vstack(loops), np.cumsum([len(loop) for loop in loops], dtype=np.uint32)
    cap = np.reshape(triangulate_float64(points, ends), (-1, 3)).astype(np.int64)
    (near,), (far,) = _corners(span)
    n, a = len(points), np.arange(len(points))
    b = np.concatenate([np.roll(ring, -1) for ring in np.split(a, ends[:-1])])
    walls = np.column_stack([a, b, b + n, a, b + n, a + n]).reshape(-1, 3)
    vertices = np.vstack([path(*points.T, near), path(*points.T, far)])
    faces = np.vstack([cap[:, ::-1], cap + n, walls])
    if axis == "z":
        return Solid(vertices, faces)
    return Solid(vertices[:, [2, 1, 0] if axis == "x" else [0, 2, 1]], faces[:, ::-1])


def _corners(*spans: Span) -> Floats:
    return np.array([sorted(s if isinstance(s, tuple) else (-s / 2, s / 2)) for s in spans], float).T


def _skin(count: int, sides: int) -> NDArray[np.int64]:
    a = np.arange((count - 1) * sides, dtype=np.int64)
    b = a - a % sides + (a + 1) % sides
    return np.column_stack([a, b, b + sides, a, b + sides, a + sides]).reshape(-1, 3)


def _area(loop: Floats) -> float:
    return float(np.linalg.det(np.stack([loop, np.roll(loop, -1, axis=0)], axis=1)).sum() / 2)
