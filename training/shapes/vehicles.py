"""Things that travel by land, water and air."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import car_body, vessel, wheel, wing, wire
from sbsr.shapes.solids import (
    Solid,
    arc,
    ball,
    box,
    cylinder,
    ellipsoid,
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
    union,
)

FAMILIES = Families()


@FAMILIES.add("suv")
def suv(d: Dice) -> Solid:
    belt = d(0.48, 0.58)
    top = belt + d(0.24, 0.33)
    s = car_body(d, belt, top, (-0.96, d(0.35, 0.5)), d(0.02, 0.14), d(0.17, 0.21))
    s += wheel(d, 0.18, 0.12).turned(y=90).moved(0, belt - 0.05, -1.05).when(d.odds())
    return s + box(0.03, (top, top + 0.04), (-0.75, 0)).row(2, x=0.5).when(d.odds(0.4))


@FAMILIES.add("van")
def van(d: Dice) -> Solid:
    return car_body(d, d(0.48, 0.56), d(0.8, 0.95), (-0.97, d(0.72, 0.9)), d(0.01, 0.08), d(0.14, 0.17))


@FAMILIES.add("pickup_truck")
def pickup_truck(d: Dice) -> Solid:
    belt, back = d(0.4, 0.48), -d(0.1, 0.35)
    tray = extrude(
        oblong(0.76, (-0.98, back)),
        (belt - 0.1, belt + d(0.02, 0.08)),
        "y",
        [oblong(0.68, (-0.94, back - 0.04))],
    )
    return car_body(d, belt, belt + d(0.22, 0.3), (back, d(0.42, 0.55)), 0.04, d(0.15, 0.19)) + tray


@FAMILIES.add("race_car")
def race_car(d: Dice) -> Solid:
    h = d(0.36, 0.46)
    spoiler = box(d(0.55, 0.75), (h, h + 0.02), (-1, -0.82)) + box(0.02, (0.2, h + 0.03), (-0.98, -0.84)).row(
        2, x=0.52
    )
    if d.odds(0.45):
        return car_body(
            d, d(0.27, 0.32), d(0.43, 0.49), (-d(0.6, 0.9), d(0.3, 0.45)), d(0.35, 0.5), 0.135
        ) + spoiler.when(d.odds(0.7))
    s = hull(
        [1, 0.6, 0.15, -0.1, -0.3, -0.9],
        [0.08, 0.18, 0.3, 0.32, 0.3, 0.16],
        0.06,
        [0.11, 0.23, 0.28, 0.25, d(0.3, 0.44), 0.2],
        3,
    )
    s += hull([0.25, 0, -0.55], [0.5, 0.68, 0.4], 0.05, [0.18, 0.22, 0.15], 5).when(d.odds(0.8)) + ball(
        0.06, 0, 0.3, -0.03
    )
    s += box(0.75, (0.05, 0.07), (0.84, 1)) + box(0.015, (0.05, 0.13), (0.82, 1)).row(2, x=0.75)
    for z, r in ((0.58, d(0.12, 0.15)), (-0.65, d(0.15, 0.18))):
        s += (wheel(d, r, 0.17).moved(0.38) + cylinder(0.012, (0, 0.35), "x")).moved(0, r, z).mirrored()
    return s + spoiler


@FAMILIES.add("truck")
def truck(d: Dice) -> Solid:
    n, h, bonnet = d(1.3, 3.4), d(0.85, 1.05), d.pick(0, 0, d(0.3, 0.5))
    s = extrude([(0.05, 0.22), (0.7, 0.22), (0.7, 0.58), (d(0.5, 0.66), h), (0.05, h)], 0.78, "x")
    s += box(0.8, (0.62, h - 0.07), (0.2, 0.5)) + box(0.66, (0.62, h - 0.08), (0.5, 0.68))
    s += box(0.62, (0.22, 0.58), (0.6, 0.71 + bonnet), 0.03) + box(
        0.8, (0.16, 0.25), (0.68 + bonnet, 0.76 + bonnet)
    )
    tray = extrude(oblong(0.84, (-n, 0)), (0.36, d(0.6, 0.95)), "y", [oblong(0.76, (0.04 - n, -0.04))])
    cargo = box(0.86, (0.4, h + d(0.05, 0.35)), (-n, 0))
    s += d.pick(cargo, cargo, cargo, tray, cylinder(0.38, (-n, 0), "z").moved(y=0.76), Solid())
    s += box(0.8, (0.35, 0.4), (-n, 0)) + box(0.45, (0.2, 0.35), (-n, 0.6))
    tyres = wheel(d, 0.18, 0.16).moved(0.35, 0.16).mirrored()
    axles = [0.4 + bonnet, 0.35 - n] + [0.75 - n] * (n > 1.8) + [-0.35] * (n > 2.5)
    return (
        s
        + union(tyres.moved(z=z) for z in axles)
        + cylinder(0.03, (0.3, h + 0.25)).moved(0.42, 0, 0.05).mirrored().when(d.odds(0.3))
    )


@FAMILIES.add("bus")
def bus(d: Dice) -> Solid:
    n, decks, panes = d(1.3, 1.9), d.pick(1, 1, 1, 2), d.count(5, 9)
    s = box(0.85, (0.15, 0.55 + 0.45 * decks), 2 * n, d(0.02, 0.1))
    glass = box(0.88, 0.27, 1.5 * n / panes).row(panes, z=1.8 * n * (1 - 1 / panes)) + box(
        0.68, 0.3, 2 * n + 0.03
    )
    s += union(glass.moved(y=0.72 + 0.45 * i) for i in range(decks)) + box(
        0.7, (0.15, 0.55), (n - 0.1, n + 0.4), 0.05
    ).when(d.odds(0.3))
    return s + wheel(d, 0.19, 0.14).moved(0.38, 0.17, 0.62 * n).mirrored("xz")


@FAMILIES.add("train")
def train(d: Dice) -> Solid:
    r = d(0.16, 0.28)
    axle = (
        (cylinder(r, 0.05, "x", 0.8 * r) + box(0.03, 0.025, 1.8 * r).ring(3, "x")).moved(0.33, r).mirrored()
    )
    bogie = cylinder(0.13, 0.66, "x", sides=14).moved(y=0.13).row(2, z=0.3)
    coach = (
        box(0.66, (0.24, 0.95), 2.2, d(0.02, 0.12))
        + box(0.69, (0.58, 0.78), 0.2).row(6, z=1.7)
        + bogie.row(2, z=1.4)
    )
    if d.odds(0.35):
        nose = hull([0.9, 1.2, d(1.4, 1.8)], [0.66, 0.62, 0.3], 0.24, [0.95, 0.85, 0.45], 4)
        s = coach + d.pick(nose, box(0.5, (0.6, 0.85), (1, 1.12)), box(0.7, (0.5, 1.12), (0.3, 0.8)))
    else:
        s = (
            box(0.7, (0.33, 0.4), 2.1)
            + cylinder(d(0.22, 0.28), (-0.4, 0.95), "z").moved(y=0.66)
            + axle.row(d.count(2, 3), z=(-0.7, 0.3))
        )
        s += extrude(oblong((-1, -0.4), (0.4, 1.15)), 0.66, "x", [oblong((-0.87, -0.53), (0.8, 1.05))]) + box(
            0.76, (1.15, 1.2), (-1.1, -0.32)
        )
        s += lathe([0.07, 0.08, d(0.08, 0.17), 0.1], [0.85, 1.05, 1.22, 1.3]).moved(z=0.7) + ellipsoid(
            0.2, (0.75, 1.05), 0.2
        ).row(d.count(1, 2), z=(-0.15, 0.3))
        s += (
            bogie.moved(z=0.78)
            + extrude([(1, 0.05), (1.35, 0.05), (1.05, 0.38)], 0.6, "x").when(d.odds(0.7))
            + box(0.76, (r - 0.06, r - 0.03), (-0.7, 0.6))
        )
    return s + union(coach.moved(z=-2.27 * (i + 1)) for i in range(d.pick(0, 0, 0, 1, 2)))


@FAMILIES.add("tractor")
def tractor(d: Dice) -> Solid:
    big, small = d(0.42, 0.55), d(0.22, 0.32)
    s = (
        wheel(d, big, 0.26).moved(0.48, big, -0.45) + wheel(d, small, 0.18).moved(0.42, small, 0.75)
    ).mirrored()
    cab = extrude(oblong((-0.75, 0.05), (0.7, 1.6)), 0.66, "x", [oblong((-0.68, -0.02), (1, 1.52))])
    seat = box(0.4, (0.8, 1.15), (-0.65, -0.55), 0.04) + torus(0.14, 0.015).turned(x=-40).moved(0, 1.1, -0.1)
    return (
        s
        + box(0.45, (0.35, 0.9), (-0.6, 1), 0.06)
        + d.pick(cab, cab, seat)
        + cylinder(0.035, (0.9, d(1.25, 1.6))).moved(0.12, 0, 0.6)
    )


def crawler(d: Dice) -> Solid:
    track = extrude(oblong(1.7, (0, 0.42), 0.2), 0.28, "x", [oblong(1.6, (0.04, 0.38), 0.16)]) + cylinder(
        0.15, 0.24, "x"
    ).moved(y=0.21).row(d.count(3, 5), z=1.25)
    cab = extrude(oblong((-0.65, 0.05), (0.8, 1.4)), 0.7, "x", [oblong((-0.57, -0.03), (0.92, 1.32))])
    return track.row(2, x=0.9) + cab + box(0.75, (0.25, 0.82), 1.45, 0.03)


@FAMILIES.add("bulldozer")
def bulldozer(d: Dice) -> Solid:
    blade = extrude(
        np.vstack([arc(0.42, 115, 250, 7, 1.55, 0.4), arc(0.36, 250, 115, 7, 1.55, 0.4)]), d(1.2, 1.6), "x"
    )
    return (
        crawler(d)
        + blade
        + rod((0.42, 0.6, 0.2), (0.42, 0.35, 1.15), 0.06).mirrored()
        + cylinder(0.04, (0.8, 1.3)).moved(0.2, 0, 0.45)
    )


def lattice(length: float, width: float, bays: int) -> Solid:
    zigzag = path(width / 2 * (-1) ** np.arange(bays + 1), np.linspace(0, length, bays + 1), width / 2)
    return (
        wire(zigzag, width / 20, 4) + box(width / 8, (0, length), width / 8).moved(width / 2, 0, width / 2)
    ).ring(4)


@FAMILIES.add("crane_machine")
def crane(d: Dice) -> Solid:
    n, tilt = d(2.4, 3.6), d(30, 55)
    hook = rod((0, 0, 0), (0, -1, 0), 0.012) + tube(path(0, *arc(0.1, 0, 270, 6, -1.1).T), 0.025)
    if d.odds():
        tip = n * np.cos(np.radians(tilt)) + 0.7, n * np.sin(np.radians(tilt)) + 0.4
        return crawler(d) + lattice(n, 0.2, 12).turned(x=tilt).moved(0, 0.7, 0.4) + hook.moved(0, *tip)
    jib = lattice(3.2, 0.15, 16).along("z").moved(0, n - 0.5, -0.9) + box(
        0.2, (n - 0.85, n - 0.5), (-0.9, -0.55)
    )
    return (
        lattice(n, 0.24, 12)
        + jib
        + hook.moved(0, n - 0.5, d(1, 2.2))
        + wire([(0, n - 0.45, -0.8), (0, n, 0), (0, n - 0.45, 1.7)], 0.01)
        + box(0.7, 0.1, 0.7)
    )


def spoked(radius: float, tyre: float, spokes: int, thickness: float) -> Solid:
    spoke = rod((0, 0, 0), (0, radius, 0), thickness, sides=4 if thickness < 0.01 else 10)
    return (
        torus(radius, tyre, "x", 28)
        + spoke.ring(spokes, "x")
        + cylinder(0.1 * radius, 3 * tyre, "x", sides=12)
    )


@FAMILIES.add("bicycle")
def bicycle(d: Dice) -> Solid:
    r, t, h = d(0.28, 0.35), d(0.012, 0.022), d(0.42, 0.56)
    rear, crank, seat, head, front = path(0, [0, -0.04, h - 0.05, h, 0], [-0.52, -0.08, -0.23, 0.36, 0.53])
    s = spoked(r, d(0.013, 0.03), d.pick(0, 6, 12, 18, 24), 0.003).row(2, z=(-0.52, 0.53))
    s += (
        wire([seat, crank, head, d.pick(seat, seat, (seat + crank) / 2)], t)
        + wire([crank, rear, seat], 0.01).row(2, x=0.06)
        + rod(head, front, 0.012).row(2, x=0.07)
    )
    s += rod(seat, (0, h + 0.1, -0.27), 0.012) + hull(
        [-0.38, -0.3, -0.12], [0.12, 0.15, 0.03], h + 0.08, h + 0.13
    )
    bar = d.pick(
        [(0.15, 0, 0), (0.28, 0.02, -0.04)],
        [(0.18, 0, 0.02), (0.2, -0.05, 0.13), (0.2, -0.14, 0)],
        [(0.12, 0.08, 0), (0.26, 0.1, -0.14)],
    )
    s += rod(head, (0, h + 0.14, 0.32), t) + tube([(0, 0, 0), *bar], 0.012).mirrored().moved(
        0, h + 0.14, 0.32
    )
    pedal = box(0.015, (0, 0.16), 0.02).moved(0.06) + box((0.06, 0.16), (0.15, 0.17), 0.07)
    return s + (cylinder(0.09, 0.02, "x") + pedal.ring(2, "z")).turned(x=d(0, 180)).moved(*crank)


@FAMILIES.add("motorbike")
def motorbike(d: Dice) -> Solid:
    r, front, h = d(0.26, 0.32), d(0.68, 0.95), d(0.58, 0.75)
    s = spoked(r - 0.04, d(0.05, 0.08), d.pick(3, 5, 8), 0.014).row(2, z=(-0.68, front))
    s += (
        rod((0.09, 0, front), (0.09, h, 0.4), 0.024).mirrored()
        + tube([(0, h, 0.4), (0.17, h + 0.06, 0.36), (0.34, h + d(0.03, 0.2), 0.25)], 0.018).mirrored()
    )
    s += ellipsoid(0.3, (0.33, 0.6), (-0.12, 0.42)) + hull(
        [0, -0.3, -0.55, -0.9],
        [0.2, 0.28, 0.26, 0.12],
        [0.33, 0.3, 0.33, 0.42],
        [0.47, 0.43, 0.5, d(0.48, 0.62)],
        3,
    )
    s += box(0.28, (-0.1, 0.15), (-0.28, 0.28), 0.06) + box(0.24, 0.025, 0.3).row(4, y=(0.17, 0.32)).moved(
        z=0.1
    )
    s += wire(
        [(0.1, 0.5, 0.42), (0.1, -0.08, 0.3), (0.1, 0, -0.68), (0.1, 0.4, -0.35)], 0.022
    ).mirrored() + rod((0.18, -0.08, -0.1), (0.2, d(0, 0.2), -0.9), 0.03, 0.05)
    guard = extrude(np.vstack([arc(r + 0.07, 40, 170, 8), arc(r + 0.05, 170, 40, 8)]), 0.15, "x")
    s += guard.row(2, z=(-0.68, front)).when(d.odds(0.7)) + ball(0.085, 0, h - 0.12, 0.55)
    return s + hull(
        [0.05, 0.4, 0.6, 0.8], [0.3, 0.42, 0.36, 0.1], [-0.1, -0.05, 0.35, 0.45], [0.35, 0.65, 0.8, 0.55], 3
    ).when(d.odds(0.35))


@FAMILIES.add("wheel")
def cart_wheel(d: Dice) -> Solid:
    w, rim = d(0.08, 0.25), d(0.78, 0.92)
    wooden = (
        cylinder(1, w, "z", rim, 32)
        + cylinder(d(0.12, 0.25), 1.6 * w, "z", 0.06)
        + rod((0, 0.1, 0), (0, rim + 0.02, 0), d(0.02, 0.05), sides=d.pick(4, 10)).ring(d.count(5, 16), "z")
    )
    return d.pick(
        wooden,
        wooden,
        wheel(d, 1, d(0.4, 0.7)).turned(y=90),
        spoked(1, d(0.04, 0.15), d.count(5, 24), 0.015).turned(y=90),
    )


@FAMILIES.add("tire")
def tire(d: Dice) -> Solid:
    hole, w = d(0.48, 0.68), d(0.4, 0.75)
    section = oblong((hole, 1), w, d(0.08, 0.2))
    s = lathe(*np.vstack([section, section[0]]).T, 32)
    s += (
        box((0.92, 1.025), (0.02, 0.42 * w), 0.11)
        .turned(x=d.pick(0, 20))
        .mirrored("y")
        .ring(d.count(20, 32))
        .when(d.odds(0.6))
    )
    return s.along("z") + wheel(d, 0.95, 0.85 * w).turned(y=90).when(d.odds())


@FAMILIES.add("skateboard")
def skateboard(d: Dice) -> Solid:
    w, kick, z = d(0.42, 0.56), d(0, 0.14), np.linspace(-1, 1, 21)
    width, y = w * (1.02 - np.abs(z) ** 10) ** 0.5, kick * np.maximum(np.abs(z) - 0.65, 0) / 0.35
    deck = loft(
        [
            path(oblong(a, 0.03)[:, 0], oblong(a, 0.03)[:, 1] + b, c)
            for a, b, c in zip(width, y, z, strict=True)
        ]
    )
    axle = (
        cylinder(d(0.06, 0.09), 0.09, "x").row(2, x=0.85 * w)
        + cylinder(0.02, 0.9 * w, "x")
        + box(0.1, (0, 0.12), 0.1)
    )
    return deck + axle.moved(y=-0.13).row(2, z=d(1.1, 1.3))


@FAMILIES.add("wheelbarrow")
def wheelbarrow(d: Dice) -> Solid:
    tray = vessel([0.35, d(0.55, 0.65)], [0.4, d(0.7, 0.8)], smooth=False).scaled(x=0.7)
    frame = wire([(0.05, 0.2, 0.7), (0.25, 0.42, -0.3), (0.3, 0.65, -1.1)], 0.022) + wire(
        [(0.2, 0.4, -0.05), (0.25, 0, -0.35), (0.25, 0.45, -0.42)], 0.02
    )
    return tray + frame.mirrored() + wheel(d, 0.2, 0.09).moved(0, 0.2, 0.7)


@FAMILIES.add("cannon")
def cannon(d: Dice) -> Solid:
    r = d(0.38, 0.52)
    barrel = (
        lathe([0.03, 0.16, 0.2, 0.13, 0.16, 0.16, 0.09, 0.09], [-0.62, -0.55, -0.4, 1, 1.02, 1.1, 1.1, 0.7])
        .turned(x=d(55, 85))
        .moved(y=r + 0.2)
    )
    carriage = extrude([(0.25, r - 0.1), (0.2, r + 0.15), (-0.3, r + 0.05), (-1.2, 0.1), (-1.2, 0)], 0.3, "x")
    return barrel + carriage + spoked(r - 0.04, 0.04, d.count(6, 12), 0.02).moved(0.32, r).mirrored()


def boat(beam: float, deck: float, sheer: float, stern: float) -> Solid:
    """A hull from z = -1 to 1 with its keel at y = 0. The stern's width is a share of the beam."""
    stations = spline(
        [
            (-1, stern, 0.35),
            (-0.6, 0.95, 0.05),
            (0, 1, 0),
            (0.55, 0.72, 0.03),
            (0.85, 0.3, 0.3),
            (1, 0.02, 0.95),
        ],
        3,
    )
    x, y = np.array([(0.9, 0.85), (0.92, 1), (1, 1), (0.95, 0.6), (0.72, 0.2), (0.3, 0.03)]).T
    x, y = np.r_[x, -x[::-1]], np.r_[y, y[::-1]]
    return loft(
        [
            path(x * w * beam / 2, (deck + sheer * z * z) * (keel + (1 - keel) * y), z)
            for z, w, keel in stations
        ]
    )


