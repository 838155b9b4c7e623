"""Batches of distorted drawings, as the network's inputs with what it should learn from each."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import draw
from sbsr.features.galif import Descriptor, GalifSettings, mirrored
from sbsr.render.lines import Ink
from training import distortions
from training.drawings import PAIRS, PARTS, renderings, sketch_folders, sketches
from training.shapes import FAMILIES

SKETCHES, WIREFRAMES = 84, 20
GROUPS = {"assemblies": 7, "cc0": 5}
LABELLED_GROUPS, GROUP = 9, 6
PART_GROUP = 18
"""Pairs of views come in groups from one family, so that each has close rivals in its batch."""
VIEW_PAIRS = sum(GROUPS.values()) + PART_GROUP + LABELLED_GROUPS * GROUP
UNKNOWN = -1
MACHINE_PART = "machine part"
"""One category for all of them, so that among parts only the shape counts."""


class Batch(NamedTuple):
    """Rows: VIEW_PAIRS indexed views, as many nearby views drawn loosely, then sketches and wireframes."""

    responses: NDArray[np.float32]
    classes: NDArray[np.int64]
    upright: NDArray[np.int64]
    models: NDArray[np.int64]
    """A number for the model of each pair."""


class Batches:
    def __init__(self, data: Path, cache: Path, held_out: bool) -> None:
        """With `held_out`, nothing of the benchmark's 90 categories is used, nor the CC0 models."""
        folders = {
            n: f for n, f in sketch_folders(data).items() if not (held_out and f.parent.name == "train")
        }
        self.names = [*folders, MACHINE_PART]
        self.sketches = [sketches(folder) for folder in folders.values()]
        self.families = [name for name in folders if name in FAMILIES]
        self.groups = GROUPS.copy()
        if held_out:
            self.groups["assemblies"] += self.groups.pop("cc0")
        self.renderings = {
            name: renderings(name, data, cache) for name in [*self.families, *self.groups, *PARTS]
        }
        self.descriptor = Descriptor(GalifSettings())

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng(step)
        families = [name for name, count in self.groups.items() for _ in range(count)]
        families += [PARTS[step % len(PARTS)]] * PART_GROUP
        families += np.repeat(rng.choice(self.families, LABELLED_GROUPS), GROUP).tolist()
        indexed, nearby, models = zip(*(self._pair(family, rng) for family in families), strict=True)
        others = [self._sketch(rng) for _ in range(SKETCHES)] + [
            self._wireframe(rng) for _ in range(WIREFRAMES)
        ]
        responses, classes, upright = zip(*indexed, *nearby, *others, strict=True)
        return Batch(np.stack(responses), np.array(classes), np.array(upright), np.array(models))

    def _responses(self, ink: Ink, rng: np.random.Generator, turn: float = 0) -> NDArray[np.float32]:
        responses = self.descriptor.responses(draw(ink, turn))
        return mirrored(responses) if rng.random() < 0.5 else responses

    def _pair(self, family: str, rng: np.random.Generator) -> tuple[tuple, tuple, int]:
        views = self.renderings[family]
        i = rng.integers(len(views.indexed))
        name = MACHINE_PART if family in PARTS else family
        label = self.names.index(name) if name in self.names else UNKNOWN
        turn = rng.integers(1, 4) * np.pi / 2 if views.upright[i] and rng.random() < 0.15 else 0
        upright = int(views.upright[i] and not turn)
        if family in ("assemblies", *PARTS) or (not upright and not turn and i % PAIRS == 1):  # from above
            upright, turn = UNKNOWN, rng.integers(4) * np.pi / 2
        ink = views.nearby[i]
        if rng.random() < 0.15:
            ink = distortions.plainer(ink, rng)
        if rng.random() < 0.45:
            ink = distortions.unfinished(ink, rng)
        ink = distortions.warp(ink, rng.uniform(0.2, 0.8), rng)
        if rng.random() < 0.12:
            ink = distortions.other_pen(ink, rng)
        kept = distortions.warp(views.indexed[i], 0.15, rng) if rng.random() < 0.5 else views.indexed[i]
        return (
            (self._responses(kept, rng, turn), label, upright),
            (self._responses(ink, rng, turn), label, upright),
            list(self.renderings).index(family) * 10_000 + i // PAIRS,
        )

    def _sketch(self, rng: np.random.Generator) -> tuple[NDArray[np.float32], int, int]:
        label = rng.integers(len(self.sketches))
        ink = self.sketches[label][rng.integers(len(self.sketches[label]))]
        if rng.random() < 0.2:
            ink = distortions.solid(ink, rng)
        if rng.random() < 0.3:
            ink = distortions.unfinished(ink, rng)
        ink = distortions.warp(ink, rng.uniform(0.4, 1.7), rng)
        if rng.random() < 0.08:
            ink = distortions.other_pen(ink, rng)
        turn = rng.integers(1, 4) * np.pi / 2 if rng.random() < 0.12 else 0
        return self._responses(ink, rng, turn), label, int(not turn)

    def _wireframe(self, rng: np.random.Generator) -> tuple[NDArray[np.float32], int, int]:
        family = self.families[rng.integers(len(self.families))]
        wireframes = self.renderings[family].wireframes
        ink = distortions.seen_through(wireframes[rng.integers(len(wireframes))], rng)
        return self._responses(distortions.warp(ink, 0.6, rng), rng), self.names.index(family), UNKNOWN
