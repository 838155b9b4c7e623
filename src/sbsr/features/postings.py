"""The inverted index over the views of one segment."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels

MAX_VIEWS = 2**16
NIBBLE = 15


class Similarities(NamedTuple):
    models: NDArray[np.float32]
    """The highest of each model's views."""
    views: NDArray[np.integer[Any]]
    """The view that has it."""


def invert(counts: NDArray[np.uint8], dense: int) -> dict[str, NDArray[Any]]:
    """Postings from word counts (views, words), with at most 65,536 views.

    Each of the first `dense` words, the frequent ones, is a column of 4-bit counts. The other words, and
    counts above 15, are lists of views.
    """
    views, words = counts.shape
    quarter = -(-views // 128) * 32
    nibbles = np.empty((dense, quarter), np.uint16)
    listed_views, listed_counts, lengths = [], [], [np.zeros(1, np.intp)]
    for first in range(0, words, 64):
        block = np.zeros((min(64, words - first), 4 * quarter), np.uint8)
        block[:, :views] = counts[:, first : first + 64].T
        columns = block[: max(0, dense - first)]
        small = np.where(columns <= NIBBLE, columns, 0)
        columns -= small
        a, b, c, d = small.reshape(-1, 4, quarter).astype(np.uint16).swapaxes(0, 1)
        nibbles[first : first + 64] = a | b << 4 | c << 8 | d << 12
        word, view = block.nonzero()
        listed_views.append(view.astype(np.uint16))
        listed_counts.append(block[word, view])
        lengths.append(np.bincount(word, minlength=len(block)))
    return {
        "nibbles": nibbles,
        "starts": np.concatenate(lengths).cumsum().astype(np.uint32),
        "views": np.concatenate(listed_views),
        "counts": np.concatenate(listed_counts),
    }


class Postings:
    """Searches the arrays that `invert` makes."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = [arrays[name] for name in ("nibbles", "starts", "views", "counts")]
        self._scorer = kernels.Scorer(*self._arrays)
        self.dense, self._quarter = arrays["nibbles"].shape
        self.capacity = 4 * self._quarter
        self.words = len(arrays["starts"]) - 1

    def score(
        self,
        words: NDArray[np.int32],
        weights: NDArray[np.float32],
        by_count: NDArray[np.float32],
        norms: NDArray[np.float32],
    ) -> Similarities:
        """A view scores its norm times the sum of each word's weight times `by_count[its count there]`.

        Words with columns must come first. Their terms are rounded to 8 bits in groups of 32, which is
        most precise with the words in order of weight.
        """
        maxima, best = np.empty(len(norms), np.float32), np.empty(len(norms), np.int32)
        self._scorer.score(words, weights, by_count, norms, maxima, best)
        return Similarities(maxima, best)

    def counts(self, views: NDArray[np.intp]) -> NDArray[np.uint8]:
        """The word counts (views, words) of some distinct views."""
        nibbles, starts, listed_views, listed_counts = self._arrays
        counts = np.zeros((len(views), self.words), np.uint8)
        shifts = (4 * (views // self._quarter)).astype(np.uint16)
        for word, column in enumerate(nibbles):
            counts[:, word] = column[views % self._quarter] >> shifts & NIBBLE
        places = np.full(MAX_VIEWS, -1, np.int32)
        places[views] = np.arange(len(views))
        wanted = np.flatnonzero(places[listed_views] >= 0)
        words = (starts.searchsorted(wanted, side="right") - 1).clip(0, self.words - 1)
        counts[places[listed_views[wanted]], words] = listed_counts[wanted]
        return counts
