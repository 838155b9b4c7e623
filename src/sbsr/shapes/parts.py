"""Parts that many man-made things share."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from sbsr.shapes.families import Dice
from sbsr.shapes.solids import (
    Solid,
    Span,
    arc,
    box,
    circle,
    cylinder,
    extrude,
    hull,
    lathe,
    loft,
    path,
    rod,
    spline,
    tube,
    union,
)


def wire(points: ArrayLike, radius: float, sides: int = 10) -> Solid:
    """Straight rods from each point to the next."""
    return union(rod(a, b, radius, sides=sides) for a, b in pairwise(np.asarray(points, float)))


def leg(d: Dice, height: float, radius: float) -> Solid:
    """A furniture leg standing on the origin: square, tapered, round, turned or curved."""
    square, rise = box(2 * radius, (0, height), 2 * radius), np.linspace(0, height, 7)
    turned = lathe(radius * np.array([0.6, 0.9, 0.6, 1.1, 1.4, 0.7, 1.2]), rise, 12, smooth=True)
    bow = radius * np.array([1.5, 0.3, 0, 0.6, 1.4, 1.2, 0])
    curved = tube(path(bow, rise, bow), radius * np.linspace(0.6, 1.3, 7), 10)
    tapered = square.scaled(0.6, 1, 0.6).tapered(1.8, 1.8)
    return d.pick(square, square, square, tapered, cylinder(radius, (0, height), sides=12), turned, curved)


def vessel(radii: ArrayLike, heights: ArrayLike, wall: float = 0.03, smooth: bool = True) -> Solid:
    """An open pot from its outer profile, foot first."""
    outer = spline(path(radii, heights)) if smooth else path(radii, heights)
    inner = np.maximum(outer[::-1] - (wall, 0), (0, outer[0, 1] + wall))
    across, up = np.vstack([outer, inner]).T
    return lathe(across, up)


def wheel(d: Dice, radius: float, width: float) -> Solid:
    """A road wheel on the X axis."""
    rim, w = d(0.5, 0.72), width / radius / 2
    across, up = [rim, 0.92, 1, 1, 0.92, rim, rim], w * np.array([-1, -1, -0.7, 0.7, 1, 1, -1])
    spokes = box((0, rim), 1.8 * w, d(0.08, 0.2)).ring(d.count(4, 7)).when(d.odds())
    hub = cylinder(rim, 1.2 * w) + cylinder(d(0.12, 0.3), 2 * w, sides=10)
    return (lathe(across, up, 20) + hub + spokes).sized(radius).along("x")


def wing(span: float, root: float, tip: float, sweep: float, rise: float = 0) -> Solid:
    """A wing along +X, with its chords and its tip's offsets. The leading edge starts at the origin."""
    along, thick = circle(1, sides=10).T
    sections = [(0, root, 0, 0), (span, tip, sweep, rise)]
    return loft([path(x, y + 0.04 * c * thick, c * (along - 1) / 2 - z) for x, c, z, y in sections])


def roof(width: float, depth: float, rise: float, ridge: float = 1) -> Solid:
    """A pitched roof on y = 0. Its ridge runs along Z for a share of the depth: 0 makes a pyramid."""
    return box(width, (0, rise), depth).tapered(0.001, max(ridge, 0.001))


def keypad(columns: int, rows: int, x: Span, y: Span, size: float) -> Solid:
    """A grid of square keys that stand out from z = 0."""
    return box(size, size, size / 2).row(columns, x=x).row(rows, y=y)


def car_body(d: Dice, belt: float, top: float, cabin: tuple[float, float], rake: float, tyre: float) -> Solid:
    """A car two units long. The cabin spans `cabin` along Z, and its rear window leans in by `rake`."""
    width, floor, (back, front) = d(0.7, 0.84), 0.75 * tyre, cabin
    axles, nose, slope = (-d(0.54, 0.64), d(0.58, 0.68)), belt * d(0.7, 0.95), d(0.8, 1.7) * (top - belt)
    if d.odds(0.35):
        heights = [0.8 * nose, nose, belt, belt, belt, 0.9 * belt]
        widths = width * np.array([0.75, 0.95, 1, 1, 0.97, 0.85])
        car = hull([1, 0.9, front, -0.2, -0.9, -1], widths, floor, heights, 5)
    else:
        arches = [arc(1.15 * tyre, 180, 0, 8, z, tyre) for z in axles]
        deck = [(1, floor), (1, 0.85 * nose), (0.92, nose), (front, belt), (-0.96, belt), (-1, floor)]
        car = extrude(np.vstack([*arches, deck]), width, "x")
    base, crown = [(front, belt - 0.02), (back, belt - 0.02)], [(back + rake, top), (front - slope, top)]
    profile = np.array([*base, *crown])
    greenhouse = extrude(profile, 0.94 * width, "x")
    middle, panes = profile.mean(axis=0), d.count(1, 3)
    glass = middle + (profile - middle) * (0.87, 0.66)
    greenhouse += extrude(glass, 0.97 * width, "x")
    pillars = np.linspace(back + rake / 2, front - slope / 2, panes + 1)[1:-1]
    greenhouse += union(box(0.98 * width, (belt, top - 0.03), (z - 0.015, z + 0.015)) for z in pillars)
    screen = np.array([profile[0], profile[3]])
    screen = screen.mean(axis=0) + 0.7 * (screen - screen.mean(axis=0))
    greenhouse += extrude(np.vstack([screen + 0.01, screen[::-1] - 0.01]), 0.8 * width, "x")
    car += greenhouse.tapered(x=d(0.72, 0.92))
    car += wheel(d, tyre, 0.12).moved(width / 2 - 0.05, tyre).row(2, z=axles).mirrored()
    car += box(width, (floor, floor + 0.05), (0.94, 1.03), 0.02).mirrored("z").when(d.odds())
    lamp = d.pick(cylinder(0.04, 0.06, "z", sides=10), box(0.13, 0.05, 0.06))
    car += lamp.moved(0.32 * width, 0.72 * nose, 0.985).mirrored("xz")
    car += box(0.3, 0.06, 0.04).moved(0, 0.7 * nose, 0.99).when(d.odds())
    return car + box(0.08, 0.04, 0.02).moved(width / 2, belt + 0.03, front - 0.1).mirrored().when(d.odds())