def sail(points: list[tuple[float, float]]) -> Solid:
    return extrude(points, 0.012, "x")


@FAMILIES.add("sailboat")
def sailboat(d: Dice) -> Solid:
    h, deck = d(1.7, 2.6), d(0.2, 0.32)
    s = boat(d(0.5, 0.7), deck, d(0, 0.12), d(0.3, 0.8))
    if d.odds(0.3):  # Square-rigged.
        for z, k in ((-0.55, 0.75), (0, 1), (0.55, 0.85))[d.pick(0, 0, 1) :]:
            cloth = extrude(
                np.vstack([arc(0.4, -35, 35, 6, -0.31), arc(0.39, 35, -35, 6, -0.31)]), 0.8, "x"
            ) + cylinder(0.012, 0.9, "x").moved(y=0.24)
            s += (
                (cylinder(0.018, (0.1, 1.9)) + cloth.row(3, y=(0.7, 1.62)).tapered(x=0.55).turned(y=20))
                .sized(k)
                .moved(z=z)
            )
        return (
            s + rod((0, deck, 0.8), (0, deck + 0.3, 1.45), 0.015) + box(0.4, (0.2, deck + 0.2), (-0.98, -0.6))
        )
    z, boom = d(0.05, 0.35), deck + 0.2
    main = sail([(-0.03, boom), (-1.1, boom), (-d(0.5, 0.7), (h + boom) / 2), (-0.03, h)]) + rod(
        (0, boom, 0), (0, boom, -1.12), 0.015
    )
    s += (cylinder(0.018, (0.1, h + 0.08)) + main.turned(y=d(-20, 20))).moved(z=z) + sail(
        [(0.98, boom - 0.07), (z + 0.06, boom), (z + 0.04, h * d(0.75, 0.98))]
    ).when(d.odds(0.8))
    return (
        s
        + box(0.32, (0.1, deck + 0.1), (-0.35, 0.4), 0.05).when(d.odds())
        + extrude([(0.25, 0.05), (0, -0.3), (-0.25, -0.3), (-0.25, 0.05)], 0.03, "x").when(d.odds(0.4))
    )


