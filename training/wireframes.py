"""A model as people draw it in the air: profiles and cross-sections, with nothing hidden."""

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import project
from sbsr.render.lines import Ink
from sbsr.render.skin import skinned
from sbsr.render.surface import Surface
from training import hand

Points = NDArray[np.float32]
Generator = np.random.Generator
DENSITY = 130
"""Points in a unit of length. A model's diameter of 2 then leaves no gaps in a drawing."""


def section(surface: Surface, axis: int, level: float) -> Points:
    """Points along the curves in which the surface crosses a plane."""
    heights = surface.vertices[:, axis] - np.float32(level)
    above = (heights > 0)[surface.faces]
    crossed = above != np.roll(above, -1, axis=1)  # A triangle has two such edges, or none.
    first, second = surface.faces[crossed], np.roll(surface.faces, -1, axis=1)[crossed]
    shares = (heights[first] / (heights[first] - heights[second]))[:, None]
    ends = surface.vertices[first] * (1 - shares) + surface.vertices[second] * shares
    starts, spans = ends[::2], ends[1::2] - ends[::2]
    steps = np.ceil(DENSITY * np.linalg.norm(spans, axis=1)).astype(np.intp)
    segment = np.repeat(np.arange(len(steps)), steps)
    along = (np.arange(len(segment)) - (steps.cumsum() - steps)[segment]) / steps[segment]
    return (starts[segment] + along[:, None] * spans[segment]).astype(np.float32)


def wireframe(surface: Surface, profiles: list[Points], rng: Generator) -> Points:
    """Some of the `profiles`, which are the lines of views in 3D, and a few runs of sections. All wobble."""
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    curves = [profiles[i] for i in rng.permutation(len(profiles))[: rng.integers(1, 4)]]
    for axis in rng.permutation(3)[: rng.integers(4)]:
        count = rng.choice([1, 1, 2, 3, 5, 8])
        for place in (np.arange(count) + rng.normal(0.5, 0.12, count)) / count:
            curves.append(section(surface, axis, low[axis] + place * (high[axis] - low[axis])))
    shake = rng.uniform(0, 0.012)
    points = np.concatenate([curve + rng.normal(0, shake, 3).astype(np.float32) for curve in curves])
    waves = np.sin(points @ rng.normal(0, 3.3, (3, 3)) + rng.uniform(0, 7, 3))
    drawn = waves.sum(axis=1) < max(rng.uniform(1.2, 5), np.median(waves.sum(axis=1)) + 1e-6)
    return hand.reproportioned((points + waves * rng.uniform(0, 0.035))[drawn], 0.7, rng)


def projected(points: Points, camera: NDArray[np.float64], rng: Generator) -> Ink:
    """In either of the two ways in which `fast` shows a 3D sketch to the network."""
    return (project if rng.random() < 0.5 else skinned)(points, camera.astype(np.float32))
