"""People about 1.8 units tall, their limbs and bones, and figures in their likeness."""

# ruff: noqa: RUF005  (a tuple added to an array is an offset)

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Floats, Solid, ball, cylinder, ellipsoid, lathe, path, rod, torus, tube, union
from training.shapes.birds import spread_wing
from training.shapes.blades import blade, scatter, unit
from training.shapes.flesh import Mass, body, heading, jointed, limb, lump, paired, parts, sawn, skin, sleeve
from training.shapes.heads import cranium, hair

FAMILIES = Families()
Limbs = list[Floats]
"""The joints of a left and a right limb."""


def _arms(d: Dice, swing: float = 0) -> Limbs:
    """Shoulder, elbow, wrist and fingertip: swinging, hanging, or held out as for rigging."""
    out = d(5, 15) if swing else d.pick(d(6, 18), d(6, 18), d(25, 55), d(80, 90))
    bend, width = d(5, 60) if swing else d.pick(5, d(0, 40)), d(0.17, 0.21)
    return [
        jointed((s * width, 1.44, 0), [0.3, 0.26, 0.16], -90 - s * swing + np.array([0, bend, bend]), s * out)
        for s in (1, -1)
    ]


def _legs(d: Dice, swing: float = 0, sitting: bool = False) -> Limbs:
    """Hip, knee, ankle and toe."""
    out, legs = d(1, 8), []
    for s in (1, -1):
        thigh = d(-8, 5) if sitting else -90 + s * swing
        shin = d(-100, -70) if sitting else thigh - abs(swing) * d(0.1, 1.2)
        legs.append(
            jointed(
                (s * 0.09, 0.93, 0),
                [0.44, 0.42, 0.17],
                [thigh, shin, shin + 78],
                [s * out, s * out / 2, s * 12],
            )
        )
    return legs


def _figure(d: Dice, arms: Limbs, legs: Limbs, extra: tuple[Mass, ...] = (), stout: float = 1) -> Solid:
    bulk, woman, skull = stout * d(0.88, 1.25), d.odds(0.4), d(0.11, 0.13)
    hips, waist, chest = bulk * np.array([0.115, 0.085, 0.1] if woman else [0.105, d(0.095, 0.12), 0.12])
    masses = [
        limb((0, 0.96, -0.01, hips), (0, 1.13, 0, waist), (0, 1.35, 0, chest), x=1.4, curved=True),
        sleeve([arms[0][0], (0, 1.46, -0.01), arms[1][0]], 0.055 * bulk),
        limb((0, 1.45, -0.01, 0.052), (0, 1.62, 0, 0.046)),
        lump((0, 1.7, 0), 0.75 * skull, 0.8 * skull, 0.9 * skull),
        lump((0, 1.63, 0.03), 0.58 * skull, 0.7 * skull, 0.6 * skull),
        *paired(lump((0.07, 1.31, 0.09), 0.06, 0.06, 0.06)) * woman,
        *(sleeve(arm, bulk * np.array([0.055, 0.05, 0.037, 0.04, 0.025, 0.033, 0.014])) for arm in arms),
        *(sleeve(leg, bulk * np.array([0.09, 0.078, 0.053, 0.057, 0.036, 0.04, 0.028])) for leg in legs),
        *extra,
    ]
    nose = rod((0, 1.69, 0.7 * skull), (0, 1.645, 0.95 * skull), 0.008, 0.017, 8)
    return body(d, masses, 0.025) + nose + hair(d).sized(skull).moved(y=1.66).when(d.odds(0.5))


@FAMILIES.add("person_walking")
def person_walking(d: Dice) -> Solid:
    swing = d(14, 35) * d.pick(-1, 1) * d.odds(0.65)
    return _figure(d, _arms(d, swing), _legs(d, swing))


@FAMILIES.add("person_sitting")
def person_sitting(d: Dice) -> Solid:
    arms = [
        jointed((s * 0.19, 1.44, 0), [0.3, 0.26, 0.16], [d(-85, -60), d(-35, 5), -10], [s * 10, -s * 8, 0])
        for s in (1, -1)
    ]
    return _figure(d, arms, _legs(d, sitting=True))


