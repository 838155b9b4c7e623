"""Reptiles, amphibians and dragons."""

# ruff: noqa: RUF005  (a tuple added to an array is an offset)

from itertools import pairwise

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Solid, ball, ellipsoid, path, rod, spline, tube, union
from training.shapes.blades import fin, scatter, spike, unit
from training.shapes.flesh import body, heading, jointed, limb, lump, paired, sleeve

FAMILIES = Families()


@FAMILIES.add("snake")
def snake(d: Dice) -> Solid:
    t, girth = np.linspace(0, 1, 70), d(0.04, 0.085)
    if d.odds(0.6):
        wave = d(0.12, 0.35) * np.sin(d(8, 20) * t + d(0, 6)) * (1 - t**6) * (1 + 0.3 * np.sin(d(3, 7) * t))
        spine = path(wave, 0, d(1.6, 2.6) * t)
    else:
        turn, pile = d(8, 16) * (t - 1), d.pick(0, d(0.15, 0.35))
        radius = d(0.45, 0.6) * (1 - t) * (1 - 1.5 * pile) + 0.16
        spine = path(radius * np.cos(turn), pile * t, radius * np.sin(turn))
    rear = d.pick(0, d(0.03, 0.12), d(0.1, 0.25))
    neck = jointed(
        spine[-1], [0.1, rear + 0.02, rear + 0.02, 0.1], np.array([30, 85, 95, 25]) * min(10 * rear, 1)
    )
    spine = np.vstack([spine, spline(neck)[1:]])
    radii = girth * np.interp(np.linspace(0, 1, len(spine)), [0, 0.25, 0.7, 1], [0.1, 0.9, 1, 0.7])
    tongue = tube([(0, 0, 3), (0, -0.1, 4.3), (0.35, -0.2, 5.2)], 0.09, 6).mirrored().when(d.odds())
    head = ellipsoid(2.4, 1.7, (-0.8, 3.3)) + ball(0.25, 0.8, 0.45, 1.8).mirrored() + tongue
    hood = ellipsoid(5 * girth, 2 * rear, 1.4 * girth).moved(*neck[2] + (0, rear / 3, 0)).when(rear > 0.14)
    return tube(spine, radii, smooth=False) + head.sized(girth).moved(*spine[-1]) + hood


def _membrane(d: Dice, span: float) -> Solid:
    """A bat's wing along +X: an arm, and fingers with scalloped skin between them."""
    wrist = np.array([0.38, d(0.15, 0.3)])
    angles = np.radians(np.linspace(d(-10, 15), -95, d.count(3, 4)))
    tips = np.vstack(
        [
            wrist + path(np.cos(angles), np.sin(angles)) * np.linspace(0.7, 0.58, len(angles))[:, None],
            (0, -0.28),
        ]
    )
    t = np.linspace(0, 1, 5)[:-1, None]
    scallops = [(a + t * (b - a) - wrist) * (1 - t * (1 - t) * 0.9) + wrist for a, b in pairwise(tips)]
    sail = fin(np.vstack([(0, 0), wrist, *scallops, tips[-1]]), 0.006, "y", rounded=False)
    bones = union(rod((wrist[0], 0, wrist[1]), (x, 0, z), 0.016, 0.005, 8) for x, z in tips[:-1])
    return (sail + bones + rod((0, 0, 0), (wrist[0], 0, wrist[1]), 0.035, 0.02)).sized(span)