@FAMILIES.add("ship")
def ship(d: Dice) -> Solid:
    beam, deck, kind = d(0.24, 0.42), d(0.12, 0.22), d.pick("liner", "liner", "cargo", "war", "war", "tug")
    s, n, at = (
        boat(beam, deck, d(0, 0.06), d(0.4, 0.85)),
        {"liner": 0.68, "cargo": 0.15, "war": 0.33, "tug": 0.4}[kind],
        -0.68 if kind == "cargo" else -0.08,
    )
    levels, y = d.count(2, 4), 0.85 * deck
    for i in range(levels):
        k, step = 1 - d(0.13, 0.2) * i, d(0.05, 0.08)
        s += (
            box(0.72 * beam * k, (y, y + step), 2 * n * k)
            + box(0.74 * beam * k, 0.02, 0.03)
            .row(7, z=1.7 * n * k)
            .moved(y=y + 0.6 * step)
            .when(kind != "war")
        ).moved(z=at)
        y += step
    s += (
        cylinder(0.04, (deck, y + d(0.08, 0.16)))
        .scaled(z=1.4)
        .row(d.count(1, 4 if kind == "liner" else 1), z=0.9 * n)
        .moved(z=at - 0.05)
    )
    s += (cylinder(0.007, (0.1, y + d(0.1, 0.3))) + box(0.14, 0.008, 0.008).moved(y=y + 0.08)).row(
        d.count(1, 2), z=(0.2, -0.25) if kind == "war" else (0.7, -0.8)
    )
    if kind == "war":
        turret = box(0.11, (0, 0.06), 0.13, 0.02) + rod((0, 0.035, 0), (0, 0.07, 0.2), 0.007).row(2, x=0.04)
        s += turret.moved(y=0.9 * deck).row(d.count(1, 2), z=(0.42, 0.66)).mirrored("z")
    if kind == "cargo":
        s += union(
            box(0.7 * beam, (0.1, deck + d(0.02, 0.16)), 0.19).moved(z=z) for z in np.linspace(-0.38, 0.5, 5)
        )
    return s.scaled(1.5, 1.5) if kind == "tug" else s


