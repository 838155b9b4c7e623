"""The models that pass a filter, and their signatures as a method's candidates."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.candidates import Candidates
from sbsr.search.catalogue import Catalogue
from sbsr.search.filters import Filter

KEPT_SELECTIONS = 8
"""An app repeats a few filters while its user draws. Each takes about 20 bytes a model."""


class Selection:
    def __init__(self, catalogue: Catalogue, mask: NDArray[np.bool_]) -> None:
        """It keeps no reference to the catalogue, which caches it: closing an index must free its files."""
        self.mask = mask
        """Which positions pass."""
        self._segments, self._starts = catalogue.snapshot.segments, catalogue.starts
        self.cache: dict[Any, Any] = {}

    @cached_property
    def positions(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.mask)

    @cached_property
    def candidates(self) -> Candidates[Any]:
        spans = zip(self._segments, self._starts, self._starts[1:], strict=False)
        described = [
            (s.data, self.mask[start:stop].repeat(s.counts)) for s, start, stop in spans if s.data is not None
        ]
        return Candidates([data for data, _ in described], [mask for _, mask in described])

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """The position of each candidate's model. A model may have several signatures, or none."""
        counts = np.concatenate([np.empty(0, np.uint8), *(segment.counts for segment in self._segments)])
        return self.positions.repeat(counts[self.positions])

    def fold(self, catalogue: Catalogue, position: int, seen: set[int]) -> list[int]:
        """The selected copies of a model that are not yet `seen`. They then are."""
        others = catalogue.copy_table.copies(position)
        folded = [other for other in others.tolist() if self.mask[other] and other not in seen]
        seen.add(position)
        seen.update(folded)
        return folded


def select(catalogue: Catalogue, wanted: Filter) -> Selection:
    kept: dict[Filter, Selection] = catalogue.cache.setdefault(Selection, {})
    selection = kept.get(wanted)
    if selection is None:
        selection = Selection(catalogue, wanted.mask(catalogue))
        if len(kept) >= KEPT_SELECTIONS:
            kept.clear()
        kept[wanted] = selection
    return selection
