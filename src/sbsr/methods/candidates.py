"""The signatures that a search may return, in one run however they are divided among segments."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels

Positions = NDArray[np.int64]


def top_k(scores: NDArray[np.float32], k: int) -> Positions:
    """The positions of the `k` highest scores, best first. Of equals, the earliest leads."""
    positions = np.empty(min(k, len(scores)), np.int64)
    kernels.choose(scores, positions)
    return positions


class Candidates[Data]:
    def __init__(self, segments: Sequence[Data], masks: Sequence[NDArray[np.bool_]]) -> None:
        """Each mask says which rows of its segment are candidates. No other row may affect a score."""
        self.segments, self._masks = segments, masks
        places = np.empty((sum(map(len, masks)), 2), np.int32)
        self.places = places[: kernels.list_places(masks, places)]
        """The number of each one's segment, and of its row there."""
        self.preferred: NDArray[np.bool_] | None = None
        """Those that the index will put first. A method that shortlists should shortlist these first."""
        self._cache: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.places)

    def preferring(self, preferred: NDArray[np.bool_]) -> Self:
        candidates = copy(self)
        candidates.preferred = preferred
        return candidates

    def select(self, values: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """From an array for each segment, with a value for each of its rows, those of the candidates."""
        return np.concatenate([each[mask] for each, mask in zip(values, self._masks, strict=True)])

    def stack(self, name: str) -> NDArray[Any]:
        """One array of every candidate's signature, for a method that keeps the default `load`."""
        segments: Sequence[Any] = self.segments
        return self.cached(name, lambda: self.select([segment[name] for segment in segments]))

    def cached[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """A value that depends only on the candidates, which serve many searches."""
        if key not in self._cache:
            self._cache[key] = make()
        value: T = self._cache[key]
        return value
