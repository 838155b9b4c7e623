"""Mammals. Those that stand on four legs share one body plan, one unit high at the shoulder."""

# ruff: noqa: RUF005  (a tuple added to an array is an offset)

from dataclasses import astuple, dataclass, replace

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Floats, Solid, ball, cylinder, ellipsoid, lathe, path, tube, union
from training.shapes.blades import blade, scatter, spike, spiral
from training.shapes.flesh import Mass, body, heading, jointed, limb, lump, paired, parts, sleeve

FAMILIES = Families()


@dataclass(frozen=True)
class Build:
    trunk: tuple[float, float, float]  # Length from hip to shoulder, chest radius, belly radius.
    leg: float  # Radius of the shin.
    neck: tuple[float, float, float]  # Length, rise, radius at the head.
    head: tuple[float, float, float, float]  # Radius, muzzle length, muzzle radius, rise.
    ear: tuple[float, float, float]  # Length, width, lean outwards.
    tail: tuple[float, float, float, float]  # Length, radius, lift, curl.
    hoofed: bool = False


class Beast:
    """A body with its proportions shaken and a pose chosen, to which a species adds its own features."""

    def __init__(self, d: Dice, build: Build, sitting: bool = False) -> None:
        trunk, leg, neck, head, ear, tail = (
            [v * d(0.87, 1.13) for v in np.atleast_1d(g)] for g in astuple(build)[:6]
        )
        length, chest, belly = trunk
        self.d, self.radius, self.pitch = d, head[0], head[3] + d(-10, 10)
        self.shoulder = np.array([0, 1 - chest, length / 2])
        self.hip = np.array(
            [0, chest * 1.1, -0.1 * length] if sitting else [0, 1 - 0.92 * chest, -length / 2]
        )
        self.middle = (self.shoulder + self.hip) / 2 - (0, max(belly - chest, 0) * 0.6, 0)
        self.masses = [
            sleeve([self.hip, self.middle, self.shoulder], [0.9 * chest, belly, chest], d(0.75, 0.95), True)
        ]
        self.details = Solid()
        self._legs(leg[0], chest, build.hoofed, sitting)

        self.withers = self.shoulder + np.array([0, 0.2, 0.3]) * chest
        self.skull = self.withers + neck[0] * heading(neck[1] + d(-14, 10))
        self.nose = self.skull + head[1] * heading(self.pitch) - (0, 0.2 * head[0], 0)
        self.masses += [
            sleeve([self.withers, self.skull], [0.75 * chest, 0.3 * chest + 0.65 * neck[2], neck[2]], 0.8),
            lump(self.skull, 0.88 * head[0], head[0], 1.1 * head[0]),
            sleeve([self.skull, self.nose], [0.8 * head[0], 1.1 * head[2], head[2]], 0.9),
        ]
        flap = blade(1.2 * ear[0], 1.1 * ear[1], d(0, 12), d(0.3, 0.5)).scaled(y=2.5)
        lean = heading(d(75, 110), ear[2])
        self.details += scatter(
            flap, self.on_head(0.9 if ear[2] > 100 else 0.55, 0.6, -0.3), lean, ups=(d(0.3, 1.5), 0.3, 1)
        ).mirrored()
        self.details += ball(0.14 * head[0], *self.on_head(0.62, 0.3, 0.62)).mirrored().when(d.odds(0.6))

        rises = 180 - tail[2] - d(-15, 15) - np.linspace(0, tail[3], 5)
        root = self.hip + chest * np.array([0, 0.5, -0.65])
        self.tail = jointed(root, tail[0] / 5, rises, np.linspace(0, d(-20, 20), 5))
        self.details += tube(self.tail, tail[1] * np.array([1.1, 1, 0.95, 0.85, 0.7, 0.3]))

    def on_head(self, x: float, y: float, z: float) -> Floats:
        """A point given in radii of the skull, in the frame of the head."""
        offset = y * heading(self.pitch + 90) + z * heading(self.pitch) + (x, 0, 0)
        point: Floats = self.skull + self.radius * offset
        return point

    def solid(self, *extra: Mass) -> Solid:
        return body(self.d, [*self.masses, *extra], 0.05) + self.details

    def _legs(self, shin: float, chest: float, hoofed: bool, sitting: bool) -> None:
        d = self.d
        stride, gallop = d.pick(0, 0, d(0.03, 0.1), d(0.1, 0.25)) * d.pick(-1, 1), d.odds(0.15)
        for side, hind in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
            x, (_, top, z) = side * 0.52 * chest, self.hip if hind else self.shoulder
            if hind and sitting:
                self.masses.append(lump((1.4 * x, top, z + 0.1), 0.5 * chest, chest, 1.15 * chest))
                self.masses.append(limb((1.5 * x, shin, z, shin), (1.6 * x, shin, z + 0.35, 1.2 * shin)))
                continue
            swing = (
                (1 - 2 * hind) * (abs(stride) * 1.5 + 0.04 * side if gallop else stride * side) * top / 0.75
            )
            bends = [0, 0.07, -0.11, -0.08] if hind else [0.02, -0.03, 0, 0]
            joints = path(
                x,
                top * np.array([1, 0.66, 0.36, 0]),
                z + top * np.array(bends) + swing * np.array([0, 0.35, 0.8, 1]),
            )
            joints[-1, 1] = 1.2 * shin
            thigh = max((0.68 if hind else 0.52) * chest, 1.3 * shin)
            self.masses.append(sleeve(joints, [thigh, 0.35 * thigh + 0.9 * shin, 1.05 * shin, shin], 0.85))
            if hoofed:
                self.details += lathe([1.4 * shin, 1.05 * shin], [0, 1.7 * shin], 12).moved(
                    x, 0, joints[-1, 2] + 0.2 * shin
                )
            else:
                self.masses.append(
                    lump(joints[-1] + (0, -0.4 * shin, 0.6 * shin), 1.1 * shin, 0.8 * shin, 1.6 * shin)
                )


