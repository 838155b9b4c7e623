"""Drawings as bags of visual words, compared by the cosine of their weighted counts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.canvas import draw
from sbsr.features.galif import Descriptor, GalifSettings
from sbsr.features.postings import MAX_VIEWS, Postings, Similarities, invert
from sbsr.features.vocabulary import Vocabulary, compile_words
from sbsr.features.weighting import WEIGHTINGS
from sbsr.methods.galif.recipe import GalifRecipe, Local
from sbsr.methods.stored import Arrays, array
from sbsr.render.lines import Ink

Floats = NDArray[np.float32]
COLUMN_SHARE = 0.07
"""A word found in more than this share of views is scored as a column. Lower is larger and no faster."""
FEATURES_PER_DRAWING = 250
"""That k-means sees. With 4,000 drawings they make the paper's million."""


class BagSegment(NamedTuple):
    postings: Postings
    norms: Floats
    """(models, views): one over the length of each view's weighted vector."""


class Bags:
    key = "counts"

    def __init__(self, recipe: GalifRecipe, descriptor: Local, assets: Arrays) -> None:
        self._descriptor = descriptor
        self._bank = Descriptor(descriptor).kernel if isinstance(descriptor, GalifSettings) else None
        array(assets, "words", np.float32, recipe.words, descriptor.length)
        self._vocabulary = Vocabulary(assets, recipe.reach)
        self._by_count = WEIGHTINGS[recipe.weighting].by_count
        self._idf = array(assets, "idf", np.float32, recipe.words)
        self._dense = int(array(assets, "dense", np.int32, 1).clip(0, recipe.words)[0])

    def encode(self, ink: Ink) -> NDArray[np.uint8]:
        if self._bank is None:
            return np.minimum(self._vocabulary.counts(_extractor(self._descriptor)(ink)), 255).astype(
                np.uint8
            )
        counts = np.empty(self._vocabulary.size, np.uint8)
        kernels.count_words(self._bank, self._vocabulary.kernel, ink, counts)
        return counts

    def pack(self, models: Sequence[NDArray[np.uint8]]) -> dict[str, NDArray[Any]]:
        squares = self._by_count**2
        lengths = np.sqrt([(squares.take(counts) * self._idf**2).sum(axis=1) for counts in models])
        norms = 1 / np.maximum(lengths, np.float32(1e-9))
        return invert(np.concatenate(models), self._dense) | {"norms": norms}

    def load(self, arrays: Arrays, rows: int, views: int) -> BagSegment:
        postings, norms = Postings(arrays), array(arrays, "norms", np.float32, rows, views)
        fits = norms.size <= postings.capacity <= MAX_VIEWS
        if not fits or (postings.words, postings.dense) != (len(self._idf), self._dense):
            raise ValueError("they do not fit the vocabulary")
        return BagSegment(postings, norms)

    def unpack(self, segment: BagSegment, rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        distinct, places = np.unique(rows, return_inverse=True)
        views = distinct[:, None] * segment.norms.shape[1] + np.arange(segment.norms.shape[1])
        return segment.postings.counts(views.ravel()).reshape(*views.shape, len(self._idf))[places]

    def similarities(self, counts: NDArray[np.uint8], segments: Sequence[BagSegment]) -> list[Similarities]:
        words = np.flatnonzero(counts)
        vector = self._by_count[counts[words]] * self._idf[words]
        weights = vector * self._idf[words] / max(np.sqrt(vector @ vector), np.float32(1e-9))
        order = np.lexsort((-weights, words >= self._dense))
        terms = words[order].astype(np.int32), weights[order], self._by_count
        return [postings.score(*terms, norms) for postings, norms in segments]


def train_words(drawings: Sequence[Ink], recipe: GalifRecipe, descriptor: Local) -> dict[str, NDArray[Any]]:
    """The assets of `Bags`: k-means centres, the most frequent first, and their weights."""
    from sbsr.features.kmeans import kmeans

    features, rng = _extractor(descriptor), np.random.default_rng(recipe.seed)
    share = max(FEATURES_PER_DRAWING, 40 * recipe.words // len(drawings))
    sample = np.concatenate([rows[rng.permutation(len(rows))[:share]] for rows in map(features, drawings)])
    words = kmeans(sample, recipe.words, recipe.seed)
    vocabulary = Vocabulary(compile_words(words))
    counts = np.array([vocabulary.counts(features(ink)).astype(np.uint16) for ink in drawings])
    shares = np.count_nonzero(counts, axis=0) / len(counts)
    order = np.argsort(-shares, kind="stable")
    return compile_words(words[order]) | {
        "idf": WEIGHTINGS[recipe.weighting].by_word(counts)[order].astype(np.float32),
        "dense": np.array([np.count_nonzero(shares > COLUMN_SHARE)], np.int32),
    }


def _extractor(descriptor: Local) -> Callable[[Ink], Floats]:
    if isinstance(descriptor, GalifSettings):
        bank = Descriptor(descriptor)
        return lambda ink: bank.features(bank.responses(draw(ink)))
    return lambda ink: descriptor.features(draw(ink))
