"""The everyday things that the demo indexes."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.parts import car_body, leg, vessel, wing, wire
from sbsr.shapes.solids import (
    Solid,
    arc,
    ball,
    box,
    cylinder,
    ellipsoid,
    extrude,
    hull,
    lathe,
    oblong,
    path,
    rod,
    tube,
    union,
)

FAMILIES = Families()


@FAMILIES.add("chair")
def chair(d: Dice) -> Solid:
    w, h, tall, r = d(0.42, 0.55), d(0.85, 1.05), d(0.85, 1.4), d(0.025, 0.055)
    seat = box(2 * w, (h, h + d(0.05, 0.16)), 2 * w, d.pick(0, 0, 0.06))
    arms = wire([(w, h, 0.7 * w), (w, h + 0.45, 0.7 * w), (w, h + 0.45, -w)], r, d.pick(4, 10)).mirrored()
    if d.odds(0.25):  # On castors.
        foot = rod((0, 0.22, 0), (0.6, 0.12, 0), 0.04) + ball(0.06, 0.6, 0.06)
        back = box(w * d(1.5, 2), (d(0.1, 0.4), tall), 0.14, 0.07) + box(0.14, (0, 0.6), (-0.1, -0.04))
        base = foot.ring(d.pick(4, 5, 5)) + cylinder(0.05, (0.15, h)) + box(2 * w, (h, h + 0.16), 2 * w, 0.08)
        return base + back.turned(x=-d(0, 12)).moved(0, h, -w) + arms.when(d.odds(0.7))
    posts = box((w - 2 * r, w), (0, tall), 2 * r).mirrored()
    rail, low = box(2 * w, d(0.07, 0.2), 1.5 * r), d(0.15, 0.5) * tall
    slats = d.pick(box(d(0.04, 0.1), (low, tall), r), cylinder(0.02, (low, tall), sides=10))
    slats = slats.row(d.count(2, 6), x=1.2 * w)
    hoop = tube(
        path(
            w * np.array([-0.9, -0.95, -0.6, 0, 0.6, 0.95, 0.9]),
            tall * np.array([0, 0.6, 0.93, 1, 0.93, 0.6, 0]),
            0,
        ),
        r,
    )
    back = d.pick(
        posts + rail.row(d.count(2, 4), y=(low, tall - 0.05)),
        posts + rail.row(2, y=(low, tall)) + slats,
        posts + rail.row(2, y=(low, tall)) + slats,
        posts + box(2 * w, (tall * d(0.3, 0.65), tall), 2.4 * r),
        extrude(oblong(2 * w, (0, tall), d.pick(0, 0.1, 0.3)), d(0.06, 0.14)),
        hoop + cylinder(0.018, (0, 0.95 * tall), sides=10).row(4, x=w),
    )
    legs = leg(d, h, r).moved(w - r, 0, w - r).mirrored("xz").scaled(1.1, 1, 1.1).tapered(0.9, 0.9)
    rungs = box(2 * w, r, r).moved(0, h * d(0.25, 0.5), w - r).ring(4).when(d.odds(0.4))
    apron = box(1.85 * w, (h - 0.12, h), 1.85 * w).when(d.odds(0.4))
    return seat + legs + rungs + apron + back.turned(x=-d(0, 10)).moved(0, h, r - w) + arms.when(d.odds(0.2))


@FAMILIES.add("table")
def table(d: Dice) -> Solid:
    w, z, h, t, r = d(0.6, 1.3), d(0.45, 0.7), d(0.5, 1.2), d(0.03, 0.1), d(0.03, 0.07)
    top = extrude(oblong(2 * w, 2 * z, d.pick(0, 0, 0, 0.1, 0.4)), (h, h + t), "y")
    kind = d.pick("legs", "legs", "legs", "legs", "legs", "round", "pedestal", "trestle", "desk", "folding")
    if kind == "folding":
        return top + rod((0.8 * w, 0, 0), (-0.8 * w, h, 0), 0.6 * r).mirrored().row(2, z=1.6 * z)
    if kind == "pedestal":
        feet = tube([(0, 0.35 * h, 0), (0.25, 0.2 * h, 0), (0.45, 0, 0)], 0.04).ring(d.count(3, 4))
        base = d.pick(feet, lathe([d(0.25, 0.45), 0.25, r], [0, 0.04, 0.25 * h]))
        return cylinder(d(0.55, 0.9), (h, h + t), sides=32) + cylinder(r + 0.02, (0.2 * h, h)) + base
    if kind == "round":
        return cylinder(0.8, (h, h + t), sides=32) + leg(d, h, r).moved(0.45, 0, 0.45).ring(d.pick(3, 4, 4))
    if kind == "trestle":
        cross = rod((0, 0, -0.8 * z), (0, h, 0.8 * z), r, sides=4).mirrored("z")
        post = box(0.08, (0, h), 0.25) + box(0.1, 0.08, 1.7 * z).row(2, y=(0, h - 0.04))
        return (
            top
            + d.pick(cross, post, box(t, (0, h), 1.7 * z)).row(2, x=1.6 * w)
            + box(1.6 * w, (0.4 * h, 0.5 * h), 0.05)
        )
    legs = leg(d, h, r).moved(w - d(0.07, 0.2), 0, z - 0.1).mirrored("xz")
    if kind == "desk":
        drawers = box((0.45 * w, 0.95 * w), (0, h), 1.9 * z) + box((0.5 * w, 0.9 * w), 0.25 * h, (0, z)).row(
            3, y=(0.2 * h, 0.8 * h)
        )
        return box(2 * w, (h, h + t), 2 * z) + d.pick(
            drawers.mirrored(), drawers + box((-0.95 * w, -0.9 * w), (0, h), 1.9 * z)
        )
    shelf = box(2 * w - 0.2, (0.25 * h, 0.29 * h), 2 * z - 0.15).when(d.odds(0.15))
    return top + legs + shelf + box(2 * w - 0.2, (h - 0.13, h), 2 * z - 0.15).when(d.odds())


@FAMILIES.add("mug")
def mug(d: Dice) -> Solid:
    h, foot, reach = d(1, 1.45), d(0.4, 0.52), d(0.75, 0.95)
    handle = path(
        [0.47, reach - 0.1, reach, reach - 0.12, foot], h * np.array([0.8, 0.82, 0.55, 0.3, 0.22]), 0
    )
    return vessel([foot, d(0.47, 0.54), 0.5], [0, h / 2, h], 0.05) + tube(handle, d(0.04, 0.065))


@FAMILIES.add("tablelamp")
def table_lamp(d: Dice) -> Solid:
    base = d.pick(
        cylinder(d(0.25, 0.4), (0, 0.06)),
        lathe([0.35, 0.3, 0.05], [0, 0.06, 0.16]),
        box(0.55, (0, 0.07), 0.45),
    )
    if d.odds(0.4):  # A desk lamp.
        joints = path([0, -d(0, 0.45), d(0.2, 0.6)], [0, d(0.6, 0.9), d(1.1, 1.4)], 0)
        arm = d.pick(tube(joints, 0.025), wire(joints, 0.018).row(2, x=0.07) + ball(0.06, *joints[1]))
        cone = vessel([0.08, 0.1, d(0.15, 0.24), d(0.24, 0.32)], [-0.1, 0.05, 0.16, 0.36], 0.015)
        return base + arm + cone.turned(z=-d(115, 175)).moved(*joints[2])
    h, wide, deep = d(0.7, 1.2), d(0.4, 0.65), d(0.45, 0.75)
    urn = lathe(
        [0.16, d(0.08, 0.3), d(0.1, 0.33), d(0.05, 0.16), 0.04], np.linspace(0, 0.9 * h, 5), smooth=True
    )
    narrow = wide * d(0.3, 0.85)
    cone = lathe(
        [wide, narrow, narrow - 0.01, wide - 0.01, wide], [0, deep, deep, 0, 0], d.pick(4, 6, 24, 24, 24)
    )
    dome = lathe([wide, 0.85 * wide, 0.5 * wide, 0.03], [0, 0.22, 0.38, 0.45], smooth=True)
    return (
        d.pick(base, urn, base + urn)
        + cylinder(0.03, (0, h + 0.3))
        + d.pick(cone, cone, cone, dome).moved(y=h)
    )


@FAMILIES.add("wine-bottle")
def wine_bottle(d: Dice) -> Solid:
    r, body, shoulder, neck = d(0.11, 0.19), d(0.45, 0.62), d(0.1, 0.28), d(0.035, 0.055)
    curve = np.linspace(0, 1, 8)
    radii = [0.9 * r, r, *(neck + (r - neck) * (1 + np.cos(np.pi * curve ** d(1, 1.7))) / 2), neck]
    bottle = lathe(radii, [0, 0.02, *(body + shoulder * curve), 1]) + cylinder(
        neck + 0.008, (d(0.9, 0.97), 0.99)
    )
    label = cylinder(r + 0.004, (d(0.08, 0.2), body - d(0.03, 0.12))).when(d.odds(0.4))
    return bottle + label + cylinder(0.75 * neck, (1, 1.04)).when(d.odds(0.3))


@FAMILIES.add("wineglass")
def wineglass(d: Dice) -> Solid:
    stem, r, h, thin = d(0.3, 0.6), d(0.14, 0.3), d(0.35, 0.65), d(0.014, 0.035)
    tulip, cone = [thin, 0.75 * r, r, r * d(0.7, 1.1)], [thin, 0.25 * r, 0.75 * r, 1.5 * r]
    bowl = vessel(d.pick(tulip, tulip, tulip, cone), stem + h * np.array([0, 0.15, 0.5, 1]), 0.008)
    foot = lathe([d(0.17, 0.23), 0.16, 0.04, thin, thin], [0, 0.015, 0.04, 0.1, stem + 0.01])
    return bowl + foot + ball(0.045, 0, stem * d(0.4, 0.9)).when(d.odds(0.2))


@FAMILIES.add("vase")
def vase(d: Dice) -> Solid:
    belly, neck, waist = d(0.18, 0.45), d(0.07, 0.2), d(0.28, 0.62)
    radii = [d(0.1, 0.2), belly * d(0.5, 0.9), belly, (belly + neck) / 2, neck, neck * d(1, 1.9)]
    pot = vessel(radii, [0, 0.4 * waist, waist, waist + 0.16, 0.87, 1], 0.015)
    handles = tube(
        path([neck, belly + 0.05, belly + 0.08, belly], [0.87, 0.88, 0.74, waist], 0), 0.02
    ).mirrored()
    return pot + handles.when(d.odds(0.2)) + lathe([0.2, 0.1], [-0.06, 0.03]).when(d.odds(0.3))


@FAMILIES.add("teapot")
def teapot(d: Dice) -> Solid:
    h, lid = d(0.65, 1.1), d(0.22, 0.33)
    pot = lathe([d(0.28, 0.45), 0.5, d(0.42, 0.5), lid], h * np.array([0, 0.3, 0.7, 1]), smooth=True)
    pot += lathe([lid + 0.02, 0.7 * lid, 0.03], [h, h + 0.07, h + 0.11]) + ball(0.06, 0, h + 0.15)
    spout = tube(
        path([0.4, 0.65, 0.75, 0.9], h * np.array([0.3, 0.42, 0.72, 0.92]), 0), [0.13, 0.09, 0.06, 0.045]
    )
    side = path([-0.4, -0.75, -0.82, -0.45], h * np.array([0.8, 0.85, 0.5, 0.25]), 0)
    return pot + spout + tube(d.pick(side, side, path(*arc(0.42, -20, 200, 7, 0, h).T, 0)), 0.04)


@FAMILIES.add("airplane")
def airplane(d: Dice) -> Solid:
    if d.odds(0.06):  # A flying wing.
        span = d(0.7, 1.4)
        plan = [
            (0, 0.6),
            (span, -0.35),
            (0.85 * span, -0.5),
            (0.5 * span, -0.25),
            (0.2 * span, -0.5),
            (0, -0.35),
        ]
        fins = wing(0.3, 0.2, 0.1, 0.25).turned(z=55).moved(z=-0.2).when(span < 1)
        return (extrude(plan, 0.025, "y") + fins).mirrored() + ellipsoid(0.35, (-0.04, 0.12), (-0.35, 0.45))
    kind = d.pick("airliner", "airliner", "fighter", "fighter", "propeller", "propeller", "biplane", "glider")
    r = d(0.075, 0.115) if kind in ("airliner", "fighter", "glider") else d(0.11, 0.16)
    girth = {
        "airliner": [0.1, 0.75, 1, 1, 0.95, 0.2],
        "fighter": [0.02, 0.35, 0.85, 1.2, 1.1, 0.8],
        "glider": [0.1, 0.7, 1, 0.4, 0.25, 0.2],
    }
    size = r * np.array(girth.get(kind, [0.6, 0.95, 1, 0.8, 0.5, 0.15]))
    lift = r * np.array([0, 0, 0, 0, 0.1, 0.4])
    plane = hull([1, 0.85, 0.5, -0.05, -0.55, -1], 2 * size, lift - size, lift + size)
    sweep = d(0.15, 0.3) if kind in ("airliner", "fighter") else d(0.02, 0.12)
    fin = wing(d(0.28, 0.42), d(0.28, 0.4), 0.13, sweep).turned(z=90).moved(z=-0.64)
    plane += fin.turned(z=-15).moved(r).mirrored() if kind == "fighter" and d.odds() else fin
    plane += wing(d(0.3, 0.42), 0.25, 0.11, sweep).moved(0, d.pick(0.03, 0.03, 0.03, 0.28), -0.72).mirrored()
    plane += ellipsoid(1.3 * r, (0, 1.6 * r), (d(0, 0.2), 0.65)).when(kind != "airliner")
    if kind == "airliner":
        span, back = d(0.8, 1.1), d(0.3, 0.55)
        pods = [
            cylinder(0.05, 0.2, "z", 0.035).moved(x, 0.09 * x - 0.09, 0.3 - x * back)
            for x in (0.33, 0.6)[: d.count(1, 2)]
        ]
        return (
            plane + (wing(span, d(0.36, 0.5), 0.1, back, 0.08).moved(0, -0.04, 0.3) + union(pods)).mirrored()
        )
    if kind == "fighter":
        span, root = d(0.55, 0.8), d(0.65, 1.15)
        stores = rod((0.4, -0.05, -0.5), (0.4, -0.05, 0.05), 0.02).when(d.odds())
        intake = box((0, 1.8 * r), (-r, 0.03), (-0.9, 0.3), 0.03).when(d.odds())
        return plane + (wing(span, root, 0.12, root * d(0.6, 0.9)).moved(z=0.35) + stores + intake).mirrored()
    if kind == "glider":
        return plane + wing(d(1.6, 2.3), 0.25, 0.1, 0.04, 0.1).moved(0, 0.04, 0.45).mirrored()
    span, chord = d(1, 1.4), d(0.35, 0.48)
    screw = ellipsoid(0.06, (0, 0.33), 0.015, 10).ring(d.count(2, 4), "z").turned(z=d(0, 90)) + ball(0.05)
    gear = rod((0.1, -0.1, 0.5), (0.25, -0.35, 0.55), 0.015) + cylinder(0.08, 0.05, "x").moved(
        0.26, -0.35, 0.55
    )
    plane += gear.mirrored().when(kind == "biplane" or d.odds(0.4))
    if kind == "biplane":
        wings = extrude(oblong(2 * span, (0.6 - chord, 0.6), d(0.03, 0.2)), 0.03, "y").row(2, y=(-0.1, 0.33))
        struts = box(0.02, (-0.1, 0.33), 0.02).row(2, z=(0.32, 0.54)).row(d.pick(2, 4), x=1.5 * span)
        return plane + wings + struts + screw.moved(z=1.03)
    level = d.pick(-0.6, -0.6, 0.9) * r
    nacelles = (ellipsoid(0.16, 0.16, (-0.6, 0.03)) + screw.sized(0.7)).moved(0.42, level, 0.75).mirrored()
    wings = wing(span, chord, chord * d(0.4, 0.9), d(0, 0.12), 0.08).moved(0, level, 0.55).mirrored()
    return plane + wings + d.pick(nacelles, screw.moved(z=1.03), screw.moved(z=1.03))


@FAMILIES.add("car_sedan")
def sedan(d: Dice) -> Solid:
    belt = d(0.33, 0.42)
    return car_body(
        d, belt, belt + d(0.17, 0.26), (-d(0.58, 0.8), d(0.35, 0.52)), d(0.15, 0.35), d(0.13, 0.16)
    )


@FAMILIES.add("hammer")
def hammer(d: Dice) -> Solid:
    r, reach = d(0.04, 0.06), d(0.14, 0.22)
    handle = lathe([d(0.035, 0.05), 0.04, 0.028, 0.03], [0, 0.3, 0.7, 1.02], 12).scaled(z=0.8)
    face = (
        cylinder(0.7 * r, (0, reach), "x")
        + cylinder(r, (0.6 * reach, reach), "x")
        + box(0.1, 2.2 * r, 1.7 * r)
    )
    claw = extrude(
        [(0, r), (-0.12, 0.8 * r), (-0.2, 0), (-0.26, -0.09), (-0.15, -0.03), (0, -r)], (0.008, 0.8 * r)
    ).mirrored("z")
    peen = extrude([(reach, r), (-0.05, r), (-reach, 0), (-0.05, -r), (reach, -r)], 2 * r)
    mallet = d.pick(cylinder(1.7 * r, 2 * reach, "x"), box(2 * reach, 3 * r, 3 * r, 0.01))
    head = d.pick(face + claw, face + claw, face + claw, face + ball(r, -0.1), peen, mallet)
    return handle + head.moved(y=1) + cylinder(0.048, (0, 0.4)).when(d.odds(0.4))
