"""Fruit, vegetables and things to eat."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import (
    Solid,
    arc,
    box,
    cylinder,
    ellipsoid,
    extrude,
    lathe,
    path,
    rod,
    torus,
    tube,
    union,
)
from training.shapes.blades import blade, noise, rumpled, scatter, spiral
from training.shapes.flesh import limb, parts, skin

FAMILIES = Families()


def _stalk(d: Dice, y: float, leafy: float = 0.5) -> Solid:
    stem = tube([(0, 0, 0), (0.03, 0.25, 0), (d(0, 0.2), d(0.4, 0.6), 0)], d(0.03, 0.055), 8)
    return (
        stem + blade(0.7, 0.33, 30).turned(z=60).turned(x=-35, y=90).moved(y=0.25).when(d.odds(leafy))
    ).moved(y=y)


def _calyx(y: float, length: float, droop: float) -> Solid:
    return (blade(length, 0.22, droop).turned(x=-20).ring(6) + rod((0, 0, 0), (0.05, 0.3, 0), 0.05)).moved(
        y=y
    )


@FAMILIES.add("apple")
def apple(d: Dice) -> Solid:
    flesh = lathe(
        [0, 0.35, d(0.72, 0.85), 1, 0.85, 0.42, 0], [-0.75, -0.88, -0.55, 0.15, 0.68, 0.88, 0.65], smooth=True
    )
    return (rumpled(d, flesh, 0.02, 2) + _stalk(d, 0.65)).scaled(y=d(0.9, 1.12))


@FAMILIES.add("pear")
def pear(d: Dice) -> Solid:
    neck, top = d(0.4, 0.55), d(1.4, 1.9)
    flesh = lathe(
        [0, 0.55, 0.95, 0.9, neck + 0.1, neck - 0.08, 0],
        [-0.8, -0.78, -0.25, 0.35, 0.58 * top, 0.9 * top, top],
        smooth=True,
    )
    return rumpled(d, flesh, 0.04, 2) + _stalk(d, top - 0.05)


@FAMILIES.add("tomato")
def tomato(d: Dice) -> Solid:
    height = d(0.72, 0.92)
    return rumpled(d, ellipsoid(2, 2 * height, 2, 24), 0.02, 1.5) + _calyx(height, d(0.45, 0.65), 55)


@FAMILIES.add("strawberry")
def strawberry(d: Dice) -> Solid:
    length = d(1.1, 1.6)
    flesh = lathe(
        [0, 0.3, 0.72, 0.88, 0.6, 0], [-length, -0.88 * length, -0.35 * length, 0.1, 0.5, 0.55], smooth=True
    )
    seeds = flesh.vertices[48:-100:5]
    return (
        flesh
        + _calyx(0.55, d(0.6, 0.9), d(0, 60))
        + scatter(ellipsoid(0.05, 0.09, 0.06, 6), seeds, seeds).when(d.odds(0.6))
    )


@FAMILIES.add("pumpkin")
def pumpkin(d: Dice) -> Solid:
    height = d(1.3, 1.9)
    lobes = ellipsoid((0, 1), height, d(0.65, 0.85)).ring(d.count(8, 13))
    return lobes + tube(
        path([0, 0.02, d(0, 0.25)], height * np.array([0.2, 0.55, 0.68]), 0), [0.17, 0.1, 0.08], 7
    )


@FAMILIES.add("pineapple")
def pineapple(d: Dice) -> Solid:
    height, aims, count = d(1.25, 1.55), spiral(d.count(90, 160), -70, 70), d.count(14, 35)
    scales = scatter(lathe([0.22, 0.01], [0, 0.13], 4).along("z"), aims * (0.97, 0.97 * height, 0.97), aims)
    crown = scatter(
        blade(d(1, 1.5), 0.25, d(20, 60)),
        path(0, height + np.linspace(-0.15, 0.3, count), 0),
        spiral(count, 45, 87),
    )
    return ellipsoid(2, 2 * height, 2) + scales + crown


@FAMILIES.add("banana")
def banana(d: Dice) -> Solid:
    bend = d(35, 65)
    radii = d(0.12, 0.17) * bend / 50 * np.array([0.15, 0.75, 1, 1.05, 1.05, 1, 0.8, 0.3, 0.28])
    return tube(path(*arc(1, -90 - bend, -90 + bend, 9).T, 0), radii, d.pick(5, 6, 12)).turned(z=d(-50, 50))


@FAMILIES.add("carrot")
def carrot(d: Dice) -> Solid:
    root = lathe(
        d(0.22, 0.36) * np.array([0.03, 0.45, 0.85, 1, 0.6, 0]),
        [-2.2, -1.5, -0.7, -0.15, 0.02, 0.04],
        16,
        True,
    )
    count = d.count(3, 8)
    return (
        rumpled(d, root, 0.02, 0.8)
        + scatter(blade(d(0.6, 1.2), 0.14, 25, 0.7), (0, 0, 0), spiral(count, 60, 85))
    ).turned(z=d.pick(0, d(-90, 90)))


@FAMILIES.add("grapes")
def grapes(d: Dice) -> Solid:
    t = np.linspace(0, 1, d.count(20, 45))
    places = spiral(len(t), 0, 0) * (d(0.5, 0.7) * t[:, None] ** 0.6) + path(0, d(1.5, 2) * (t**0.7 - 1), 0)
    return scatter(ellipsoid(0.45, 0.45, 0.5, 14), places, noise(d, len(t), 3)) + _stalk(d, 0).sized(1.3)


@FAMILIES.add("bread")
def bread(d: Dice) -> Solid:
    length = d(1, 2.2)
    if d.odds(0.4):
        return box(1, (0, 0.8), 1.6 * length, 0.08) + box(1.2, (0.55, 1.1), 1.65 * length, 0.26)
    cuts = [
        limb((-0.3, 0.42, z - 0.12, 0.07), (0, 0.47, z, 0.09), (0.3, 0.42, z + 0.12, 0.07))
        for z in length * np.linspace(-0.45, 0.45, d.count(3, 5))
    ]
    return skin([limb((0, 0, -0.6 * length, 0.46), (0, 0, 0.6 * length, 0.46), x=1.2)], 0.05, cuts, 5000)


@FAMILIES.add("donut")
def donut(d: Dice) -> Solid:
    thickness = d(0.38, 0.58)
    icing = rumpled(d, torus(1, 0.93 * thickness).moved(y=0.12), 0.02, 0.6)
    sprinkles = scatter(
        box(0.04, 0.04, 0.17),
        spiral(40, 0, 0) * (1 + 0.12 * noise(d, 40, 1)) + (0, thickness + 0.07, 0),
        noise(d, 40, 3) * (1, 0, 1),
    )
    return torus(1, thickness) + (icing + sprinkles.when(d.odds())).when(d.odds(0.6))


@FAMILIES.add("pretzel")
def pretzel(d: Dice) -> Solid:
    half = np.array(
        [
            (0, -0.75, 0),
            (0.65, -0.55, 0),
            (1, 0.1, 0),
            (0.7, 0.68, 0),
            (0.2, 0.5, 0.05),
            (-0.1, 0, 0.12),
            (-0.6, -0.68, 0.12),
        ]
    )
    knot = np.vstack([half[:0:-1] * (-1, 1, -1), half])
    return tube(knot + 0.025 * noise(d, *knot.shape), d(0.08, 0.15))


@FAMILIES.add("hamburger")
def hamburger(d: Dice) -> Solid:
    pieces, y = [lathe([0.85, 1, 0.97], [0, 0.12, 0.3])], 0.3
    for _ in range(d.count(1, 2)):
        pieces += [
            lathe([0.95, 1.04, 0.95], [y, y + 0.12, y + 0.24]),
            box(1.7, (y + 0.24, y + 0.27), 1.7).turned(y=d(0, 90)),
        ]
        pieces.append(rumpled(d, cylinder(1.08, (y + 0.3, y + 0.34), sides=48), 0.04, 0.3))
        y += 0.38
    return union(
        [
            *pieces,
            lathe([0.97, 1, 0.8, 0.4, 0], y + d(0.5, 0.75) * np.array([0, 0.25, 0.7, 0.95, 1]), smooth=True),
        ]
    )


@FAMILIES.add("hot-dog")
def hot_dog(d: Dice) -> Solid:
    length, z = d(0.8, 1.05), np.linspace(-0.8, 0.8, 11)
    buns = [limb((x, 0, -0.75, 0.21), (x, 0, 0.75, 0.21), y=1.3) for x in (-0.2, 0.2)]
    sausage = limb((0, 0.22, -length, 0.14), (0, 0.17, 0, 0.15), (0, 0.22, length, 0.14), curved=True)
    return parts([*buns, sausage]) + tube(path(0.06 * (-1) ** np.arange(11), 0.34, z), 0.025, 6).when(
        d.odds(0.7)
    )


@FAMILIES.add("pizza")
def pizza(d: Dice) -> Solid:
    angle = d.pick(355, 355, 305, d(40, 60))
    edge = arc(1, 0, angle, 30)
    toppings = union(
        cylinder(d(0.07, 0.11), (0, 0.07), sides=12).moved(x=d(0.3, 0.8)).turned(y=-angle * d(0.15, 0.9))
        for _ in range(4 + int(angle / 25))
    )
    return (
        extrude(np.vstack([(0, 0), edge]), (0, 0.05), "y")
        + tube(path(edge[:, 0], 0.04, edge[:, 1]), 0.06, smooth=False)
        + toppings
    )


@FAMILIES.add("cake")
def cake(d: Dice) -> Solid:
    height, radii = d(0.45, 0.75), d(0.65, 0.78) ** np.arange(d.count(1, 3))
    piping, top = d.odds(), height * len(radii)
    tiers = union(
        (cylinder(r, (-height, 0), sides=28) + torus(r - 0.02, 0.05).when(piping)).moved(y=height * (i + 1))
        for i, r in enumerate(radii)
    )
    candle = cylinder(0.03, (0, 0.4), sides=8) + ellipsoid(0.07, (0.41, 0.55), 0.07, 8)
    return (
        tiers
        + candle.moved(0.6 * radii[-1], top, 0).ring(d.count(3, 8)).when(d.odds(0.7))
        + cylinder(1.2, 0.04).when(d.odds())
    )


@FAMILIES.add("ice-cream-cone")
def ice_cream_cone(d: Dice) -> Solid:
    length, t = d(2.8, 4.5), np.linspace(0, 1, 50)
    pointed = lathe([0.03, 0.92], [-length, 0])
    cup = lathe([0.5, 0.68, 0.95, 1], [-0.65 * length, -0.8, -0.7, 0])
    twist = path(0.92 * t * np.cos(3 * t), length * (t - 1), 0.92 * t * np.sin(3 * t))
    waffle = tube(twist[::5], 0.025, 5, smooth=False).ring(6).mirrored()
    scoop = rumpled(
        d, ellipsoid(2.1, 2, 2.1, 24) + torus(0.95, 0.17).moved(y=-0.4).when(d.odds()), d(0, 0.05), 0.7
    )
    scoops = union(scoop.moved(d(-0.1, 0.1), 0.45 + 1.3 * i) for i in range(d.pick(1, 1, 1, 2, 2, 3)))
    coil = path(0.7 * (1 - t) * np.cos(22 * t), 0.1 + d(1.5, 2.2) * t, 0.7 * (1 - t) * np.sin(22 * t))
    swirl = tube(coil, 0.42 * (1.01 - t) ** 0.4, smooth=False)
    return d.pick(pointed, pointed, pointed + waffle, cup) + d.pick(scoops, scoops, scoops, swirl)
