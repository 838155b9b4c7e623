"""Containers, ornaments and other small things about the house."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import vessel
from sbsr.shapes.solids import (
    Solid,
    arc,
    ball,
    box,
    cylinder,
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


@FAMILIES.add("beer-mug")
def beer_mug(d: Dice) -> Solid:
    h, foot, reach = d(1.1, 1.7), d(0.45, 0.58), d(0.82, 1)
    s = vessel([foot, d(0.48, 0.56), 0.48], [0, h / 2, h], 0.05)
    s += tube(
        path(
            [0.46, reach - 0.12, reach, reach - 0.02, reach - 0.15, 0.48],
            h * np.array([0.82, 0.84, 0.7, 0.4, 0.25, 0.22]),
            0,
        ),
        d(0.05, 0.08),
        d.pick(4, 12, 12),
    )
    s += d.pick(
        Solid(),
        Solid(),
        torus(0.53, 0.04).row(2, y=(0.06, 0.85 * h)),
        box((0.47, 0.57), (0.15, 0.7 * h), 0.17).ring(10),
    )
    lid = lathe([0.5, 0.42, 0.1, 0.04], [h, h + 0.12, h + 0.25, h + 0.38]) + rod(
        (0.45, h, 0), (0.7, h + 0.25, 0), 0.04
    )
    return s + lid.when(d.odds(0.15)) + ball(0.22, 0.3, h).ring(7).when(d.odds(0.1))


@FAMILIES.add("cup")
def cup(d: Dice) -> Solid:
    h = d(0.9, 1.5)
    return (
        vessel([d(0.3, 0.42), 0.5], [0, h], smooth=False)
        + torus(0.5, 0.025).moved(y=h).when(d.odds())
        + tube(path(*arc(0.28, -105, 95, 6, 0.48, 0.55 * h).T, 0), 0.04).when(d.odds(0.4))
    )


@FAMILIES.add("teacup")
def teacup(d: Dice) -> Solid:
    h = d(0.55, 0.8)
    s = vessel([0.2, d(0.33, 0.42), 0.47, 0.5], h * np.array([0, 0.2, 0.6, 1])) + tube(
        path(*arc(0.19, -140, 120, 7, 0.56, 0.58 * h).T, 0), 0.03
    )
    return s + vessel([0.3, 0.6, d(0.7, 0.85)], [-0.04, 0, 0.08], 0.02).when(d.odds(0.7))


@FAMILIES.add("bowl")
def bowl(d: Dice) -> Solid:
    h = d(0.5, 0.95)
    return vessel([0.35, d(0.65, 0.8), 0.93, 1], h * np.array([0, 0.25, 0.65, 1]), 0.04) + cylinder(
        0.4, (-0.08, 0.02)
    ).when(d.odds())


@FAMILIES.add("ashtray")
def ashtray(d: Dice) -> Solid:
    h = d(0.18, 0.32)
    rim = extrude(np.vstack([arc(1, 8, 82, 7), arc(0.8, 80, 10, 7)]), (h, h + 0.1), "y").ring(4)
    return (
        vessel([d(0.85, 1.1), 1], [0, h], 0.2, smooth=False)
        + rim
        + rod((0.3, h, 0), (1.4, h + 0.12, 0), 0.06).when(d.odds(0.4))
    )


@FAMILIES.add("frying-pan")
def frying_pan(d: Dice) -> Solid:
    h = d(0.14, 0.26)
    return vessel([d(0.38, 0.46), 0.5], [0, h], 0.02, smooth=False) + rod(
        (0.48, h - 0.04, 0), (d(1.1, 1.4), h + d(0, 0.15), 0), 0.025, 0.045
    ).scaled(z=1.5)


@FAMILIES.add("basket")
def basket(d: Dice) -> Solid:
    h, foot = d(0.4, 0.7), d(0.32, 0.45)
    weave = torus(0.5, 0.025).moved(y=h) + union(
        torus(foot + (0.5 - foot) * t, 0.014).moved(y=h * t) for t in (0.2, 0.4, 0.6, 0.8)
    )
    handle = tube(path(*(arc(0.5, 0, 180, 7) * (1, d(0.9, 1.4))).T, 0), 0.025).moved(y=h)
    return (
        vessel([foot, 0.5], [0, h], smooth=False)
        + weave
        + rod((foot, 0, 0), (0.5, h, 0), 0.014, sides=6).ring(16)
        + handle
    ).scaled(z=d(0.7, 1))


@FAMILIES.add("book")
def book(d: Dice) -> Solid:
    w, t = d(0.62, 0.82), d(0.08, 0.28)
    if d.odds(0.35):  # Open.
        pages = extrude(
            [
                (0, 0),
                (w, 0),
                *spline([(w - 0.05, t / 2), (0.5 * w, t / 2 + 0.03), (0.15 * w, t / 2 + 0.05), (0, 0.03)]),
            ],
            0.96,
        )
        return (
            (pages + box((0, w + 0.03), (-0.02, 0), 1.02))
            .turned(z=d(0, 15))
            .mirrored()
            .turned(x=d.pick(0, 0, 60))
        )
    spine = d.pick(cylinder(t / 2 + 0.01, 1).scaled(x=0.5), box(0.02, 1, t + 0.02))
    s = (
        box((0, w - 0.025), 0.95, t)
        + box((0, w), 1, 0.02).row(2, z=t)
        + spine
        + box((0.2 * w, 0.8 * w), (0.1, 0.32), t + 0.03).when(d.odds(0.3))
    )
    if d.odds(0.15):
        return union(
            s.moved(-w / 2).turned(x=-90, y=d(-20, 20)).moved(y=i * (t + 0.02)) for i in range(d.count(2, 4))
        )
    return s.turned(x=d.pick(0, -90))


@FAMILIES.add("hourglass")
def hourglass(d: Dice) -> Solid:
    r, sides = d(0.28, 0.42), d.pick(4, 6, 24, 24, 24)
    bulb = lathe([0.03, r * d(0.45, 0.75), r, r * d(0.7, 1)], [0, 0.22, 0.52, 0.8], smooth=True)
    wide = (r + 0.17) * (1.3 if sides == 4 else 1)
    post = d.pick(
        cylinder(0.025, 1.6),
        lathe([0.02, 0.04, 0.02, 0.045, 0.02, 0.04, 0.02], np.linspace(-0.8, 0.8, 7), 10, smooth=True),
    )
    return (bulb + cylinder(wide, (0.8, d(0.85, 0.92)), sides=sides)).mirrored("y") + post.moved(
        r + 0.08
    ).ring(d.count(2, 4)).turned(y=45).when(d.odds(0.8))


@FAMILIES.add("umbrella")
def umbrella(d: Dice) -> Solid:
    h, gores, n = d(0.35, 0.7), d.pick(6, 8, 8, 10), d(1, 1.5)
    r, y = (
        (arc(1, 0, 88, 7) * (1, h)).T
        if d.odds(0.7)
        else (np.linspace(1, 0.02, 7), np.linspace(0, 0.7 * h, 7))
    )
    angles = np.linspace(0, 2 * np.pi, 4 * gores, endpoint=False)
    sag = np.abs(np.sin(gores * angles / 2)) * d(0.04, 0.12)
    rings = [
        path(a * (1 - sag) * np.cos(angles), b + sag * a**4 * 0.6, a * (1 - sag) * np.sin(angles))
        for a, b in zip(r, y, strict=True)
    ]
    canopy = loft(rings + [ring - (0, 0.01, 0) for ring in rings[::-1]], capped=False) + tube(
        path(r, y, 0), 0.008, 4, False
    ).ring(gores).when(d.odds())
    hook = tube([(0, 0.15, 0), *path(*arc(0.12, 180, 370, 5, 0.12).T, 0)], 0.025)
    return (
        canopy
        + cylinder(0.015, (-n, y[-1] + 0.12))
        + d.pick(hook, hook, hook, cylinder(0.03, 0.25), lathe([0.28, 0.04], [0, 0.1])).moved(y=-n)
    )


@FAMILIES.add("candle")
def candle(d: Dice) -> Solid:
    r, h = d(0.07, 0.22), d(0.6, 1.1)
    flame = lathe([0.008, 0.008, 0.05, 0.035, 0], h + np.array([0, 0.04, 0.11, 0.19, 0.3]), smooth=True)
    holder = d.pick(
        Solid(),
        vessel([0.3, 0.4], [-0.03, 0.05], smooth=False) + torus(0.09, 0.015, "z").moved(0.46, 0.08),
        lathe([0.28, 0.04, 0.08, 0.04, r + 0.05], [-0.6, -0.5, -0.3, -0.12, 0.03], smooth=True),
    )
    return cylinder(r, (0, h)) + flame + holder


@FAMILIES.add("bell")
def bell(d: Dice) -> Solid:
    h = d(0.8, 1.1)
    s = (
        vessel([0.05, 0.24, d(0.28, 0.33), 0.38, 0.52], h * np.array([0, 0.12, 0.45, 0.8, 1])).turned(x=180)
        + ball(0.08, 0, -h - 0.02)
        + cylinder(0.02, (-h, 0))
    )
    return s + d.pick(
        torus(0.09, 0.025, "z").moved(y=0.07),
        lathe([0.05, 0.04, 0.08, 0.02], [0, 0.2, 0.55, 0.65], smooth=True),
    )


@FAMILIES.add("present")
def present(d: Dice) -> Solid:
    h, z = d(0.5, 1), d(0.7, 1)
    bow = torus(0.14, 0.03, "z").scaled(1.3, 0.7, 2).turned(z=25).moved(0.17, h + 0.11).ring(d.pick(2, 2, 4))
    return (
        box(1, (0, h), z)
        + box(0.12, (0, h + 0.02), z + 0.06)
        + box(1.06, (0, h + 0.02), 0.12)
        + bow
        + box(1.04, (h - 0.15, h + 0.005), z + 0.04).when(d.odds())
    )


@FAMILIES.add("envelope")
def envelope(d: Dice) -> Solid:
    h = d(0.55, 0.72)
    return (
        box(1, (-h, 0), 0.015)
        + extrude([(-0.5, 0), (0.5, 0), (0, d.pick(-0.6, -0.6, 0.55) * h)], (0, 0.025))
        + extrude([(-0.5, -h), (0.5, -h), (0, -0.45 * h)], (0, 0.016))
    )


@FAMILIES.add("diamond")
def diamond(d: Dice) -> Solid:
    return lathe([0, 1, d(0.5, 0.7)], [-d(0.9, 1.3), 0, d(0.3, 0.45)], d.pick(6, 8))


@FAMILIES.add("cigarette")
def cigarette(d: Dice) -> Solid:
    r = d(0.035, 0.055)
    return cylinder(r, 1, "x") + cylinder(r + 0.004, (-0.5, -d(0.2, 0.28)), "x") + ball(0.9 * r, 0.5)


@FAMILIES.add("lighter")
def lighter(d: Dice) -> Solid:
    w = d(0.3, 0.45)
    return (
        extrude(oblong(w, 0.17, 0.08), (0, 0.85), "y")
        + box((-w / 2, 0), (0.85, 1), 0.14)
        + cylinder(0.055, 0.09, "z").moved(0.04, 0.97)
        + box((0.05, w / 2), (0.85, 0.91), 0.11)
    )


@FAMILIES.add("pipe_for_smoking")
def pipe(d: Dice) -> Solid:
    rise = d(0.05, 0.45)
    return vessel([0.07, 0.17, 0.18, 0.16], [0, 0.1, 0.25, d(0.36, 0.48)], 0.04) + tube(
        path([0.05, 0.35, 0.65, 1.05], [0.09, 0.1 + 0.15 * rise, 0.1 + 0.8 * rise, 0.1 + rise], 0),
        [0.08, 0.055, 0.04, 0.02],
    )
