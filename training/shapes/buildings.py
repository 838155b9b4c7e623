"""Buildings and what stands in streets."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import roof, wire
from sbsr.shapes.solids import (
    Floats,
    Solid,
    arc,
    ball,
    box,
    cylinder,
    ellipsoid,
    extrude,
    lathe,
    oblong,
    path,
    rod,
    tube,
    union,
)

FAMILIES = Families()


def window(d: Dice, width: float, height: float) -> Solid:
    """A window in a wall at z = 0."""
    frame = extrude(oblong(width, height), 0.05, holes=[oblong(0.8 * width, height - 0.2 * width)])
    return d.pick(
        box(width, height, 0.04), frame, frame + box(width / 10, height, 0.04) + box(width, width / 10, 0.04)
    )


def archway(width: float, height: float) -> Floats:
    return np.vstack([[(-width / 2, 0), (width / 2, 0)], arc(width / 2, 0, 180, 9, 0, height - width / 2)])


def gabled(width: float, depth: float, height: float, rise: float, eaves: float) -> Solid:
    """Walls and a roof whose ridge runs along Z."""
    x = width / 2 + eaves
    y = height - 2 * eaves * rise / width
    slopes = [(-x, y), (0, height + rise), (x, y), (x, y + 0.04), (0, height + rise + 0.04), (-x, y + 0.04)]
    return (
        box(width, (0, height), depth)
        + roof(width, depth, rise).moved(y=height)
        + extrude(slopes, depth + 2 * eaves)
    )


@FAMILIES.add("house")
def house(d: Dice) -> Solid:
    w, z, floors, rise, eaves = d(1.2, 2.4), d(1, 1.6), d.pick(1, 1, 2, 2), d(0.3, 0.7), d(0, 0.12)
    h, pane = floors * d(0.55, 0.7), window(d, d(0.18, 0.3), d(0.2, 0.3))
    hipped = box(w, (0, h), z) + roof(z + 0.2, w + 0.2, rise, d(0, 0.6)).turned(y=90).moved(y=h)
    s = d.pick(
        gabled(z, w, h, rise, eaves).turned(y=90),
        gabled(z, w, h, rise, eaves).turned(y=90),
        gabled(w, z, h, rise, eaves),
        hipped,
    )
    panes = pane.row(d.pick(2, 2, 4), x=0.7 * w).moved(z=z / 2).mirrored("z") + pane.row(
        d.count(1, 2), x=z / 2
    ).moved(z=w / 2).mirrored("z").turned(y=90)
    s += union(panes.moved(y=(i + 0.58) * h / floors) for i in range(floors)).when(d.odds(0.9)) + box(
        0.22, (0, 0.45), 0.05
    ).moved(z=z / 2)
    s += (
        box(0.15, (h, h + rise + 0.15), 0.15).moved(d(-0.4, 0.4) * w, 0, d(-0.25, 0.25) * z).when(d.odds(0.6))
    )
    extension = gabled(0.8, z + 0.6, d.pick(0.55, h), 0.7 * rise, eaves) + box(
        0.45, (d.pick(0, 0.2), 0.45), z + 0.64
    )
    s += extension.moved(d.pick(-1, 1) * w * d(0.3, 0.6), 0, 0.25).when(d.odds(0.45))
    porch = box(0.04, (0, 0.5), 0.04).row(d.pick(2, 4), x=0.7 * w).moved(z=0.3) + box(
        0.75 * w, 0.05, 0.7
    ).row(2, y=(0.02, 0.52))
    dormers = (
        (gabled(0.24, 0.5, 0.22, 0.12, 0.03) + box(0.14, (0.06, 0.2), 0.53))
        .row(2, x=0.45 * w)
        .moved(0, h + 0.1, z / 2 - 0.3)
    )
    return s + porch.moved(z=z / 2).when(d.odds(0.3)) + dormers.when(d.odds(0.2))


@FAMILIES.add("barn")
def barn(d: Dice) -> Solid:
    h, z, rise, knee = d(0.5, 0.9), d(1.4, 2.4), d(0.5, 0.75), d(0.35, 0.5)
    gambrel = np.array(
        [(0.7, h), (knee, h + 0.68 * rise), (0, h + rise), (-knee, h + 0.68 * rise), (-0.7, h)]
    )
    tiles = extrude(np.vstack([gambrel, gambrel[::-1] * (1.07, 1) + (0, 0.03)]), z + 0.14)
    s = extrude([(-0.7, 0), (0.7, 0), *gambrel], z) + tiles if d.odds(0.7) else gabled(1.4, z, h, rise, 0.08)
    leaf = box(0.3, 0.5, 0.04) + box(0.03, 0.55, 0.07).turned(z=30).mirrored().when(d.odds(0.6))
    s += (
        (leaf.row(2, x=0.31).moved(y=0.25) + window(d, 0.24, 0.24).moved(y=h + 0.25))
        .moved(z=z / 2)
        .mirrored("z")
    )
    s += box(1.44, (0.25, 0.4), 0.15).row(d.count(2, 4), z=0.65 * z).when(d.odds())
    s += extrude([(0.7, 0), (1.3, 0), (1.3, 0.6 * h), (0.7, h)], z).when(d.odds(0.2))
    silo = cylinder(0.3, (0, 1.7)) + d.pick(ball(0.3, 0, 1.7), lathe([0.33, 0], [1.7, 1.95]))
    return (
        s
        + silo.moved(-1.05, 0, d(-0.5, 0.4)).when(d.odds(0.35))
        + gabled(0.18, 0.18, 0.2, 0.1, 0.03).moved(y=h + rise - 0.04).when(d.odds(0.25))
    )


@FAMILIES.add("church")
def church(d: Dice) -> Solid:
    z, h, w, tall, spire = d(1.4, 2.6), d(0.6, 1), d(0.36, 0.52), d(1.5, 2.1), d(0.3, 1.2)
    s = gabled(1, z, h, d(0.35, 0.65), 0.04) + extrude(archway(0.14, 0.55 * h), 1.04, "x").moved(
        y=0.25 * h
    ).row(d.count(3, 5), z=0.7 * z)
    cap = d.pick(
        roof(w + 0.05, w + 0.05, spire, 0),
        lathe([0.5 * w, 0], [0, spire], 8),
        lathe([0.5 * w, 0.5 * w, 0.1 * w, 0], spire * np.array([0, 0.3, 0.65, 1]), smooth=True),
    )
    cross = (box(0.03, (-0.05, 0.3), 0.03) + box(0.18, 0.03, 0.03).moved(y=0.19)).when(d.odds(0.75))
    tower = (
        box(w, (0, tall), w)
        + extrude(archway(0.4 * w, 0.3), w + 0.03).moved(y=tall - 0.42).ring(4)
        + (cap + cross.moved(y=spire)).moved(y=tall)
    )
    front = z / 2 + d.pick(0.02 - w / 2, 0.05)
    s += d.pick(tower, tower, tower, tower.row(2, x=0.9), tower.moved(0.6)).moved(z=front)
    s += extrude(archway(0.26, 0.48), (0, front + w / 2 + 0.02)) + cylinder(
        0.11, (0, front + w / 2 + 0.02), "z"
    ).moved(y=h + 0.05)
    s += gabled(0.7, 1.9, h, 0.35, 0.04).turned(y=90).moved(z=-0.2 * z).when(d.odds(0.4))
    return s + (cylinder(0.4, (0, h)) + lathe([0.44, 0], [h, h + 0.3])).moved(z=-z / 2).when(d.odds(0.3))


@FAMILIES.add("castle")
def castle(d: Dice) -> Solid:
    w, h, r, tall, sides = d(0.7, 1.3), d(0.4, 0.8), d(0.16, 0.3), d(0.25, 0.65), d.pick(4, 8, 16, 16)
    merlons = box((0.9 * r, 1.15 * r), (0, 0.17), 0.4 * r).ring(8) + cylinder(
        1.18 * r, (-0.06, 0.07), sides=sides
    )
    cone = lathe([1.25 * r, 0], [0, r * d(1.5, 3)], sides)
    tower = cylinder(r, (0, h + tall), sides=sides) + d.pick(merlons, merlons, cone).moved(y=h + tall)
    wall = box(2 * w, (0, h), 0.12) + box(0.1, (h, h + 0.09), 0.12).row(int(9 * w), x=1.8 * w)
    s = (wall.moved(z=w) + tower.moved(w, 0, w)).ring(4) + extrude(archway(0.34, 0.8 * h), 0.2).moved(z=w)
    s += tower.scaled(0.7, 0.85, 0.7).row(2, x=0.7).moved(z=w).when(d.odds(0.3))
    s += d.pick(
        Solid(),
        tower.scaled(2, 1.5, 2),
        gabled(w, 1.2 * w, h + tall, 0.4, 0.03),
        box(2 * w, (0, h - 0.03), 2 * w),
    )
    spires = [
        (cylinder(r, (-y, 0), sides=sides) + cone).moved(d(-0.6, 0.6) * w, y, d(-0.6, 0.6) * w)
        for y in np.linspace(1.2, 2, d.pick(0, 0, 2, 4))
    ]
    return (s + union(spires)).scaled(z=d(0.7, 1))


@FAMILIES.add("skyscraper")
def skyscraper(d: Dice) -> Solid:
    w, z, tall, tiers = d(0.6, 1.1), d(0.5, 1), d(2.6, 4.5), d.pick(1, 1, 2, 3, 4)
    style, s, y = d.pick("plain", "bands", "ribs", "grid", "grid", "round"), Solid(), 0.0
    for share in np.diff(np.linspace(0, 1, tiers + 1) ** d(0.4, 1)):
        h = share * tall
        bands = box(w + 0.03, 0.05, z + 0.03).row(int(h / 0.2) + 1, y=(0, h)).when(style in ("bands", "grid"))
        ribs = box(0.04, (0, h), z + 0.04).row(5, x=w) + box(w + 0.04, (0, h), 0.04).row(5, z=z)
        tier = box(w, (0, h), z) + bands + ribs.when(style in ("ribs", "grid"))
        if style == "round":
            tier = cylinder(w / 2, (0, h)) + cylinder(w / 2 + 0.02, 0.05).row(int(h / 0.25) + 1, y=(0, h))
        shrink = d(0.65, 0.85)
        s, y, w, z = s + tier.moved(y=y), y + h, w * shrink, z * shrink
    crown = d.pick(Solid(), box(w, (0, 0.12), z), roof(w, z, d(0.3, 0.7), 0)) + rod(
        (0, 0, 0), (0, d(0.4, 1), 0), 0.03, 0.008
    ).when(d.odds())
    s += crown.moved(y=y) + box(1.4, (0, d(0.15, 0.5)), 1.2).when(d.odds(0.25))
    return s.row(2, x=1.4) if d.odds(0.08) else s


@FAMILIES.add("bridge")
def bridge(d: Dice) -> Solid:
    w, h, kind = (
        d(0.15, 0.35),
        d(0.12, 0.3),
        d.pick("suspension", "suspension", "stayed", "truss", "bow", "stone", "stone", "foot"),
    )
    x, deck = np.linspace(-1, 1, 17), box(2, 0.025, w)
    if kind == "stone":
        count = d.count(1, 5)
        r = 0.8 / count
        arches = [
            arc(r, 180, 0, 10, at) * (1, min(1, 0.4 / r)) for at in (2 * np.arange(count) + 1) / count - 1
        ]
        top = min(r, 0.4) + 0.08
        feet = [np.vstack([a[0] - (0, h / 2), a, a[-1] - (0, h / 2)]) for a in arches]
        return extrude(np.vstack([*feet, [(1, -h / 2), (1, top), (-1, top), (-1, -h / 2)]]), w) + box(
            2, (top, top + 0.05), 0.02
        ).row(2, z=w)
    if kind == "foot":
        y = h * (1 - x * x)
        posts = union(box(0.03, (b, b + 0.28), 0.03).moved(a) for a, b in zip(x[::2], y[::2], strict=True))
        return extrude(np.vstack([path(x, y), path(x, y - 0.06)[::-1]]), 2 * w) + (
            posts + tube(path(x, y + 0.28, 0), 0.02, smooth=False)
        ).row(2, z=2 * w)
    if kind == "truss":
        side = wire(path(x[::2], h * (np.arange(9) % 2), 0), 0.012, 4) + box(1.5, 0.025, 0.02).moved(y=h)
        return (
            deck
            + side.row(2, z=w)
            + box(0.02, 0.02, w).row(4, x=1.5).moved(y=h)
            + box(0.08, (-0.2, 0), w).row(2, x=1.7).when(d.odds())
        )
    top = h + 0.15
    y = top * (
        1 - x * x
        if kind == "bow"
        else np.where(np.abs(x) <= 0.5, 0.1 + 3.6 * x * x, (2 - 2 * np.abs(x)) ** 1.4)
    )
    side = tube(path(x, y, 0), 0.018 if kind == "bow" else 0.007, 8, False) + union(
        box(0.005, (0, b), 0.005).moved(a) for a, b in zip(x[1:-1], y[1:-1], strict=True)
    )
    if kind == "stayed":
        side = union(rod((0.5, top, 0), (a, 0, 0), 0.004, sides=4) for a in x[8:]).mirrored()
    towers = box(0.04, (-0.17, top + 0.02), 0.03).row(2, z=w) + box(0.035, 0.035, w).row(
        d.count(2, 3), y=(-0.05, top)
    )
    return deck + side.row(2, z=w) + towers.row(2, x=1).when(kind != "bow")


@FAMILIES.add("tent")
def tent(d: Dice) -> Solid:
    kind, z, h = d.pick("ridge", "ridge", "ridge", "dome", "tepee", "marquee"), d(1.2, 2.2), d(0.8, 1.2)
    if kind == "ridge":
        wall = d.pick(0.02, 0.02, 0.3)
        outline = np.array([(0.7, 0), (0.68, wall), (0, h), (-0.68, wall), (-0.7, 0)])
        flap = (
            extrude([(0.7, 0), (0.68, wall), (0, h), (0, 0.8 * h), (d(0.05, 0.4), 0)], 0.02)
            .mirrored()
            .moved(z=z / 2)
        )
        ropes = wire([(0, 0, z / 2), (0, h + 0.08, z / 2), (0, 0, z / 2 + 0.6)], 0.008).mirrored("z")
        return (
            extrude(np.vstack([outline, outline[::-1] * 0.97]), z)
            + flap
            + extrude(outline, 0.02).moved(z=-z / 2)
            + ropes.when(d.odds())
        )
    if kind == "dome":
        profile = arc(1, 0, 90, 8) * (1, h)
        return (
            lathe(*profile.T, d.pick(4, 4, 20))
            + tube(path(*profile.T, 0), 0.015, 6, False).ring(4).turned(y=45)
            + extrude(archway(0.6, 0.6 * h), (0, d(0.75, 1.1)))
        )
    if kind == "tepee":
        return (
            lathe([0.7, 0.05], [0, 1.4], d.pick(8, 20))
            + rod((0.68, 0, 0), (-0.15, 1.8, 0), 0.012).ring(7)
            + extrude([(-0.2, 0), (0.2, 0), (0, 0.6)], (0, 0.68))
        )
    sides = d.pick(4, 4, 8, 20)
    walls = d.pick(
        cylinder(0.95, (0, 0.7), sides=sides), cylinder(0.02, (0, 0.7)).moved(0.66, 0, 0.66).ring(4)
    )
    return walls + lathe([1, 1, 0.4, 0], [0.6, 0.72, 0.98, 0.45 + h], sides)


@FAMILIES.add("windmill")
def windmill(d: Dice) -> Solid:
    h, r, sides = d(1.3, 1.9), d(0.22, 0.32), d.pick(4, 8, 20)
    blade = box(0.035, (0, 1.1), 0.035) + d.pick(
        box((0, 0.24), (0.25, 1.1), 0.015),
        box((0, 0.24), 0.025, 0.02).row(7, y=(0.25, 1.1)) + box((0.22, 0.24), (0.25, 1.1), 0.02),
    )
    s = lathe([d(0.42, 0.6), r, r + 0.05, 0], [0, h, h, h + 0.35], sides) + cylinder(
        0.05, (0, 0.55), "z"
    ).moved(y=h)
    return s + blade.ring(4, "z").turned(z=d(0, 90)).moved(0, h, 0.55) + extrude(archway(0.2, 0.38), (0, 0.5))


@FAMILIES.add("mailbox")
def mailbox(d: Dice) -> Solid:
    if d.odds(0.25):
        return (
            extrude(archway(0.55, d(0.85, 1.05)), 0.55, "x")
            + box(0.05, (-0.2, 0), 0.05).moved(0.25, 0, 0.25).mirrored("xz")
            + box(0.42, (0.55, 0.72), (0, 0.3))
        )
    n, w, h = d(0.45, 0.6), d(0.2, 0.28), d(0.24, 0.3)
    s = (
        extrude(archway(w, h), n)
        + extrude(archway(w + 0.02, h + 0.01), 0.02).moved(z=n / 2)
        + ball(0.018, 0, 0.8 * h, n / 2 + 0.02)
    )
    s += (
        (box(0.01, (0, 0.27), 0.02) + box(0.01, (0.19, 0.27), (-0.1, 0)))
        .turned(x=d.pick(0, 0, -90))
        .moved(w / 2 + 0.01, 0.1, 0.3 * n)
        .when(d.odds(0.85))
    )
    drop = -d(0.5, 1)
    braced = (
        box(0.08, (drop, 0.2), 0.08).moved(z=-n / 2 - 0.05)
        + box(0.07, (-0.07, 0), n)
        + rod((0, -0.35, -n / 2), (0, -0.05, 0.05), 0.03, sides=4)
    )
    return s + d.pick(box(0.08, (drop, 0), 0.08), cylinder(0.035, (drop, 0)), braced, Solid())


@FAMILIES.add("satellite_dish")
def satellite_dish(d: Dice) -> Solid:
    r, deep, focus = np.linspace(0.02, 1, 7), d(0.18, 0.4), d(0.7, 1.1)
    struts = rod((0.9, 0.8 * deep, 0), (0, focus, 0), 0.018).ring(d.pick(1, 3, 4)).turned(y=-90)
    dish = lathe(np.r_[r, r[::-1]], deep * np.r_[r, r[::-1]] ** 2 + np.repeat([0, 0.03], 7), 28) + d.pick(
        struts, struts, cylinder(0.025, (0, focus))
    )
    dish += cylinder(0.07, (focus - 0.08, focus + 0.1)) + cylinder(0.2, (-0.2, 0.02))
    h = d(0.9, 1.6)
    pole = cylinder(d(0.06, 0.15), (-h, 0)) + d.pick(
        box(0.8, (-h - 0.08, -h), 0.8), cylinder(0.45, (-h - 0.1, -h))
    )
    base = d.pick(
        pole,
        pole,
        lathe([d(0.35, 0.6), 0.15], [-h, 0], d.pick(4, 20)),
        rod((0, 0, 0), (0.7, -h, 0), 0.04).ring(d.count(3, 4)),
    )
    return dish.moved(y=0.2).turned(x=d(25, 70)) + base


@FAMILIES.add("streetlight")
def streetlight(d: Dice) -> Solid:
    reach = d(0.4, 0.9)
    arm = tube([(0, 2.5, 0), (0.15 * reach, 2.85, 0), (0.6 * reach, 3, 0), (reach, 2.98, 0)], 0.025) + d.pick(
        ellipsoid(0.4, 0.12, 0.2), lathe([0.18, 0.04], [-0.2, 0])
    ).moved(reach, 2.96)
    lantern = d.pick(lathe([0.1, 0.2, 0.25, 0.02], [0, 0.35, 0.35, 0.55], d.pick(4, 6)), ball(0.18, 0, 0.16))
    pair = (lantern + box((-0.4, 0), 0.04, 0.04)).moved(0.4, 2.4).mirrored()
    return lathe([0.14, 0.09, 0.045, 0.03], [0, d(0.1, 0.5), 0.55, 2.6]) + d.pick(
        arm, arm, arm.mirrored(), lantern.moved(y=2.6), pair
    )


@FAMILIES.add("traffic_light")
def traffic_light(d: Dice) -> Solid:
    hood = extrude(np.vstack([arc(0.14, -10, 190, 9), arc(0.125, 190, -10, 9)]), (0, 0.32)).when(d.odds(0.7))
    lamps = (cylinder(0.12, (0, 0.19), "z") + hood).row(3, y=0.64).ring(d.pick(1, 1, 1, 4))
    return (
        box(0.36, 1.05, 0.32, d.pick(0, 0.04)) + lamps + cylinder(0.05, (-d(0.9, 2.4), 0)).when(d.odds(0.7))
    )


@FAMILIES.add("fire_hydrant")
def fire_hydrant(d: Dice) -> Solid:
    r, h = d(0.15, 0.21), d(0.7, 0.95)
    outlet = (
        cylinder(0.08, (0, r + 0.06), "x")
        + cylinder(0.1, (r + 0.06, r + 0.1), "x")
        + cylinder(0.035, (0, r + 0.15), "x", sides=6)
    )
    s = (
        cylinder(r, (0, h))
        + ball(r, 0, h)
        + cylinder(r + 0.06, 0.05).row(2, y=(0, h))
        + cylinder(0.04, (h, h + r + 0.06), sides=6)
    )
    return s + (outlet.mirrored() + outlet.turned(y=-90)).moved(y=0.72 * h)


@FAMILIES.add("parking_meter")
def parking_meter(d: Dice) -> Solid:
    head = (
        extrude([(-0.08, 0), (0.08, 0), *arc(0.17, -20, 200, 12, 0, d(0.3, 0.4))], 0.16)
        + extrude(arc(0.12, 0, 180, 9, 0, 0.35), 0.18)
        + cylinder(0.035, 0.22, "z").moved(y=0.2)
    )
    return head + cylinder(0.04, (-d(0.6, 1.1), 0))