@FAMILIES.add("speed-boat")
def speedboat(d: Dice) -> Solid:
    deck = d(0.25, 0.36)
    screen = extrude(
        [(0.4, deck - 0.05), (0.1, deck + 0.17), (d.pick(0.07, -0.3), deck + 0.17), (-0.35, deck - 0.05)],
        0.5,
        "x",
    )
    motor = box(0.16, (deck - 0.05, deck + 0.15), (-1.18, -0.95), 0.05) + box(0.04, (0, deck), (-1.12, -1.03))
    return (
        boat(d(0.6, 0.8), deck, 0.03, 0.9)
        + screen
        + motor.when(d.odds(0.6))
        + box(0.45, (0.2, deck + 0.08), (-0.7, -0.6), 0.03)
    )


@FAMILIES.add("canoe")
def canoe(d: Dice) -> Solid:
    bowl = vessel([0.3, 0.85, 1], [0, 0.07, d(0.16, 0.24)], 0.06)
    x, y, z = bowl.vertices.T
    beam = d(0.17, 0.24)
    return Solid(path(x * beam * (1 - 0.6 * z * z), y * (1 + d(0.2, 0.8) * z**4), z), bowl.faces) + box(
        1.5 * beam, (0.12, 0.14), 0.08
    ).row(2, z=0.7)


