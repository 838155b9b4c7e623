"""Furniture and fittings."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import leg, vessel
from sbsr.shapes.solids import (
    Solid,
    arc,
    ball,
    box,
    cylinder,
    ellipsoid,
    extrude,
    lathe,
    loft,
    oblong,
    path,
    rod,
    spline,
    tube,
    union,
)

FAMILIES = Families()


@FAMILIES.add("bed")
def bed(d: Dice) -> Solid:
    w, low, high = d(0.45, 0.9), d(0.05, 0.25), d(0.38, 0.52)
    s = box(2 * w, (low, low + 0.14), 2) + box(2 * w - 0.04, (low + 0.1, high), 1.96, d.pick(0, 0.06, 0.06))
    pillow = box(min(0.6, 1.3 * w), (high - 0.02, high + 0.11), (-0.92, -0.55), 0.06)
    s += pillow.row(1 + (w > 0.65), x=w).when(d.odds(0.8))
    s += box(2 * w + 0.03, (low + 0.1, high + 0.02), (-0.4, 1), 0.04).when(d.odds(0.4))
    kind, head, foot = (
        d.pick("board", "board", "arched", "rails", "rails", "poster", "bunk"),
        d(0.75, 1.1),
        d.pick(0.3, d(0.5, 0.75)),
    )
    for z, h in ((-1, head), (1, foot)):
        rails = box(2 * w, 0.05, 0.04).row(2, y=(low + 0.1, h - 0.05)) + box(
            0.03, (low + 0.1, h - 0.05), 0.03
        ).row(7, x=1.5 * w)
        arched = extrude([(-w, low), (w, low), *spline([(w, h - 0.15), (0, h + 0.08), (-w, h - 0.15)])], 0.05)
        posts = box(0.07, (0, 1.7 if kind in ("poster", "bunk") else h), 0.07).row(2, x=2 * w)
        s += (
            posts
            + {"rails": rails, "bunk": rails, "arched": arched}.get(kind, box(2 * w, (low, h - 0.03), 0.05))
        ).moved(z=z)
    if kind == "bunk":
        s += (
            box(2 * w, (1.25, 1.45), 2, 0.03)
            + box(0.03, 0.04, (0.55, 1)).row(5, y=(0.4, 1.5)).moved(w)
            + box(0.04, (0.2, 1.6), 0.04).moved(w, 0, 0.55)
        )
    return s + box(2 * w + 0.1, (1.65, 1.72), 2.1).when(kind == "poster" and d.odds())


@FAMILIES.add("bench")
def bench(d: Dice) -> Solid:
    w, h, z, slats = d(0.7, 1.3), d(0.38, 0.48), d(0.18, 0.26), d.pick(1, 1, 3, 4, 5)
    seat = box(2 * w, (h, h + d(0.03, 0.07)), z * (2 if slats == 1 else 1.6 / slats)).row(slats, z=1.7 * z)
    curved = tube([(0, 0, z), (0, 0.7 * h, 0.7 * z), (0, h, 0)], 0.025).mirrored("z")
    end = d.pick(
        box(d(0.04, 0.14), (0, h), 1.8 * z),
        leg(d, h, 0.03).row(2, z=1.7 * z),
        leg(d, h, 0.03).row(2, z=1.7 * z),
        curved,
    )
    if d.odds(0.7):
        rows = d.count(1, 4)
        back = box(2 * w, 0.3 / rows, 0.03).row(rows, y=(0.14, 0.44))
        upright = box(2 * w, 0.05, 0.04).row(2, y=(0.1, 0.48)) + box(0.04, (0.1, 0.48), 0.02).row(
            11, x=1.9 * w
        )
        back = d.pick(back, back, upright) + box(0.05, (-0.05, 0.48), (-0.05, 0)).row(2, x=1.85 * w)
        seat += back.turned(x=-d(0, 16)).moved(0, h, -z)
        end += tube([(0, h, z), (0, h + 0.22, 0.8 * z), (0, h + 0.23, -z)], 0.025).when(d.odds(0.6))
    return seat + end.row(2, x=w * d(1.7, 1.95)) + box(1.7 * w, (0.12, 0.17), 0.04).when(d.odds(0.25))


def sofa(d: Dice, seats: int) -> Solid:
    pitch, soft, low, arm, top = (
        d(0.55, 0.75),
        d.pick(0, 0.04, 0.08, 0.1),
        d.pick(0.02, 0.07, 0.15),
        d(0.1, 0.24),
        d(0.75, 1),
    )
    w, rest = seats * pitch / 2, d(0.52, 0.7)
    s = box(2 * w, (low, 0.32), 0.82) + box(2 * w + arm, (low, top), (-0.45, -0.25), soft)
    s += box((w, w + arm), (low, rest), 0.86, soft).mirrored()
    s += cylinder(0.7 * arm, 0.88, "z").moved(w + 0.6 * arm, rest - 0.03).mirrored().when(d.odds(0.4))
    cushion = box(pitch, (0.3, 0.46), (-0.25, 0.45), soft + 0.02)
    cushion += (
        box(pitch, (0, top - 0.38), 0.17, soft + 0.02).turned(x=-10).moved(0, 0.44, -0.18).when(d.odds(0.7))
    )
    s += cushion.row(seats, x=2 * w - pitch) if d.odds(0.8) else cushion.scaled(x=seats)
    s += box((w - pitch, w), (low, 0.46), (0.4, 1.1), soft).when(seats > 2 and d.odds(0.15))
    return s + box(0.06, (0, low), 0.06).moved(w, 0, 0.35).mirrored("xz")


@FAMILIES.add("couch")
def couch(d: Dice) -> Solid:
    return sofa(d, d.pick(2, 2, 3, 3, 3, 4))


@FAMILIES.add("armchair")
def armchair(d: Dice) -> Solid:
    return sofa(d, 1).scaled(y=d(1, 1.25))


@FAMILIES.add("cabinet")
def cabinet(d: Dice) -> Solid:
    w, h, z, low = d(0.5, 1.5), d(0.7, 1.9), d(0.2, 0.3), d.pick(0, 0.05, 0.15)
    columns, split = max(1, round(w / d(0.4, 0.7))), h * d.pick(0, 0, 1, 1, d(0.3, 0.7))
    cell, rows = 0.94 * w / columns, max(1, round(split / d(0.2, 0.35)))
    knob = d.pick(ball(0.022), box(0.14, 0.025, 0.05))
    drawer = box(cell - 0.03, split / rows - 0.04, 0.03) + knob.moved(z=0.03)
    fronts = drawer.row(rows, y=(split / rows / 2, split - split / rows / 2)).when(split > 0)
    door = box(cell - 0.02, (split + 0.03, h - 0.03), 0.03)
    door += box(cell - 0.15, (split + 0.1, h - 0.1), 0.05).when(d.odds())
    pulls = knob.turned(z=90).moved(0.05 if columns % 2 == 0 else cell / 2 - 0.06, (split + h) / 2, z + 0.03)
    s = box(w, (0, h), 2 * z) + (fronts + door.when(split < h)).row(columns, x=cell * (columns - 1)).moved(
        z=z
    )
    s += (pulls.mirrored() if columns > 1 else pulls).when(split < h)
    s += box(w + 0.07, (h, h + 0.04), 2 * z + 0.07).when(d.odds(0.6))
    return s + box(0.06, (-low, 0.01), 0.06).moved(w / 2 - 0.04, 0, z - 0.04).mirrored("xz")


@FAMILIES.add("bookshelf")
def bookshelf(d: Dice) -> Solid:
    w, h, rows = d(0.7, 1.6), d(1, 2), d.count(3, 7)
    s = box(w, 0.03, 0.3).row(rows, y=(0, h)) + box(0.03, (0, h), 0.3).row(d.pick(2, 2, 3, 4), x=w)
    for y in np.linspace(0, h, rows)[: d.pick(0, -1)]:
        s += union(
            box(0.05, (y, y + h / rows * d(0.6, 0.95)), 0.22).moved(0.06 * i - w / 2 + 0.05)
            for i in range(int(w * d(4, 15)))
        )
    return s + box(w, (0, h), (-0.15, -0.14)).when(d.odds(0.7))


@FAMILIES.add("door")
def door(d: Dice) -> Solid:
    w, columns, rows = d(0.75, 1), d.count(1, 2), d.count(1, 4)
    cuts = np.linspace(0.12, 1.95, rows + 1)
    panels = [
        oblong((x - 0.35 * w / columns, x + 0.35 * w / columns), (a, a + 1.83 / rows - 0.12))
        for a in cuts[:-1]
        for x in ([0], [-0.21 * w, 0.21 * w])[columns - 1]
    ]
    leaf = extrude(oblong(w, (0, 2)), 0.06, holes=d.pick([], panels, panels, panels[-columns:])) + box(
        w, (0, 2), 0.02
    )
    leaf += (
        d.pick(ball(0.04), box((-0.13, 0.02), 0.03, 0.03), box(0.04, 0.25, 0.04))
        .moved(0.43 * w, 0.98, 0.06)
        .mirrored("z")
    )
    if d.odds(0.25):
        leaf, w = leaf.moved(-w / 2 - 0.005).mirrored(), 2 * w
    frame = box((w / 2, w / 2 + 0.09), (0, 2), 0.13).mirrored() + box(w + 0.18, (2, 2.09), 0.13)
    arch = extrude(arc(w / 2 + 0.09, 0, 180, 12, 0, 2.09), 0.1).when(d.odds(0.2))
    return leaf + (frame + arch).when(d.odds(0.65))


@FAMILIES.add("floor_lamp")
def floor_lamp(d: Dice) -> Solid:
    r, h = d(0.16, 0.3), d(0.2, 0.35)
    top = r * d(0.4, 1)
    shade = lathe([r, top, top - 0.01, r - 0.01, r], [0, h, h, 0, 0])
    base = d.pick(
        cylinder(d(0.14, 0.22), (0, 0.04)),
        lathe([0.2, 0.16, 0.03], [0, 0.04, 0.12]),
        rod((0, 0.3, 0), (0.25, 0, 0), 0.015).ring(3),
    )
    reach = d(0.25, 0.8)
    bent = tube(
        [(0, 1.4, 0), (0.15 * reach, 1.7, 0), (0.65 * reach, 1.8, 0), (reach, 1.65, 0)], 0.015
    ) + shade.sized(0.7).moved(reach, 1.67 - 0.7 * h)
    globes = (rod((0, 1.3, 0), (0.2, 1.45, 0), 0.012) + ball(0.09, 0.2, 1.5)).ring(d.count(2, 4))
    head = d.pick(
        shade.moved(y=1.42),
        shade.moved(y=1.42),
        shade.moved(y=1.42),
        bent,
        globes,
        vessel([0.03, 0.7 * r, r], [1.5, 1.56, 1.66], 0.01),
    )
    return base + cylinder(d(0.012, 0.025), (0.03, 1.5)) + head + ball(0.04, 0, d(0.4, 1)).when(d.odds(0.3))


@FAMILIES.add("ladder")
def ladder(d: Dice) -> Solid:
    w, h = d(0.35, 0.55), d(1.3, 3)
    rung = d.pick(cylinder(0.018, w, "x", sides=10), box(w, 0.03, 0.07))
    s = d.pick(box(0.04, (0, h), 0.08), cylinder(0.025, (0, h))).row(2, x=w) + rung.row(
        int(h / d(0.22, 0.32)), y=(0.2, h - 0.15)
    )
    s = s.tapered(x=d.pick(1, 1, 0.7))
    if h < 2.1 and d.odds(0.7):
        return s.moved(y=-h).turned(x=-d(12, 20)).mirrored("z") + box(w + 0.04, 0.04, 0.2)
    return s.turned(x=-d.pick(0, 0, 15))


@FAMILIES.add("piano")
def piano(d: Dice) -> Solid:
    keys = box(1.5, (0.62, 0.72), (0, 0.27)) + box((0.7, 0.75), (0.7, 0.79), (0, 0.27)).mirrored()
    keys += box(0.02, (0.72, 0.74), (0, 0.17)).row(d.count(16, 28), x=1.3)
    stool = (
        (box(0.8, (0.42, 0.48), 0.33) + box(0.04, (0, 0.42), 0.04).moved(0.35, 0, 0.12).mirrored("xz"))
        .moved(z=0.7)
        .when(d.odds(0.3))
    )
    keys += stool + box(0.04, (0.05, 0.07), (-0.1, 0.1)).row(3, x=0.2)
    if d.odds(0.4):
        h = d(1.05, 1.35)
        case = (
            box(1.5, (0, h), (-0.35, 0))
            + box(1.55, (h, h + 0.03), (-0.37, 0.03))
            + box(0.7, (0.85, h - 0.1), (0, 0.03))
        )
        return (
            keys
            + case
            + (leg(d, 0.62, 0.035).moved(0.7, 0, 0.22) + box((0.66, 0.75), (0, 0.06), (0, 0.28))).mirrored()
        )
    n = d(1.3, 2)
    plan = [
        (-0.75, 0),
        (0.75, 0),
        *spline(
            [
                (0.75, -0.3),
                (0.55, -0.4 * n),
                (0.2, -0.6 * n),
                (0.05, -0.9 * n),
                (-0.4, -n),
                (-0.75, -0.85 * n),
            ]
        ),
    ]
    lid, opening, foot = extrude(plan, (0, 0.025), "y"), d.pick(0, d(20, 40), d(20, 40)), leg(d, 0.62, 0.05)
    s = extrude(plan, (0.6, 0.9), "y") + lid.moved(0.75).turned(z=opening).moved(-0.75, 0.91)
    s += rod((0.7, 0.9, -0.3), (0.45, 0.92 + 1.2 * np.tan(np.radians(opening)), -0.3), 0.012)
    return (
        keys
        + s
        + foot.row(2, x=1.3)
        + foot.moved(-0.35, 0, -0.85 * n)
        + box(0.16, (0.05, 0.6), (-0.12, -0.08))
    )


@FAMILIES.add("bathtub")
def bathtub(d: Dice) -> Solid:
    plan, h, feet = oblong(2, d(0.8, 1), d(0.2, 0.45)), d(0.5, 0.65), d.odds(0.6)
    levels = [(0.7, 0), (0.88, 0.15), (0.95, h - 0.05)] if feet else [(1, 0), (1, h - 0.05)]
    levels += [(1.03, h - 0.05), (1.03, h), (0.9, h), (0.7, 0.1)]
    tap = tube([(-0.97, h, 0), (-0.95, h + 0.25, 0), (-0.8, h + 0.27, 0), (-0.75, h + 0.17, 0)], 0.025)
    legs = rod((0.6, 0.1, 0.22), (0.68, -0.15, 0.3), 0.07, 0.035).mirrored("xz")
    return (
        loft([path(k * plan[:, 0], y, k * plan[:, 1]) for k, y in levels])
        + tap.when(d.odds(0.7))
        + legs.when(feet)
    )


@FAMILIES.add("toilet")
def toilet(d: Dice) -> Solid:
    long, h = d(1.15, 1.4), d(0.75, 0.95)
    bowl = vessel([0.16, 0.12, 0.2, 0.22], [0, 0.15, 0.3, 0.42]) + cylinder(0.23, (0.42, 0.445), bore=0.15)
    lid = (
        cylinder(0.22, 0.02)
        .scaled(z=long)
        .moved(z=0.22 * long)
        .turned(x=-d.pick(0, 88))
        .moved(0, 0.46, -0.24)
    )
    tank = (
        box(0.46, (0.42, h), (-0.47, -0.27), 0.02)
        + box(0.5, (h, h + 0.03), (-0.49, -0.25))
        + box(0.24, (0, 0.42), (-0.42, -0.1), 0.03)
    )
    return bowl.scaled(z=long) + lid + tank + box(0.07, 0.02, 0.04).moved(-0.15, h - 0.07, -0.26)


@FAMILIES.add("chandelier")
def chandelier(d: Dice) -> Solid:
    arm = tube([(0, 0.2, 0), (0.25, 0, 0), (0.5, 0.02, 0), (0.6, 0.25, 0)], 0.016, 8)
    arm += d.pick(lathe([0.08, 0.025, 0.025], [0, 0.03, 0.22], 10), lathe([0.04, 0.11], [0, 0.16], 12)).moved(
        0.6, 0.25
    )
    stem = lathe([0.01, 0.1, 0.03, d(0.04, 0.1), 0.015, 0.015, 0.12], [-0.1, 0.1, 0.25, 0.45, 0.6, 1.1, 1.16])
    return stem + arm.ring(d.count(4, 8)) + arm.sized(0.6).moved(y=0.45).ring(4).when(d.odds(0.4))


@FAMILIES.add("door_handle")
def door_handle(d: Dice) -> Solid:
    plate = d.pick(
        cylinder(0.25, 0.05, "z"),
        extrude(oblong(0.4, (-0.9, 0.35), d(0, 0.2)), 0.05) + cylinder(0.06, 0.08, "z").moved(y=-0.55),
    )
    lever = tube([(0, 0, 0), (0.02, 0, 0.3), (0.25, 0, 0.36), (d(0.8, 1.1), d(-0.1, 0.05), 0.34)], 0.07)
    return plate + d.pick(lever, lever, cylinder(0.08, (0, 0.3), "z") + ellipsoid(0.5, 0.5, (0.2, 0.55)))