@FAMILIES.add("angel")
def angel(d: Dice) -> Solid:
    robe = lathe([d(0.3, 0.5), 0.27, 0.15], [0, 0.6, 1.15], smooth=True).scaled(z=0.8)
    wings = (
        spread_wing(d, d(0.8, 1.2), d(0.45, 0.7))
        .turned(x=-90)
        .turned(z=d(5, 40))
        .moved(0.05, 1.35, -0.13)
        .mirrored()
    )
    return _figure(d, _arms(d), []) + robe + wings + torus(0.12, 0.012).moved(y=1.92).when(d.odds(0.6))


@FAMILIES.add("mermaid")
def mermaid(d: Dice) -> Solid:
    tail = jointed((0, 0.96, 0), 0.3, -np.cumsum([d(50, 90), d(10, 40), d(20, 50), d(10, 40)]))
    flukes = scatter(blade(0.42, 0.17), tail[-1], unit(tail[-1] - tail[-2]) + path([-0.7, 0.7], 0, 0))
    return _figure(d, _arms(d), [], (sleeve(tail, [0.125, 0.11, 0.07, 0.03], 1.3, True),)) + flukes


@FAMILIES.add("santa_claus")
def santa_claus(d: Dice) -> Solid:
    hat = (
        tube([(0, 1.76, 0), (0.02, 1.92, -0.02), (0.14, 1.96, -0.06)], [0.11, 0.06, 0.015])
        + ball(0.04, 0.16, 1.95, -0.06)
        + torus(0.11, 0.03).moved(y=1.76)
    )
    beard = parts([limb((0, 1.59, 0.08, 0.085), (0, d(1.35, 1.45), 0.22, 0.03))])
    coat = torus(0.27, 0.03).moved(0, 1.05, 0.03) + ball(0.28, 0.15, 1.3, -0.4).when(d.odds(0.4))
    return (
        _figure(d, _arms(d), _legs(d), (lump((0, 1.08, 0.03), 0.28, 0.33, 0.27),), 1.45) + hat + beard + coat
    ).scaled(1.2, 1, 1.2)


@FAMILIES.add("monkey")
def monkey(d: Dice) -> Solid:
    chest = (0, 0.6, 0) + 0.45 * heading(d(25, 85))
    head = chest + (0, 0.27, 0.1)
    arm = sleeve(
        jointed(chest + (0.17, 0.05, 0), [0.38, 0.38, 0.12], [d(-100, -70), d(-85, -30), -40], d(5, 35)),
        [0.07, 0.045, 0.035],
    )
    leg = limb((0.1, 0.58, 0, 0.1), (0.2, 0.35, 0.2, 0.06), (0.17, 0.04, 0, 0.04), (0.2, 0.03, 0.2, 0.035))
    masses = [
        sleeve([(0, 0.6, 0), chest], [0.17, 0.19]),
        lump(head, 0.15, 0.16, 0.15),
        lump(head + (0, -0.06, 0.12), 0.09, 0.075, 0.08),
    ]
    sides = ellipsoid(0.12, 0.13, 0.03).moved(*head + (0.18, 0, 0)) + ball(0.022, *head + (0.055, 0.04, 0.13))
    tail = tube(
        jointed((0, 0.55, -0.1), [0.25, 0.25, 0.2, 0.15, 0.1], np.linspace(200, d(-60, 90), 5)), 0.025
    )
    return body(d, [*masses, *paired(arm, leg)], 0.04) + sides.mirrored() + tail


