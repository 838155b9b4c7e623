"""From a method's scores to hits: each model once, with its copies folded in if that is wanted."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import Error
from sbsr.methods.candidates import Candidates, Positions, top_k
from sbsr.methods.contract import Method, Query, Scores
from sbsr.render.views import View
from sbsr.search.catalogue import Catalogue
from sbsr.search.queries import Request
from sbsr.search.results import Hit, Model
from sbsr.search.selection import Selection


def rank(request: Request, catalogue: Catalogue, selection: Selection, k: int, group: bool) -> list[Hit]:
    scores = _score(request, catalogue, selection.candidates)
    if scores is None:
        return []
    order, positions, copies = best_models(scores.values, selection.owners, k, catalogue, selection, group)
    values = scores.values[order].tolist()
    views = scores.views(order) if scores.views else [None] * len(order)
    confidences: Sequence[float | None] = [None] * len(order)
    if scores.calibration:
        slope, intercept = scores.calibration
        confidences = [0.5 + 0.5 * math.tanh((slope * value + intercept) / 2) for value in values]
    hits = []
    for position, score, view, confidence in zip(positions, values, views, confidences, strict=True):
        hit = object.__new__(Hit)  # A frozen dataclass's own constructor takes five times as long.
        vars(hit).update(
            vars(catalogue.model(position)),
            score=score,
            view=view,
            route=request.route,
            confidence=confidence,
            copies=copies.get(position, ()),
        )
        hits.append(hit)
    return hits


def best_models(
    values: NDArray[Any],
    owners: NDArray[np.intp],
    k: int,
    catalogue: Catalogue,
    selection: Selection,
    group: bool,
) -> tuple[Positions, list[int], dict[int, tuple[Model, ...]]]:
    """The places in `values` of the best `k` models, their positions, and by position their copies."""
    chosen: dict[int, int] = {}
    copies: dict[int, tuple[Model, ...]] = {}
    seen: set[int] = set()
    done, wanted = 0, 2 * k
    while len(chosen) < k and done < len(values):
        order = top_k(values, wanted)[done:]
        for place, position in zip(order.tolist(), owners[order].tolist(), strict=True):
            if position not in seen and len(chosen) < k:
                chosen[position] = place
                seen.add(position)
                if group:
                    others = catalogue.copy_table.copies(position)
                    folded = [other for other in others[selection.mask[others]].tolist() if other not in seen]
                    seen.update(folded)
                    copies[position] = tuple(map(catalogue.model, folded))
        done, wanted = wanted, 4 * wanted
    return np.fromiter(chosen.values(), np.int64), list(chosen), copies


def _score(request: Request, catalogue: Catalogue, candidates: Candidates[Any]) -> Scores | None:
    """For an example with several signatures, each candidate scores by the one that suits it best."""
    method = request.method
    text = request.text if "text" in method.capabilities else None
    if not candidates or not (request.contents or text):
        return None
    contents = request.contents or (None,)
    each = [_search(method, Query(content, text), catalogue, candidates) for content in contents]
    found = [scores for scores in each if scores]
    if len(found) < 2:
        return found[0] if found else None
    stack = np.stack([scores.values for scores in found])

    def views(positions: Positions) -> list[View]:
        options = [scores.views(positions) for scores in found if scores.views]
        return [options[best][n] for n, best in enumerate(stack[:, positions].argmax(axis=0).tolist())]

    return Scores(stack.max(axis=0), found[0].views and views, found[0].calibration)


def _search(
    method: Method[Any], query: Query, catalogue: Catalogue, candidates: Candidates[Any]
) -> Scores | None:
    try:
        scores = method.search(query, candidates)
    except Error:
        raise
    except Exception:
        for segment in catalogue.snapshot.segments:  # Opening does not check large arrays.
            segment.file.check_all()
        raise
    if scores is None:
        return None
    values = np.ascontiguousarray(scores.values, np.float32)
    if values.shape != (len(candidates),):
        raise TypeError(f"{method.name} gave scores of shape {values.shape} for {len(candidates)} candidates")
    return scores if values is scores.values else scores._replace(values=values)
