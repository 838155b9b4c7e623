"""Single training drawings: a model as an index and as a person draws it, and people's sketches varied."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sbsr.render.depth import depth_maps
from sbsr.render.lines import Ink, lift, trace
from sbsr.render.surface import Surface
from sbsr.render.upright import CAMERAS, RANKED, Y_UP
from training import distortions, hand, wireframes
from training.material import Material
from training.models import UNKNOWN

Generator = np.random.Generator
Cameras = NDArray[np.float64]
IN_THE_AIR = 0.12
"""The share of a model's drawings that are wireframes."""
UNFINISHED = 0.4
"""The share of people's sketches that are cut short. The pad searches after every stroke."""
LEAST_INK = 20
"""Points. With fewer, a view is of a line or a dot."""


def index_cameras(count: int, upright: float, rng: Generator) -> Cameras:
    """Cameras that an index might keep, the first two along axes. Beyond a share, they have a random up."""
    ups = np.where(rng.random(count) < upright, Y_UP, rng.integers(6, size=count))
    # The ranks after the four sides, of which the low views are drawn most.
    ranks = np.where(rng.random(count) < 0.5, 12, RANKED.shape[1])
    directions = RANKED[ups, rng.integers(4, ranks)]
    directions[:2] = rng.choice(3, 2, replace=False, p=[0.42, 0.16, 0.42]) + 3 * (rng.random(2) < 0.3)
    cameras: Cameras = CAMERAS[ups, directions]
    return cameras


def pairs(surface: Surface, cameras: Cameras, material: Material, rng: Generator) -> list[tuple[Ink, Ink]]:
    """For each camera, the view that an index keeps and a person's drawing from nearby."""
    views = list(depth_maps(surface, cameras))
    indexed = [trace(view, rng.uniform(34, 46)) for view in views]
    made = []
    for ink, camera in zip(indexed, cameras, strict=True):
        if rng.random() < IN_THE_AIR and min(map(len, indexed[:3])) > LEAST_INK:
            profiles = [lift(indexed[i], views[i], cameras[i]).astype(np.float32) for i in range(3)]
            points = wireframes.wireframe(surface, profiles, rng)
            made.append((ink, wireframes.projected(points, hand.near(camera, rng), rng)))
        else:
            made.append((ink, by_hand(surface, camera, material, rng)))
    return made


def by_hand(surface: Surface, camera: Cameras, material: Material, rng: Generator) -> Ink:
    looseness = rng.uniform(0.1, 1.5)
    seen = hand.remembered(surface.vertices, hand.near(camera, rng), looseness, rng)
    (view,) = depth_maps(replace(surface, vertices=seen), np.eye(3)[None])
    ink = trace(view, rng.uniform(28, 65))
    if len(ink) < LEAST_INK:
        return ink
    ink = _sometimes(
        ink,
        rng,
        (0.45 * looseness, distortions.without_small_marks),
        (0.25 * looseness, distortions.plainer),
        (0.28 * looseness, distortions.single_lines),
        (0.25, distortions.unfinished),
        (0.5 * looseness, distortions.disjointed),
    )
    if rng.random() < 0.22 * looseness:
        doodle = pick(material.doodles, rng)[1] if material.doodles and rng.random() < 0.5 else None
        ink = distortions.embellished(ink, doodle, rng)
    ink = distortions.warp(ink, looseness * rng.uniform(0.4, 0.9), rng)
    return _sometimes(ink, rng, (0.05, distortions.other_pen))


def sketch_pair(ink: Ink, rng: Generator) -> tuple[Ink, Ink]:
    """What a model made from a person's sketch might look like, and the sketch."""
    model = distortions.misproportioned(distortions.solid(ink, rng), 0.6, rng)
    return distortions.warp(model, 0.3, rng), distortions.warp(ink, 0.8, rng)


def sketch(material: Material, rng: Generator) -> tuple[int, Ink]:
    """With its label. There are few, so some are spliced; between kinds, only a teacher can label that."""
    label, ink = pick(material.sketches, rng)
    if rng.random() < 0.25:
        second, other = pick(
            material.sketches if rng.random() < 0.3 else {label: material.sketches[label]}, rng
        )
        label, ink = label if second == label else UNKNOWN, distortions.spliced(ink, other, rng)
    return label, _varied(ink, UNFINISHED, rng)


def doodle(material: Material, rng: Generator) -> tuple[int, Ink]:
    """With its label. Some stop after their first strokes."""
    label, strokes = pick(material.doodles, rng)
    if len(strokes) > 2 and rng.random() < 0.15:
        strokes = strokes[: rng.integers((len(strokes) + 1) // 2, len(strokes))]
    ink = distortions.along([stroke + rng.normal(0, 1.5, 2) for stroke in strokes])
    return label, _varied(ink, 0.1, rng)


def pick[T](groups: Mapping[int, Sequence[T]], rng: Generator) -> tuple[int, T]:
    """A label, and one of its examples."""
    label = list(groups)[rng.integers(len(groups))]
    return label, groups[label][rng.integers(len(groups[label]))]


def _varied(ink: Ink, unfinished: float, rng: Generator) -> Ink:
    ink = _sometimes(
        ink,
        rng,
        (0.15, distortions.without_small_marks),
        (0.2, distortions.solid),
        (unfinished, distortions.unfinished),
        (0.3, distortions.disjointed),
    )
    if rng.random() < 0.6:
        ink = distortions.misproportioned(ink, rng.uniform(0.3, 1.2), rng)
    return _sometimes(distortions.warp(ink, rng.uniform(0.2, 1.7), rng), rng, (0.08, distortions.other_pen))


def _sometimes(ink: Ink, rng: Generator, *changes: tuple[float, Callable[[Ink, Generator], Ink]]) -> Ink:
    for probability, change in changes:
        if rng.random() < probability:
            changed = change(ink, rng)
            ink = changed if len(changed) >= LEAST_INK else ink
    return ink