@FAMILIES.add("submarine")
def submarine(d: Dice) -> Solid:
    r, at, h = d(0.08, 0.2), d(0, 0.4), d(0.12, 0.22)
    s = lathe(
        r * np.array([0.1, 0.55, 0.95, 1, 1, 0.7, 0.02]), [-1, -0.75, -0.35, 0.1, 0.65, 0.92, 1], smooth=True
    ).along("z")
    tower = extrude(oblong(0.7 * r, d(0.22, 0.4), 0.1), (0, r + h), "y") + cylinder(
        0.008, (0, r + h + d(0.06, 0.16))
    ).row(d.count(1, 3), z=0.1)
    s += (tower + box(0.35, 0.012, 0.07).moved(y=r + h / 2).when(d.odds())).moved(z=at)
    s += wing(r + 0.07, 0.2, 0.1, 0.08).moved(z=-0.72).ring(4, "z") + ellipsoid(
        0.04, (0, 0.1), 0.015, 8
    ).ring(5, "z").moved(z=-1)
    return s + cylinder(0.25 * r, 2.04 * r, "x").row(4, z=(-0.25, 0.55)).when(r > 0.15 and d.odds())


@FAMILIES.add("helicopter")
def helicopter(d: Dice) -> Solid:
    w, h, n, tandem = d(0.28, 0.45), d(0.17, 0.26), d(0.5, 0.75), d.odds(0.12)
    rotor = (
        box((0, d(0.95, 1.2)), 0.012, d(0.05, 0.09)).ring(d.count(2, 5)).turned(y=d(0, 90))
        + cylinder(0.03, (-0.2, 0.03))
    ).moved(y=h + 0.2)
    skid = tube([(0, 0, -0.3), (0, 0, 0.35), (0, 0.05, 0.5)], 0.014) + rod(
        (0, 0, 0), (-0.1, 0.2, 0), 0.012
    ).row(2, z=(-0.15, 0.25))
    tyres = (cylinder(0.055, 0.04, "x") + rod((0, 0, 0), (-0.1, 0.2, 0), 0.012)).row(2, z=(-0.25, 0.35))
    gear = d.pick(skid, skid, tyres).moved(w / 2 + 0.04, -h - 0.1).mirrored()
    if tandem:
        return (
            box(w, 2 * h, 1.8, 0.14)
            + box(0.14, (0, h + 0.1), 0.3, 0.05).row(2, z=1.4)
            + rotor.scaled(0.75, 1, 0.75).row(2, z=1.4)
            + gear
        )
    s = hull(
        [n, 0.7 * n, 0.1, -0.3, -0.55],
        w * np.array([0.15, 0.75, 1, 0.85, 0.3]),
        h * np.array([-0.6, -0.9, -1, -0.8, 0]),
        h * np.array([-0.3, 0.45, 1, 0.95, 0.7]),
        d(2, 3.2),
    )
    s += rod((0, 0.35 * h, -0.4), (0, 0.6 * h, -1.35), 0.075, 0.025) + ellipsoid(
        0.6 * w, (0.5 * h, h + 0.1), (-0.45, 0.25)
    )
    s += wing(0.3, 0.18, 0.09, 0.15).turned(z=90).moved(0, 0.4 * h, -1.2) + box(0.36, 0.012, 0.09).moved(
        0, 0.5 * h, -1.05
    )
    s += box(0.01, (0, 0.19), 0.035).ring(d.count(2, 4), "x").turned(x=d(0, 90)).moved(0.04, h + 0.05, -1.37)
    return (
        s
        + rotor
        + gear
        + (box((0, 0.42), 0.02, 0.16) + cylinder(0.04, 0.26, "z").moved(0.36, -0.05))
        .mirrored()
        .when(d.odds(0.3))
    )