HORSE = Build(
    (0.7, 0.21, 0.21),
    0.033,
    (0.48, 52, 0.085),
    (0.088, 0.27, 0.048, -45),
    (0.13, 0.05, 12),
    (0.55, 0.025, -25, -65),
    True,
)
BEAR = Build(
    (0.85, 0.33, 0.36),
    0.11,
    (0.42, 5, 0.19),
    (0.2, 0.26, 0.08, -15),
    (0.16, 0.15, 25),
    (0.15, 0.06, -20, -30),
)
BIG_CAT = Build(
    (1.0, 0.24, 0.21),
    0.065,
    (0.36, 25, 0.15),
    (0.17, 0.18, 0.09, -10),
    (0.14, 0.12, 25),
    (0.95, 0.032, -60, 80),
)


@FAMILIES.add("dog")
def dog(d: Dice) -> Solid:
    stout = d(0.2, 0.3)
    ear = d.pick((0.22, 0.12, 15), (0.2, 0.12, 25), (0.26, 0.15, 150), (0.17, 0.13, 120))
    tail = (d(0.25, 0.6), d(0.025, 0.05), d(-50, 60), d(0, 70))
    head = (0.55 * stout + 0.01, d(0.17, 0.28), 0.26 * stout, -10)
    build = Build(
        (stout * d(3, 3.6), stout, 0.78 * stout), 0.2 * stout, (0.36, 48, 0.5 * stout), head, ear, tail
    )
    beast = Beast(d, build, d.odds(0.15))
    beast.details += ball(0.03, *beast.nose + (0, 0.025, 0.05))
    jaw = sleeve([beast.on_head(0, -0.5, 0.2), beast.nose - (0, d(0.06, 0.14), 0.04)], [0.06, 0.03])
    return beast.solid(*[jaw] * d.odds())


@FAMILIES.add("horse")
@FAMILIES.add("zebra")
def horse(d: Dice) -> Solid:
    beast = Beast(d, HORSE)
    beast.details += tube(beast.tail, d(0.6, 1.3) * np.array([0.02, 0.04, 0.055, 0.06, 0.045, 0.01]))
    crest = np.linspace(beast.withers + (0, 0.11, -0.08), beast.skull + (0, 0.05, -0.04), 14)
    if d.odds(0.35):
        beast.details += scatter(blade(0.14, 0.06, 40, steps=4), crest, heading(150), ups=(1, 0, 0))
    elif d.odds(0.7):
        beast.details += parts([sleeve(crest[::4], [0.04, 0.075, 0.075, 0.06], 0.3)])
    return beast.solid()


