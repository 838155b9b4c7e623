"""Choosing the best models across segments, the same way however they are divided among them."""

from collections.abc import Iterable, Sequence
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.methods.contract import Match, Shelf, Table
from sbsr.render.views import View

Positions = NDArray[np.int64]


def ranked(scores: NDArray[np.float32], k: int) -> Positions:
    """The positions of the `k` highest scores, best first. Of equals, the earliest leads."""
    positions = np.empty(min(k, len(scores)), np.int64)
    kernels.choose(scores, positions)
    return positions


class Lineup(Generic[Table]):
    """The eligible rows of all shelves, in one run."""

    def __init__(self, shelves: Sequence[Shelf[Table]]) -> None:
        self.tables = [shelf.table for shelf in shelves]
        self._masks = [shelf.eligible for shelf in shelves]
        places = np.empty((sum(map(len, self._masks)), 2), np.int32)
        self.places = places[: kernels.line_up(self._masks, places)]
        """The number of each one's shelf, and of its row there."""

    def __len__(self) -> int:
        return len(self.places)

    def select(self, parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """Of a value for each row of each shelf, those in the lineup."""
        return np.concatenate([part[mask] for part, mask in zip(parts, self._masks, strict=True)])

    def matches(
        self, scores: NDArray[np.float32], order: Positions, views: Iterable[View] | None = None
    ) -> list[Match]:
        """For some positions in the lineup."""
        shelves, rows = self.places[order].T.tolist()
        return list(
            map(Match, shelves, rows, scores[order].tolist(), [None] * len(rows) if views is None else views)
        )
