"""Trees, shrubs, flowers and fungi, growing from the origin."""

# ruff: noqa: RUF005  (a tuple added to an array is an offset)

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Floats, Solid, ball, cylinder, ellipsoid, lathe, path, rod, spline, tube, union
from training.shapes.blades import blade, noise, rumpled, scatter, scrap, spike, spiral, unit
from training.shapes.flesh import jointed, parts, sleeve

FAMILIES = Families()


def _branches(
    d: Dice, starts: Floats, aims: Floats, length: float, slender: float, levels: int
) -> tuple[Solid, Floats]:
    """Boughs that fork at every level, and points along the last two levels where leaves may grow."""
    bough, wood, twigs = rod((0, 0, 0), (0, 0, 1), slender, 0.7 * slender, 7), [], []
    spread, shrink = d(0.4, 0.7), d(0.65, 0.8)
    for level in range(levels):
        lengths = length * shrink**level * np.exp(0.2 * noise(d, len(aims), 1))
        wood.append(scatter(bough.scaled(0.82**level, 0.82**level), starts, aims, lengths))
        ends, forks = starts + lengths * aims, d.pick(2, 3, 3) if len(aims) < 60 else 2
        twigs += [ends, (starts + ends) / 2]
        starts, aims = np.repeat(ends, forks, axis=0), np.repeat(aims, forks, axis=0)
        aims = unit(aims + spread * unit(np.cross(aims, noise(d, len(aims), 3))) * 1.3 + (0, 0.15, 0))
    return union(wood), np.vstack(twigs[-4:])


def _foliage(d: Dice, sites: Floats, count: int, size: float, scattered: float) -> Solid:
    places = np.resize(sites, (count, 3)) + scattered * noise(d, count, 3)
    return scatter(scrap(size, size * d(0.4, 0.8)), places, noise(d, count, 3), ups=noise(d, count, 3))


def _crown(d: Dice, radii: Floats) -> Solid:
    """A mass of leaves about the origin: one lumpy ball, a cloud of balls, or a shell of single leaves."""
    style = d(0, 1)
    if style < 0.2:
        return rumpled(d, ellipsoid(2, 2, 2, d.pick(10, 30, 30)).scaled(*radii), d(0.03, 0.08), d(0.3, 0.7))
    if style < 0.55:
        places = spiral(d.count(7, 35), -40)
        places = places * radii * 0.7 + 0.08 * noise(d, *places.shape)
        return ellipsoid(*1.5 * radii) + rumpled(
            d, union(ball(radii.mean() * d(0.25, 0.48), *at) for at in places), 0.02, 0.3
        )
    return _foliage(d, spiral(d.count(25, 150), -50) * radii * 0.85, d.count(700, 2500), d(0.1, 0.22), 0.09)


def _conifer(d: Dice) -> Solid:
    base, width = d(0.2, 0.6), d(0.55, 0.95)
    trunk = rod((0, 0, 0), (0, 2.4, 0), d(0.06, 0.11), 0.01)
    if d.odds(0.45):
        tiers, sides = d.count(1, 7), d.pick(8, 16, 20)
        steps = np.arange(tiers) / tiers
        cones = union(
            lathe(
                [width * (1 - 0.9 * t), 0.01],
                [base + 2.1 * t, min(base + 2.1 * t + 3.6 / tiers, base + 2.3)],
                sides,
            )
            for t in steps
        )
        return trunk + rumpled(d, cones, d.pick(0, 0.03), 0.2)
    t = np.linspace(0, 0.97, d.count(50, 130))
    aims = spiral(len(t), 0, 0) + path(0, d(-0.5, 0.1) + 0.5 * t, 0)
    bough = d.pick(blade(1, 0.35, d(-20, 40), steps=4), _frond(1, 0.3, 10, 8))
    return trunk + scatter(bough, path(0, base + (2.4 - base) * t, 0), aims, width * (1.08 - t))


@FAMILIES.add("tree")
def tree(d: Dice) -> Solid:
    style = d(0, 1)
    if style < 0.2:
        return _conifer(d)
    height, girth = d(0.55, 1.2), d(0.05, 0.14)
    top = np.array([d(-0.08, 0.08), height, d(-0.08, 0.08)])
    trunk = tube(
        top * [(0, 0, 0), (0, 0.2, 0), (0.3, 0.6, 0.3), (1, 1, 1)],
        girth * np.array([d(1.1, 1.9), 1.05, 0.9, 0.8]),
    )
    aims = spiral(d.count(3, 5), d(20, 45), 85)
    starts, length = top * (1 - 0.3 * np.linspace(1, 0, len(aims))[:, None]), d(0.45, 0.65)
    if style < 0.45:
        radii = np.array([1, d(0.65, 1.3), 1]) * d(0.7, 1)
        return (
            trunk
            + _branches(d, starts, aims, length * 0.7, girth * 1.4, 2)[0]
            + _crown(d, radii).moved(*top + (0, 0.75 * radii[1], 0))
        )
    bare = style < 0.62
    wood, twigs = _branches(d, starts, aims, length, 0.6 * girth / length, d.count(4, 5) if bare else 4)
    return trunk + wood + _foliage(d, twigs, d.count(500, 2500), d(0.08, 0.2), d(0.06, 0.14)).when(not bare)


