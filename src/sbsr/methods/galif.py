"""The method `galif`: Eitz et al. 2012, a bag of GALIF words for each of many views."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.features.canvas import draw, ink_of
from sbsr.features.galif import Descriptor, GalifSettings
from sbsr.features.postings import MAX_VIEWS, Postings, invert
from sbsr.features.vocabulary import Vocabulary, compile_words, inverse_frequencies
from sbsr.inputs.meshes import Geometry
from sbsr.inputs.sketches import Sketch
from sbsr.methods.contract import Arrays, Description, Match, Method, Query, Shelf, Signature
from sbsr.methods.ranking import Lineup, ranked, row_maxima
from sbsr.methods.stored import array, checking, shipped_arrays
from sbsr.render.depth import depth_maps
from sbsr.render.lines import Ink, line_drawings
from sbsr.render.surface import prepare
from sbsr.render.views import View, orbit, uniform_cameras

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D

Floats = NDArray[np.float32]
BY_COUNT = np.sqrt(np.arange(256, dtype=np.float32))
COLUMN_SHARE = 0.09
"""A word found in more than this share of views is faster to score as a column than as a list."""
EXAMPLE_VIEWS = 12
"""How many of an example model's views are searched for."""


@dataclass(frozen=True)
class GalifRecipe:
    """The paper's parameters, by default at its best values."""

    descriptor: GalifSettings = field(default_factory=GalifSettings)
    views: int = 102
    """Evenly spread directions, each with a random up vector."""
    words: int = 2500
    crease_degrees: float = 40.0
    """Folds sharper than this are drawn, beside the contours and boundaries. 180 leaves them out."""
    seed: int = 0
    """For the views and for k-means."""

    def __post_init__(self) -> None:
        if not (0 < self.views <= 2048 and 0 < self.words <= 65536 and 0 < self.crease_degrees <= 180):
            raise UsageError("give 1 to 2,048 views, 1 to 65,536 words, and a crease of up to 180 degrees")


class GalifTable(NamedTuple):
    postings: Postings
    norms: Floats
    """(models, views): one over the length of each view's tf-idf vector."""


