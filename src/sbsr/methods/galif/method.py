"""Views of each model, each encoded on its own. A model scores as its best view."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.features.canvas import ink_of
from sbsr.features.postings import MAX_VIEWS, Similarities
from sbsr.inputs.meshes import Geometry
from sbsr.inputs.sketches import Sketch
from sbsr.methods.candidates import Candidates, Positions
from sbsr.methods.confidence import Calibration
from sbsr.methods.contract import Description, Method, Query, Scores, Signature
from sbsr.methods.galif.bags import Bags, train_words
from sbsr.methods.galif.recipe import GalifRecipe, Global
from sbsr.methods.galif.viewer import Viewer, sample_drawings, viewer_assets
from sbsr.methods.galif.wholes import Wholes
from sbsr.methods.stored import Arrays, array, checking, shipped_arrays
from sbsr.render.lines import Ink
from sbsr.render.surface import prepare
from sbsr.render.views import View

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D

EXAMPLE_VIEWS = 12
"""How many of an example model's views are searched for. Each costs a scan of the index."""
VOCABULARY_SETTINGS = ("descriptor", "words", "weighting")
"""Those that a vocabulary is made for, and that set the scale of a score."""
CONFIDENCE = Calibration(0.53, 13.0)
"""With their defaults: about the share of training sketches whose best score on SHREC'13 is lower."""


class Scorer(Protocol):
    """Encodes a drawing as one row, and compares it with the rows of many views. A row of zeros is blank."""

    key: str
    """Under which a signature holds its rows (views, length)."""

    def encode(self, ink: Ink) -> NDArray[Any]: ...
    def pack(self, models: Sequence[NDArray[Any]]) -> dict[str, NDArray[Any]]: ...
    def load(self, arrays: Arrays, rows: int, views: int) -> Any: ...
    def unpack(self, segment: Any, rows: NDArray[np.intp]) -> NDArray[Any]: ...
    def similarities(self, row: NDArray[Any], segments: Sequence[Any], /) -> list[Similarities]: ...


class GalifSegment(NamedTuple):
    views: Any
    """As the scorer loaded them."""
    poses: NDArray[np.uint16]
    """(models, views): the camera of each."""


