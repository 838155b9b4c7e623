"""The measures of the Princeton Shape Benchmark (Shilane et al. 2004), over a relevance matrix.

`relevance[q, i]` says whether the model at rank i + 1 of query q has the query's class. A row ranks
the whole collection, without the query itself. Where rows stop short of that, `relevant` gives the
number C of relevant models for each query, and those that a row lacks count as never found.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.errors import UsageError

Floats = NDArray[np.float64]

FIRST_PAGE = 32
"""The number of results that the E-measure looks at."""
RECALLS = np.arange(1, 21) / 20
"""The recall levels of the precision-recall plot."""


@dataclass(frozen=True, slots=True)
class Scores:
    """Means over queries. Each runs from 0 to 1, and more is better."""

    nn: float
    """Nearest neighbour: whether the first hit is relevant."""
    ft: float
    """First tier: the recall in the first C hits."""
    st: float
    """Second tier: the recall in the first 2C hits."""
    e: float
    """E-measure: the harmonic mean of precision and recall in the first 32 hits."""
    dcg: float
    """Discounted cumulative gain, as a share of the best possible."""
    map: float
    """Mean average precision, without interpolation."""

    @classmethod
    def mean(cls, rows: ArrayLike) -> Scores:
        """Average rows of `score_each`."""
        return cls(*np.mean(np.asarray(rows), axis=0).tolist())


def score(relevance: ArrayLike, relevant: ArrayLike | None = None) -> Scores:
    """The six measures, averaged over the queries."""
    return Scores.mean(score_each(relevance, relevant))


def score_each(relevance: ArrayLike, relevant: ArrayLike | None = None) -> Floats:
    """The measures of each query: (queries, 6), in the order of the fields of `Scores`."""
    return np.array([_measures(*ranking) for ranking in _rankings(relevance, relevant)])


def precision_each(relevance: ArrayLike, relevant: ArrayLike | None = None) -> Floats:
    """Each query's precision at `RECALLS`, interpolated linearly between its relevant hits.

    As in the benchmark's psbPlot, a query has no value (NaN) below recall 1 / C.
    """
    curves = []
    for ranks, count, _ in _rankings(relevance, relevant):
        found = np.arange(1, count + 1)
        precision = np.zeros(count)
        precision[: len(ranks)] = found[: len(ranks)] / ranks
        curves.append(np.interp(RECALLS, found / count, precision, left=np.nan))
    return np.array(curves)


def precision_recall(relevance: ArrayLike, relevant: ArrayLike | None = None) -> Floats:
    """The mean precision at each of `RECALLS`, over the queries that have one there."""
    return mean_precision(precision_each(relevance, relevant))


def mean_precision(curves: ArrayLike) -> Floats:
    """Average rows of `precision_each`. A level that no query reaches stays NaN."""
    curves = np.asarray(curves, np.float64)
    with np.errstate(invalid="ignore"):
        mean: Floats = np.nansum(curves, axis=0) / np.isfinite(curves).sum(axis=0)
    return mean


def _measures(ranks: NDArray[np.intp], count: int, length: int) -> tuple[float, ...]:
    def within(depth: int) -> int:
        return int(np.count_nonzero(ranks <= depth))

    def gain(places: NDArray[Any]) -> float:
        return float(np.sum(1 / np.log2(np.maximum(places, 2))))  # Ranks 1 and 2 both count in full.

    page = min(FIRST_PAGE, length)
    return (
        within(1),
        within(count) / count,
        within(2 * count) / count,
        2 * within(page) / (page + count),  # 2 / (1/P + 1/R), with P = found / page and R = found / count
        gain(ranks) / gain(np.arange(1, count + 1)),
        float(np.sum(np.arange(1, len(ranks) + 1) / ranks)) / count,
    )


def _rankings(relevance: ArrayLike, relevant: ArrayLike | None) -> list[tuple[NDArray[np.intp], int, int]]:
    """For each query: the ranks of its relevant hits from 1, C, and the length of its list."""
    matrix = np.asarray(relevance)
    if matrix.ndim != 2 or not matrix.size or matrix.dtype != np.bool_:
        raise UsageError(
            f"relevance is {matrix.dtype} of shape {matrix.shape}; give booleans of shape (queries, ranks)"
        )
    found = matrix.sum(axis=1)
    counts = found if relevant is None else np.asarray(relevant)
    if counts.shape != found.shape or counts.dtype.kind not in "iu" or (counts < found).any():
        raise UsageError("relevant needs one whole number for each query, no less than its row's count")
    if not counts.all():
        raise UsageError(f"query {counts.argmin()} has no relevant model, so no score; leave its row out")
    return [
        (np.flatnonzero(row) + 1, int(count), len(row)) for row, count in zip(matrix, counts, strict=True)
    ]