@FAMILIES.add("hot_air_balloon")
def hot_air_balloon(d: Dice) -> Solid:
    profile = spline(np.vstack([[(0.2, -d(1.25, 1.5)), (0.55, -0.9)], arc(1, -25, 90, 6)]), 3)
    drop = profile[0, 1] - d(0.2, 0.5)
    s = lathe(*profile.T, d.pick(8, 24, 24)) + tube(path(*profile[::2].T, 0), 0.014, 4, False).ring(
        d.count(8, 14)
    ).when(d.odds())
    basket = d.pick(box(0.34, (-0.28, 0), 0.34), vessel([0.16, 0.22], [-0.28, 0], smooth=False)).sized(
        d(0.7, 1.2)
    )
    return (
        s + basket.moved(y=drop) + rod((0.12, drop, 0.12), (0.22, profile[0, 1] + 0.15, 0.22), 0.008).ring(4)
    )


@FAMILIES.add("blimp")
def blimp(d: Dice) -> Solid:
    r = d(0.2, 0.36)
    return (
        ellipsoid(2 * r, 2, 2 * r, 24).along("z")
        + wing(r + 0.06, 0.4, 0.22, 0.2).moved(z=-0.55).ring(4, "z")
        + box(0.13, (-r - 0.1, -r + 0.05), (-0.15, 0.3), 0.04)
    )


