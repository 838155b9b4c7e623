"""Hand tools, cutlery, arms and sports gear."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import vessel, wire
from sbsr.shapes.solids import (
    Solid,
    arc,
    ball,
    box,
    circle,
    cylinder,
    ellipsoid,
    extrude,
    lathe,
    loft,
    oblong,
    path,
    rod,
    spline,
    torus,
    tube,
    union,
)

FAMILIES = Families()


def blade(heights: list[float], back: list[float], edge: list[float], thickness: float) -> Solid:
    """An upright blade with a diamond section, from its two edges at each height."""
    rows = zip(heights, back, edge, strict=True)
    return loft(
        [
            [(a, y, 0), ((a + b) / 2, y, thickness), (b, y, 0), ((a + b) / 2, y, -thickness)]
            for y, a, b in rows
        ]
    )


@FAMILIES.add("axe")
def axe(d: Dice) -> Solid:
    n, reach, flare, bend = d(0.8, 1.6), d(0.2, 0.32), d(0.08, 0.22), d.pick(0, 0, 0.03)
    edge = spline([(0.85 * reach, -flare - d(0, 0.05)), (reach, 0), (0.85 * reach, flare * d(0.6, 1))])
    bit = (
        extrude([(0, -0.055), (0.45 * reach, -0.06), *edge, (0.45 * reach, 0.06), (0, 0.055)], 0.05)
        .turned(z=90)
        .tapered(z=0.1)
        .turned(z=-90)
    )
    poll = d.pick(
        box((-0.07, 0), 0.11, 0.05),
        box((-0.07, 0), 0.11, 0.05),
        bit.scaled(x=-1),
        extrude([(0, 0.05), (-0.22, -0.02), (0, -0.05)], 0.04),
    )
    handle = tube(
        path([0, 0, bend, -bend, bend], [0.09, -0.1, -0.4 * n, -0.8 * n, -n], 0),
        [0.024, 0.024, 0.022, 0.024, 0.03],
    )
    return bit + poll + handle + lathe([0.025, 0], [0.08, 0.3]).when(d.odds(0.12))


@FAMILIES.add("sword")
def sword(d: Dice) -> Solid:
    w, n, curve, guard, grip = (
        d(0.018, 0.05),
        d(0.85, 1.25),
        d.pick(0, 0, 0, d(0.04, 0.14)),
        d(0.08, 0.18),
        d(0.16, 0.3),
    )
    t = np.array([0, 0.25, 0.5, 0.7, 0.9, 1])
    half = w * np.array([1, 1, 0.95, 0.9, d(0.6, 0.9), 0.02])
    steel = blade(list(n * t), list(curve * t * t - half), list(curve * t * t + half), 0.007)
    quillons = tube(
        [(-guard, 0.05, 0), (-guard / 2, 0, 0), (guard / 2, 0, 0), (guard, d.pick(0.05, -0.05), 0)], 0.013
    )
    bow = tube([(-0.06, 0, 0), (0.07, -0.01, 0), (0.1, -grip / 2, 0), (0, -grip, 0)], 0.009)
    cross = d.pick(
        box(2 * guard, 0.025, 0.03),
        box(2 * guard, 0.025, 0.03),
        quillons,
        cylinder(0.012, 2 * guard, "x") + ball(0.022, guard).mirrored(),
        cylinder(0.055, 0.012),
        bow,
    )
    return steel + cross + cylinder(0.018, (-grip, 0)) + ball(d(0.018, 0.038), 0, -grip)


@FAMILIES.add("knife")
def knife(d: Dice) -> Solid:
    w, n, grip = d(0.08, 0.2), d(0.55, 0.9), d(0.38, 0.5)
    tip = d.pick(0, 0, 0.3, 0.5) * w
    steel = extrude(
        [(0, 0), *spline([(w, 0), (w, 0.45 * n), (0.75 * w, 0.8 * n), (tip, n)]), (0, 0.75 * n)], 0.01
    )
    if d.odds(0.25):
        steel = blade([0, 0.6 * n, n], [-0.02, -0.01, 0.044], [0.11, 0.1, 0.046], 0.012)
    shaped = extrude(
        spline(
            [
                (0, 0),
                (0, -0.7 * grip),
                (0.02, -grip),
                (0.11, -grip),
                (0.08, -0.7 * grip),
                (0.095, -0.3 * grip),
                (0.08, 0),
            ]
        ),
        0.045,
    )
    handle = d.pick(
        box((0, 0.09), (-grip, 0), 0.05, 0.02),
        shaped,
        lathe([0.045, 0.035, 0.05, 0.035], np.linspace(-grip, 0, 4), smooth=True).moved(0.045),
    )
    return (steel + handle + box((-0.06, max(w, 0.11) + 0.04), 0.025, 0.06).when(d.odds(0.4))).turned(
        z=d.pick(0, -90)
    )


@FAMILIES.add("screwdriver")
def screwdriver(d: Dice) -> Solid:
    r, n, grip = d(0.05, 0.085), d(0.4, 0.8), d(0.35, 0.5)
    handle = lathe(
        r * np.array([0.5, 1, 1, d(0.55, 1), 0.9, 0.5]),
        grip * np.array([-1, -0.9, -0.4, -0.2, -0.07, 0]),
        d.pick(6, 16, 16),
        smooth=d.odds(),
    )
    flutes = box(2.15 * r, (-0.88 * grip, -0.4 * grip), 0.4 * r).ring(3).when(d.odds(0.4))
    tip = extrude(
        [(-0.014, 0), (0.014, 0), (0.028, 0.04), (0.016, 0.11), (-0.016, 0.11), (-0.028, 0.04)], 0.012
    )
    return (
        handle
        + flutes
        + cylinder(0.015, (0, n))
        + d.pick(tip, tip, lathe([0.018, 0], [0, 0.06], 4)).moved(y=n)
    )


@FAMILIES.add("shovel")
def shovel(d: Dice) -> Solid:
    n, w, h = d(0.8, 1.5), d(0.11, 0.2), d(0.3, 0.42)
    x, point = np.linspace(-1, 1, 9), d.pick(0.03, 0.5, 0.6)
    scoop = loft(
        [
            [(a * w, y, z + 0.04 * a * a) for y, z in ((0, 0), (0, 0.008), (b, 0.008), (b, 0))]
            for a, b in zip(x, -h * (1 - point * np.abs(x) ** 1.8), strict=True)
        ]
    )
    loop = wire(
        [(0, 0, 0), (0.07, 0.09, 0), (0.07, 0.15, 0), (-0.07, 0.15, 0), (-0.07, 0.09, 0), (0, 0, 0)], 0.013
    )
    return (
        scoop
        + cylinder(0.018, (0, n))
        + lathe([0.008, 0.027, 0.022], [-0.12, 0, 0.15])
        + d.pick(loop, loop, cylinder(0.018, 0.16, "x"), Solid()).moved(y=n)
    )


@FAMILIES.add("fork")
def fork(d: Dice) -> Solid:
    w = d(0.06, 0.085)
    stem = extrude(
        [(0.03, -1), (d(0.035, 0.055), -0.9), (0.018, -0.35), (w, -0.26), (w, -0.2), (0, -0.2), (0, -1)],
        0.015,
    ).mirrored()
    return stem + box(0.022, (-0.2, d(0, 0.1)), 0.012).tapered(x=0.3).row(d.count(3, 4), x=2 * w - 0.022)


@FAMILIES.add("spoon")
def spoon(d: Dice) -> Solid:
    scoop = (
        vessel([0.02, 0.08, 0.11], [0, 0.015, 0.05], 0.008).scaled(z=d(1.2, 1.6)).along("z").moved(z=-0.04)
    )
    return scoop + extrude(
        spline(
            [
                (-0.015, -0.13),
                (-0.02, -0.5),
                (-0.04, -0.85),
                (0, -0.92),
                (0.04, -0.85),
                (0.02, -0.5),
                (0.015, -0.13),
            ]
        ),
        0.014,
    ).scaled(y=d(0.9, 1.1))


@FAMILIES.add("scissors")
def scissors(d: Dice) -> Solid:
    steel = extrude(
        [(0.05, -0.3), (0.09, -0.28), (0.03, -0.05), (0, d(0.55, 0.8)), (-0.05, 0.3), (-0.04, -0.05)],
        (0, 0.015),
    )
    half = steel + torus(0.1, d(0.016, 0.028), "z").scaled(y=d(1, 1.5)).moved(0.13, -0.39)
    return half.turned(z=d(2, 25)).ring(2) + cylinder(0.018, 0.05, "z")


@FAMILIES.add("key")
def key(d: Dice) -> Solid:
    r = d(0.16, 0.24)
    if d.odds():
        return (
            torus(r, 0.035, "z")
            + cylinder(0.03, (r, 1.1), "x")
            + box(0.06, (-0.18, 0), 0.03).row(d.count(2, 3), x=(0.85, 1.03))
        )
    teeth = [(x, -d(0.01, 0.09)) for x in np.linspace(0.3, 0.8, 9)]
    return extrude(
        [*arc(r, 20, 335, d.pick(6, 16)), *teeth, (0.88, 0.02), (0.82, 0.06)],
        0.03,
        holes=[circle(0.04, -r / 2)],
    )


@FAMILIES.add("bottle_opener")
def bottle_opener(d: Dice) -> Solid:
    head = extrude(oblong(0.36, 0.32, d(0.08, 0.16)), 0.025, holes=[oblong(0.24, 0.16, 0.05)])
    return head + box(d(0.11, 0.18), (-d(0.7, 1), -0.13), d(0.03, 0.1), 0.05)


@FAMILIES.add("pen")
def pen(d: Dice) -> Solid:
    r = d(0.03, 0.05)
    return (
        lathe([0.004, r, r, 0.5 * r, 0.5 * r], [0, d(0.1, 0.16), 1, 1, 1.05])
        + cylinder(1.12 * r, (d(0.55, 0.7), 0.99))
        + wire([(r, 0.96, 0), (r + 0.025, 0.94, 0), (r + 0.015, 0.68, 0)], 0.009)
    )


@FAMILIES.add("syringe")
def syringe(d: Dice) -> Solid:
    r, out = d(0.05, 0.09), d(1.08, 1.35)
    return (
        lathe([0.004, 0.006, 0.02, 0.025, r, r], [0, 0.3, 0.3, 0.37, 0.41, 1])
        + box(4 * r, 0.015, 2 * r).moved(y=1)
        + lathe([0.4 * r, 0.4 * r, 1.2 * r, 1.2 * r], [1, out, out, out + 0.015])
    )


@FAMILIES.add("toothbrush")
def toothbrush(d: Dice) -> Solid:
    bend = d(0, 0.05)
    handle = tube(path([-1, -0.9, -0.5, -0.25, 0], [0, 0, bend, 0, 0], 0), [0.015, 0.032, 0.03, 0.016, 0.025])
    return handle + box(0.018, (0, 0.1), 0.045).row(d.count(6, 9), x=(-0.18, -0.01))


@FAMILIES.add("comb")
def comb(d: Dice) -> Solid:
    return box((-d.pick(0.5, 0.5, 1.1), 0.5), (0, 0.09), 0.03, 0.015) + box(
        0.018, (-d(0.13, 0.22), 0.01), 0.015
    ).row(d.count(14, 26), x=0.96)


@FAMILIES.add("paper_clip")
def paper_clip(d: Dice) -> Solid:
    n = d(0.35, 0.5)
    curve = np.vstack(
        [
            [(0.07, 0.2)],
            arc(0.085, 0, -180, 7, -0.015, 0.15 - n),
            arc(0.115, 180, 0, 7, 0.015, n),
            arc(0.145, 0, -180, 7, -0.015, -n),
            [(-0.16, 0.25)],
        ]
    )
    return wire(path(*curve.T, 0), 0.011)


@FAMILIES.add("stapler")
def stapler(d: Dice) -> Solid:
    arm = box(0.2, (0.05, 0.18), (0, 1), 0.05) + box(0.13, (-0.02, 0.06), (0, 0.93))
    return (
        box(0.23, (0, 0.07), (0, 1.05), 0.03)
        + box(0.21, (0, 0.22), (0, 0.2))
        + arm.turned(x=-d(3, 20)).moved(y=0.13)
    )


@FAMILIES.add("flashlight")
def flashlight(d: Dice) -> Solid:
    r, head = d(0.07, 0.11), d(0.14, 0.22)
    return (
        lathe([r, r, head, head, head - 0.02, 0.04], [0, d(0.6, 0.75), 0.88, 1, 1, 0.92])
        + cylinder(r + 0.01, 0.08)
        + box((-r - 0.025, 0), (0.42, 0.54), 0.05)
    ).along("x")


@FAMILIES.add("revolver")
def revolver(d: Dice) -> Solid:
    n = d(0.5, 0.9)
    grip = extrude(
        spline([(-0.12, 0.05), (-0.3, -0.08), (-0.4, -0.42), (-0.22, -0.43), (-0.15, -0.2), (-0.02, -0.12)]),
        0.09,
        "x",
    )
    drum = (
        cylinder(0.035, (0, n), "z").moved(y=0.03)
        + cylinder(0.09, (-0.05, 0.15), "z", sides=8).moved(y=-0.02)
        + box(0.06, (-0.13, 0.08), (-0.14, 0.22))
    )
    top = d.pick(
        drum,
        drum,
        box(0.09, (-0.08, 0.07), (-0.3, 0.7 * n), 0.01) + box(0.015, (0, 0.1), 0.03).moved(z=0.65 * n),
    )
    return (
        grip
        + top
        + torus(0.075, 0.01, "x").moved(0, -0.17, -0.02)
        + box(0.015, (-0.2, -0.1), 0.02)
        + rod((0, 0.03, -0.13), (0, 0.12, -0.22), 0.015)
    )


@FAMILIES.add("rifle")
def rifle(d: Dice) -> Solid:
    stock = extrude(
        [
            (-1, 0),
            (-1, -0.24),
            (-0.58, -0.1),
            (-0.5, -0.07),
            (d(0.2, 0.5), -0.04),
            (0.5, 0.03),
            (-0.5, 0.04),
            (-0.6, -0.01),
        ],
        0.06,
        "x",
    )
    grips = box(0.045, (-0.24, 0), 0.08).turned(x=20).moved(z=-0.45) + box(0.04, (-0.3, 0), 0.11).turned(
        x=-12
    ).moved(z=-0.15)
    scope = (cylinder(0.028, 0.38, "z") + box(0.02, (-0.07, 0), 0.02).row(2, z=0.16)).moved(0, 0.11, -0.25)
    return (
        stock
        + cylinder(0.016, (-0.4, d(0.8, 1.1)), "z").moved(y=0.03)
        + torus(0.05, 0.007, "x").moved(0, -0.09, -0.38)
        + grips.when(d.odds())
        + scope.when(d.odds(0.4))
    )


@FAMILIES.add("grenade")
def grenade(d: Dice) -> Solid:
    r = d(0.32, 0.42)
    studs = union(
        box(0.08, 0.13, 0.17 * np.cos(a)).moved(0.42).turned(z=np.degrees(a)).ring(10)
        for a in np.linspace(-0.8, 0.8, 5)
    ).scaled(r / 0.42, 1.15, r / 0.42)
    lever = tube([(-0.08, 0.66, 0), (0.18, 0.63, 0), (r + 0.07, 0.25, 0), (r + 0.08, -0.2, 0)], 0.04, 4)
    return (
        ellipsoid(2 * r, 1, 2 * r)
        + studs.when(d.odds(0.7))
        + cylinder(0.11, (0.4, 0.66))
        + lever
        + torus(0.12, 0.012, "z").moved(-0.22, 0.52)
    )


@FAMILIES.add("baseball_bat")
def baseball_bat(d: Dice) -> Solid:
    r = d(0.04, 0.06)
    return lathe(
        [0.018, 0.019, 0.7 * r, r, r, 0.5 * r], [0, 0.25, 0.55, 0.78, 0.97, 1], smooth=True
    ) + ellipsoid(0.07, 0.03, 0.07)


@FAMILIES.add("tennis-racket")
def tennis_racket(d: Dice) -> Solid:
    strings = union(
        box(0.004, 2 * np.sqrt(0.09 - x * x), 0.004).moved(x)
        for x in np.linspace(-0.25, 0.25, d.count(6, 11))
    ).ring(4, "z")
    throat = rod((0.16, -0.32, 0), (0, -0.65, 0), 0.017).mirrored()
    return (
        (torus(0.3, 0.018, "z") + strings).scaled(y=d(1.2, 1.35))
        + throat
        + lathe([0.035, 0.035, 0.02, 0.02], [-1.15, -0.85, -0.85, -0.6], 8)
    )


@FAMILIES.add("boomerang")
def boomerang(d: Dice) -> Solid:
    h = d(0.45, 0.85)
    return tube(
        path([-1, -0.93, -0.4, 0, 0.4, 0.93, 1], h * np.array([-0.06, 0.03, 0.72, 1, 0.72, 0.03, -0.06]), 0),
        [0.04, 0.11, 0.14, 0.18, 0.14, 0.11, 0.04],
    ).scaled(z=0.25)


@FAMILIES.add("snowboard")
def snowboard(d: Dice) -> Solid:
    waist = d(0.14, 0.18)
    plan = spline(
        [
            (1, 0),
            (0.85, 0.19),
            (0, waist),
            (-0.85, 0.19),
            (-1, 0),
            (-0.85, -0.19),
            (0, -waist),
            (0.85, -0.19),
        ],
        closed=True,
    )
    binding = (
        box(0.12, (0, 0.04), 0.26)
        + torus(0.07, 0.018, "z").moved(y=0.05)
        + box(0.12, (0, 0.18), (-0.13, -0.11))
    )
    return extrude(plan, 0.02, "y") + binding.row(2, x=d(0.55, 0.75)).when(d.odds(0.8))


@FAMILIES.add("parachute")
def parachute(d: Dice) -> Solid:
    h, gores = d(0.6, 0.95), d.count(8, 12)
    canopy = vessel(*(arc(1, 90, 0, 5) * (1, -h)).T, 0.02).turned(x=180)
    return (
        canopy
        + rod((0.98, 0, 0), (0, -1.6, 0), 0.006, sides=4).ring(gores)
        + box(0.25, (-1.95, -1.6), 0.2, 0.04)
    )