@FAMILIES.add("pig")
def pig(d: Dice) -> Solid:
    fat = d(0.3, 0.38)
    ear = (0.27, 0.19, d(20, 80))
    beast = Beast(
        d,
        Build(
            (d(0.65, 1), fat, 1.1 * fat),
            0.058,
            (0.27, 0, 0.26),
            (0.24, 0.3, 0.095, -15),
            ear,
            (0.12, 0.02, 20, 0),
            True,
        ),
    )
    snout = cylinder(0.1, (0, 0.11), "z") + ball(0.022, 0.04, 0, 0.105).mirrored()
    beast.details += scatter(snout, beast.nose, heading(beast.pitch))
    t = np.linspace(0, d(6, 12), 14)
    beast.details += tube(
        beast.tail[-1] + path(0.008 * t, 0.05 * (1 - np.cos(t)), -0.05 * np.sin(t) - 0.008 * t),
        0.016,
        smooth=False,
    )
    return beast.solid()


@FAMILIES.add("cow")
def cow(d: Dice) -> Solid:
    beast = Beast(
        d,
        Build(
            (0.9, 0.27, 0.3),
            0.045,
            (0.38, 22, 0.14),
            (0.125, 0.23, 0.075, -35),
            (0.18, 0.08, 85),
            (0.65, 0.018, -55, -45),
            True,
        ),
    )
    horn = [
        beast.on_head(0.4, 0.7, -0.1),
        beast.on_head(d(1, 1.6), 1, 0),
        beast.on_head(d(1, 1.8), d(1.4, 2), 0.4),
    ]
    beast.details += tube(horn, [0.03, 0.022, 0.004]).mirrored() + ball(0.035, *beast.tail[-1])
    udder = ball(0.12) + cylinder(0.015, (-0.17, 0)).moved(0.04, 0, 0.04).ring(4)
    beast.details += udder.moved(*beast.hip + (0, -0.26, 0.15)).when(d.odds(0.7))
    return beast.solid()


@FAMILIES.add("sheep")
def sheep(d: Dice) -> Solid:
    beast = Beast(
        d,
        Build(
            (0.65, 0.29, 0.32),
            0.04,
            (0.38, 40, 0.13),
            (0.125, 0.19, 0.06, -30),
            (0.19, 0.08, 90),
            (0.25, 0.05, -40, -40),
            True,
        ),
    )
    fleece = beast.middle + spiral(50) * (0.24, 0.26, 0.56) if d.odds(0.6) else []
    return beast.solid(*(lump(at, 0.11, 0.11, 0.11) for at in fleece))


@FAMILIES.add("cat")
def cat(d: Dice) -> Solid:
    build = Build(
        (0.9, 0.23, 0.24),
        0.055,
        (0.3, 45, 0.14),
        (0.19, 0.14, 0.075, -5),
        (0.24, 0.16, 20),
        (0.95, 0.045, d(-20, 70), d(-30, 70)),
    )
    beast = Beast(d, build, d.odds(0.4))
    whiskers = scatter(spike(0.3, 0.005), beast.nose + (0, 0, 0.04), [(1, y, 0.1) for y in (-0.25, 0, 0.25)])
    return beast.solid() + whiskers.mirrored().when(d.odds())


@FAMILIES.add("tiger")
def tiger(d: Dice) -> Solid:
    return Beast(d, BIG_CAT).solid()


@FAMILIES.add("lion")
def lion(d: Dice) -> Solid:
    beast = Beast(d, BIG_CAT, d.odds(0.2))
    mane = beast.on_head(0, -0.2, -0.8)
    beast.details += ball(0.06, *beast.tail[-1])
    tufts = spiral(70) * (1, 1, 0.5)
    beast.details += scatter(blade(0.2, 0.1, 40, steps=3), mane + 0.22 * tufts, tufts - (0, 0.3, 0.4)).when(
        d.odds()
    )
    return beast.solid(lump(mane, 0.27, 0.33, 0.24))


