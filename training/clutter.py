"""Meaningless assemblies of plates, tubes and holes, which teach the network to tell plain shapes apart."""

import numpy as np

from sbsr.shapes.families import Dice
from sbsr.shapes.solids import Solid, box, circle, cylinder, extrude, lathe, oblong, union


def assembly(rng: np.random.Generator) -> Solid:
    dice = Dice(rng)
    parts = [_part(dice)]
    for _ in range(dice.count(0, 4)):
        part = _part(dice).sized(dice(0.2, 0.9)).along(dice.pick("x", "y", "y", "z"))
        place = rng.choice(parts[0].vertices) * rng.choice([0, 0.7, 1], 3)
        part = part.moved(*place)
        parts.append(dice.pick(part, part, part.mirrored(), part.mirrored("xz"), part.ring(dice.count(3, 8))))
    return union(parts)


def _part(dice: Dice) -> Solid:
    height = dice.pick(dice(0.04, 0.3), dice(0.2, 1.5))
    match dice.count(0, 5):
        case 0:
            return box(dice(0.3, 2), height, dice(0.3, 2))
        case 1:
            return cylinder(
                dice(0.6, 1), height, bore=dice.pick(0, dice(0.1, 0.55)), sides=dice.pick(6, 32, 32)
            )
        case 2:
            steps = dice.count(2, 5)
            radii = np.repeat([dice(0.15, 1) for _ in range(steps)], 2)
            levels = np.repeat(np.cumsum([dice(0.05, 0.6) for _ in range(steps + 1)]), 2)[1:-1]
            return lathe(radii, levels - levels.mean())
        case 3:
            outline = oblong(2, dice(1.5, 2.5), dice.pick(0, dice(0.05, 0.5)))
        case 4:
            outline = circle(1, sides=4 * dice.count(3, 30))
            outline[np.arange(len(outline)) % 4 < 2] *= dice.pick(1, dice(1.05, 1.3))
        case _:
            outline = circle(1.1, sides=dice.count(5, 9))
            outline *= [[dice(0.9, 1.6)] for _ in outline]
    ring = circle(dice(0.5, 0.62), sides=dice.count(2, 8))
    size = dice(0.04, 0.11)
    holes = [circle(size, x, y, 14) for x, y in ring] * dice.odds(0.7) + [
        circle(dice(0.1, 0.35))
    ] * dice.odds()
    return extrude(outline, height, "y", holes)
