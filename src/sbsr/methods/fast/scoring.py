"""Scoring in three rounds, each of which looks more closely at fewer models.

Each round adds a positive amount to the scores of those still in, so the order of the first k does not
depend on k, and the rounds depend on nothing but the eligible models.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.fast.codes import Picks
from sbsr.methods.fast.encoder import EMBEDDING, unit_rows
from sbsr.methods.fast.signature import BAGS, KINDS, SHAPES, SUMMARY
from sbsr.methods.ranking import Lineup, Positions, best, row_maxima

Floats = NDArray[np.float32]
FINALISTS = 64
NEIGHBOURS = 8


class Blend(NamedTuple):
    """The weight of each piece of evidence, beside a weight of 1 for the kind of the whole model."""

    outline: float
    """The shape pooled over all views."""
    neighbours: float
    """Being of one kind with the best other matches."""
    shape: float
    """The best view's shape."""
    exact: float
    """The same to a high power, which singles out the very model that was drawn."""
    kind: float
    """The best view's kind."""
    words: float
    proportions: float


class Probe(NamedTuple):
    """A query's unit vectors."""

    kind: Floats
    shapes: Floats
    """A row for each of the query's views."""
    words: Floats
    proportions: Floats | None
    blend: Blend


def shortlist_size(models: int) -> int:
    return min(max(400, models // 25), 4000)


def score(probe: Probe, lineup: Lineup, eligible: Positions, shortlisted: int) -> Floats:
    """The scores of the eligible models, in their order."""
    blend = probe.blend
    summary = np.concatenate([probe.kind, np.float32(blend.outline) * unit_rows(probe.shapes.sum(axis=0))])
    values = SUMMARY.cosines(summary, lineup.split(eligible)).ravel()

    shortlist = best(values, shortlisted)
    picks = lineup.split(eligible[shortlist])
    shape = np.mean([row_maxima(SHAPES.cosines(view, picks)) for view in probe.shapes], axis=0).clip(0)
    scores = values[shortlist] + blend.shape * shape
    if probe.proportions is not None:
        gaps = gathered("proportions", picks) - probe.proportions
        scores += blend.proportions / (1 + 10 * np.sqrt(np.vecdot(gaps, gaps)))

    leaders = best(scores, NEIGHBOURS)
    consensus = SUMMARY.decode(gathered("summary", lineup.split(eligible[shortlist[leaders]]))).mean(axis=0)[
        0
    ]
    consensus[EMBEDDING:] *= blend.outline
    scores += blend.neighbours * SUMMARY.cosines(consensus, picks).ravel().clip(0) + blend.exact * shape**8

    finalists = best(scores, FINALISTS)
    picks = lineup.split(eligible[shortlist[finalists]])
    views = blend.kind * KINDS.cosines(probe.kind, picks) + blend.words * BAGS.cosines(probe.words, picks)
    scores[finalists] += row_maxima(views).clip(0)
    values[shortlist] = scores
    return values


def matching_views(probe: Probe, picks: Picks) -> Positions:
    """For each picked model, the view most like the query's first."""
    views: Positions = (SHAPES.cosines(probe.shapes[0], picks) + KINDS.cosines(probe.kind, picks)).argmax(
        axis=1
    )
    return views


def gathered(name: str, picks: Picks) -> NDArray[Any]:
    return np.concatenate([table[name][rows] for table, rows in picks])
