"""Insects, spiders, crustaceans and snails."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Solid, ball, ellipsoid, lathe, path, rod, tube, union
from training.shapes.blades import blade, fin, scatter
from training.shapes.flesh import body, jointed, limb, lump, paired, parts, sleeve

FAMILIES = Families()


def _legs(
    d: Dice, count: int, reach: float, knee: float, ground: float, radius: float, fan: float = 55
) -> Solid:
    """Pairs of jointed legs that fan out from near the origin, up to the knee and down to the ground."""
    bend, ankle, rounded = d(0.35, 0.55), d(0.72, 0.9), d.odds(0.2)

    def leg(side: int, angle: float) -> Solid:
        length, lift = reach * (1 + 0.2 * abs(angle) / fan), d(-0.04, 0.04) * reach
        joints = path(
            length * np.array([0, bend, ankle, 1]), [0, knee + lift, 0.35 * knee + 0.65 * ground, ground], 0
        )
        radii = radius * np.array([1.2, 1.1, 0.8, 0.35])
        bones = union(rod(joints[i], joints[i + 1], radii[i], radii[i + 1], 10) for i in range(3))
        shape = tube(joints, radii, 10) if rounded else bones
        return shape.turned(y=-angle - d(-6, 6)).moved(0.04, 0, angle / fan * 0.1).scaled(x=side)

    return union(leg(side, angle) for side in (1, -1) for angle in np.linspace(-fan, fan, count))


def _abdomen(d: Dice, length: float, radius: float, ribbed: float = 0.4) -> Solid:
    """An egg that trails back from the origin, which may be in segments."""
    t = np.linspace(0, 1, 22)
    ribs = 1 + 0.09 * d.odds(ribbed) * (np.arange(22) % 3 == 0)
    return lathe(
        radius * ribs * (np.abs(np.sin(np.pi * t ** d(0.7, 1.1))) ** d(0.5, 0.8) + 0.02), length * t, 16
    ).turned(x=-90)


def _head(d: Dice, z: float, radius: float, feelers: float) -> Solid:
    joints = jointed(
        (0.3 * radius, 0.5 * radius, 0.4 * radius), feelers / 2, [d(35, 80), d(-25, 35)], d(15, 35)
    )
    side = tube(joints, 0.011, 8, d.odds()).when(feelers > 0) + ball(
        radius * d(0.25, 0.5), 0.68 * radius, 0.25 * radius, 0.35 * radius
    )
    return (ellipsoid(2 * radius, 1.8 * radius, 2.3 * radius) + side.mirrored()).moved(0, 0.03, z)


@FAMILIES.add("ant")
def ant(d: Dice) -> Solid:
    skull, waist = d(0.12, 0.18), d(0.22, 0.36)
    thorax = parts(
        [
            limb((0, 0.02, 0.13, d(0.08, 0.12)), (0, 0, -0.1, d(0.06, 0.09))),
            limb((0, 0, -0.1, 0.03), (0, 0, -waist, 0.045)),
        ]
    )
    jaws = (
        tube([(0.06, 0, 0), (0.08, -0.03, 0.08), (0.015, -0.05, 0.15)], [0.025, 0.02, 0.004])
        .mirrored()
        .moved(z=0.2 + 1.8 * skull)
    )
    gaster = _abdomen(d, d(0.45, 0.7), d(0.15, 0.23), 0.25).turned(x=d(-25, 10)).moved(z=-waist)
    legs = _legs(d, 3, d(0.5, 0.8), d(0.03, 0.22), -d(0.25, 0.45), d(0.013, 0.026))
    return union([thorax, gaster, legs, jaws.when(d.odds(0.6)), _head(d, 0.2 + skull, skull, d(0.35, 0.65))])


def _wings(d: Dice, length: float, width: float, pairs: int) -> Solid:
    wing = d.pick(blade(length, width, widest=0.68, steps=12), ellipsoid(width, 0.01, (0, length))).turned(
        z=d(-50, 0)
    )
    back, lift = d(5, 60), d(5, 60)
    return (
        union(wing.sized(0.7**i).turned(x=-lift + 8 * i).turned(y=90 + back + 28 * i) for i in range(pairs))
        .moved(0.05, 0.1, 0.03)
        .mirrored()
    )


@FAMILIES.add("bee")
def bee(d: Dice) -> Solid:
    length, chest, skull = d(0.55, 0.85), d(0.15, 0.22), d(0.11, 0.16)
    rear = _abdomen(d, length, chest * d(0.9, 1.3), 0.6) + rod(
        (0, 0, -length + 0.03), (0, 0, -length - d(0, 0.15)), 0.025, 0.002
    )
    legs = _legs(d, 3, d(0.28, 0.5), d(-0.12, 0.03), -d(0.35, 0.5), d(0.013, 0.024))
    thorax = ellipsoid(2 * chest, 2 * chest, 2.4 * chest)
    return union(
        [
            thorax,
            rear.turned(x=-d(0, 40)).moved(z=-0.8 * chest),
            legs,
            _wings(d, d(0.6, 0.95), d(0.22, 0.36), d.count(1, 2)),
            _head(d, chest + 0.8 * skull, skull, d(0.2, 0.4)),
        ]
    )


@FAMILIES.add("mosquito")
def mosquito(d: Dice) -> Solid:
    rear = _abdomen(d, d(0.6, 0.8), d(0.05, 0.09)).turned(x=d(-25, 5)).moved(z=-0.1)
    needle = rod((0, 0, 0.22), (0, -d(0.1, 0.35), 0.6), 0.014, 0.003)
    legs = _legs(d, 3, d(0.6, 0.9), d(0.1, 0.3), -d(0.35, 0.55), 0.01, 65)
    return union(
        [ellipsoid(0.2, 0.24, 0.32), rear, needle, legs, _wings(d, 0.7, 0.17, 1), _head(d, 0.2, 0.07, 0.22)]
    )


@FAMILIES.add("butterfly")
def butterfly(d: Dice) -> Solid:
    tip, tail = d(0.35, 0.8), d.pick(0, 0, 0.3)
    fore = [
        (0.02, 0.1),
        (0.35, 0.15 + 0.55 * tip),
        (d(0.85, 1.05), tip + 0.08),
        (d(0.88, 1), 0.5 * tip),
        (d(0.7, 0.85), -0.04),
        (0.35, -0.05),
        (0.02, -0.02),
    ]
    hind = np.array(
        [
            (0.02, 0),
            (0.4, 0.02),
            (d(0.65, 0.8), -0.15),
            (d(0.58, 0.72), -0.45),
            (d(0.42, 0.52), -0.65 - tail),
            (0.27, -0.56),
            (0.04, -0.2),
        ]
    )
    wing = fin(fore, 0.008, "y") + fin(hind * d(0.85, 1.15), 0.008, "y").moved(y=-0.01)
    girth = d(0.04, 0.07)
    feeler = tube([(0.01, 0, 0.25), (0.07, 0.05, 0.45), (0.18, 0.08, 0.62)], 0.007, 6) + ball(
        0.016, 0.18, 0.08, 0.62
    )
    insect = (
        _abdomen(d, d(0.4, 0.55), girth)
        + ellipsoid(2.3 * girth, 2.3 * girth, (-0.08, 0.2))
        + ball(girth, z=0.23)
    )
    insect += (wing.turned(z=d.pick(0, d(0, 25), d(15, 55))) + feeler).mirrored() + _legs(
        d, 3, 0.2, -0.03, -0.2, 0.007
    ).when(d.odds(0.35))
    return insect.turned(x=-d.pick(0, 0, 0, 90))


@FAMILIES.add("spider")
def spider(d: Dice) -> Solid:
    chest, belly = d(0.12, 0.19), d(0.16, 0.32)
    rear = (
        ellipsoid(2 * belly, 1.8 * belly, (-d(2.1, 2.8) * belly, 0)).turned(x=d(0, 25)).moved(z=-0.7 * chest)
    )
    palp = tube(jointed((0.04, 0, chest), d(0.06, 0.15), [20, -50], [20, 0]), [0.025, 0.022, 0.008]) + ball(
        0.025, 0.04, 0.5 * chest, chest
    )
    legs = _legs(d, 4, d(0.65, 1.15), d(0.12, 0.5), -d(0.15, 0.5), d(0.013, 0.042), d(50, 68))
    return ellipsoid(2 * chest, 1.4 * chest, 2.6 * chest) + rear + palp.mirrored() + legs


def _claws(d: Dice, z: float, size: float) -> Solid:
    arm = jointed((0.12, 0, z), [0.28, 0.24], [d(0, 25), d(0, 25)], [d(50, 75), d(-15, 20)])
    hand = (
        ellipsoid(0.5, 0.35, (-0.1, 0.7))
        + tube([(0.12, 0, 0.5), (0.2, 0, 0.9), (0.04, 0, 1.3)], [0.12, 0.09, 0.01]).mirrored()
    )
    return (parts([sleeve(arm, 0.04)]) + hand.sized(size).turned(y=-d(0, 40)).moved(*arm[-1])).mirrored()


@FAMILIES.add("crab")
def crab(d: Dice) -> Solid:
    eyes = (rod((0.08, 0.05, 0.22), (0.1, 0.18, 0.28), 0.015) + ball(0.03, 0.1, 0.18, 0.28)).mirrored()
    limbs = _legs(d, 4, d(0.65, 0.8), d(0.05, 0.2), -0.25, 0.035, 35).moved(z=-0.08) + _claws(
        d, 0.15, d(0.25, 0.4)
    )
    return ellipsoid(d(0.7, 0.9), d(0.22, 0.3), d(0.52, 0.65)) + eyes + limbs


@FAMILIES.add("scorpion")
def scorpion(d: Dice) -> Solid:
    tail = jointed((0, 0, -0.45), d(0.15, 0.2), np.linspace(160, d(-20, 20), 6))
    beads = parts([sleeve(tail[i : i + 2], [0.035, 0.055, 0.035]) for i in range(6)]) + rod(
        tail[-1], tail[-1] + (0, -0.1, 0.12), 0.04, 0.002
    )
    return (
        _abdomen(d, 0.85, 0.17, 1).scaled(y=0.6).moved(z=0.35)
        + beads
        + _legs(d, 4, 0.5, 0.1, -0.2, 0.02, 35)
        + _claws(d, 0.25, 0.27)
    )


@FAMILIES.add("lobster")
def lobster(d: Dice) -> Solid:
    fan = scatter(
        blade(0.25, 0.12, widest=0.7), (0, 0, -0.75), [(x, 0, -1) for x in (-0.9, -0.4, 0, 0.4, 0.9)]
    )
    feelers = tube(
        [(0.03, 0.05, 0.4), (0.15, 0.15, 0.8), (d(0.4, 0.7), 0.2, d(0.5, 1.1))], 0.008, 6
    ).mirrored()
    shell = ellipsoid(0.3, 0.28, (-0.25, 0.48)) + _abdomen(d, 0.8, 0.13, 1).moved(z=-0.05)
    return shell + fan + feelers + _legs(d, 4, 0.42, 0.02, -0.2, 0.017, 30) + _claws(d, 0.22, d(0.35, 0.45))


@FAMILIES.add("snail")
def snail(d: Dice) -> Solid:
    turn = np.linspace(0, 6 * np.pi, 60)
    size = d(0.27, 0.35) * np.exp(-d(0.1, 0.14) * turn)
    coil = path(
        d(0.5, 1) * (size[0] - size), 0.48 - size * np.cos(turn - 0.6), -0.1 - size * np.sin(turn - 0.6)
    )
    head = d(0.2, 0.42)
    foot = limb(
        (0, 0.03, -0.8, 0.03), (0, 0.1, -0.1, 0.14), (0, 0.12, 0.45, 0.12), (0, head, 0.68, 0.1), curved=True
    )
    stalk = [
        limb((0.04, head, 0.7, 0.022), (0.12, head + 0.3, 0.82, 0.014)),
        lump((0.12, head + 0.3, 0.82), 0.03, 0.03, 0.03),
    ]
    return tube(coil, 0.62 * size, 14, smooth=False) + body(d, [foot], 0.05) + parts(paired(*stalk))