@FAMILIES.add("bear_animal")
def bear(d: Dice) -> Solid:
    return Beast(d, BEAR, d.odds(0.15)).solid()


@FAMILIES.add("panda")
def panda(d: Dice) -> Solid:
    return Beast(
        d, replace(BEAR, neck=(0.36, 30, 0.22), head=(0.26, 0.23, 0.1, -10), ear=(0.23, 0.2, 30)), d.odds()
    ).solid()


@FAMILIES.add("giraffe")
def giraffe(d: Dice) -> Solid:
    beast = Beast(
        d,
        replace(
            HORSE,
            trunk=(0.42, 0.17, 0.16),
            leg=0.024,
            neck=(0.92, 64, 0.042),
            head=(0.06, 0.17, 0.03, -20),
            ear=(0.11, 0.045, 70),
            tail=(0.45, 0.012, -55, -30),
        ),
    )
    horn = sleeve([beast.on_head(0.4, 0.5, 0), beast.on_head(0.5, 2, -0.3)], [0.012, 0.01, 0.015])
    return beast.solid() + parts(paired(horn))


@FAMILIES.add("camel")
def camel(d: Dice) -> Solid:
    beast = Beast(
        d,
        Build(
            (0.6, 0.19, 0.21),
            0.03,
            (0.58, 42, 0.06),
            (0.075, 0.17, 0.045, -5),
            (0.08, 0.04, 40),
            (0.35, 0.018, -55, -30),
        ),
    )
    del beast.masses[-3]  # The straight neck gives way to one that dips.
    neck = sleeve(
        [beast.shoulder, beast.shoulder + (0, -0.03, 0.3), beast.skull - (0, 0.2, 0), beast.skull],
        [0.13, 0.08, 0.06, 0.06],
        curved=True,
    )
    humps = [
        lump(beast.middle + (0, 0.18, z), 0.12, d(0.17, 0.22), size)
        for z, size in d.pick([(0.0, 0.22)], [(-0.19, 0.12), (0.17, 0.12)])
    ]
    return beast.solid(neck, *humps)


@FAMILIES.add("elephant")
def elephant(d: Dice) -> Solid:
    beast = Beast(
        d,
        Build(
            (0.6, 0.3, 0.34),
            0.095,
            (0.3, 15, 0.2),
            (0.21, 0.16, 0.11, -40),
            (0.1, 0.1, 80),
            (0.5, 0.018, -55, -40),
        ),
    )
    trunk = jointed(beast.nose, 0.13, np.linspace(-65, d.pick(-110, -80, -20, 100), 5))
    ear = (
        ellipsoid((0, d(0.3, 0.45)), d(0.4, 0.55), 0.03)
        .turned(y=d(20, 65))
        .moved(*beast.on_head(0.6, 0, -0.2))
    )
    tusk = tube(
        jointed(beast.nose + (0.08, -0.03, 0), d(0.06, 0.13), [-55, -25, 10], 10),
        [0.028, 0.025, 0.018, 0.003],
    )
    return beast.solid(sleeve(trunk, [0.1, 0.055, 0.035], curved=True)) + (ear + tusk).mirrored()