@FAMILIES.add("bush")
def bush(d: Dice) -> Solid:
    style = d(0, 1)
    if style < 0.3:
        radii = np.array([d(0.8, 1.3), d(0.55, 0.9), d(0.7, 1)])
        return _crown(d, radii).moved(y=0.7 * radii[1])
    if style < 0.5:
        return _rosette(d, d.count(25, 70))
    aims = spiral(d.count(6, 14), d(10, 40), 88)
    wood, twigs = _branches(d, aims * (0.15, 0, 0.15), aims, 0.45, d(0.025, 0.05), 3)
    return wood + _foliage(d, twigs, d.count(300, 2000), d(0.09, 0.22), d(0.05, 0.1))


def _frond(length: float, width: float, droop: float, pairs: int) -> Solid:
    """A rib along Z with leaflets down both sides, curling as a blade does."""
    rib, t = jointed((0, 0, 0), length / pairs, np.linspace(0, -droop, pairs)), np.linspace(0.1, 0.93, pairs)
    ahead = unit(np.diff(rib, axis=0))
    leaflets = scatter(
        scrap(0.75 * width, 1.1 * length / pairs),
        rib[1:],
        ahead * (0.3 + t[:, None]) + (1, -0.35, 0),
        np.sin(np.pi * t) ** 0.6,
    )
    return leaflets.mirrored() + tube(rib[::2], 0.008 * length, 3, smooth=False)


def _rosette(d: Dice, count: int) -> Solid:
    """Straps, broad leaves or ferns that spring from one point."""
    droop = d(20, 110)
    stalked = rod((0, 0, 0), (0, 0, 0.6), 0.01, sides=5) + blade(0.5, d(0.2, 0.35), droop, 0.38).moved(z=0.6)
    leaf = d.pick(
        blade(1.1, d(0.05, 0.14), droop), blade(1, d(0.15, 0.3), droop), stalked, _frond(1.1, 0.28, droop, 14)
    )
    return scatter(leaf, (0, 0, 0), spiral(count, d(25, 55), 86), np.exp(0.15 * noise(d, count)))


@FAMILIES.add("palm_tree")
def palm_tree(d: Dice) -> Solid:
    t, height = np.linspace(0, 1, 31), d(1.4, 3)
    spine = path(d.pick(0, d(0, 0.25)) * height * t ** d(1.5, 2.5), height * t, 0)
    radii = d(0.05, 0.11) * (1.3 - 0.55 * t**0.6) * (1 + d.pick(0, 0.25) * (np.arange(31) % 2))
    droop, count = d(45, 115), d.count(7, 22)
    leaf = (
        _frond(1.1, d(0.25, 0.45), droop, d.count(12, 26)) if d.odds(0.6) else blade(1.1, d(0.16, 0.3), droop)
    )
    crown = scatter(leaf, (0, 0, 0), spiral(count, d(-15, 20), 75), np.exp(0.1 * noise(d, count)))
    nuts = ball(0.07, 0.1, -0.1, 0).ring(d.count(3, 5)).when(d.odds(0.35))
    return (tube(spine, radii, smooth=False) + (crown + nuts).moved(*spine[-1])).turned(y=d(0, 360))


def _bloom(d: Dice) -> Solid:
    """A daisy, a lily, a tulip or a rose, about one unit in radius and opening upwards."""
    style = d(0, 1)
    if style < 0.5:
        count, heart = d.pick(5, 6, 8, 12, 16, 22), d(0.18, 0.42)
        petal = d.pick(
            blade(1 - 0.6 * heart, 3.6 / count + 0.05, d(0, 35), 0.65),
            ellipsoid(3.4 / count, 0.05, (0, 1 - 0.6 * heart), 12),
        )
        return petal.turned(x=-d(0, 25)).moved(z=0.7 * heart).ring(count) + ellipsoid(
            2 * heart, 0.25, 2 * heart
        )
    if style < 0.65:
        return blade(1.3, 0.45, d(60, 110)).turned(x=-70).ring(6) + rod(
            (0, 0, 0), (0.15, 0.9, 0), 0.02, sides=5
        ).ring(5)
    cup = blade(1.35, 0.75, -d(100, 125), 0.6).turned(x=-5).scaled(z=0.7)
    if style < 0.82:
        return cup.ring(6).scaled(y=d(1, 1.4))
    return union(cup.scaled(s, 1.2 - 0.3 * s, s).ring(5).turned(y=130 * s) for s in (0.4, 0.7, 1, 1.25))


