"""Scoring in two rounds: every model by its summary, then a shortlist view by view.

The second round only adds to the scores of the best, and the shortlist depends on nothing but the candidates.
So the order of the first k does not depend on k, nor on how the models were added.
"""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.methods.candidates import Candidates, Positions
from sbsr.methods.fast.cameras import CameraTable
from sbsr.methods.fast.recipe import Blend, Matching
from sbsr.methods.fast.signature import Fields
from sbsr.methods.stored import Arrays
from sbsr.render.views import View

Floats = NDArray[np.float32]
LARGE = 7500
"""From so many models on, the shortlist is 4% of them or less."""
LOOKAHEAD = 1.0
"""The weight of the pooled instance embedding in choosing such a shortlist. It stands in for what the second
round will add, and is about the slope of that at the best matches."""
AS_DRAWN = np.zeros(1, np.int32)


class QueryVectors(NamedTuple):
    category: Floats
    instances: Floats
    """A unit row for each of the query's views."""
    shares: Floats
    """How much each view counts. They sum to 1."""
    words: Floats
    """Of its first view."""
    proportions: Floats
    """All of them, only the spreads at their end for strokes in the air, or none."""
    blend: Blend
    example: Arrays | None = None
    """The signature, if the query is a model."""
    quarters: NDArray[np.int32] = AS_DRAWN
    """A sketch's anticlockwise turn in each view. If there are several, a model need match only one."""
    expected: Floats | None = None
    """The category under a prior from the candidates. It ranks them, but says nothing of how close any is."""


class Evidence(NamedTuple):
    """For each candidate."""

    total: Floats
    likeness: Floats
    """The cosine with its closest views, or 0 off the shortlist."""


class _Columns(NamedTuple):
    summaries: kernels.Column
    instances: kernels.Column
    bags: kernels.Column
    proportions: kernels.Column
    poses: kernels.Column
    frames: kernels.Column


def shortlist_size(models: int) -> int:
    """4% of the models, from 300 to 4,000, but at least the 1% that keeps 97% of the exact top ten."""
    return max(min(max(300, models // 25), 4000), models // 100)


class Scorer:
    def __init__(self, fields: Fields, matching: Matching, table: CameraTable) -> None:
        self._fields, self._matching, self._table = fields, matching, table
        self._weights: dict[Blend, kernels.Weights] = {}

    def score(
        self,
        query: QueryVectors,
        candidates: Candidates[Arrays],
        prior: Floats | None = None,
        shortlisted: int | None = None,
    ) -> Evidence:
        """On top of any `prior` scores, which also help a model onto the shortlist."""
        weights = self._weights.get(query.blend)
        if weights is None:
            weights = self._weights[query.blend] = kernels.Weights(
                asdict(query.blend) | asdict(self._matching)
            )
        scores = np.empty((2, len(candidates)), np.float32)
        shortlisted = shortlisted or shortlist_size(len(candidates))
        kernels.score_models(
            *self._columns(candidates)[:4],
            candidates.places,
            query.category if query.expected is None else query.expected,
            *query[1:5],
            len(query.quarters) > 1,
            weights,
            shortlisted,
            LOOKAHEAD if len(candidates) > LARGE else 0.0,
            prior,
            candidates.preferred,
            scores,
        )
        if query.example is not None:
            self._fields.occupancy.add_scores(query.example, candidates, scores[1], scores[0])
        return Evidence(scores[0], scores[1])

    def views(self, query: QueryVectors, candidates: Candidates[Arrays], positions: Positions) -> list[View]:
        """For each of those candidates, its view that is most like the query's first, or any of its turns."""
        _, instances, _, _, poses, frames = self._columns(candidates)
        places, cameras = candidates.places.take(positions, 0), self._table.cameras
        return kernels.viewpoints(
            View, instances, poses, frames, cameras, places, query.instances, query.quarters
        )

    def _columns(self, candidates: Candidates[Arrays]) -> _Columns:
        def columns() -> _Columns:
            def raw(name: str, views: int) -> kernels.Column:
                arrays = [segment[name] for segment in candidates.segments]
                return kernels.Column(arrays, views, arrays[0][0].nbytes // views)

            fields = self._fields
            summary, instances, bags = (
                f.column(candidates) for f in (fields.summary, fields.instances, fields.bags)
            )
            poses = raw("poses", fields.instances.views)
            return _Columns(summary, instances, bags, raw("proportions", 1), poses, raw("frame", 1))

        return candidates.cached(self, columns)
