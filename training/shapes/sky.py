"""Things in the sky, as ornaments model them."""

import numpy as np

from sbsr.shapes.families import Dice, Families
from sbsr.shapes.solids import Solid, arc, ellipsoid, extrude, path, rod, tube, union
from training.shapes.flesh import body, lump

FAMILIES = Families()


@FAMILIES.add("cloud")
def cloud(d: Dice) -> Solid:
    puffs = [lump((0, 0, 0), 1, 0.35, 0.4)]
    for x, y in arc(1, 0, 340, d.count(7, 14)):
        radius = d(0.22, 0.42)
        puffs.append(lump((x, y * (0.4 if y > 0 else 0.15), d(-0.2, 0.2)), 1.15 * radius, radius, radius))
    return body(d, puffs, 0.03)


@FAMILIES.add("sun")
def sun(d: Dice) -> Solid:
    ray = rod((0, d.pick(0.9, 1.2), 0), (0, d(1.6, 2.3), 0), d.pick(0.04, d(0.1, 0.25)), 0.02)
    return (ellipsoid(2, 2, 2, 28) + ray.ring(d.count(8, 18), "z")).scaled(z=d(0.25, 1))


@FAMILIES.add("moon")
def moon(d: Dice) -> Solid:
    reach, width = d(95, 135), d(0.18, 0.3)
    radii = width * (np.sin(np.linspace(0, np.pi, 21)) + 0.02)
    spine = arc(1, 180 - reach, 180 + reach, 21) * (1 - radii[:, None])
    return tube(path(*spine.T, 0), radii, smooth=False).scaled(z=d(0.4, 1)).turned(z=d(-10, 35))


@FAMILIES.add("rainbow")
def rainbow(d: Dice) -> Solid:
    count, depth = d.count(3, 7), d(0.05, 0.3)
    width = d(0.3, 0.55) / count
    radii = 1 - width * np.arange(count)
    bands = (np.vstack([arc(r, 0, 180, 20), arc(r - 0.9 * width, 180, 0, 20)]) for r in radii)
    return union(extrude(band, depth) for band in bands)
