"""Birds, standing, swimming and flying."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Floats, Solid, ball, ellipsoid, path, rod, spline, tube, union
from training.shapes.blades import blade, fin, scatter
from training.shapes.flesh import body, heading, jointed, limb, lump, paired, parts, sleeve

FAMILIES = Families()


def spread_wing(d: Dice, span: float, chord: float) -> Solid:
    """A feathered wing along +X, bent at the wrist."""
    sweep = d(0, 0.35) * span
    edge = spline(
        path(
            span * np.array([0, 0.4, 0.75, 1]), [0.3 * chord, 0.55 * chord, 0.4 * chord - 0.4 * sweep, -sweep]
        ),
        5,
    )
    t = np.linspace(0, 1, len(edge))
    if d.odds():
        aims = path(np.sin(1.45 * t**2), 0, -np.cos(1.45 * t**2))
        roots = path(0.78 * edge[:, 0], 0, edge[:, 1])
        wing = scatter(blade(chord, 0.11 * span, steps=4), roots, aims, 1 - 0.15 * t) + tube(
            roots[::5], 0.09 * chord * np.linspace(1, 0.3, 4)
        )
    else:
        depth = chord * (1.02 - t ** d(2, 6)) * (1 + d.pick(0, 0.15) * (np.arange(len(t)) % 2))
        wing = fin(np.vstack([edge, (edge - path(0, depth))[::-1]]), 0.04 * chord, "y", rounded=False)
    x, lift = wing.vertices[:, 0], d(-0.15, 0.8)
    rise = lift * x - d(0, 0.7) * np.maximum(x - 0.4 * span, 0) ** 2 / span
    return Solid(wing.vertices + path(0, rise, 0), wing.faces).scaled(x=1 / np.hypot(1, lift / 2))


def _bird(
    d: Dice,
    tilt: float,
    plump: float,
    neck: float,
    skull: float,
    beak: tuple[float, float, float],
    tail: float,
    legs: float,
    folded: bool = True,
) -> tuple[Solid, Floats]:
    """A bird whose body is about one unit long, and where its head is. A beak has length, width and hook."""
    axis = heading(tilt)
    rises = [d(60, 75), d(100, 120), d(85, 100)] if neck > 0.3 else [tilt + 15, tilt + 25, tilt + 30]
    throat = jointed(0.27 * axis, (neck + 0.1) / 3, rises if folded else [tilt + 8] * 3)
    head, rump = throat[-1], -0.55 * axis + (0, 0.06, 0)
    masses = [
        sleeve([rump, -0.2 * axis, 0.17 * axis], [0.3 * plump, 0.85 * plump, plump], 0.9, True),
        sleeve(throat, [0.6 * plump if neck < 0.3 else skull, 0.75 * skull, 0.7 * skull], curved=True),
        lump(head, 0.88 * skull, skull, 1.15 * skull),
    ]
    details = Solid()
    if folded and d.odds(0.8):
        wing = sleeve(
            [
                0.12 * axis + (0.72 * plump, 0.04, 0),
                -0.2 * axis + (0.68 * plump, 0.05, 0),
                1.1 * rump + (0.25 * plump, 0.04, 0),
            ],
            [0.6 * plump, 0.55 * plump, 0.02],
            0.45,
        )
        if d.odds(0.6):
            details += parts(paired(wing)).scaled(x=1.12)
        else:
            masses += paired(wing)
    length, width, hook = beak
    bill = tube(
        jointed((0, 0, 0), [0.8 * skull, 0.6 * length, 0.4 * length], [0, 0, -hook]),
        skull * np.array([0.5, 0.42, 0.28, 0.03 if width < 1.2 else 0.15]),
    )
    details += (
        bill.scaled(x=width).turned(x=d(-5, 20)).moved(*head)
        + ball(0.17 * skull, *head + skull * np.array([0.72, 0.25, 0.4])).mirrored()
    )
    aims = [
        heading(180 + tilt - (10 if folded else 0), out)
        for out in np.linspace(-1, 1, 5) * (d(5, 18) if folded else d(15, 35))
    ]
    details += scatter(blade(tail + 0.15, 0.13, widest=0.7, steps=5), 0.75 * rump, aims)
    if legs:
        foot = np.array([0.45 * plump, -plump - legs, 0])
        leg = rod((foot[0], -0.5 * plump, -0.03), (foot[0], -plump - 0.06, -0.08), 0.3 * plump, 0.02) + tube(
            [(foot[0], -plump, -0.07), (foot[0], -plump - 0.45 * legs, -0.11), tuple(foot)],
            0.016,
            smooth=False,
        )
        toes = union(rod(foot, foot + 0.16 * heading(0, out), 0.016, 0.006, 6) for out in (-35, 0, 35, 180))
        web = fin([(0, -0.03), (0.1, 0.17), (0, 0.2), (-0.1, 0.17)], 0.015, "y", rounded=False).moved(*foot)
        details += (leg + (web if width > 1.2 else toes)).mirrored()
    return body(d, masses, 0.05) + details, head


@FAMILIES.add("standing_bird")
def standing_bird(d: Dice) -> Solid:
    if d.odds(0.3):  # A wader.
        return _bird(
            d,
            d(10, 35),
            d(0.18, 0.26),
            d(0.4, 0.85),
            d(0.06, 0.085),
            (d(0.12, 0.35), 0.8, d(0, 40)),
            d(0, 0.2),
            d(0.45, 0.95),
        )[0]
    return _bird(
        d,
        d(15, 55),
        d(0.2, 0.3),
        d(0.08, 0.22),
        d(0.12, 0.17),
        (d(0.1, 0.22), 0.9, d.pick(0, 0, 50)),
        d(0.2, 0.55),
        d(0.14, 0.3),
    )[0]


@FAMILIES.add("duck")
def duck(d: Dice) -> Solid:
    toy = d.odds(0.25)
    skull = d(0.19, 0.24) if toy else d(0.11, 0.15)
    legs = 0 if toy or d.odds() else d(0.12, 0.22)
    return _bird(
        d,
        d(0, 20) if legs else d(-14, -3),
        d(0.25, 0.32),
        d(0.31, 0.45),
        skull,
        (d(0.17, 0.23), d(1.3, 1.8), -10),
        d(0.03, 0.15),
        legs,
    )[0]


@FAMILIES.add("swan")
def swan(d: Dice) -> Solid:
    return _bird(
        d,
        d(-12, -3),
        d(0.22, 0.28),
        d(0.6, 0.85),
        d(0.065, 0.08),
        (0.14, 1.25, 10),
        0.1,
        d.pick(0, 0, 0, 0.2),
    )[0]


@FAMILIES.add("pigeon")
def pigeon(d: Dice) -> Solid:
    return _bird(
        d, d(15, 35), d(0.24, 0.29), d(0.2, 0.29), d(0.1, 0.12), (0.08, 0.8, 10), d(0.25, 0.4), d(0.12, 0.18)
    )[0]


@FAMILIES.add("parrot")
def parrot(d: Dice) -> Solid:
    return _bird(d, d(50, 72), d(0.2, 0.24), d(0.1, 0.16), d(0.15, 0.18), (0.2, 0.9, 85), d(0.5, 0.9), 0.2)[0]


@FAMILIES.add("rooster")
def rooster(d: Dice) -> Solid:
    bird, head = _bird(d, d(0, 15), d(0.28, 0.34), d(0.32, 0.42), 0.11, (0.09, 0.9, 20), 0, d(0.25, 0.35))
    comb = scatter(
        ellipsoid(0.025, 0.07, (0, 0.21), 10), head, [heading(rise) for rise in (50, 75, 100, 125, -60)]
    )
    plumes = union(
        tube(
            jointed((0, 0.05, -0.42), d(0.13, 0.2), rise + np.linspace(0, 130, 4), d(-12, 12)),
            [0.05, 0.06, 0.05, 0.035, 0.005],
        ).scaled(x=0.5)
        for rise in range(85, 160, 12)
    )
    return bird + comb + plumes


@FAMILIES.add("flying_bird")
def flying_bird(d: Dice) -> Solid:
    bird, _ = _bird(
        d,
        d(0, 12),
        d(0.14, 0.21),
        d.pick(0.12, 0.2, 0.28, 0.5),
        d(0.09, 0.12),
        (d(0.1, 0.2), 0.9, d(0, 40)),
        d(0.2, 0.45),
        0,
        False,
    )
    return bird + spread_wing(d, d(1, 1.7), d(0.4, 0.65)).moved(0.05, 0.07, 0.08).mirrored()


@FAMILIES.add("seagull")
def seagull(d: Dice) -> Solid:
    return flying_bird(d) if d.odds() else _bird(d, d(8, 22), 0.22, 0.26, 0.11, (0.17, 0.8, 20), 0.3, 0.27)[0]


@FAMILIES.add("penguin")
def penguin(d: Dice) -> Solid:
    girth, top = d(0.26, 0.36), d(1.05, 1.25)
    trunk = limb(
        (0, girth + 0.03, 0, girth),
        (0, 0.72, 0.01, 0.85 * girth),
        (0, top - 0.15, 0, 0.14),
        (0, top, 0.03, 0.15),
        curved=True,
    )
    flipper = ellipsoid(0.05, (-0.6, 0), 0.18).turned(z=d(12, 50)).moved(0.7 * girth, 0.88, 0)
    sides = flipper + ellipsoid((0.04, 0.22), (0, 0.06), (0, 0.36)) + ball(0.025, 0.1, top + 0.04, 0.13)
    beak = rod((0, top, 0.12), (0, top + d(-0.07, 0.06), d(0.3, 0.42)), 0.055, 0.005)
    return (
        body(d, [trunk, limb((0, 0.25, -0.15, 0.15), (0, 0.04, -girth - 0.1, 0.03))], 0.06)
        + sides.mirrored()
        + beak
    )


@FAMILIES.add("owl")
def owl(d: Dice) -> Solid:
    skull = d(0.27, 0.33)
    masses = [
        limb((0, 0.05, -0.3, 0.08), (0, 0.42, 0, d(0.3, 0.36)), (0, 0.7, 0.03, 0.3)),
        lump((0, 1.02, 0.05), 1.1 * skull, 0.9 * skull, skull),
        *paired(limb((0.3, 0.68, 0, 0.17), (0.3, 0.4, -0.1, 0.18), (0.15, 0.05, -0.3, 0.03), x=0.5)),
    ]
    eye = (ellipsoid(0.27, 0.27, 0.08) + ball(0.06, z=0.01)).turned(y=15).moved(0.135, 1.05, skull + 0.01)
    tuft = rod((0.18, 1.15, 0.08), (0.3, 1.42, 0.06), 0.09, 0.005).when(d.odds(0.7))
    foot = union(
        tube([(0.12, 0.2, 0.05), (0.12, 0.04, 0.1), (x, 0, 0.24)], 0.025) for x in (0.04, 0.13, 0.22)
    )
    return (
        body(d, masses, 0.04)
        + (eye + tuft + foot).mirrored()
        + rod((0, 1, skull), (0, 0.87, skull + 0.1), 0.05, 0.004)
    )


@FAMILIES.add("feather")
def feather(d: Dice) -> Solid:
    t, width = np.linspace(0.2, 0.92, d.count(20, 45)), d(0.12, 0.22)
    barbs = scatter(
        blade(width * 1.3, 0.03, steps=3), path(0, 0, t), (1, 0, 1), np.sin(3 * t**1.2) ** 0.5
    ).mirrored()
    flat = d.pick(barbs, blade(0.85, 1.5 * width).moved(z=0.18)) + rod((0, 0, 0), (0, 0, 1), 0.012, 0.003)
    return Solid(flat.vertices + path(d(0, 0.2) * flat.vertices[:, 2] ** 2, 0, 0), flat.faces).turned(
        x=-90, z=d(-50, 50)
    )
