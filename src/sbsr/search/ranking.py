"""From a method's scores to hits: each model once, with its copies folded in if that is wanted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.errors import Error
from sbsr.methods.candidates import Candidates, Positions, top_k
from sbsr.methods.contract import Method, Query, Scores
from sbsr.render.views import View
from sbsr.search.catalogue import Catalogue
from sbsr.search.queries import Request
from sbsr.search.results import Hit
from sbsr.search.selection import Selection

LOOKAHEAD = 9
"""A hit is as sure as the surest among it and this many more, since the order and the confidence rest on
different evidence. It is never surer than the hit before it."""


def rank(request: Request, catalogue: Catalogue, selection: Selection, k: int, group: bool) -> list[Hit]:
    scores, owners = (_score_query if request.contents else _score_text)(request, catalogue, selection)
    if scores is None:
        return []
    sure_of = scores.confidences
    order, positions, copies = _best(
        scores.values, owners, k + LOOKAHEAD * bool(sure_of), catalogue, selection, group
    )
    confidences: Sequence[float | None] = _smoothed(sure_of(order)) if sure_of else [None] * len(order)
    order = order[:k]
    views = scores.views(order) if scores.views else [None] * len(order)
    models = map(catalogue.model, positions[:k])
    hits = kernels.make_hits(Hit, models, scores.values[order].tolist(), views, confidences, request.route)
    if group:
        for hit, position in zip(hits, positions, strict=False):
            vars(hit)["copies"] = tuple(map(catalogue.model, copies[position]))
    return hits


def _best(
    values: NDArray[Any],
    owners: NDArray[np.intp],
    k: int,
    catalogue: Catalogue,
    selection: Selection,
    group: bool,
) -> tuple[Positions, list[int], dict[int, list[int]]]:
    """The places in `values` of the best `k` models, their positions, and by position their copies."""
    if not group:
        order = top_k(values, k)
        positions = owners[order].tolist()
        if len(set(positions)) == len(positions):  # As is usual: no model is there by two signatures.
            return order, positions, {}
    chosen: dict[int, int] = {}
    copies: dict[int, list[int]] = {}
    seen: set[int] = set()
    done, wanted = 0, k + k // 4 + 1
    while len(chosen) < k and done < len(values):
        order = top_k(values, wanted)[done:]
        for place, position in zip(order.tolist(), owners[order].tolist(), strict=True):
            if position not in seen and len(chosen) < k:
                chosen[position] = place
                seen.add(position)
                if group:
                    copies[position] = selection.fold(catalogue, position, seen)
        done, wanted = wanted, 4 * wanted
    return np.fromiter(chosen.values(), np.int64), list(chosen), copies


def _smoothed(confidences: NDArray[np.floating]) -> list[float]:
    return kernels.smooth_confidences(np.ascontiguousarray(confidences, np.float32), LOOKAHEAD)


def _score_query(
    request: Request, catalogue: Catalogue, selection: Selection
) -> tuple[Scores | None, NDArray[np.intp]]:
    """Scores, and the position of each one's model."""
    candidates, owners = selection.candidates, selection.owners
    if not request.text:
        return _score(request, catalogue, candidates), owners
    from sbsr.search import words

    names = words.match_names(request.text, catalogue)
    if names is None or (coverage := names.coverage[owners]).max(initial=0) <= words.FAINT:
        return _score(request, catalogue, candidates), owners
    scores = _score(request, catalogue, candidates.preferring(words.narrowed(coverage)))
    return scores and words.lifted(scores, coverage), owners


def _score_text(
    request: Request, catalogue: Catalogue, selection: Selection
) -> tuple[Scores | None, NDArray[np.intp]]:
    from sbsr.search import words

    names = words.match_names(request.text or "", catalogue)
    meant = _score(request, catalogue, selection.candidates)
    if names is None:
        return meant, selection.owners
    meanings = np.zeros(len(names.scores), np.float32)
    if meant is None:
        positions = np.flatnonzero(selection.mask & (names.scores > 0))
    else:
        positions, every = selection.positions, np.arange(len(meant.values))
        sureness = meant.confidences(every) if meant.confidences else meant.values.clip(0, 1)
        np.maximum.at(meanings, selection.owners, sureness.astype(np.float32, copy=False))
    chosen = names._replace(coverage=names.coverage[positions], scores=names.scores[positions])
    return words.for_text_alone(chosen, meanings[positions]), positions


def _score(request: Request, catalogue: Catalogue, candidates: Candidates[Any]) -> Scores | None:
    """For an example with several signatures, each candidate scores by the one that suits it best."""
    method, text = request.method, request.method_text
    if not candidates or not (request.contents or text):
        return None
    contents = request.contents or (None,)
    each = [_search(method, Query(content, text), catalogue, candidates) for content in contents]
    found = [scores for scores in each if scores]
    if len(found) < 2:
        return found[0] if found else None
    stack = np.stack([scores.values for scores in found])

    def views(places: Positions) -> list[View]:
        options = [scores.views(places) for scores in found if scores.views]
        return [options[best][n] for n, best in enumerate(stack[:, places].argmax(axis=0).tolist())]

    def confidences(places: Positions) -> NDArray[np.floating]:
        surest: NDArray[np.floating] = np.max([s.confidences(places) for s in found if s.confidences], axis=0)
        return surest

    return Scores(stack.max(axis=0), found[0].views and views, found[0].confidences and confidences)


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
