"""Scoring in two rounds: every model by its summary, then a shortlist view by view.

The second round only adds to the scores of the best, and the shortlist depends on nothing but the eligible
models. So the order of the first k does not depend on k, nor on how the models were added.
"""

from itertools import starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.methods.contract import Arrays, Match
from sbsr.methods.fast.signature import BAGS, SHAPES, SUMMARY
from sbsr.methods.ranking import Lineup, ranked
from sbsr.render.upright import CAMERAS, VIEWS
from sbsr.render.views import View

Floats = NDArray[np.float32]


class Blend(NamedTuple):
    """The weight of each piece of evidence, beside a weight of 1 for the kind of the whole model."""

    outline: float
    """The shape pooled over all views."""
    shape: float
    """The shape from the closest views."""
    exact: float
    """The same to the sixth power, which singles out the very model that was drawn."""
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
    proportions: Floats
    """All of them, only the spreads at their end for strokes in the air, or none."""
    blend: Blend


class Scores(NamedTuple):
    """Of each model in a lineup."""

    total: Floats
    likeness: Floats
    """The cosine in shape with its closest views, or 0 off the shortlist."""


def shortlist_size(models: int) -> int:
    return min(max(300, models // 25), 4000)


def score(probe: Probe, lineup: Lineup[Arrays], shortlisted: int, prior: Floats | None = None) -> Scores:
    """On top of any `prior` scores, which also help a model onto the shortlist."""
    tables, scores = lineup.tables, np.empty((2, len(lineup)), np.float32)
    columns = SUMMARY.column(tables), SHAPES.column(tables), BAGS.column(tables)
    kernels.score_models(
        *columns, _column(tables, "proportions", 1), lineup.places, probe, shortlisted, prior, scores
    )
    return Scores(scores[0], scores[1])


def matches(probe: Probe, lineup: Lineup[Arrays], scores: Floats, k: int) -> list[Match]:
    """The best `k`, each seen from its view that is most like the query's first."""
    order, tables = ranked(scores, k), lineup.tables
    columns = SHAPES.column(tables), _column(tables, "poses", VIEWS), _column(tables, "frame", 1)
    views = kernels.viewpoints(*columns, CAMERAS, lineup.places[order], probe.shapes[0])
    return lineup.matches(scores, order, starmap(View, views))


def _column(tables: list[Arrays], name: str, views: int) -> kernels.Column:
    arrays = [table[name] for table in tables]
    return kernels.Column(arrays, views, arrays[0][0].nbytes // views)