@FAMILIES.add("dragon")
def dragon(d: Dice) -> Solid:
    tilt, girth = d.pick(d(0, 15), d(0, 15), d(30, 55)), d(0.17, 0.28)
    hip, chest = np.array([0, 0.6, -0.3]), np.array([0, 0.6, -0.3]) + d(0.5, 0.75) * heading(tilt)
    neck = jointed(chest, d(0.15, 0.3), np.array([45, 80, 45]) * d(0.3, 1.15))
    tail = jointed(
        hip,
        d(0.25, 0.38),
        np.linspace(d(190, 220), d(100, 190), 5),
        d(0, 40) * np.sin(np.arange(5) + d(0, 6)),
    )
    head, nod = neck[-1], d(-25, 10)
    spine = np.vstack([tail[::-1], neck])
    radii = girth * np.array([0.08, 0.18, 0.28, 0.4, 0.58, 0.9, 1, 0.55, 0.42, 0.38])
    paw = chest + (0.2, -0.15, 0.35) if tilt > 20 else (0.25, 0.04, chest[2] + 0.1)
    masses = [
        sleeve(spine, radii, curved=True),
        sleeve([head, head + d(0.25, 0.38) * heading(nod)], [0.125, 0.07, 0.05]),
        sleeve([head - (0, 0.05, 0), head + 0.3 * heading(nod - d(20, 45))], [0.07, 0.025]),
        *paired(
            sleeve(
                [
                    hip + (0.14, 0, 0),
                    (0.28, 0.38, -0.1),
                    (0.27, 0.2, -0.38),
                    (0.28, 0.04, -0.3),
                    (0.3, 0.04, -0.1),
                ],
                [0.17, 0.09, 0.055, 0.05, 0.04],
            ),
            sleeve(
                [chest + (0.13, 0, 0), chest + (0.25, -0.28, -0.06), paw, np.add(paw, (0, 0, 0.12))],
                [0.11, 0.06, 0.045, 0.035],
            ),
        ),
    ]
    ridge = spline(np.column_stack([spine, radii]), 3)
    backs = unit(np.cross(np.gradient(ridge[:, :3], axis=0), (1, 0, 0)))
    spines = scatter(spike(d(0.08, 0.18), 0.04), ridge[:, :3] + 0.85 * ridge[:, 3:] * backs, backs).when(
        d.odds(0.7)
    )
    wing = _membrane(d, d(1.1, 2)).turned(x=-d(0, 45), z=d(10, 70)).moved(*chest + (0.08, 0.6 * girth, -0.1))
    horn = rod(head + (0.05, 0.06, 0), head + (0.12, d(0.15, 0.3), -0.22), 0.035, 0.003)
    return body(d, masses, 0.05) + spines + (wing.when(d.odds(0.9)) + horn).mirrored()


@FAMILIES.add("crocodile")
def crocodile(d: Dice) -> Solid:
    z = np.array([-1.7, -1.2, -0.7, -0.3, 0.1, 0.5, 0.75])
    rows = path(
        d(-0.3, 0.3) * np.minimum(z + 0.3, 0) ** 2,
        0.2,
        z,
        d(0.85, 1.2) * np.array([0.02, 0.08, 0.14, 0.21, 0.23, 0.16, 0.15]),
    )
    legs = [
        limb(
            (0.12, 0.18, at, 0.09),
            (0.34, 0.17, at - 0.08, 0.06),
            (0.36, 0.02, at, 0.045),
            (0.42, 0.02, at + 0.12, 0.04),
        )
        for at in (-0.4, 0.38)
    ]
    jaws = [
        limb((0, y, 0.75, 0.12), (0, y + gape, 1.3, 0.065), y=0.55)
        for y, gape in ((0.25, d(-0.04, 0.22)), (0.15, -0.03))
    ]
    ridge = spline(rows, 4)[:-4]
    scutes = union(
        scatter(spike(0.07, 0.035), ridge[:, :3] + ridge[:, 3:] * (x, 0.62, 0), (0, 1, 0))
        for x in (-0.35, 0.35)
    )
    return (
        body(d, [limb(*rows, y=0.7, curved=True), *jaws, *paired(*legs)], 0.03)
        + scutes
        + ball(0.04, 0.06, 0.32, 0.82).mirrored()
    )


@FAMILIES.add("frog")
def frog(d: Dice) -> Solid:
    head, knee = np.array([0, d(0.38, 0.6), 0.35]), d(0.42, 0.6)
    side = [
        limb(
            (0.15, 0.2, -0.4, 0.13),
            (knee, 0.3, 0, 0.09),
            (0.35, 0.06, -0.42, 0.05),
            (knee, 0.03, -0.12, 0.035),
        ),
        limb((0.2, head[1] - 0.15, 0.2, 0.08), (0.35, 0.2, 0.2, 0.05), (0.28, 0.03, 0.38, 0.04)),
        lump(head + (0.15, 0.15, 0.05), 0.085, 0.085, 0.085),
    ]
    toes = union(rod((0, 0, 0), 0.2 * heading(0, out), 0.025, 0.018, 8) for out in (-25, 15, 55))
    masses = [
        sleeve([(0, 0.22, -0.35), head - (0, 0.1, 0.2)], [0.17, 0.29, 0.25]),
        lump(head + (0, 0, 0.05), 0.27, 0.15, 0.3),
        *paired(*side),
    ]
    return body(d, masses, 0.04) + (toes.moved(knee, 0.03, -0.12) + toes.moved(0.28, 0.03, 0.38)).mirrored()