@FAMILIES.add("flower_with_stem")
def flower(d: Dice) -> Solid:
    nod = d.pick(d(0, 25), d(30, 85))
    stem = jointed(
        (0, 0, 0),
        d(1, 1.8) * np.array([0.35, 0.3, 0.25, 0.1]),
        [90, d(85, 97), d(80, 92), 90 - 0.7 * nod],
        [d(-8, 8) for _ in range(4)],
    )
    count = d.pick(0, 1, 2, 2, 2, 3, 4, 5)
    leaves = union(
        blade(d(0.35, 0.65), d(0.12, 0.24), d(10, 60))
        .turned(z=d(-60, 60))
        .turned(x=-d(25, 65), y=90 + 180 * i + d(-35, 35))
        .moved(*spline(stem)[d.count(0, 8)])
        for i in range(count)
    )
    return (
        tube(stem, d(0.012, 0.028), 8)
        + leaves
        + _bloom(d).sized(d(0.28, 0.55)).turned(x=nod).moved(*stem[-1])
    )


@FAMILIES.add("potted_plant")
def potted_plant(d: Dice) -> Solid:
    radius, height, sides = d(0.25, 0.42), d(0.35, 0.7), d.pick(24, 24, 24, 4, 8)
    foot, lip = d(0.55, 0.9), d.pick(1, 1.1)
    plain = [foot, 0.97, lip, lip, 0.9, 0.88], [0, 0.82, 0.82, 1, 1, 0.9]
    bellied = (
        [0.55, 0.85, 1.08, 1.15, 1.05, 0.85, 0.95, 0.8, 0.78],
        [0, 0.12, 0.32, 0.52, 0.72, 0.9, 1, 1, 0.9],
    )
    pot = lathe(*d.pick(plain, plain, bellied), sides).scaled(radius, height, radius)
    pot += cylinder(radius * (foot + 0.2), (0, 0.05)).when(d.odds(0.2))
    style = d(0, 1)
    if style < 0.45:
        plant = _rosette(d, d.count(6, 30)).sized(d(0.7, 1.2))
    elif style < 0.6:
        plant = union(
            flower(d).sized(d(0.45, 0.65)).turned(x=d(0, 25), y=d(-90, 90)) for _ in range(d.count(1, 5))
        )
    elif style < 0.8:
        count, stems = d.count(6, 14), []
        for aim in spiral(d.count(1, 6), 60, 88):
            tip = aim * d(0.7, 1.3)
            leaves = scatter(
                blade(d(0.25, 0.4), d(0.12, 0.2), 50, steps=5),
                tip * np.linspace(0.3, 1, count)[:, None],
                spiral(count, 10, 60),
            )
            stems.append(rod((0, 0, 0), tip, 0.016, 0.008, 6) + leaves)
        plant = union(stems)
    else:
        plant = d.pick(tree, bush, palm_tree)(d)
        plant = plant.sized(d(0.8, 1.6) / plant.vertices[:, 1].max())
    return pot + plant.moved(y=0.88 * height)


@FAMILIES.add("cactus")
def cactus(d: Dice) -> Solid:
    girth = d(0.13, 0.2)
    masses = [sleeve([(0, 0, 0), (0, 2, 0)], girth)]
    for i in range(d.count(2, 4)):
        side, y = (-1) ** i * d(0.45, 0.6), d(0.5, 1.1)
        masses.append(
            sleeve(
                path(
                    [0, 0.75 * side, side, side],
                    [y, y + 0.03, y + 0.28, y + d(0.55, 0.9)],
                    np.array([0, 0.3, 0.4, 0.4]) * (i > 1) * side,
                ),
                0.75 * girth,
                curved=True,
            )
        )
    stems = parts(masses, d.pick(8, 14))
    sites = stems.vertices[::3]
    return stems + scatter(spike(0.1, 0.008), sites, noise(d, len(sites), 3)).when(d.odds(0.4))


@FAMILIES.add("leaf")
def leaf(d: Dice) -> Solid:
    width = d(0.35, 0.7)
    veins = union(
        rod((0, 0.012, z), (0.36 * width, 0.045 * width + 0.02, z + 0.17), 0.007, 0.003, 5)
        for z in (0.1, 0.25, 0.4, 0.52)
    ).mirrored()
    simple = blade(1, width, 0, d(0.33, 0.5), 14) + veins.when(d.odds(0.6))
    lobed = union(blade(1 - abs(angle) / 220, 0.33).turned(y=angle) for angle in (-85, -42, 0, 42, 85))
    return (
        (d.pick(simple, simple, lobed) + rod((0, 0, -d(0.15, 0.4)), (0, 0.01, 0.9), 0.014, 0.004))
        .turned(x=-90, z=d(-50, 50))
        .turned(y=180)
    )


@FAMILIES.add("mushroom")
def mushroom(d: Dice) -> Solid:
    height, dome, girth = d(0.8, 1.7), d(0.35, 0.9), d(0.15, 0.35)
    cap = lathe(
        [girth, 0.9, 1, 0.85, 0.5, 0.02], height + dome * np.array([0.1, 0, 0.15, 0.55, 0.88, 1]), smooth=True
    )
    stalk = lathe(
        girth * np.array([d(1, 1.5), 1.15, 0.9, 1]), height * np.array([0, 0.2, 0.7, 1.1]), smooth=True
    )
    spots = union(
        ellipsoid(0.22, 0.14, 0.22, 10).moved(x, height + dome * y, z)
        for x, y, z in 0.98 * spiral(10, 20, 80)
    )
    return cap + stalk + spots.when(d.odds(0.3))