class Galif(Method[GalifTable]):
    """Views are compared by the cosine of their sqrt(tf) x idf vectors; a model scores as its best view."""

    name = "galif"

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("recipe and vocabulary"):
            self.settings = GalifRecipe(**{**recipe, "descriptor": GalifSettings(**recipe["descriptor"])})
            self._descriptor = Descriptor(self.settings.descriptor)
            array(assets, "words", np.float32, self.settings.words, self.settings.descriptor.length)
            self._vocabulary = Vocabulary(assets)
            self._idf = array(assets, "idf", np.float32, self.settings.words)
            self._dense = int(array(assets, "dense", np.int32, 1).clip(0, self.settings.words)[0])
            self._cameras = array(assets, "cameras", np.float64, self.settings.views, 3, 3)
        self.segment_rows = MAX_VIEWS // self.settings.views

    @classmethod
    def shipped(cls) -> Self:
        return cls(asdict(GalifRecipe()), shipped_arrays("galif"))

    @classmethod
    def trained(cls, drawings: Iterable[Ink], recipe: GalifRecipe | None = None) -> Self:
        """A method whose words and idf come from some drawings; a few thousand are plenty."""
        from sbsr.features.kmeans import MAX_FEATURES, kmeans

        recipe, drawings = recipe or GalifRecipe(), list(drawings)
        if not drawings:
            raise UsageError("there are no drawings to train a vocabulary on")
        descriptor, rng = Descriptor(recipe.descriptor), np.random.default_rng(recipe.seed)

        def features() -> Iterator[Floats]:
            return (descriptor.features(descriptor.responses(draw(ink))) for ink in drawings)

        share = MAX_FEATURES // len(drawings) + 1
        sample = np.concatenate([rows[rng.permutation(len(rows))[:share]] for rows in features()])
        words = kmeans(sample, recipe.words, recipe.seed)
        vocabulary = Vocabulary(compile_words(words))
        present = np.array([vocabulary.counts(rows) > 0 for rows in features()])
        idf = inverse_frequencies(present)
        order = idf.argsort(kind="stable")
        assets = compile_words(words[order]) | {
            "idf": idf[order],
            "dense": np.array([np.count_nonzero(present.mean(axis=0) > COLUMN_SHARE)], np.int32),
            "cameras": uniform_cameras(recipe.views, recipe.seed),
        }
        return cls(asdict(recipe), assets)

    def word_counts(self, ink: Ink) -> NDArray[np.uint8]:
        features = self._descriptor.features(self._descriptor.responses(draw(ink)))
        return np.minimum(self._vocabulary.counts(features), 255).astype(np.uint8)

    def describe(self, model: Geometry | Sketch3D) -> Description:
        from sbsr.render.pictures import thumbnail

        if not isinstance(model, Geometry):
            raise UsageError("a galif index takes no 3D sketches; use the method fast or shape-histogram")
        surface = prepare(model)
        drawings = line_drawings(surface, self._cameras, self.settings.crease_degrees)
        counts = np.array([self.word_counts(ink) for ink in drawings])
        (portrait,) = depth_maps(surface, orbit([30], [20]))
        return Description({"counts": counts}, thumbnail(portrait))

    def pack(self, signatures: Sequence[Signature]) -> Arrays:
        lengths = np.sqrt([(signature["counts"] * self._idf**2).sum(axis=1) for signature in signatures])
        counts = np.concatenate([signature["counts"] for signature in signatures])
        return invert(counts, self._dense) | {"norms": 1 / np.maximum(lengths, np.float32(1e-9))}

    def load(self, arrays: Arrays, rows: int) -> GalifTable:
        with checking("postings"):
            postings, norms = Postings(arrays), array(arrays, "norms", np.float32, rows, self.settings.views)
            fits = norms.size <= postings.capacity <= MAX_VIEWS
            if not fits or (postings.words, postings.dense) != (self.settings.words, self._dense):
                raise ValueError("they do not fit the vocabulary")
        return GalifTable(postings, norms)

    def unpack(self, table: GalifTable, rows: Sequence[int]) -> list[Signature]:
        distinct, places = np.unique(np.asarray(rows, np.intp), return_inverse=True)
        views = distinct[:, None] * self.settings.views + np.arange(self.settings.views)
        counts = table.postings.counts(views.ravel()).reshape(*views.shape, self.settings.words)
        return [{"counts": counts[place]} for place in places]

    def rank(self, query: Query, shelves: Sequence[Shelf[GalifTable]], k: int) -> list[Match]:
        if isinstance(query, Sketch):
            histograms = [self.word_counts(ink_of(query.pixels))]
        elif isinstance(query, Mapping):
            histograms = list(query["counts"][:EXAMPLE_VIEWS])
        else:
            raise UsageError("a galif index takes no 3D sketches; use the method fast or shape-histogram")
        if not shelves:
            return []
        lineup = Lineup(shelves)
        eligible = lineup.eligible()
        cosines = [self._cosines(counts, shelves) for counts in histograms]
        scores = np.mean([np.concatenate([row_maxima(part) for part in parts]) for parts in cosines], axis=0)
        hits = eligible[ranked(scores[eligible], k)]
        return [
            Match(shelf, row, score, self._views[cosines[0][shelf][row].argmax()])
            for (shelf, row), score in zip(lineup.locate(hits), scores[hits].tolist(), strict=True)
        ]

    def _cosines(self, counts: NDArray[np.uint8], shelves: Sequence[Shelf[GalifTable]]) -> list[Floats]:
        """For each shelf, (models, views)."""
        words = np.flatnonzero(counts)
        vector = BY_COUNT[counts[words]] * self._idf[words]
        weights = vector * self._idf[words] / max(np.sqrt(vector @ vector), np.float32(1e-9))
        order = np.lexsort((-weights, words >= self._dense))
        terms = words[order].astype(np.int32), weights[order], BY_COUNT
        tables = (shelf.table for shelf in shelves)
        return [
            postings.score(*terms)[: norms.size].reshape(norms.shape) * norms for postings, norms in tables
        ]

    @cached_property
    def _views(self) -> list[View]:
        return [View.from_camera(camera) for camera in self._cameras]
