"""An endless, seeded supply of fresh training drawings, in records of a fixed layout."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import draw
from sbsr.features.galif import MAP, Descriptor, GalifSettings
from sbsr.render.depth import without_opengl
from sbsr.render.lines import Ink
from sbsr.render.upright import Y_UP
from training import drawings
from training.material import Material
from training.models import UNKNOWN, Source, rivals

Generator = np.random.Generator
RIVALS, VIEWS = 6, 6
GROUPS = [Source.KIT, *[Source.GENERATED] * 3, Source.PART, Source.SKETCH]
"""A group is VIEWS views of RIVALS models. A kit gives way to a generated group where there are none."""
PAIRS = len(GROUPS) * VIEWS * RIVALS
SKETCHES, DOODLES = 232, 120
ROWS = 2 * PAIRS + SKETCHES + DOODLES
"""Indexed views by group, view and rival; a drawing of each of them; then people's sketches and doodles."""
GAIN = 170
"""From the square root of a response to a byte. A line responds with 1, and a crossing with up to 2."""
PICTURE = 128
"""The side of what the teacher is shown."""
DESCRIPTOR = Descriptor(GalifSettings())


class Facts(NamedTuple):
    label: int
    upright: int
    """1 or 0, or UNKNOWN for what has no right way up."""
    number: int
    """Of the model."""


class Record(NamedTuple):
    roots: NDArray[np.uint8]
    """(ROWS, 4, MAP, MAP): the network's inputs, times GAIN."""
    pictures: NDArray[np.uint8]
    """(ROWS, PICTURE, PICTURE), white on black."""
    facts: NDArray[np.int64]
    """(ROWS, 3)"""


Pair = tuple[Ink, Ink, Facts]


class Stream:
    def __init__(self, material: Material) -> None:
        self.material = material

    def __getitem__(self, seed: int) -> Record:
        rng, material = np.random.default_rng(seed), self.material
        with without_opengl():
            pairs = [pair for source in GROUPS for pair in self._group(source, rng)]
        singles = [drawings.sketch(material, rng) for _ in range(SKETCHES)]
        singles += [
            (drawings.doodle if material.doodles else drawings.sketch)(material, rng) for _ in range(DOODLES)
        ]
        indexed, drawn, facts = zip(*pairs, strict=True)
        labels, inks = zip(*singles, strict=True)
        return self.encode([*indexed, *drawn, *inks], [*facts, *facts, *(Facts(n, 1, 0) for n in labels)])

    def encode(self, inks: list[Ink], facts: list[Facts]) -> Record:
        roots = np.empty((len(inks), 4 * MAP, MAP), np.uint8)
        pictures = np.empty((len(inks), PICTURE, PICTURE), np.uint8)
        for ink, row, picture in zip(inks, roots, pictures, strict=True):
            canvas = draw(ink)
            exact = np.sqrt(DESCRIPTOR.responses(canvas)).reshape(-1, MAP)
            # Rounded first as the package's kernel does, or the network would learn from the faintest values.
            step = max(float(exact.max()), 1e-6) / 127
            cv2.convertScaleAbs(cv2.convertScaleAbs(exact, alpha=1 / step), row, GAIN * step)
            # Halving the side would leave a line half as dark.
            cv2.convertScaleAbs(cv2.resize(canvas, picture.shape, interpolation=cv2.INTER_AREA), picture, 450)
        return Record(roots.reshape(-1, 4, MAP, MAP), pictures, np.array(facts, np.int64))

    def _group(self, source: Source, rng: Generator) -> list[Pair]:
        if source == Source.SKETCH:
            return [pair for _ in range(VIEWS) for pair in self._sketch_pairs(rng)]
        if source == Source.KIT and not (self.material.kits or self.material.models):
            source = Source.GENERATED
        cameras = drawings.index_cameras(VIEWS, 0.2 if source == Source.PART else 0.8, rng)
        upright = (cameras[:, 1, Y_UP] > 0.4).astype(int)
        upright[(np.abs(cameras[:, 2, Y_UP]) > 0.99) | (source == Source.PART)] = UNKNOWN
        by_rival = [
            [
                (*pair, Facts(label, up, number))
                for pair, up in zip(
                    drawings.pairs(surface, cameras, self.material, rng), upright, strict=True
                )
            ]
            for surface, label, number in rivals(self.material, source, RIVALS, rng)
        ]
        return [pair for view in zip(*by_rival, strict=True) for pair in view]

    def _sketch_pairs(self, rng: Generator) -> list[Pair]:
        label, _ = drawings.pick(self.material.sketches, rng)
        inks = self.material.sketches[label]
        return [
            (*drawings.sketch_pair(inks[i], rng), Facts(label, 1, -1 - label - len(self.material.names) * i))
            for i in np.resize(rng.permutation(len(inks)), RIVALS).tolist()
        ]
