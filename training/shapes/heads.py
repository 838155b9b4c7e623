"""Human heads and their parts. A head is about two units tall, with its eyes just above the origin."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Floats, Solid, arc, ball, box, ellipsoid, path, torus, tube, union
from training.shapes.blades import noise, scatter, unit
from training.shapes.flesh import Mass, limb, lump, paired, sawn, skin, surface

FAMILIES = Families()


def _kept(solid: Solid, wanted: Floats) -> Solid:
    """The part of a surface where a value for each vertex is positive, cut cleanly along its zero."""
    faces = solid.faces[(wanted[solid.faces] > 0).any(axis=1)]
    a, b = np.vstack([faces[:, [i, j]] for i in range(3) for j in range(3)]).T
    a, b = a[(wanted[a] <= 0) & (wanted[b] > 0)], b[(wanted[a] <= 0) & (wanted[b] > 0)]
    points = solid.vertices.copy()
    points[a] += (points[b] - points[a]) * (wanted[a] / (wanted[a] - wanted[b]))[:, None]
    used, faces = np.unique(faces, return_inverse=True)
    return Solid(points[used], faces.reshape(-1, 3))


def _lips(d: Dice) -> Solid:
    """A mouth two units wide."""
    x, full, gape, smile = np.linspace(-1, 1, 7), d(0.14, 0.22), d.pick(0, 0, d(0, 0.3)), d(-0.05, 0.2)
    bow, swell = np.array([[0, 0.7, 1.1, 0.85, 1.1, 0.7, 0], [0.15, 0.7, 1, 1, 1, 0.7, 0.15]])
    upper = tube(path(x, smile * x**2 + 0.8 * full * bow, -0.45 * x**2), full * swell, 10)
    return upper + tube(
        path(x, smile * x**2 - (full + gape) * (1 - x**2), -0.04 - 0.41 * x**2), 1.1 * full * swell, 10
    )


def _nose(d: Dice) -> list[Mass]:
    tip, wing = d(0.95, 1.08), d(0.1, 0.14)
    return [
        limb((0, 0.17, 0.78, 0.06), (0, -0.08, d(0.84, 0.89), 0.08), (0, -0.27, tip - 0.06, d(0.075, 0.1))),
        *paired(lump((wing, -0.32, 0.87), 0.075, 0.065, 0.09)),
    ]


@FAMILIES.add("ear")
def ear(d: Dice) -> Solid:
    """Two units tall, facing +Z."""
    rim = np.array(
        [
            (-0.3, 0.2),
            (-0.42, 0.6),
            (0, 0.95),
            (0.5, 0.65),
            (0.55, 0),
            (0.2, -0.6),
            (-0.15, -0.92),
            (-0.38, -0.6),
        ]
    ) + 0.04 * noise(d, 8, 2)
    fold = tube(path(*(0.55 * rim[1:7]).T, 0.03), [0.04, 0.08, 0.1, 0.1, 0.09, 0.06], 10)
    return (
        tube(path(*rim.T, 0.06), [0.05, 0.1, 0.11, 0.11, 0.1, 0.13, 0.18, 0.1], 10)
        + fold
        + ellipsoid((-0.45, 0.55), 1.75, (-0.2, 0.04), 12)
    )


@FAMILIES.add("eye")
def eye(d: Dice) -> Solid:
    """Two units wide, facing +Z."""
    x, gape = np.linspace(-1, 1, 5), d(0.35, 0.55)
    lids = union(tube(path(x, y * (1 - x**2), 0.42 * (1 - x**2)), 0.1, 10) for y in (gape, -0.8 * gape))
    iris = (torus(0.33, 0.03, "z", 14) + ball(0.12)).moved(z=0.42).when(d.odds(0.6))
    return ellipsoid(1.9, 2.2 * gape, 0.9, 14) + lids + iris


@FAMILIES.add("mouth")
def mouth(d: Dice) -> Solid:
    return _lips(d).scaled(y=d(1, 1.5))


@FAMILIES.add("nose")
def nose(d: Dice) -> Solid:
    masses = [*_nose(d), limb((0, 0.1, 0.76, 0.05), (0, -0.24, 0.8, 0.13))]
    return skin(masses, 0.06, paired(lump((0.075, -0.385, 0.92), 0.04, 0.04, 0.055)), 3000)


def _portrait(d: Dice, extra: list[Mass]) -> tuple[Solid, Solid]:
    """The skin of a head, and the eyes, brows and lips that sit on it."""
    jaw, chin, apart = d(0.38, 0.52), d(0.78, 0.93), d(0.28, 0.33)
    masses = [
        lump((0, 0.35, -0.08), d(0.72, 0.78), d(0.74, 0.84), d(0.88, 0.98)),
        lump((0, -0.25, 0.25), d(0.58, 0.68), 0.66, 0.58),
        limb((-0.42, 0.3, 0.58, 0.12), (0, 0.3, 0.72, 0.12), (0.42, 0.3, 0.58, 0.12)),
        *paired(
            limb((jaw, -0.5, 0.05, 0.16), (0.08, -chin, d(0.5, 0.62), 0.17)),
            lump((0.38, -0.15, 0.5), 0.2, 0.17, 0.2),
        ),
        *_nose(d),
        *extra,
    ]
    flesh = skin(masses, 0.11, paired(lump((apart, 0.11, 0.86), 0.19, 0.12, d(0.15, 0.2))), 8000)
    side = eye(d).sized(0.16).turned(y=12).moved(*surface(flesh, apart, 0.1)).when(d.odds(0.85))
    brow = [surface(flesh, apart + x, y) for x, y in ((-0.16, 0.29), (0.03, 0.34), (0.2, 0.28))]
    side += tube(brow, [0.03, 0.035, 0.015], 10).when(d.odds(0.35))
    return flesh, side.mirrored() + _lips(d).sized(d(0.21, 0.28)).moved(*surface(flesh, 0, -0.56))


def hair(d: Dice) -> Solid:
    """Short, bobbed or long hair for a head, perhaps tied up."""
    shell = ellipsoid(1.72, (-0.62, 1.27), (-1.14, 0.92), 24)
    _, y, z = shell.vertices.T
    cap = _kept(shell, y - np.interp(z, [-0.7, -0.1, 0.3, 0.8], [-0.45, 0.15, 0.4, d(0.55, 0.75)]))
    drop = d(0.6, 1.5)
    locks = skin(
        [
            limb((0.85 * x, 0.5, 0.9 * z - 0.1, 0.3), (x, 0, z - 0.1, 0.28), (x, -drop, 0.8 * z - 0.1, 0.2))
            for x, z in arc(0.66, 180, 360, 8)
        ],
        0.15,
        faces=2500,
    )
    tied = d.pick(
        ball(0.35, 0, 0.75, -1.1), tube([(0, 0.6, -1), (0, 0.3, -1.35), (0, -0.8, -1.25)], [0.15, 0.25, 0.05])
    )
    return cap + d.pick(Solid(), Solid(), locks, tied)


def _ears(d: Dice) -> Solid:
    return ear(d).sized(d(0.23, 0.29)).turned(y=d(50, 75)).moved(0.76, -0.03, -0.05).mirrored()


@FAMILIES.add("head")
def head(d: Dice) -> Solid:
    length, bust = d(1.05, 1.5), d.odds(0.25)
    neck = limb(
        (0, -0.4, -0.12, 0.44), (0, -1.1, -0.2, d(0.4, 0.48)), (0, -length - 0.1, -0.28, d(0.42, 0.6))
    )
    flesh, features = _portrait(d, [neck])
    cut = sawn(flesh, -length)
    shoulders = ellipsoid(d(2.6, 3.4), 1.8, 1.5, 24).moved(0, -length - 0.65, -0.25)
    shoulders = sawn(shoulders, -length - 0.8)
    return union([cut, features, _ears(d), hair(d).when(d.odds(0.45)), shoulders.when(bust)]).scaled(
        d(0.95, 1.15), d(0.93, 1.05)
    )


@FAMILIES.add("face")
def face(d: Dice) -> Solid:
    flesh, features = _portrait(d, [])
    _, y, z = flesh.vertices.T
    back = d(-0.25, 0.35)
    mask = _kept(flesh, np.minimum(z - back - d(-0.1, 0.15) * y, d(0.7, 1.4) - y))
    whole = flesh + _ears(d) + hair(d).when(d.odds())
    return ((mask + _ears(d).when(back < -0.1) if d.odds(0.85) else whole) + features).scaled(
        d(0.9, 1.12), d(0.95, 1.1)
    )


def cranium(d: Dice, faces: int) -> Solid:
    """A skull with its teeth, and usually its jaw."""
    jawed, gape = d.odds(0.8), d.pick(0, 0, d(0, 0.2))
    masses = [
        lump((0, 0.35, -0.12), d(0.68, 0.76), d(0.68, 0.78), d(0.88, 1)),
        lump((0, 0.02, 0.42), 0.6, 0.42, 0.38),
        lump((0, -0.38, 0.48), 0.37, 0.24, 0.35),
        lump((0, -0.25, 0), 0.46, 0.33, 0.5),
        *paired(limb((0.42, -0.2, 0.6, 0.11), (0.62, -0.16, 0.35, 0.08), (0.62, -0.14, -0.1, 0.05))),
        *paired(
            limb(
                (0.54, -0.2, -0.05, 0.07),
                (0.44, -0.62, 0.05, 0.13),
                (0.26, -0.8 - gape, 0.48, 0.13),
                (0, -0.86 - gape, 0.65, 0.14),
                x=0.8,
                y=1.25,
            )
        )
        * jawed,
    ]
    orbit = d(0.18, 0.23)
    hollows = paired(
        limb((0.28, 0.07, 0.35, 1.15 * orbit), (0.29, 0.07, 0.85, 0.85 * orbit)),
        limb((0, -0.12, 0.6, 0.04), (0.04, -0.28, 0.6, 0.08), z=5),
        lump((0.76, 0.08, 0.22), 0.17, 0.18, 0.22),
    )
    x, z = arc(0.3, -5, 185, 12).T
    teeth = scatter(box(0.075, 0.14, 0.06), path(x, -0.55, 0.47 + z), path(x, 0, z))
    return skin(masses, 0.08, hollows, faces) + teeth + teeth.moved(y=-0.145 - gape).when(jawed)


@FAMILIES.add("skull")
def skull(d: Dice) -> Solid:
    return cranium(d, 9000).scaled(d(0.92, 1.1), d(0.92, 1.08), d(0.92, 1.1))


@FAMILIES.add("brain")
def brain(d: Dice) -> Solid:
    lobes = [
        lump((0.3, 0.12, 0), 0.42, 0.55, d(0.88, 1)),
        limb((0.5, -0.15, -0.45, 0.28), (0.55, -0.3, 0.3, 0.22)),
    ]
    half = skin(lobes, 0.06, [limb((-1.95, 0, 0, 1.98), (-1.95, 0.01, 0, 1.98), y=3, z=3)], 6000)
    # Furrows follow the zero set of a sum of waves of one length, which meanders as the folds of a cortex do.
    waves = np.sin(half.vertices @ (unit(noise(d, 16, 3)).T * d(11, 17)) + 3 * noise(d, 16)).sum(axis=1)
    outward = unit(half.vertices - (0.25, 0, 0))
    half = Solid(half.vertices - outward * d(0.08, 0.13) * np.exp(-((waves / 1.3) ** 2))[:, None], half.faces)
    cerebellum = union(
        ellipsoid(0.55 * s, 0.12, 0.55 * s, 12).moved(0.22, y, -0.5)
        for y, s in ((-0.42, 1), (-0.49, 1), (-0.56, 0.85), (-0.62, 0.6))
    )
    stem = tube([(0, -0.2, 0), (0, -0.55, -0.12), (0, -d(0.7, 1.1), -0.28)], [0.17, 0.14, 0.08])
    return half.mirrored() + (cerebellum.mirrored() + stem.when(d.odds(0.8))).when(d.odds(0.7))


@FAMILIES.add("tooth")
def tooth(d: Dice) -> Solid:
    root = d(0.9, 1.4)
    cusps = [lump((0.25, 0.3, z), 0.33, d(0.38, 0.45), 0.3) for z in (-0.17, 0.17)]
    return skin(
        paired(
            *cusps,
            limb(
                (0.22, 0, 0, 0.3), (0.32, -0.5 * root, 0, 0.19), (d(0.18, 0.4), -root, 0, 0.05), curved=True
            ),
        ),
        0.15,
        faces=4000,
    )