class Galif(Method[GalifSegment]):
    name = "galif"

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("recipe and vocabulary"):
            self.settings = GalifRecipe.from_json(recipe)
            self._viewer = Viewer(self.settings, assets)
            descriptor = self.settings.descriptor
            self._scorer: Scorer = (
                Wholes(descriptor)
                if isinstance(descriptor, Global)
                else Bags(self.settings, descriptor, assets)
            )
        self._calibrated = all(
            getattr(self.settings, name) == getattr(GalifRecipe(), name) for name in VOCABULARY_SETTINGS
        )
        self.segment_rows = MAX_VIEWS // self._viewer.slots

    @classmethod
    def shipped(cls) -> Self:
        return cls(GalifRecipe().to_json(), shipped_arrays("galif"))

    @classmethod
    def from_recipe(cls, recipe: GalifRecipe) -> Self:
        """A method that needs no training: with a global descriptor, or one that the shipped words fit."""
        if isinstance(recipe.descriptor, Global):
            return cls(recipe.to_json(), viewer_assets(recipe))
        for name in VOCABULARY_SETTINGS:
            if getattr(recipe, name) != getattr(GalifRecipe(), name):
                raise UsageError(f"the shipped vocabulary fits only the default {name}; use Galif.trained_on")
        return cls(recipe.to_json(), shipped_arrays("galif") | viewer_assets(recipe))

    @classmethod
    def trained(cls, drawings: Iterable[Ink], recipe: GalifRecipe | None = None) -> Self:
        """A method whose words and their weights come from some drawings; a few thousand are plenty."""
        recipe = recipe or GalifRecipe()
        if isinstance(recipe.descriptor, Global):
            return cls.from_recipe(recipe)
        if not (drawings := list(drawings)):
            raise UsageError("there are no drawings to train a vocabulary on")
        return cls(recipe.to_json(), train_words(drawings, recipe, recipe.descriptor) | viewer_assets(recipe))

    @classmethod
    def trained_on(
        cls,
        models: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        recipe: GalifRecipe | None = None,
    ) -> Self:
        """`trained` on views of the meshes in some folders or files."""
        recipe = recipe or GalifRecipe()
        sources = [models] if isinstance(models, str | os.PathLike) else list(models)
        return cls.trained(
            [] if isinstance(recipe.descriptor, Global) else sample_drawings(sources, recipe), recipe
        )

    def word_counts(self, ink: Ink) -> NDArray[np.uint8]:
        if not isinstance(self._scorer, Bags):
            raise UsageError("a global descriptor has no words; use a recipe with a local one")
        return self._scorer.encode(ink)

    def encode_views(self, poses: NDArray[np.intp], drawings: Iterable[Ink]) -> Signature:
        """From the views that the recipe's `Viewer` keeps of a model."""
        rows, spare = (
            np.array([self._scorer.encode(ink) for ink in drawings]),
            self._viewer.slots - len(poses),
        )
        return {
            self._scorer.key: np.pad(rows, ((0, spare), (0, 0))),
            "poses": np.pad(poses, (0, spare), "edge").astype(np.uint16),
        }

    def describe(self, model: Geometry | Sketch3D) -> Description:
        from sbsr.render.thumbnails import model_thumbnail

        assert isinstance(model, Geometry)
        surface = prepare(model)
        poses = self._viewer.poses(surface)
        signature = self.encode_views(poses, self._viewer.drawings(surface, poses))
        return Description(signature, model_thumbnail(model, surface))

    def pack(self, signatures: Sequence[Signature]) -> Arrays:
        arrays = self._scorer.pack([signature[self._scorer.key] for signature in signatures])
        if self._viewer.selects:
            arrays["poses"] = np.stack([signature["poses"] for signature in signatures])
        return arrays

    def load(self, arrays: Arrays, rows: int) -> GalifSegment:
        slots = self._viewer.slots
        with checking("views"):
            if self._viewer.selects:
                poses = array(arrays, "poses", np.uint16, rows, slots)
            else:
                poses = np.broadcast_to(np.arange(slots, dtype=np.uint16), (rows, slots))
            return GalifSegment(self._scorer.load(arrays, rows, slots), poses)

    def unpack(self, data: GalifSegment, rows: Sequence[int]) -> list[Signature]:
        chosen = np.asarray(rows, np.intp)
        models = zip(self._scorer.unpack(data.views, chosen), data.poses[chosen], strict=True)
        return [{self._scorer.key: views, "poses": poses} for views, poses in models]

    def search(self, query: Query, candidates: Candidates[GalifSegment]) -> Scores:
        if isinstance(query.content, Sketch):
            wanted = [self._scorer.encode(ink_of(query.content.pixels))]
        else:
            assert isinstance(query.content, Mapping)
            rows = query.content[self._scorer.key]
            wanted = [row for row in rows if row.any()][:EXAMPLE_VIEWS] or [rows[0]]
        segments = candidates.segments
        by_view = [self._scorer.similarities(row, [segment.views for segment in segments]) for row in wanted]

        def views(positions: Positions) -> list[View]:
            poses = [
                segments[number].poses.item(row, by_view[0][number].views.item(row))
                for number, row in candidates.places[positions].tolist()
            ]
            return [self._views[pose % len(self._views)] for pose in poses]  # Even if damaged.

        each = [candidates.select([segment.models for segment in found]) for found in by_view]
        scores = each[0] if len(each) == 1 else np.mean(each, axis=0)
        return Scores(scores, views, (lambda at: CONFIDENCE(scores[at])) if self._calibrated else None)

    @cached_property
    def _views(self) -> list[View]:
        return [View.from_camera(camera) for camera in self._viewer.cameras]