@FAMILIES.add("human-skeleton")
def skeleton(d: Dice) -> Solid:
    swing, thick = d.pick(0, 0, 0, d(5, 25)), d(0.011, 0.019)
    arms, legs = _arms(d, swing), _legs(d, swing)
    bones = [cranium(d, 1500).sized(d(0.11, 0.13)).moved(0, 1.68, 0.01)]
    for joints in (*arms, *legs):
        shaft = thick * np.array([2, 1.7, 1, 0.9, 1, 1.6, 1.8])
        ends = np.array([0, 0.06, 0.15, 0.5, 0.85, 0.94, 0.98])[:, None]
        for i, offset, size in ((0, 0, 1), (1, -0.011, 0.7), (1, 0.013, 0.55)):
            bones.append(
                tube(
                    joints[i] + ends * (joints[i + 1] - joints[i]) + (offset, 0, offset),
                    size * shaft,
                    10,
                    False,
                )
            )
        bones += [
            rod(joints[2], joints[3] + spread * np.array([1, 0, 0.4]), 0.008, 0.005, 6)
            for spread in np.linspace(-0.04, 0.04, 5)
        ]
    y = np.linspace(0.92, 1.6, 22)
    bones.append(
        scatter(
            cylinder(0.021, 0.022, "z", sides=8),
            path(0, y, -0.045 + 0.02 * np.cos(13 * (y - 1.07))),
            (0, 1, 0.01),
            ups=(0, 0, 1),
        )
    )
    side = [
        rod((0.01, 1.45, 0.05), (arms[0][0, 0], 1.46, 0), 0.01, sides=6),
        ellipsoid(0.09, 0.14, 0.015, 8).moved(0.1, 1.38, -0.08),
    ]
    for t in np.linspace(0, 1, d.count(6, 11)):
        width, turn = (
            0.07 + 0.075 * np.sin(2.1 * t**0.7),
            np.linspace(0, 3.05 - 1.2 * max(t - 0.55, 0) / 0.45, 9),
        )
        side.append(
            tube(
                path(
                    width * np.sin(turn),
                    1.47 - 0.27 * t - 0.015 * turn,
                    -0.06 + 0.68 * width * (1 - np.cos(turn)),
                ),
                0.6 * thick,
                10,
                False,
            )
        )
    side.append(ellipsoid(0.13, 0.13, 0.03, 12).turned(x=-15, y=-35).moved(0.085, 1.01, -0.015))
    side.append(torus(0.035, 0.013, "z", 10).turned(y=25).moved(0.045, 0.91, 0.02))
    return union([*bones, union(side).mirrored(), rod((0, 1.45, 0.05), (0, 1.27, 0.135), 0.014, sides=6)])


def _hand(d: Dice) -> list[Mass]:
    """A hand that points up, with its wrist at the origin and its palm towards +Z."""
    spread, curl, thick = d(2, 17), d.pick(d(0, 8), d(0, 8), d(8, 28)), d(0.105, 0.135)
    folded = d.pick(*[()] * 14, (0, 1, 2), (0, 1))
    masses = [lump((0, 0.5, 0), 0.43, 0.5, 0.18)]
    for i, (length, knuckle) in enumerate([(0.7, 0.84), (0.9, 0.94), (0.97, 0.98), (0.88, 0.95)]):
        root, bend = np.array([0.225 * (i - 1.5), knuckle, 0]), 70 if i in folded else curl + d(-3, 5)
        joints = jointed(
            root, length * np.array([0.43, 0.3, 0.24]), 90 - bend * np.arange(1, 4), spread * (i - 1.7)
        )
        masses += [
            sleeve([root * (0.45, 0.1, 0), root], [0.13, thick]),
            sleeve(joints, [0.92 * thick, 0.75 * thick]),
        ]
    out = d(30, 65)
    return [
        *masses,
        sleeve(
            jointed((0.15, 0.15, 0.04), [0.36, 0.3, 0.25], 75, [out, out - 8, out + d(-25, 10)]),
            [0.19, 1.15 * thick, thick, 0.8 * thick],
        ),
    ]


@FAMILIES.add("hand")
def hand(d: Dice) -> Solid:
    wrist, masses = d.pick(d(0.05, 0.4), d(0.3, 0.9)), _hand(d)
    flesh = skin([*masses, limb((0, 0.05, 0, 0.18), (0, -wrist, 0, 0.2), x=1.45)], 0.05)
    flesh = sawn(flesh, -wrist)
    return (flesh if d.odds(0.85) else parts(masses)).scaled(x=d.pick(-1, 1)).turned(x=d.pick(0, 0, 0, 90))


@FAMILIES.add("arm")
def arm(d: Dice) -> Solid:
    joints = jointed((0, 0, 0), [2.4, 2.7], [-90, -90], [0, d(0, 100)])
    masses = [*_hand(d), sleeve(joints, d(0.9, 1.2) * np.array([0.22, 0.38, 0.35, 0.5, 0.48]), curved=True)]
    return skin(masses, 0.06, faces=10000).turned(z=d(-100, 0))