def _crouched(d: Dice, rise: float, ear: Solid, muzzle: float, foot: float = 0.6) -> tuple[list[Mass], Solid]:
    """A small animal on its haunches, with its back at this angle: its masses, and its ears and eyes."""
    rump, chest, head = jointed(
        (0, 0.4, -0.25), [d(0.4, 0.55), d(0.33, 0.42)], [rise, d(45, 70) if rise > 10 else 10]
    )
    paw = chest + (0.1, -0.2, 0.35) if rise > 55 else (0.13, 0.05, chest[2] + 0.15)
    masses = [
        sleeve([rump, chest], [d(0.36, 0.43), d(0.25, 0.3)], 0.88),
        sleeve([chest, head], 0.17),
        sleeve([head, head + muzzle * heading(d(-30, -5))], [d(0.19, 0.23), 0.03 / muzzle * 0.7], 0.85),
        *paired(
            lump((0.22, 0.3, -0.18), 0.17, 0.27, 0.32),
            limb((0.26, 0.06, -0.3, 0.06), (0.28, 0.06, foot - 0.35, 0.07)),
            sleeve([chest + (0.14, -0.05, 0.05), paw, np.add(paw, (0, 0, 0.07))], [0.1, 0.055, 0.055]),
        ),
    ]
    ears = scatter(ear, head + (0.09, 0.13, -0.06), heading(d(85, 140), d(5, 25)), ups=(1, 0, d(0.2, 1.5)))
    return masses, (ears + ball(0.035, *head + (0.135, 0.04, 0.11))).mirrored()


@FAMILIES.add("rabbit")
def rabbit(d: Dice) -> Solid:
    length = d(0.5, 0.8)
    ear = d.pick(blade(length, d(0.17, 0.24), d(-10, 40), 0.55), ellipsoid(0.2, 0.07, (-0.05, length)))
    masses, details = _crouched(d, d.pick(d(11, 25), d(25, 50), d(56, 80)), ear, d(0.17, 0.22))
    return body(d, [*masses, lump((0, 0.25, -0.69), 0.12, 0.12, 0.12)], 0.07) + details


@FAMILIES.add("squirrel")
def squirrel(d: Dice) -> Solid:
    masses, details = _crouched(d, d(35, 75), blade(0.22, 0.12), 0.22)
    tail = jointed((0, 0.2, -0.55), d(0.25, 0.33), [160, 100, 85, 115, d(160, 210)])
    return body(d, [*masses, sleeve(tail, [0.08, 0.16, 0.22, 0.23, 0.1], 0.8, True)], 0.05) + details


@FAMILIES.add("mouse_animal")
def mouse(d: Dice) -> Solid:
    masses, details = _crouched(d, d.pick(0, 5, 40), ellipsoid(0.27, 0.04, (0, 0.3)), 0.32, 0.45)
    tail = jointed(
        (0, 0.25, -0.6), d(0.25, 0.35), np.linspace(205, d(120, 180), 5), np.linspace(0, d(-70, 70), 5)
    )
    return body(d, masses, 0.12) + details + tube(tail, np.linspace(0.045, 0.01, 6))


@FAMILIES.add("kangaroo")
def kangaroo(d: Dice) -> Solid:
    masses, details = _crouched(d, d(56, 75), blade(0.35, 0.14), 0.3, 0.1)
    leg = limb(
        (0.25, 0.4, -0.2, 0.22),
        (0.28, 0.1, 0.05, 0.11),
        (0.26, -0.4, -0.25, 0.055),
        (0.28, -0.42, 0.25, 0.05),
    )
    tail = limb(
        (0, 0.25, -0.45, 0.2),
        (0, -0.15, -0.85, 0.11),
        (0, -0.38, -1.3, 0.07),
        (0, d(-0.42, -0.2), -1.7, 0.03),
        curved=True,
    )
    return (body(d, [*masses[:3], *masses[-2:], *paired(leg), tail], 0.1) + details).scaled(0.85, 1.15, 0.9)


@FAMILIES.add("hedgehog")
def hedgehog(d: Dice) -> Solid:
    aims = spiral(d.count(150, 500), -15)
    quills = scatter(spike(d(0.25, 0.45), 0.035), aims * (0.45, 0.45, 0.62), aims - (0, 0, d(0.2, 0.8)))
    feet = [limb((0.25, -0.3, z, 0.09), (0.27, -0.5, z + 0.06, 0.06)) for z in (-0.35, 0.35)]
    masses = [
        lump((0, 0, 0), 0.5, 0.48, 0.68),
        limb((0, -0.1, 0.55, 0.28), (0, -0.2, d(0.95, 1.1), 0.05)),
        *paired(*feet),
    ]
    return union([body(d, masses, 0.1), quills, ball(0.04, 0.15, -0.03, 0.8).mirrored()])