@FAMILIES.add("space_shuttle")
def space_shuttle(d: Dice) -> Solid:
    w, span = d(0.28, 0.36), d(0.58, 0.72)
    s = hull(
        [1, 0.85, 0.6, 0.2, -0.4, -0.85],
        w * np.array([0.1, 0.6, 0.95, 1, 1, 1]),
        [-0.08, -0.12, -0.13, -0.13, -0.13, -0.13],
        [-0.04, 0.04, 0.18, 0.19, 0.19, 0.19],
        2.8,
    )
    s += extrude(
        [(0, 0.65), (0.15, 0.55), (0.27, -0.15), (span, -0.58), (span, -0.72), (0, -0.82)],
        (-0.12, -0.09),
        "y",
    ).mirrored()
    s += (
        wing(0.48, 0.38, 0.15, 0.38).turned(z=90).moved(0, 0.15, -0.5)
        + ellipsoid(0.16, 0.16, (-0.92, -0.45)).moved(0.12, 0.16).mirrored()
    )
    s += rod((0, 0.08, -0.82), (0, 0.09, -1), 0.035, 0.07).ring(3, "z").moved(y=0.03)
    if d.odds(0.6):
        return s
    tank = lathe([0.1, 0.22, 0.22, 0.16, 0.01], [-0.85, -0.75, 1.1, 1.38, 1.6])
    booster = lathe([0.13, 0.09, 0.09, 0.01], [-1.1, -0.9, 1, 1.25]).row(2, x=0.62)
    return (s + (tank + booster).along("z").moved(y=-0.36)).turned(x=d.pick(-90, -90, 0))


