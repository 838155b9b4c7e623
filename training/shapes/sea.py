"""Animals of the sea."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Solid, ball, ellipsoid, hull, path, rod, union
from training.shapes.blades import fin, scatter, spike
from training.shapes.flesh import body, jointed, limb, lump, sleeve

FAMILIES = Families()


def _swept(chord: float, height: float, sweep: float) -> Solid:
    """A sickle-shaped fin that stands on the origin, with its tip swept back."""
    t = np.linspace(0, 1, 7)
    front, depth = chord / 2 - (chord / 2 + sweep) * t**1.5, chord * (1.02 - t) ** 0.9
    return fin(
        np.vstack([path(front, height * t), path(front - depth, height * t)[::-1]]), 0.014, rounded=False
    )


def _flexed(solid: Solid, arch: float = 0, sway: float = 0) -> Solid:
    z = solid.vertices[:, 2]
    return Solid(solid.vertices + path(sway * np.minimum(z - 0.3, 0) ** 2, -arch * z**2, 0), solid.faces)


@FAMILIES.add("fish")
def fish(d: Dice) -> Solid:
    depth, blunt = d.pick(d(0.18, 0.3), d(0.28, 0.45), d(0.45, 0.7)), d(0.45, 0.7)
    z, shape = (
        [-0.75, -0.55, -0.2, 0.2, 0.55, 0.78, 0.88],
        np.array([0.05 / depth + 0.08, 0.36, 0.85, 1, 0.8, blunt * 0.7, 0.06]),
    )
    width = d(0.2, 0.36)
    trunk = hull(z, width * shape, -depth * shape * d(0.8, 1), depth * shape)
    span, fork = d(0.22, 0.3) + 0.3 * depth, d(0.2, 0.5)
    tail = [
        (-0.68, 0.05),
        (-0.9, 0.65 * span),
        (-1.2, span),
        (-0.72 - fork, 0.35 * span),
        (-0.68 - 1.1 * fork, 0),
        (-0.72 - fork, -0.35 * span),
        (-1.2, -span),
        (-0.9, -0.65 * span),
        (-0.68, -0.05),
    ]
    fins = fin(tail, 0.014, rounded=d.odds(0.7))
    height, end = d(0.12, 0.35), d(-0.55, -0.1)
    back = float(np.interp(end, z, shape)) * depth
    if d.odds(0.65):
        fins += fin(
            [
                (0.4, 0.75 * depth),
                (d(0.05, 0.25), depth + height),
                (end - 0.1, back + height * d(0.3, 0.9)),
                (end, 0.7 * back),
            ],
            0.014,
            rounded=d.odds(),
        )
    else:
        fins += _swept(0.4, height + 0.1, 0.3).moved(0, 0.85 * depth, 0.1) + _swept(0.2, 0.16, 0.15).moved(
            0, 0.45 * depth, -0.42
        )
    rays = np.linspace(0.35, end, 9)
    fins += scatter(
        spike(height + 0.1, 0.012), path(0, depth * np.interp(rays, z, shape) * 0.9, rays), (0, 1, -0.5)
    ).when(d.odds(0.2))
    fins += _swept(d(0.2, 0.35), d(0.15, 0.3), 0.22).turned(z=180).moved(0, -0.45 * depth, -0.33)
    side = _swept(0.16, d(0.15, 0.3), 0.25).turned(z=-d(105, 150)).moved(0.4 * width, -0.2 * depth, 0.36)
    side += _swept(0.15, 0.2, 0.16).turned(z=-165).moved(0.03, -0.75 * depth, 0.18).when(d.odds(0.7))
    side += ball(d(0.035, 0.06), 0.26 * width, 0.18 * depth, 0.65)
    return _flexed(trunk + fins + side.mirrored(), sway=d.pick(0, d(-0.15, 0.15)))


@FAMILIES.add("shark")
def shark(d: Dice) -> Solid:
    girth, shape = d(0.14, 0.22), np.array([0.16, 0.33, 0.78, 1, 0.9, 0.55, 0.05])
    trunk = hull(
        [-0.9, -0.65, -0.25, 0.2, 0.58, 0.85, 1.04], girth * shape * d(1.6, 2), -girth * shape, girth * shape
    )
    fins = _swept(d(0.3, 0.4), d(0.27, 0.38), d(0.1, 0.22)).moved(0, 0.8 * girth, d(0.05, 0.22))
    fins += _swept(0.2, d(0.35, 0.48), d(0.25, 0.45)).moved(z=-0.88) + _swept(0.18, d(0.2, 0.32), 0.2).turned(
        z=180
    ).moved(z=-0.88)
    fins += _swept(0.12, 0.11, 0.08).moved(0, 0.35 * girth, -0.55) + _swept(0.1, 0.1, 0.08).turned(
        z=180
    ).moved(0, -0.3 * girth, -0.6)
    side = (
        _swept(0.25, d(0.35, 0.5), d(0.18, 0.3))
        .turned(z=-d(110, 140))
        .moved(0.6 * girth, -0.45 * girth, 0.42)
    )
    side += _swept(0.14, 0.14, 0.1).turned(z=-145).moved(0.3 * girth, -0.55 * girth, -0.25) + ball(
        0.018, 0.48 * girth, 0.02, 0.84
    )
    jaw = (
        ellipsoid(1.2 * girth, 0.5 * girth, 0.4)
        .turned(x=d(5, 25))
        .moved(0, -0.7 * girth, 0.68)
        .when(d.odds(0.4))
    )
    hammer = ellipsoid(0.55, 0.06, (0.86, 1.05)).when(d.odds(0.12))
    return _flexed(trunk + fins + side.mirrored() + jaw + hammer, sway=d.pick(0, d(-0.2, 0.2)))


@FAMILIES.add("dolphin")
def dolphin(d: Dice) -> Solid:
    girth, beak = d(0.17, 0.23), d.pick(d(0.12, 0.2), d(0.12, 0.2), 0.04)
    z = [-0.95, -0.7, -0.3, 0.15, 0.55, 0.76, 0.86, 0.86 + 0.7 * beak, 0.86 + beak]
    top, low = (
        np.array(
            [
                [0.1, 0.36, 0.82, 1, 0.84, 0.55, 0.02, -0.1, -0.25],
                [0.1, 0.32, 0.75, 1, 0.84, 0.6, 0.48, 0.43, 0.33],
            ]
        )
        * girth
    )
    trunk = hull(z, 0.9 * (top + low), -low, top)
    fluke = _swept(0.2, d(0.24, 0.33), d(0.13, 0.22)).turned(z=-90).turned(x=d(-20, 20)).moved(z=-0.95)
    side = fluke + _swept(0.17, d(0.24, 0.33), 0.2).turned(z=-d(120, 155)).moved(
        0.55 * girth, -0.5 * girth, 0.42
    )
    dorsal = _swept(d(0.28, 0.36), d(0.2, 0.28), d(0.17, 0.27)).moved(0, 0.85 * girth, 0)
    return _flexed(
        trunk + dorsal + (side + ball(0.015, 0.55 * girth, 0, 0.72)).mirrored(),
        d.pick(d(0, 0.12), d(0.1, 0.45)),
    ).turned(x=-d.pick(0, 0, d(0, 35)))


@FAMILIES.add("sea_turtle")
def sea_turtle(d: Dice) -> Solid:
    width, dome = d(0.4, 0.5), d(0.2, 0.36)
    shape = np.array([0.06, 0.55, 0.92, 1, 0.8, 0.3])
    shell = hull([-0.62, -0.48, -0.2, 0.1, 0.38, 0.52], 2 * width * shape, -0.1 * shape, dome * shape)
    shell += ellipsoid(2.14 * width, (0, 0.07), (-0.64, 0.54)).when(d.odds(0.6))
    for x, z in [
        (0, -0.3),
        (0, 0),
        (0, 0.28),
        (0.55, -0.17),
        (0.55, 0.15),
        (-0.55, -0.17),
        (-0.55, 0.15),
    ] * d.odds(0.4):
        plate = ellipsoid(0.3, 0.07, 0.31, 6).turned(x=50 * z, z=-45 * x)
        shell += plate.moved(x * width, dome * (1 - 0.6 * x * x - 1.6 * z * z) - 0.01, z)
    reach, lift, nod = d(0.75, 1.1), d(-0.25, 0.15), d(0, 0.15)
    masses = [
        limb((0, 0, 0.4, 0.11), (0, nod / 2, 0.62, 0.08), (0, nod, 0.75, 0.11), (0, nod - 0.02, 0.85, 0.06))
    ]
    walking = d.odds(0.25)
    for s in (1, -1):
        if walking:
            masses += [
                limb(
                    (s * 0.3, 0, z, 0.1), (s * 0.45, -0.08, 1.2 * z, 0.085), (s * 0.47, -0.24, 1.25 * z, 0.08)
                )
                for z in (-0.33, 0.3)
            ]
        else:
            masses += [
                limb(
                    (s * 0.25, 0, 0.3, 0.08),
                    (s * 0.6, lift / 3, 0.44, 0.115),
                    (s * reach * 0.85, lift * 0.7, 0.28, 0.09),
                    (s * reach, lift, 0.03, 0.02),
                    y=0.3,
                    curved=True,
                ),
                limb(
                    (s * 0.2, 0, -0.4, 0.07),
                    (s * 0.38, -0.04, -0.6, 0.1),
                    (s * 0.44, -0.06, -0.76, 0.04),
                    y=0.3,
                ),
            ]
    return shell + body(d, masses, 0.04) + rod((0, 0, -0.55), (0, -0.03, -0.75), 0.04, 0.005)


@FAMILIES.add("octopus")
def octopus(d: Dice) -> Solid:
    masses = [
        lump((0, d(0.45, 0.6), -d(0, 0.2)), 0.33, d(0.38, 0.5), 0.38),
        lump((0, 0.12, 0), 0.25, 0.22, 0.25),
    ]
    droop = d(-70, -20)
    for angle in np.radians(np.arange(8) * 45 + 22):
        _, y, out = jointed(
            (0, 0, 0.15), d(0.2, 0.27), droop + np.cumsum([0, *(d(-15, 50) for _ in range(4))])
        ).T
        turn = angle + d(-0.4, 0.4) * out
        masses.append(
            sleeve(path(out * np.sin(turn), y, out * np.cos(turn)), [0.1, 0.055, 0.02], curved=True)
        )
    return union([body(d, masses, 0.07), ball(0.06, 0.15, 0.24, 0.2).mirrored()])
