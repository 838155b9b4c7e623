"""Things that people wear and carry."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import vessel
from sbsr.shapes.solids import (
    Solid,
    arc,
    ball,
    box,
    circle,
    cylinder,
    extrude,
    hull,
    lathe,
    loft,
    oblong,
    path,
    rod,
    spline,
    torus,
    tube,
)

FAMILIES = Families()


@FAMILIES.add("hat")
def hat(d: Dice) -> Solid:
    kind, brim, h = (
        d.pick("top", "top", "bowler", "cowboy", "cowboy", "pointed", "cap"),
        d(0.72, 1.15),
        d(0.5, 0.7),
    )
    if kind == "cap":
        return (
            lathe(*(arc(0.5, 0, 90, 7) * (1, 1.1)).T)
            + ball(0.04, 0, 0.55)
            + cylinder(0.44, 0.025).scaled(z=1.2).turned(x=8).moved(0, 0, 0.45)
        )
    crowns = {
        "top": ([0.48, d(0.46, 0.56), 0], [0, 1.6 * h, 1.6 * h]),
        "bowler": spline([(0.5, 0), (0.48, 0.5 * h), (0.33, 0.9 * h), (0, h)]).T,
        "cowboy": spline([(0.5, 0), (0.45, 0.6 * h), (0.34, h), (0, 0.85 * h)]).T,
        "pointed": ([0.5, 0.25, 0.01], [0, h, 2.4 * h]),
    }
    radii, heights = crowns[kind]
    s = lathe([0.45, 0.7, brim, brim, 0.7, *radii], [-0.03, -0.03, -0.03, 0, 0, *heights], 28)
    x, y, z = s.vertices.T
    curl = d(0.3, 0.9) if kind == "cowboy" else d.pick(0, 0, 0.4, -0.2)
    return (
        Solid(path(x, y + curl * np.maximum(np.abs(x) - 0.45, 0) ** 2, z), s.faces)
        + cylinder(0.51, (0, 0.14)).when(d.odds(0.6))
    ).scaled(z=d(1, 1.15))


def footwear(d: Dice, shaft: float, heel: float) -> Solid:
    """A shoe from z = -0.5 to 0.5, with its ankle and its heel raised by these heights."""
    z, lift = [-0.5, -0.42, -0.15, 0.15, 0.38, 0.5], heel * np.array([1, 1, 0.65, 0.05, 0, 0])
    widths, tops = (
        np.array([0.12, 0.27, 0.29, 0.36, d(0.22, 0.32), 0.08]),
        np.array([0.26, 0.3, 0.3, d(0.18, 0.24), d(0.12, 0.17), 0.08]),
    )
    s = hull(z, widths, lift, lift + tops * (0.55 if heel > 0.15 else 1), 2.8) + hull(
        z, widths + 0.025, lift - d(0.015, 0.05), lift + 0.03, 6
    )
    stiletto = box(0.05, (-0.04, heel), 0.05).tapered(3, 3)
    s += (stiletto if heel > 0.15 else box(0.22, (-0.04, heel), 0.22)).moved(z=-0.37).when(heel > 0)
    collar = (
        vessel([0.13, 0.125, 0.125 + 0.05 * shaft], heel + np.array([0.12, 0.24, 0.31 + shaft]), 0.02)
        .scaled(z=1.55)
        .moved(z=-0.27)
    )
    laces = (
        cylinder(0.012, 0.17, "x", sides=8)
        .row(4, y=(heel / 2 + 0.3, tops[3] + 0.005), z=(-0.07, 0.14))
        .when(d.odds())
    )
    return s + (collar + laces).when(heel <= 0.15)


@FAMILIES.add("shoe")
def shoe(d: Dice) -> Solid:
    shaft, heel = d.pick((0, 0), (0, 0), (0, 0.05), (0.12, 0), (d(0.2, 0.7), 0.06), (0, d(0.25, 0.42)))
    return footwear(d, shaft, heel).row(d.pick(1, 1, 1, 2), x=0.45)


@FAMILIES.add("rollerblades")
def rollerblades(d: Dice) -> Solid:
    inline = cylinder(0.1, 0.05, "x", 0.03).row(4, z=0.72)
    wheels = d.pick(inline, inline, cylinder(0.1, 0.08, "x").row(2, x=0.28).row(2, z=0.6))
    return footwear(d, d(0.25, 0.45), 0) + wheels.moved(y=-0.15) + box(0.08, (-0.15, 0), 0.75)


@FAMILIES.add("socks")
def socks(d: Dice) -> Solid:
    h = d(0.6, 1)
    sock = tube(
        path([0, 0, 0.02, 0.25, 0.52, 0.62], [h, 0.4, 0.08, -0.08, -0.18, -0.2], 0),
        [0.15, 0.14, 0.16, 0.14, 0.12, 0.04],
    ) + cylinder(0.16, (h - 0.1, h))
    return sock.scaled(z=0.5).row(d.count(1, 2), x=0.45, z=0.2)


@FAMILIES.add("t-shirt")
def t_shirt(d: Dice) -> Solid:
    w, n = d(0.28, 0.36), d(0.22, 0.32)
    trunk = loft(
        [
            path(*(circle(1) * (a, b)).T, y)
            for a, b, y in ((w, 0.15, 0), (w, 0.15, 0.7), (w, 0.11, 0.9), (0.12, 0.08, 1))
        ]
    ).turned(x=-90)
    return (
        trunk
        + rod((w - 0.12, 0.83, 0), (w + n, d(0.6, 0.72), 0), 0.115, 0.1).mirrored()
        + torus(0.11, 0.018).turned(x=20).moved(y=0.99)
    )


@FAMILIES.add("trousers")
def trousers(d: Dice) -> Solid:
    spread = d(0.13, 0.25)
    leg = tube([(0.08, 1, 0), (0.11, 0.7, 0), (spread, 0, 0)], [0.115, 0.115, d(0.07, 0.1)])
    return leg.mirrored() + extrude(oblong(0.4, 0.24, 0.11), (0.96, 1.02), "y")


@FAMILIES.add("helmet")
def helmet(d: Dice) -> Solid:
    shell = vessel(*(arc(0.5, 90, -d(0, 35), 6) * (1, -1)).T).turned(x=180)
    visor = extrude(np.vstack([arc(0.53, 15, 165), arc(0.45, 165, 15)]), (-0.12, 0.16), "y")
    guard = tube(path(*arc(0.5, 0, 180, 7).T, 0), 0.025).along("z").row(2, y=(-0.35, -0.2))
    return (shell + d.pick(visor, guard, cylinder(0.58, 0.03).moved(z=0.06))).scaled(z=d(1.05, 1.2))


@FAMILIES.add("crown")
def crown(d: Dice) -> Solid:
    count, h = d.count(5, 9), d(0.5, 0.85)
    angles = np.linspace(0, 2 * np.pi, 4 * count, endpoint=False)
    peaks = 0.28 + (h - 0.28) * np.resize([1, 0.4, 0, 0.4], 4 * count)
    rings = [
        path(r * np.cos(angles), y, r * np.sin(angles))
        for r, y in ((0.5, 0), (0.5 + 0.15 * peaks, peaks), (0.47 + 0.15 * peaks, peaks), (0.47, 0), (0.5, 0))
    ]
    return (
        loft(rings, capped=False)
        + torus(0.5, 0.035)
        + ball(0.045, 0.49 + 0.15 * h, h).ring(count).when(d.odds())
    )


@FAMILIES.add("eyeglasses")
def eyeglasses(d: Dice) -> Solid:
    outline = oblong(0.4, d(0.25, 0.38), d(0.08, 0.2))
    lens = extrude(outline * 1.12, 0.03, holes=[outline]) + extrude(outline, 0.01).when(d.odds())
    temple = tube([(0.5, 0.07, 0), (0.52, 0.07, -0.4), (0.5, 0.06, -0.8), (0.48, -0.08, -1)], 0.014)
    return (lens.moved(0.28) + temple).mirrored() + tube(
        [(-0.07, 0.04, 0), (0, 0.08, 0), (0.07, 0.04, 0)], 0.014
    )


def grip(width: float, height: float, radius: float) -> Solid:
    return tube(
        path(width * np.array([-0.5, -0.42, 0, 0.42, 0.5]), height * np.array([0, 0.75, 1, 0.75, 0]), 0),
        radius,
    )


@FAMILIES.add("suitcase")
def suitcase(d: Dice) -> Solid:
    h, z = d.pick(d(0.6, 0.8), d(0.6, 0.8), 1.4), d(0.2, 0.4)
    s = (
        box(1, (-h, 0), z, d(0.02, 0.08))
        + box(0.06, (-h - 0.01, 0.01), z + 0.02).row(2, x=0.6).when(d.odds())
        + box(1.015, (-h - 0.007, 0.007), 0.02)
    )
    return (
        s
        + grip(0.35, 0.14 if h < 1 else 0.6, 0.022)
        + cylinder(0.06, 0.06, "x").moved(y=-h - 0.04).row(2, x=0.8).when(h > 1)
    )


@FAMILIES.add("purse")
def purse(d: Dice) -> Solid:
    h = d(0.55, 0.8)
    flap = box(0.7, (-0.4 * h, 0), 0.25, 0.03) + ball(0.04, 0, -0.35 * h, 0.13)
    return (
        box(1, (-h, 0), 0.34, 0.09).tapered(d(0.7, 1), 0.5)
        + grip(0.55, d(0.3, 0.7), 0.018).row(d.count(1, 2), z=0.12)
        + flap.when(d.odds())
    )


@FAMILIES.add("backpack")
def backpack(d: Dice) -> Solid:
    s = (
        box(0.75, 1, 0.42, d(0.1, 0.2)).tapered(0.85, 0.8)
        + box(0.52, (-0.42, d(-0.05, 0.15)), (0.1, 0.32), 0.06)
        + grip(0.22, 0.12, 0.018).moved(y=0.48)
    )
    straps = grip(0.75, 0.28, 0.035).turned(x=-90, z=90).row(2, x=0.36).moved(z=-0.17)
    return s + straps + box(0.92, (-0.42, -0.05), 0.22, 0.05).when(d.odds())