@FAMILIES.add("flying_saucer")
def flying_saucer(d: Dice) -> Solid:
    r, h = d(0.3, 0.5), d(0.12, 0.28)
    legs = rod((0.4, 0, 0), (0.62, -0.55, 0), 0.025).ring(d.count(3, 4)).when(d.odds(0.4))
    return (
        lathe([0.3, 1, 1, r], [-h, -0.02, 0.02, h], 32)
        + ball(r, 0, h - 0.05).scaled(y=d(0.7, 1))
        + legs
        + ball(0.07, 0.72, 0.45 * h).ring(8).when(d.odds())
    )


@FAMILIES.add("satellite")
def satellite(d: Dice) -> Solid:
    r, n, count, w = d(0.15, 0.3), d(0.4, 1), d.count(1, 4), d(0.3, 0.6)
    body = d.pick(
        box(2 * r, 2 * r, n),
        cylinder(r, n, "z", sides=d.pick(6, 20)),
        cylinder(r, n, "z") + cylinder(0.65 * r, (0, n), "z"),
    )
    panels = union(
        box((r + 0.15 + i / count, r + 0.12 + (i + 1) / count), w, 0.015) for i in range(count)
    ) + cylinder(0.015, (0, 1), "x")
    dish = vessel([0.02, 0.17, 0.28], [0, 0.04, 0.14], 0.02) + cylinder(0.01, (-0.2, 0.3))
    s = (
        body
        + panels.turned(x=d(0, 90)).ring(d.pick(2, 2, 2, 4), "z")
        + dish.sized(d(0.7, 1.4)).moved(y=n / 2 + 0.1).turned(x=d.pick(0, 90, 90))
    )
    return s + union(
        rod((0, 0, 0), (d(-0.4, 0.4), d(-0.7, 0.7), -d(0.5, 0.9)), 0.008) for _ in range(d.count(0, 3))
    )
