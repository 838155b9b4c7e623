"""Machined parts, for finding one particular shape among many of its kind."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import (
    Floats,
    Solid,
    arc,
    box,
    circle,
    cylinder,
    extrude,
    lathe,
    oblong,
    path,
)

FAMILIES = Families()


def hole(d: Dice, radius: float, x: float = 0, y: float = 0) -> Floats:
    """An opening within a circle: round, hexagonal, square, slotted or keyed."""
    keyed = np.vstack([arc(0.75 * radius, 110, 430, 16), radius * np.array([(0.25, 0.95), (-0.25, 0.95)])])
    slot = oblong(2 * radius, 0.8 * radius, radius)[:, :: d.pick(1, -1)]
    return d.pick(
        circle(radius), circle(radius), circle(radius, sides=6), circle(radius, sides=4), slot, keyed
    ) + np.array([x, y])


def bolt_circle(d: Dice, inner: float, outer: float) -> list[Floats]:
    """Evenly spaced openings between two radii."""
    count, middle = d.count(3, 8), (inner + outer) / 2
    shape = hole(d, min((outer - inner) / 2, middle * np.sin(np.pi / count)) * d(0.45, 0.85), middle)
    window = np.vstack(
        [arc(outer - 0.02, -130 / count, 130 / count, 6), arc(inner + 0.02, 110 / count, -110 / count, 4)]
    )
    points = d.pick(shape, shape, window) @ (1, 1j)
    return [path(p.real, p.imag) for p in points * np.exp(2j * np.pi * np.arange(count) / count)[:, None]]


def hole_grid(d: Dice, x: tuple[float, float], y: tuple[float, float]) -> list[Floats]:
    """Rows of openings inside a rectangle, some of them left out."""
    columns, rows = d.count(1, 3), d.count(1, 3)
    shape = hole(d, min((x[1] - x[0]) / columns, (y[1] - y[0]) / rows) * d(0.22, 0.42))
    xs, ys = np.linspace(*x, 2 * columns + 1)[1::2], np.linspace(*y, 2 * rows + 1)[1::2]
    return [shape + np.array([a, b]) for a in xs for b in ys if d.odds(0.85)]


def tab(d: Dice, width: float, length: float, thickness: float) -> Solid:
    """A drilled leaf rising from the X axis, with a square, round, pointed or forked end."""
    w, end = width / 2, min(width, length) * d(0.25, 0.5)
    tips = (
        [(w, end), (-w, end)],
        arc(1, 10, 170) * (w, end),
        [(w * d(0, 0.6), end), (-w * d(0.1, 0.6), end)],
        [(w, end), (w / 2, end), (w / 2, 0.1 * end), (-w / 2, 0.1 * end), (-w / 2, end), (-w, end)],
    )
    outline = np.vstack([[(-w, length), (-w, 0), (w, 0), (w, length)], np.add(d.pick(*tips), (0, length))])
    return extrude(outline, thickness, holes=hole_grid(d, (-0.9 * w, 0.9 * w), (0.2 * length, length)))


def stepped(d: Dice, radius: float, length: float, bore: float) -> Solid:
    """A hub on y = 0, turned down in one to three steps."""
    count = d.count(1, 3)
    radii = np.repeat([bore + (radius - bore) * d(0.3, 1) for _ in range(count)], 2)
    heights = np.repeat([0, *sorted(d(0.15, 0.85) for _ in range(count - 1)), 1], 2)[1:-1] * length
    return lathe([bore, *radii, bore, bore], [0, *heights, length, 0], d.pick(6, 24, 24, 24))


@FAMILIES.add("bracket")
def bracket(d: Dice) -> Solid:
    w, t, n, h = d(0.4, 1.5), d(0.04, 0.15), d(0.5, 1.4), d(0.4, 1.3)
    kind, lean = d.pick("L", "L", "U", "Z", "T"), d.pick(0, 0, 0, -d(15, 45))
    upright = tab(d, w * d.pick(1, d(0.5, 1)), h, t)
    s = tab(d, w, n, t).turned(x=90) + upright.turned(x=lean).moved(z=t / 2)
    if kind == "U":
        s += tab(d, n * d(0.5, 1), d(0.3, 1), t).turned(y=90).moved(w / 2, 0, n / 2).mirrored()
    if kind in ("Z", "T"):
        s += (
            tab(d, w * d(0.5, 1), d(0.3, 0.9), t)
            .turned(x=-90)
            .moved(y=h * (kind == "Z"))
            .turned(x=lean * (kind == "Z"))
        )
    gusset = extrude([(0, 0), (n * d(0.4, 0.9), 0), (0, h * d(0.4, 0.9))], t, "x").row(d.count(1, 2), x=w - t)
    return s + gusset.when(lean == 0 and d.odds())


def toothed(d: Dice, radius: float, teeth: int) -> Floats:
    flanks = d.pick([0, 0.18, 0.42, 0.6], [0, 0.05, 0.5, 0.55], [0, 0.4, 0.42, 0.82], [0, 0.85, 0.9, 0.95])
    angles = 2 * np.pi * (np.arange(teeth)[:, None] + flanks).ravel() / teeth
    radii = radius * (1 + np.resize([0, 1, 1, 0], 4 * teeth) * min(0.4, d(2, 4) / teeth))
    return path(radii * np.cos(angles), radii * np.sin(angles))


@FAMILIES.add("gear")
def gear(d: Dice) -> Solid:
    t, hub, bore = d(0.1, 0.7), d(0.28, 0.5), d(0.1, 0.22)
    s = extrude(
        toothed(d, 1, d.count(7, 32)),
        (-t, 0),
        "y",
        [hole(d, bore), *d.pick([], *[bolt_circle(d, hub, 0.88)] * 4)],
    )
    s = s.tapered(*[d.pick(1, 1, 1, d(0.6, 0.8))] * 2)
    pinion = extrude(toothed(d, hub, d.count(6, 14)), (0, d(0.2, 0.8)), "y", [circle(bore)])
    return s + d.pick(pinion, stepped(d, hub, d(0.2, 1.3), bore), stepped(d, hub, d(0.1, 0.5), bore))


@FAMILIES.add("flange")
def flange(d: Dice) -> Solid:
    bore, t, n = d(0.12, 0.42), d(0.07, 0.35), d(0.2, 1.6)
    neck = bore + d(0.08, 0.2)
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    lobed = (1.15 + 0.15 * np.cos(d.count(2, 6) * angles))[:, None] * circle(1, sides=60)
    outline = d.pick(
        circle(1, sides=32),
        circle(1, sides=32),
        oblong(d(2, 2.8), 2, d(0, 0.5)),
        circle(1.15, sides=6),
        lobed,
    )
    plate = extrude(outline, (-t, 0), "y", [circle(bore), *bolt_circle(d, neck, 0.94)])
    ribs = (
        extrude([(bore + 0.02, 0), (0.95, 0), (bore + 0.02, n * d(0.4, 0.9))], 0.06)
        .ring(d.count(2, 6))
        .when(d.odds(0.35))
    )
    return (
        plate
        + stepped(d, neck, n, bore)
        + ribs
        + plate.sized(d(0.6, 1)).moved(y=n).when(n > 0.8 and d.odds(0.4))
    )


@FAMILIES.add("enclosure")
def enclosure(d: Dice) -> Solid:
    x, z, h, t = d(0.5, 1.2), d(0.35, 0.8), d(0.4, 1.2), d(0.04, 0.09)
    s = box(2 * x, (0, t), 2 * z)
    for turn, w, out in ((0, x, z), (90, z, x), (180, x, z), (270, z, x)):
        ports = hole_grid(d, (-w * d(0.5, 0.9), w * d(0.5, 0.9)), (t, 0.95 * h))
        lug = tab(d, w * d(0.5, 1.2), d(0.15, 0.45), t).moved(w * d(-0.4, 0.4), h, out - t / 2)
        gland = stepped(d, d(0.14, 0.24), d(0.15, 0.5), 0.07).along("z").moved(w * d(-0.5, 0.5), h / 2, out)
        wall = extrude(oblong(2 * w, (0, h)), (out - t, out), holes=ports)
        s += (wall + d.pick(Solid(), lug, gland)).turned(y=turn)
    s += (
        cylinder(0.1, (0, h * d(0.5, 1)), bore=0.04, sides=12)
        .moved(x - 0.13, 0, z - 0.13)
        .mirrored("xz")
        .when(d.odds())
    )
    s += (
        box(t, (0, h * d(0.6, 1)), 2 * z)
        .row(d.count(1, 3), x=(-d(0.2, 0.6) * x, d(0.2, 0.6) * x))
        .when(d.odds(0.4))
    )
    ears = (
        tab(d, z * d(0.4, 0.9), d(0.15, 0.35), t)
        .turned(x=90, y=90)
        .row(d.count(1, 2), z=1.1 * z)
        .moved(x, t / 2)
        .mirrored()
    )
    lid = extrude(
        oblong((-x, x * d(-0.3, 1)), 2 * z),
        (h, h + t),
        "y",
        hole_grid(d, (-0.9 * x, -0.35 * x), (-0.8 * z, 0.8 * z)),
    )
    return s + ears.when(d.odds(0.6)) + lid.when(d.odds(0.35))


@FAMILIES.add("pulley")
def pulley(d: Dice) -> Solid:
    s, y, radius, groove, bore = Solid(), 0.0, 1.0, d(0.08, 0.25), d(0.07, 0.16)
    for _ in range(d.count(1, 4)):
        t, rim = d(0.2, 0.5), 0.9 * radius - groove
        s += lathe(
            [rim, radius, radius, radius - groove, radius - groove, radius, radius, rim, rim],
            y - t * np.array([0, 0, 0.1, 0.35, 0.65, 0.9, 1, 1, 0]),
            28,
        )
        s += extrude(
            circle(rim + 0.02),
            (y - 0.7 * t, y - 0.3 * t),
            "y",
            [circle(bore), *bolt_circle(d, 0.22, 0.95 * rim)] if rim > 0.45 else [circle(bore)],
        )
        y, radius = y - t, radius * d.pick(1, d(0.75, 0.9))
    return s + stepped(d, 0.26, d(0.3, 1.3), bore).moved(y=-0.15)


@FAMILIES.add("shaft")
def shaft(d: Dice) -> Solid:
    s, y = Solid(), 0.0
    for i in range(d.count(4, 7)):
        r, n = d(0.3, 0.6) if i % 2 else d(0.12, 0.26), d(0.12, 0.6)
        splined = extrude(toothed(d, r, d.count(6, 14)), (0, n), "y")
        plain, cone = cylinder(r, (0, n), sides=d.pick(4, 6, 20, 20)), lathe([r, r / 2], [0, n])
        s, y = s + d.pick(plain, plain, plain.moved(0.4 * r), splined, cone).moved(y=y), y + n
    return s.along("x")


@FAMILIES.add("plate")
def plate(d: Dice) -> Solid:
    w, z, t = d(0.6, 1.3), d(0.4, 0.9), d(0.05, 0.25)
    s = extrude(
        oblong(2 * w, 2 * z, d(0, 0.15)), (-t, 0), "y", hole_grid(d, (-0.9 * w, 0), (-0.85 * z, 0.85 * z))
    )
    for turn, out, side in ((0, z, w), (90, w, z), (180, z, w), (270, w, z)):
        s += (
            tab(d, side * d(0.5, 1.3), d(0.25, 0.8), t)
            .turned(x=90)
            .moved(side * d(-0.3, 0.3), -t / 2, out)
            .turned(y=turn)
            .when(d.odds())
        )
    fins = box(0.04, (0, d(0.2, 0.7)), z * d(1, 1.9)).row(d.count(2, 6), x=(0.1 * w, 0.9 * w))
    return s + d.pick(
        fins, stepped(d, 0.45 * min(w, z), d(0.2, 0.8), 0.08).row(d.count(1, 2), z=z).moved(w / 2)
    )


@FAMILIES.add("lever")
def lever(d: Dice) -> Solid:
    r, t, count = d(0.18, 0.35), d(0.06, 0.2), d.count(1, 4)
    s = stepped(d, r + 0.1, d(0.3, 0.9), 0.6 * r).moved(y=-t)
    for i in range(count):
        n, eye = d(0.6, 1.6), d(0.12, 0.26)
        slots = hole_grid(d, (r + 0.1, n - eye), (-0.6 * min(r, eye), 0.6 * min(r, eye))) if n > 1 else []
        arm = extrude(
            [(0.6 * r, -0.7 * r), (n - eye / 2, -0.7 * eye), (n - eye / 2, 0.7 * eye), (0.6 * r, 0.7 * r)],
            t,
            "y",
            slots,
        )
        s += (arm + extrude(circle(eye), (-t, d(0.1, 0.45)), "y", [hole(d, 0.55 * eye)]).moved(n)).turned(
            y=360 * i / count + d(-35, 35)
        )
    return s


@FAMILIES.add("bearing_block")
def bearing_block(d: Dice) -> Solid:
    r, h, z, foot, t = d(0.3, 0.55), d(0.6, 1.3), d(0.5, 1.3), d(0.95, 1.4), d(0.08, 0.25)
    holes = hole_grid(d, (r + 0.2, 0.95 * foot), (-0.42 * z, 0.42 * z))
    base = extrude(oblong(2 * foot, z, d(0, 0.15)), (0, t), "y", holes + [loop * (-1, 1) for loop in holes])
    splay, count = d(0.6 * r, r + 0.18), d.count(1, 3)
    cap = d.pick(
        arc(r, 0, 180, 12, 0, h), arc(r, 0, 180, 4, 0, h), [(r, h), (r, h + r), (-r, h + r), (-r, h)]
    )
    cheek = extrude(
        np.vstack([[(-splay, 0), (splay, 0)], cap]), z * d(0.3, 0.6) / count, holes=[hole(d, 0.6 * r, 0, h)]
    )
    sleeve = cylinder(0.8 * r, z * d(0.8, 1.4), "z", 0.6 * r).moved(y=h).when(d.odds(0.3))
    return (
        base
        + cheek.row(count, z=0.7 * z)
        + sleeve
        + stepped(d, 0.14, d(0.15, 0.4), 0.05).moved(y=h + 0.85 * r).when(count != 2 and d.odds())
    )
