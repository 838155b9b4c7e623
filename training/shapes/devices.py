"""Electrical and optical devices, and clocks."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import keypad, vessel, wire
from sbsr.shapes.solids import (
    Solid,
    arc,
    ball,
    box,
    circle,
    cylinder,
    ellipsoid,
    extrude,
    hull,
    lathe,
    oblong,
    path,
    rod,
    torus,
    tube,
    union,
)

FAMILIES = Families()


def screen(width: float, height: float, bezel: float, depth: float, radius: float = 0) -> Solid:
    """A case behind z = 0 with a sunken screen."""
    frame = extrude(
        oblong(width, height, radius),
        (-0.02, 0),
        holes=[oblong(width - 2 * bezel, height - 2 * bezel, radius)],
    )
    return frame + extrude(oblong(width, height, radius), (-depth - 0.02, -0.02))


def dial(d: Dice, radius: float) -> Solid:
    """The bezel, marks and hands of a clock that faces +Z."""
    hands = union(box(0.06, (-0.08, n), (0, 0.07)).turned(z=d(0, 360)) for n in (0.5, 0.72))
    marks = box(0.05, (0.68, 0.82), (0, 0.04)).ring(d.pick(4, 12, 12), "z").when(d.odds(0.8))
    return (cylinder(1, (0, 0.1), "z", 0.88, 28) + hands + marks).sized(radius)


@FAMILIES.add("computer_monitor")
def monitor(d: Dice) -> Solid:
    tube_backed = d.odds(0.55)
    h, depth = (d(0.8, 0.92), d(0.1, 0.35)) if tube_backed else (d(0.56, 0.8), 0.04)
    s = screen(1, h, d(0.06, 0.1) if tube_backed else d(0.025, 0.06), depth, d.pick(0, 0.03))
    s += (
        box(0.92, (0, d(0.55, 0.85)), 0.92 * h)
        .tapered(d(0.55, 0.8), d(0.55, 0.8))
        .turned(x=-90)
        .moved(z=-0.05)
        .when(tube_backed)
    )
    s += box(0.035, 0.018, 0.02).row(d.count(1, 4), x=(0.2, 0.38)).moved(y=0.025 - h / 2)
    drop, at = -h / 2 - (d(0.06, 0.14) if tube_backed else d(0.12, 0.28)), -0.3 if tube_backed else -0.09
    foot = d.pick(cylinder(d(0.22, 0.33), 0.035), box(d(0.4, 0.65), 0.035, d(0.3, 0.5))).moved(y=drop)
    neck = cylinder(0.16, (drop, 0)) if tube_backed else box(d(0.08, 0.2), (drop, 0), 0.05)
    return s + (foot + neck).moved(z=at)


@FAMILIES.add("tv")
def television(d: Dice) -> Solid:
    if d.odds(0.25):
        return screen(1.3, 0.78, 0.04, 0.05) + d.pick(
            box(0.2, (-0.48, 0), 0.04) + box(0.7, (-0.5, -0.47), 0.3),
            box(0.03, (-0.45, -0.39), 0.3).row(2, x=1),
        ).moved(z=-0.06)
    h, z, side = d(0.7, 0.9), d(0.35, 0.8), d.pick(0, 0.2)
    s = screen(1, h, 0.07, z, d.pick(0, 0.06)) + box(0.7, 0.7 * h, (-z - 0.2, -z)).when(d.odds())
    knobs = cylinder(0.05, 0.06, "z").row(2, y=(0.08, 0.26)) + box(0.13, 0.015, 0.02).row(4, y=(-0.28, -0.08))
    s += (
        (box(side, h, (-z - 0.02, 0)) + knobs).moved(0.6)
        if side
        else box(1, (-h / 2 - 0.1, -h / 2), (-z, 0))
        + box(0.05, 0.03, 0.03).row(4, x=0.35).moved(y=-h / 2 - 0.04)
    )
    s += (
        (rod((0, 0, 0), (d(0.15, 0.4), 0.55, 0), 0.008).mirrored() + ball(0.07))
        .moved(side / 2, h / 2, -z / 2)
        .when(d.odds(0.35))
    )
    return s + rod((0.38, -h / 2, 0.3 * z), (0.45, -h / 2 - 0.3, 0.4 * z), 0.03, 0.018).mirrored("xz").moved(
        side / 2, 0, -z / 2
    ).when(d.odds(0.2))


@FAMILIES.add("laptop")
def laptop(d: Dice) -> Solid:
    z, t = d(0.64, 0.82), d(0.025, 0.08)
    keys = (
        d.pick(
            keypad(d.count(10, 13), 5, 0.8, 0.28, 0.055),
            keypad(12, 5, 0.8, 0.28, 0.055),
            box(0.86, 0.34, 0.016),
        )
        .turned(x=-90)
        .moved(z=0.36 * z)
    )
    lid = screen(1, z, d(0.03, 0.07), 0.01, d.pick(0, 0.02)).moved(y=z / 2).turned(x=-d(0, 28))
    return (
        box(1, (-t, 0), (0, z), d.pick(0, 0.012))
        + keys
        + box(0.26, 0.012, 0.14).moved(z=0.84 * z).when(d.odds(0.8))
        + lid
    )


@FAMILIES.add("keyboard")
def keyboard(d: Dice) -> Solid:
    pad = d.odds(0.7)
    keys = (
        keypad(13, 4, (-0.92, 0.4), (-0.1, 0.24), 0.09)
        + box((-0.6, 0.1), (-0.27, -0.18), 0.045)
        + keypad(4, 5, (0.6, 0.92), (-0.22, 0.24), 0.09).when(pad)
    )
    return (keys + box((-1.02, 1.02 if pad else 0.5), d(0.62, 0.75), (-0.06, 0))).turned(x=-d(70, 88))


@FAMILIES.add("computer-mouse")
def mouse(d: Dice) -> Solid:
    h = d(0.28, 0.4)
    s = hull(
        [-0.5, -0.35, 0, 0.35, 0.5], [0.2, 0.55, 0.6, 0.55, 0.3], 0, [0.1, 0.85 * h, h, 0.7 * h, 0.12], 2.6
    )
    cord = tube(
        [(0, 0.04, 0.48), (0.05, 0.04, 0.8), (d(-0.4, 0.4), 0.04, 1), (d(-0.6, 0.6), 0.04, 1.3)], 0.014
    )
    return s + cylinder(0.08, 0.05, "x").moved(0, 0.72 * h, 0.25) + cord.when(d.odds())


@FAMILIES.add("cell_phone")
def cell_phone(d: Dice) -> Solid:
    if d.odds(0.35):
        return screen(0.5, 1, 0.035, 0.03, 0.06) + cylinder(0.025, 0.02, "z").moved(y=-0.42)
    s = (
        box(0.42, 1, (-d(0.07, 0.15), 0), 0.04)
        + box(0.3, (0.08, d(0.3, 0.4)), 0.02)
        + keypad(3, 4, 0.22, (-0.4, -0.07), 0.075)
    )
    return s + cylinder(0.025, (0.45, d(0.6, 0.8))).moved(0.13, 0, -0.05).when(d.odds())


@FAMILIES.add("walkie_talkie")
def walkie_talkie(d: Dice) -> Solid:
    s = (
        box(0.45, 0.9, (-0.22, 0), 0.04)
        + box(0.3, (0.15, 0.33), 0.03)
        + box(0.3, 0.02, 0.03).row(d.count(4, 7), y=(-0.35, 0))
    )
    return s + (
        cylinder(0.03, (0.4, d(0.85, 1.2))).moved(-0.13) + cylinder(0.05, (0.4, 0.54)).moved(0.11)
    ).moved(z=-0.11)


@FAMILIES.add("ipod")
def ipod(d: Dice) -> Solid:
    w = d(0.48, 0.62)
    return (
        extrude(oblong(w, 1, 0.05), (-0.09, 0))
        + box(w - 0.1, (0.06, 0.43), 0.02)
        + cylinder(0.19, 0.02, "z", 0.06).moved(y=-0.23)
    )


@FAMILIES.add("calculator")
def calculator(d: Dice) -> Solid:
    w = d(0.6, 0.8)
    return (
        box(w, 1, (-0.08, 0), 0.02)
        + box(0.8 * w, (0.26, 0.42), 0.025)
        + keypad(4, d.count(4, 5), 0.68 * w, (-0.39, 0.12), 0.1)
    )


@FAMILIES.add("telephone")
def telephone(d: Dice) -> Solid:
    buttons = d.pick(
        keypad(3, 4, 0.22, 0.27, 0.07),
        cylinder(0.19, 0.05, "z", 0.07) + cylinder(0.03, 0.07, "z", sides=10).moved(0.13).ring(10, "z"),
    )
    handset = tube([(-0.42, 0.5, 0), (-0.25, 0.6, 0), (0.25, 0.6, 0), (0.42, 0.5, 0)], 0.055) + lathe(
        [0.13, 0.12, 0.05], [0.37, 0.45, 0.53]
    ).row(2, x=0.84)
    body = extrude([(-0.35, 0), (0.45, 0), (0.45, 0.1), (0, 0.44), (-0.3, 0.44)], d(0.6, 0.8), "x").tapered(
        x=0.75
    )
    return (
        body
        + buttons.turned(x=-53).moved(0, 0.27, 0.23)
        + (handset + box(0.04, (0.4, 0.56), 0.1).row(2, x=0.35)).moved(z=-0.15)
    )


@FAMILIES.add("radio")
def radio(d: Dice) -> Solid:
    w = d(0.9, 1.4)
    speaker = d.pick(
        cylinder(0.19, 0.04, "z", 0.16) + ball(0.06), box(0.36, 0.02, 0.03).row(7, y=0.36)
    ).moved(0.25 - w / 2, -0.03)
    s = (
        box(w, 0.6, (-0.28, 0), d(0, 0.06))
        + (speaker.mirrored() if w > 1.15 else speaker)
        + (box(0.3, (0.08, 0.2), 0.03) + cylinder(0.045, 0.08, "z").row(2, x=0.18).moved(y=-0.1)).moved(
            0.2 * (w <= 1.15)
        )
    )
    handle = wire([(-0.35, 0.3, -0.14), (-0.35, 0.45, -0.14), (0.35, 0.45, -0.14), (0.35, 0.3, -0.14)], 0.022)
    return s + handle.when(d.odds()) + rod((0.4, 0.3, -0.2), (d(0, 0.8), 0.95, -0.2), 0.008).when(d.odds(0.8))


@FAMILIES.add("loudspeaker")
def loudspeaker(d: Dice) -> Solid:
    count = d.count(2, 3)
    cone = (torus(0.2, 0.02) + lathe([0.18, 0.07, 0.06, 0], [0.02, 0.005, 0.04, 0.05])).along("z")
    return box(0.56, (-0.3, 0.44 * count - 0.22), (-d(0.35, 0.6), 0)) + union(
        cone.sized(1.1 - d(0.2, 0.3) * i).moved(y=0.44 * i) for i in range(count)
    )


@FAMILIES.add("camera")
def camera(d: Dice) -> Solid:
    r, n = d(0.18, 0.26), d(0.12, 0.5)
    s = (
        box(1, 0.6, (-0.28, 0), d(0.01, 0.06))
        + cylinder(r, (0, n), "z", 0.78 * r)
        + cylinder(r + 0.02, (0, 0.6 * n), "z")
        + cylinder(0.05, (0.3, 0.35)).moved(-0.35, 0, -0.14)
    )
    return (
        s
        + box(0.36, (0.3, 0.45), 0.26).tapered(0.6, 0.8).moved(z=-0.14).when(d.odds(0.7))
        + box((0.28, 0.43), (0.14, 0.24), 0.03)
        + box((-0.5, -0.3), 0.58, 0.2, 0.07).when(d.odds())
    )


@FAMILIES.add("head-phones")
def headphones(d: Dice) -> Solid:
    r = d(0.17, 0.26)
    band = extrude(np.vstack([arc(0.52, -15, 195, 16), arc(0.48, 195, -15, 16)]), d(0.06, 0.14))
    return (
        band
        + (torus(0.75 * r, 0.06, "x") + ellipsoid((-0.03, 0.17), 2 * r, 2 * r)).moved(0.36, -0.25).mirrored()
    )


@FAMILIES.add("microphone")
def microphone(d: Dice) -> Solid:
    s = (
        lathe([0.045, 0.08], [-d(0.5, 0.75), 0])
        + ellipsoid(0.28, d(0.28, 0.4), 0.28).moved(y=0.1)
        + cylinder(0.145, (0.08, 0.11))
    )
    return (
        s
        if d.odds(0.6)
        else s.moved(y=0.25).turned(x=d(20, 70)) + lathe([0.32, 0.3, 0.025, 0.025], [-1, -0.95, -0.92, 0])
    )


@FAMILIES.add("megaphone")
def megaphone(d: Dice) -> Solid:
    horn = (
        vessel([0.1, 0.14, d(0.22, 0.28), d(0.36, 0.46)], [0, 0.25, 0.55, 0.85], 0.015)
        + cylinder(0.15, (-0.2, 0.08))
        + cylinder(0.06, (0, 0.75))
    )
    return horn.along("x") + box(0.11, (-0.48, 0), 0.09, 0.03).turned(z=-10).when(d.odds(0.85))


@FAMILIES.add("fan")
def fan(d: Dice) -> Solid:
    blades = ellipsoid(d(0.2, 0.34), (0.04, 0.46), 0.02, 12).turned(y=20).ring(d.count(3, 5), "z") + cylinder(
        0.09, (-0.28, 0.05), "z"
    )
    if d.odds(0.25):
        return box((0.1, 1), 0.015, 0.18).ring(d.count(3, 5)) + lathe(
            [0.1, 0.2, 0.18, 0.025, 0.025, 0.12], [-0.12, -0.05, 0.1, 0.12, 0.4, 0.48]
        )
    cage = torus(0.5, 0.014, "z") + wire([(0, 0, 0.13), (0.4, 0, 0.1), (0.5, 0, 0)], 0.004, 4).ring(
        16, "z"
    ).when(d.odds())
    h = d.pick(0.8, 0.8, 1.7)
    return blades + cage + lathe([0.32, 0.28, 0.05, 0.04], [-h, 0.06 - h, 0.1 - h, 0]).moved(z=-0.18)


@FAMILIES.add("lightbulb")
def lightbulb(d: Dice) -> Solid:
    neck = d(0.5, 0.7)
    glass = lathe(*np.vstack([[(0.17, -neck), (0.2, 0.12 - neck)], arc(0.4, -35, 90, 6)]).T, smooth=True)
    return (
        glass
        + lathe([0.05, 0.16, 0.16], [-neck - 0.33, -neck - 0.25, -neck])
        + torus(0.16, 0.018).row(4, y=(-neck - 0.22, -neck))
    )


@FAMILIES.add("power_outlet")
def power_outlet(d: Dice) -> Solid:
    slots = [oblong((x - 0.015, x + 0.015), (0, 0.1)) for x in (-0.07, 0.07)] + [circle(0.028, 0, -0.08, 10)]
    count = d.count(1, 2)
    return box(0.66, 0.25 + 0.42 * count, (-0.04, 0), 0.015) + extrude(
        oblong(0.38, 0.34, d(0.08, 0.17)), (0, 0.03), holes=slots
    ).row(count, y=0.42)


@FAMILIES.add("alarm_clock")
def alarm_clock(d: Dice) -> Solid:
    bell = (
        lathe([0.2, 0.16, 0.03, 0.02], [0.56, 0.67, 0.72, 0.78]).turned(z=d(28, 40))
        + rod((0, 0, 0), (0.4, -0.56, 0), 0.035)
        + rod((0, 0, 0), (0.35, 0.53, 0), 0.02)
    )
    handle = tube(path(*arc(0.36, 20, 160, 6, 0, 0.55).T, 0), 0.016).when(d.odds())
    return cylinder(0.5, (-0.3, 0), "z", sides=28) + dial(d, 0.5) + (bell.mirrored() + handle).moved(z=-0.15)


@FAMILIES.add("wrist-watch")
def wrist_watch(d: Dice) -> Solid:
    r, w = d(0.27, 0.38), d(0.28, 0.4)
    case = (
        d.pick(
            cylinder(r, (-0.12, 0), "z"),
            cylinder(r, (-0.12, 0), "z"),
            box(2.05 * r, 2.2 * r, (-0.12, 0), 0.04),
        )
        + dial(d, r)
        + cylinder(0.04, (0, r + 0.07), "x").moved(z=-0.05)
    )
    if d.odds(0.6):
        links = box(w + 0.03, 0.12, (0.52, 0.6)).ring(22, "x").when(d.odds(0.3))
        return case + (cylinder(0.57, w, "x", 0.53, 28) + links).scaled(z=0.85).moved(z=-0.53)
    buckle = extrude(oblong(w + 0.08, (1.15, 1.35)), (-0.11, -0.05), holes=[oblong(w, (1.19, 1.31))])
    return (
        case
        + extrude(
            oblong(w, (-1.5, 1.2), 0.1),
            (-0.1, -0.07),
            holes=[circle(0.02, 0, y, 8) for y in (-1.25, -1.1, -0.95)],
        )
        + buckle
    )


@FAMILIES.add("binoculars")
def binoculars(d: Dice) -> Solid:
    r, gap, step = d(0.16, 0.24), d(0.27, 0.34), d.pick(0, 0.1)
    barrel = (
        lathe(
            [0.15, 0.16, r, r + 0.015, r + 0.015, r - 0.025, r - 0.025],
            [-0.25, 0, d(0.2, 0.4), 0.42, 0.52, 0.52, 0.46],
        )
        .along("z")
        .moved(gap)
    )
    eyepiece = cylinder(0.095, (-d(0.45, 0.58), -0.2), "z", 0.06).moved(gap - step, step / 2) + box(
        (0.08, gap + 0.15), 0.32, (-0.3, 0.02), 0.1
    ).when(step > 0)
    return (
        (barrel + eyepiece).mirrored()
        + box(2 * gap, 0.06, 0.1).row(2, z=(-0.2, 0.12)).moved(y=0.06)
        + cylinder(0.055, (-0.36, 0.2), "z").moved(y=0.09)
    )


@FAMILIES.add("microscope")
def microscope(d: Dice) -> Solid:
    reach = d(0.28, 0.42)
    arm = tube(
        [(0, 0.05, -0.25), (0, 0.4, -reach), (0, 0.75, 0.05 - reach), (0, 0.88, 0.05)],
        d(0.055, 0.08),
        d.pick(4, 12),
    )
    horseshoe = extrude(
        [
            (-0.25, 0.35),
            (-0.25, -0.35),
            (0.25, -0.35),
            (0.25, 0.35),
            (0.13, 0.35),
            (0.13, -0.1),
            (-0.13, -0.1),
            (-0.13, 0.35),
        ],
        (0, 0.07),
        "y",
    )
    s = (
        arm
        + d.pick(box(0.48, (0, 0.1), 0.7, 0.03), horseshoe, cylinder(0.34, (0, 0.07)))
        + box(0.4, (0.38, 0.41), (-0.3, 0.3))
    )
    turret = cylinder(0.11, (0.65, 0.7)) + rod((0.05, 0.66, 0), (0.1, 0.5, 0), 0.028).ring(d.count(1, 3))
    eyepiece = (
        lathe([0.055, 0.055, 0.035, 0.035, 0.05, 0.05], [0, 0.2, 0.2, 0.33, 0.33, 0.38])
        .row(d.pick(1, 1, 2), x=0.13)
        .turned(x=-d.pick(0, 25, 45))
        .moved(y=0.92)
    )
    s += (turret + cylinder(0.065, (0.7, 0.96)) + eyepiece + cylinder(0.07, (0.05, 0.2))).moved(z=0.1)
    return s + cylinder(0.07, 0.26, "x").moved(0, d(0.25, 0.7), 0.04 - reach)
