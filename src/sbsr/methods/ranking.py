"""Choosing the best models across segments, the same way however they are divided among them."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.contract import Shelf

Positions = NDArray[np.int64]


def best(scores: NDArray[np.floating[Any]], k: int) -> Positions:
    """The positions of the `k` highest scores, in ascending position. Of equals, the earliest are taken."""
    if k >= len(scores):
        return np.arange(len(scores))
    cut = np.partition(scores, -k)[-k]
    chosen = np.flatnonzero(scores >= cut)
    if len(chosen) > k:
        chosen = np.delete(chosen, np.flatnonzero(scores[chosen] == cut)[k - len(chosen) :])
    return chosen


def ranked(scores: NDArray[np.floating[Any]], k: int) -> Positions:
    """The same positions, best first."""
    chosen = best(scores, k)
    return chosen[np.argsort(-scores[chosen], kind="stable")]


def row_maxima(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    # Several times faster than max(axis=1) on short rows.
    return np.maximum.reduceat(scores.ravel(), np.arange(0, scores.size, scores.shape[1]))


class Lineup:
    """Numbers the rows of all shelves in one run."""

    def __init__(self, shelves: Sequence[Shelf[Any]]) -> None:
        self._shelves = shelves
        self._starts = np.array([0, *accumulate(len(shelf.live) for shelf in shelves)])

    def eligible(self) -> Positions:
        return np.flatnonzero(np.concatenate([shelf.eligible for shelf in self._shelves]))

    def split(self, positions: Positions) -> list[tuple[Any, Positions]]:
        """Ascending positions as each shelf's table and rows."""
        spans = pairwise(positions.searchsorted(self._starts).tolist())
        return [
            (shelf.table, positions[first:last] - start)
            for shelf, start, (first, last) in zip(self._shelves, self._starts, spans, strict=False)
            if first < last
        ]

    def locate(self, positions: Positions) -> list[tuple[int, int]]:
        """The shelf and row of each position."""
        shelves = self._starts.searchsorted(positions, side="right") - 1
        return list(zip(shelves.tolist(), (positions - self._starts[shelves]).tolist(), strict=True))
