"""Musical instruments."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import vessel, wire
from sbsr.shapes.solids import (
    Floats,
    Solid,
    arc,
    box,
    circle,
    cylinder,
    extrude,
    lathe,
    oblong,
    path,
    rod,
    spline,
    tube,
    union,
)

FAMILIES = Families()


def waisted(lower: float, waist: float, upper: float) -> Floats:
    """The outline of a sound box one unit tall, from its three half widths."""
    side = [(0.7 * lower, 0.06), (lower, 0.3), (waist, 0.6), (upper, 0.8), (0.65 * upper, 0.97)]
    return spline([(0, 0), *side, (0, 1), *[(-x, y) for x, y in side[::-1]]], 3, closed=True)


def flare(length: float, radius: float) -> Solid:
    """The bell of a brass instrument, opening upwards from the origin."""
    return vessel([0.025, 0.035, 0.4 * radius, radius], length * np.array([0, 0.5, 0.83, 1]), 0.006)


@FAMILIES.add("guitar")
def guitar(d: Dice) -> Solid:
    top, w = d(1.75, 2.05), d(0.34, 0.42)
    if d.odds():
        depth = d(0.15, 0.22)
        s = extrude(
            waisted(w, d(0.22, 0.27), d(0.27, 0.31)), (-depth, 0), holes=[circle(0.09, 0, 0.66)]
        ) + box(0.3, (0.5, 0.8), (-depth, 0.01 - depth))
    else:
        horns = [
            (0, 0.1),
            (0.28, 0.15),
            (w - 0.03, 0.36),
            (0.22, 0.66),
            (0.27, 0.85),
            (0.21, d(0.92, 1.02)),
            (0.1, 0.84),
            (-0.1, 0.88),
            (-0.21, d(0.98, 1.15)),
            (-0.28, 0.9),
            (-0.22, 0.66),
            (0.03 - w, 0.36),
            (-0.28, 0.15),
        ]
        vee = [(0, 0.4), (0.4, 0), (0.44, 0.06), (0.08, 1), (-0.08, 1), (-0.44, 0.06), (-0.4, 0)]
        s = extrude(vee if d.odds(0.15) else spline(horns, 3, closed=True), (-0.08, 0))
        s += box(0.16, 0.05, 0.04).row(d.count(2, 3), y=(0.48, 0.7)) + cylinder(
            0.025, 0.06, "z", sides=10
        ).row(3, x=(0.18, 0.27), y=(0.42, 0.28))
    s += (
        box(0.11, (0.77, top), (-0.04, 0.02)).tapered(x=0.8)
        + box(0.24, 0.045, 0.04).moved(y=0.32)
        + box(0.1, 0.008, 0.055).row(12, y=(0.85, top)).when(d.odds())
    )
    s += box(0.12, (top, top + 0.28), (-0.04, 0)).tapered(x=d(0.8, 1.3)) + box(0.22, 0.03, 0.02).row(
        3, y=(top + 0.07, top + 0.22)
    ).moved(z=-0.02)
    return s + box(0.003, (0.32, top), 0.003).row(5, x=0.07).moved(z=0.03).when(d.odds())


@FAMILIES.add("violin")
def violin(d: Dice) -> Solid:
    s = (
        extrude(waisted(d(0.28, 0.32), 0.16, 0.24), (-0.11, 0))
        + box(0.1, (0.55, 1.45), (-0.02, 0.04)).tapered(x=0.6)
        + cylinder(0.055, 0.07, "x").moved(y=1.6)
    )
    s += (
        box(0.055, (1.4, 1.6), 0.05)
        + cylinder(0.012, 0.2, "x").row(2, y=(1.46, 1.53))
        + box(0.05, (0.03, 0.3), 0.07).tapered(x=2)
        + box(0.13, 0.015, 0.14).moved(y=0.42)
    )
    bow = wire([(0, 0, 0), (0, 1.7, 0), (0.04, 1.66, 0), (0.05, 0.1, 0), (0, 0.1, 0)], 0.008).moved(0.45)
    return (
        s
        + tube([(0.15, 0.3, 0), (0.11, 0.38, 0), (0.11, 0.52, 0), (0.08, 0.58, 0)], 0.01).mirrored()
        + bow.when(d.odds(0.4))
    )


@FAMILIES.add("harp")
def harp(d: Dice) -> Solid:
    w = d(0.7, 0.95)
    neck = spline([(0, 1.6, 0), (0.3 * w, 1.6, 0), (0.65 * w, 1.3, 0), (w, 1.35, 0)], 5)
    strings = union(rod(p, (p[0], 0.1 + 1.25 * p[0] / w, 0), 0.004, sides=4) for p in neck[1:-1])
    return (
        cylinder(0.045, (0, 1.7))
        + tube(neck, 0.05, smooth=False)
        + rod((0.06, 0.05, 0), (w, 1.35, 0), 0.11, 0.045)
        + strings
        + box((-0.12, 0.3), 0.1, 0.3)
    )


@FAMILIES.add("trumpet")
def trumpet(d: Dice) -> Solid:
    loop = oblong((-0.4, 0.3), (-d(0.16, 0.22), 0), 0.1)
    valves = lathe([0.026, 0.026, 0.008, 0.008, 0.024, 0.024], [-0.24, 0.05, 0.05, 0.1, 0.1, 0.115], 12).row(
        3, x=(-0.15, 0)
    )
    s = (
        wire(path(*np.vstack([loop, loop[0]]).T, 0), 0.017)
        + valves
        + rod((-0.6, 0, 0.03), (0, 0, 0.03), 0.014)
    )
    return (
        s
        + flare(0.55, d(0.13, 0.19)).along("x").moved(0.15)
        + rod((-0.66, 0, 0.03), (-0.6, 0, 0.03), 0.03, 0.014)
    )


@FAMILIES.add("trombone")
def trombone(d: Dice) -> Solid:
    slide = np.vstack(
        [
            [(0.1, 0.2)],
            arc(0.12, 90, 270, 7, -0.55, 0.08),
            arc(0.06, 90, -90, 6, d(0.9, 1.3), -0.1),
            [(-0.3, -0.16)],
        ]
    )
    braces = cylinder(0.01, (-0.16, -0.04)).row(2, x=(-0.15, 0)) + cylinder(0.01, (-0.04, 0.2)).moved(-0.4)
    return wire(path(*slide.T, 0), 0.015) + braces + flare(0.55, d(0.14, 0.19)).along("x").moved(-0.1, 0.2)


@FAMILIES.add("saxophone")
def saxophone(d: Dice) -> Solid:
    spine = path([-0.3, -0.08, 0, 0, 0.02, 0.15, 0.27, 0.3], [1.28, 1.25, 1.05, 0.5, 0.12, 0, 0.12, 0.3], 0)
    body = tube(spine, [0.014, 0.024, 0.035, 0.06, 0.075, 0.08, 0.08, 0.085])
    horn = vessel([0.085, 0.1, d(0.15, 0.2)], [0, 0.13, 0.25], 0.008).turned(z=-25).moved(0.29, 0.27)
    return body + horn + cylinder(0.035, 0.14, "z", sides=10).row(d.count(5, 8), y=(0.25, 0.95))