@FAMILIES.add("foot")
def foot(d: Dice) -> Solid:
    top = d(0.8, 1.6)
    masses = [
        limb((0, 0.22, -0.6, 0.22), (0, 0.55, -0.45, 0.24), (0, top, -0.48, 0.29)),
        limb((0, 0.36, -0.35, 0.27), (0, 0.16, 0.45, 0.16), x=1.2),
        lump((0, 0.13, 0.4), 0.38, 0.13, 0.36),
    ]
    toes = [
        limb(
            (0.26 - 0.145 * i, 0.11, 0.5, 0.085),
            (0.28 - 0.16 * i, 0.07, 0.95 - d(0.04, 0.06) * i, 0.06 if i else 0.095),
        )
        for i in range(5)
    ]
    flesh = skin([*masses, *toes], 0.05)
    return sawn(flesh, high=top)


@FAMILIES.add("snowman")
def snowman(d: Dice) -> Solid:
    radii = d(0.66, 0.82) ** np.arange(d.pick(2, 3, 3, 3))
    heights = np.cumsum([0, *(d(0.72, 0.9) * (radii[1:] + radii[:-1]))])
    pieces = [ellipsoid(2 * r, 2 * r, 2 * r, 24).moved(y=y) for r, y in zip(radii, heights, strict=True)]
    top = d.pick(lathe([1, 1, 0.6, 0.68], [0, 0.08, 0.08, d(0.7, 1.3)]), lathe([0.75, 0.02], [0, 1.3])).when(
        d.odds(0.85)
    )
    coal = [ball(0.1, x, 0.3, 0.88) for x in (-0.33, 0.33)] + [
        ball(0.06, x, 0.7 * x * x - 0.45, 0.88) for x in (-0.4, -0.2, 0, 0.2, 0.4)
    ] * d.odds()
    scarf = (
        torus(0.7, 0.17).moved(y=-0.8) + ellipsoid(0.35, 1.2, 0.15).turned(x=-35).moved(0.4, -1.25, 1)
    ).when(d.odds(0.4))
    face = union(
        [
            top.moved(y=0.72).turned(z=d(-12, 12)),
            *coal,
            scarf,
            rod((0, 0, 0.9), (0, 0, d(1.4, 1.9)), 0.15, 0.01),
        ]
    )
    pieces.append(face.sized(radii[-1]).moved(y=heights[-1]))
    pieces += [
        ball(0.07, *radii[-2] * heading(rise) + (0, heights[-2], 0)) for rise in (-15, 10, 35)
    ] * d.odds(0.8)
    twig = rod((0, 0, 0), (1.1, 0, 0), 0.04, 0.025) + union(
        rod((0.8, 0, 0), (1.05, y, 0), 0.025, 0.015, 8) for y in (-0.18, 0.2)
    )
    pieces.append(
        twig.sized(d(0.8, 1.2))
        .turned(z=d(-10, 45))
        .moved(0.85 * radii[-2], heights[-2] + 0.2, 0)
        .mirrored()
        .when(d.odds(0.85))
    )
    return union(pieces)


@FAMILIES.add("teddy-bear")
def teddy_bear(d: Dice) -> Solid:
    skull = d(0.33, 0.42)
    head = np.array([0, 0.42 + 0.85 * skull, 0])
    arm = sleeve(jointed((0.28, 0.28, 0), 0.42, d(-90, -10), d(40, 85)), [0.14, 0.13])
    leg = sleeve(jointed((0.2, -0.35, 0), 0.45, d.pick(-90, -5), d(10, 30)), [0.18, 0.17])
    masses = [
        lump((0, 0, 0), d(0.36, 0.45), 0.52, 0.36),
        lump(head, 1.08 * skull, skull, skull),
        lump(head + (0, -0.1, 0.85 * skull), 0.16, 0.13, 0.15),
    ]
    masses += paired(arm, leg, lump(head + (0.8 * skull, 0.8 * skull, 0), 0.14, 0.14, 0.07))
    return body(d, masses, 0.03) + (
        ball(0.04, 0.14, 0.08, 0.9 * skull).mirrored() + ball(0.05, 0, -0.05, 0.85 * skull + 0.14)
    ).moved(*head)
