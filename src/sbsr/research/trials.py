"""Scores for recipes. Renderings and results are saved as they are made, so a stopped run resumes."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.evaluation import Scores, score_each
from sbsr.inputs.meshes import FileEntry, read_geometry
from sbsr.inputs.sketches import Sketch
from sbsr.methods.candidates import Candidates, top_k
from sbsr.methods.contract import Query
from sbsr.methods.galif import Galif, GalifRecipe
from sbsr.methods.galif.viewer import Viewer, viewer_assets
from sbsr.render.lines import Ink
from sbsr.render.surface import prepare
from sbsr.research.dataset import Dataset, fingerprint

type Saved = dict[str, NDArray[Any]]
STEPS = 120
"""Saved ink is in whole 120ths, which hold the tracer's halves, quarters, sixths and twentieths exactly."""


@dataclass(frozen=True)
class Trial:
    measures: NDArray[np.float64]
    """For each sketch, as `score_each` gives them."""
    views: float
    """The mean number kept of a model."""

    @property
    def scores(self) -> Scores:
        return Scores.mean(self.measures)


class Trials:
    """Each trial trains a vocabulary on the dataset's own views, and ranks in memory as an index would."""

    def __init__(self, dataset: Dataset, folder: Path) -> None:
        self.dataset, self._folder = dataset, folder

    def run(self, recipe: GalifRecipe, ink_kept: float = 1.0) -> Trial:
        """With `ink_kept` below 1, each sketch is cut along a random line, and only that share is used."""
        name = fingerprint([*self.dataset.models.items(), *self.dataset.sketches.items()], recipe, ink_kept)
        saved = _kept(self._folder / "trials" / f"{name}.npz", partial(self._measure, recipe, ink_kept))
        return Trial(saved["measures"], float(saved["views"]))

    def _measure(self, recipe: GalifRecipe, ink_kept: float) -> Saved:
        renderings = [self._rendering(file, recipe) for file in self.dataset.models]
        rng, share = np.random.default_rng(recipe.seed), -(-recipe.training_drawings // len(renderings))
        sample = (
            ink for saved in renderings for ink in _inks(saved, rng.permutation(len(saved["poses"]))[:share])
        )
        method = Galif.trained(sample, recipe)

        segments, masks = [], []
        for first in range(0, len(renderings), method.segment_rows):
            signatures = [
                method.encode_views(saved["poses"], _inks(saved, np.arange(len(saved["poses"]))))
                for saved in renderings[first : first + method.segment_rows]
            ]
            segments.append(method.load(method.pack(signatures), len(signatures)))
            masks.append(np.ones(len(signatures), bool))

        candidates, labels = Candidates(segments, masks), np.array(list(self.dataset.models.values()))
        relevance = []
        for number, (sketch, label) in enumerate(
            zip(self._sketches, self.dataset.sketches.values(), strict=True)
        ):
            scores = method.search(Query(part_of(sketch, ink_kept, number)), candidates).values
            relevance.append(labels[top_k(scores.astype(np.float32), len(labels))] == label)
        return {
            "measures": score_each(relevance),
            "views": np.asarray(np.mean([len(saved["poses"]) for saved in renderings])),
        }

    def _rendering(self, file: FileEntry, recipe: GalifRecipe) -> Saved:
        name = fingerprint(
            file, recipe.views, recipe.selection, recipe.lines, recipe.crease_degrees, recipe.seed
        )
        return _kept(self._folder / "renderings" / f"{name}.npz", partial(_render, file, recipe))

    @cached_property
    def _sketches(self) -> list[Sketch]:
        return [Sketch.from_file(file.path) for file in self.dataset.sketches]


def part_of(sketch: Sketch, share: float, seed: int) -> Sketch:
    """The ink on one side of a straight cut in a random direction."""
    if share >= 1:
        return sketch
    y, x = np.nonzero(sketch.pixels < 255)
    erased = np.argsort(np.random.default_rng(seed).normal(size=2) @ [x, y])[round(share * len(x)) :]
    pixels = sketch.pixels.copy()
    pixels[y[erased], x[erased]] = 255
    return Sketch(pixels)


def _render(file: FileEntry, recipe: GalifRecipe) -> Saved:
    viewer, surface = Viewer(recipe, viewer_assets(recipe)), prepare(read_geometry(file.path))
    poses = viewer.poses(surface)
    inks = list(viewer.drawings(surface, poses))
    points = np.rint(np.concatenate(inks) * STEPS).astype(np.int16)
    return {"poses": poses, "points": points, "ends": np.cumsum([0, *map(len, inks)])}


def _inks(saved: Saved, views: NDArray[np.intp]) -> Iterator[Ink]:
    spans = list(pairwise(saved["ends"].tolist()))
    return (np.divide(saved["points"][slice(*spans[view])], STEPS, dtype=np.float32) for view in views)


def _kept(path: Path, make: Callable[[], Saved]) -> Saved:
    """Arrays from a file, which is made first if need be. It appears whole or not at all."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.npz")
        arrays: dict[str, Any] = make()
        np.savez(draft, **arrays)
        draft.replace(path)
    with np.load(path) as saved:
        return dict(saved)
