"""The weight of a word in a drawing (Eitz et al. 2012, section 4.6): one factor by count, one by word."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.features.vocabulary import inverse_frequencies

COUNTS = np.arange(256, dtype=np.float32)


class Weighting(NamedTuple):
    by_count: NDArray[np.float32]
    by_word: Callable[[NDArray[Any]], NDArray[np.floating[Any]]]
    """From the word counts (drawings, words) of the training drawings."""


def _by_occurrences(counts: NDArray[Any]) -> NDArray[np.float64]:
    """ln(N / f), where f counts every occurrence. It is negative for the commonest words."""
    return np.asarray(np.log(len(counts) / np.maximum(counts.sum(axis=0), 1)))


def _by_drawings(counts: NDArray[Any]) -> NDArray[np.float64]:
    """ln(N / df), as Sivic and Zisserman have it."""
    return _by_occurrences(counts > 0)


def _equal(counts: NDArray[Any]) -> NDArray[np.float64]:
    return np.ones(counts.shape[1])


# The paper divides counts by their total, which a cosine cancels.
WEIGHTINGS = {
    "sqrt-tf-idf": Weighting(np.sqrt(COUNTS), inverse_frequencies),
    "printed": Weighting(COUNTS, _by_occurrences),
    "tf-idf": Weighting(COUNTS, _by_drawings),
    "tf": Weighting(COUNTS, _equal),
    "constant": Weighting(np.sign(COUNTS), _equal),
}
