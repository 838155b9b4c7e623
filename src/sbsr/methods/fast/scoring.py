"""Scoring in two rounds: every model by its summary, then a shortlist view by view.

The second round only adds to the scores of the best, and the shortlist depends on nothing but the eligible
models. So the order of the first k does not depend on k, nor on how the models were added.
"""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.fast.codes import Picks
from sbsr.methods.fast.encoder import EMBEDDING, unit_rows
from sbsr.methods.fast.signature import BAGS, SHAPES, SUMMARY
from sbsr.methods.ranking import Lineup, Positions, best

Floats = NDArray[np.float32]
NEIGHBOURS = 8
EXACT_POWER = 6


class Blend(NamedTuple):
    """The weight of each piece of evidence, beside a weight of 1 for the kind of the whole model."""

    outline: float
    """The shape pooled over all views."""
    shape: float
    """The shape from the closest views."""
    exact: float
    """The same to a high power, which singles out the very model that was drawn."""
    words: float
    """The words of the closest view."""
    neighbours: float
    """Being of one kind with the best matches."""
    proportions: float


class Probe(NamedTuple):
    """A query's vectors."""

    kind: Floats
    shapes: Floats
    """A unit row for each of the query's views."""
    shares: Floats
    """How much each view counts. They sum to 1."""
    words: Floats
    """Of its first view."""
    proportions: Floats | None
    """All of them or, of strokes, only the spreads at their end."""
    blend: Blend


def shortlist_size(models: int) -> int:
    return min(max(300, models // 25), 4000)


def score(
    probe: Probe, lineup: Lineup, eligible: Positions, shortlisted: int, prior: Floats | float = 0
) -> Floats:
    """The scores of the eligible models, in their order, on top of any `prior` scores."""
    blend = probe.blend
    summary = np.concatenate([probe.kind, np.float32(blend.outline) * unit_rows(probe.shares @ probe.shapes)])
    values = SUMMARY.cosines(summary, lineup.split(eligible)).ravel() + prior

    shortlist = best(values, shortlisted)
    picks = lineup.split(eligible[shortlist])
    matches = [SHAPES.closest(view, picks) for view in probe.shapes]
    shape = np.maximum(
        reduce(np.add, (share * match[0] for share, match in zip(probe.shares, matches, strict=True))), 0
    )
    words = BAGS.cosines_at(probe.words, picks, matches[0][1])
    scores = values[shortlist] + blend.shape * shape + blend.exact * shape**EXACT_POWER + blend.words * words
    if probe.proportions is not None:
        gaps = gathered("proportions", picks)[:, -len(probe.proportions) :] - probe.proportions
        scores += blend.proportions / (1 + 10 * np.sqrt(np.vecdot(gaps, gaps)))

    leaders = lineup.split(eligible[shortlist[best(scores, NEIGHBOURS)]])
    consensus = SUMMARY.decode(gathered("summary", leaders)).mean(axis=0)[0]
    consensus[EMBEDDING:] = 0
    values[shortlist] = scores + blend.neighbours * np.maximum(SUMMARY.cosines(consensus, picks).ravel(), 0)
    return values


def matching_views(probe: Probe, picks: Picks) -> Positions:
    """For each picked model, the view most like the query's first."""
    return SHAPES.closest(probe.shapes[0], picks)[1]


def gathered(name: str, picks: Picks) -> NDArray[Any]:
    return np.concatenate([table[name][rows] for table, rows in picks])
