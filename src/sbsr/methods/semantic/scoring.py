"""Scoring models by what they mean, and joining that with `fast`'s score."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.candidates import Candidates, Positions, top_k
from sbsr.methods.fast.codes import Field
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.fast.scoring import Evidence
from sbsr.methods.semantic.bridge import Reading, softmax
from sbsr.methods.semantic.recipe import Crowding, Diffusion, Fusion, Presence
from sbsr.methods.stored import Arrays


def towards_present(
    reading: Reading, anchors: Floats, candidates: Candidates[Arrays], field: Field, settings: Presence
) -> Floats:
    """The meaning, with weight moved among its likeliest categories to those that some candidate is of."""
    if reading.kinds is None:
        return reading.meaning

    def presence(kind: int) -> float:
        return candidates.cached((field, kind), lambda: float(field.cosines(anchors[kind], candidates).max()))

    likeliest = top_k(reading.kinds, settings.categories)
    before = reading.kinds[likeliest]
    after = before * softmax(
        settings.log_odds * np.array(list(map(presence, likeliest.tolist())), np.float32)
    )
    meaning: Floats = reading.meaning + (after * (before.sum() / after.sum()) - before) @ anchors[likeliest]
    return meaning


def diffused(
    scores: Floats, candidates: Candidates[Arrays], meanings: Field, summaries: Field, settings: Diffusion
) -> Floats:
    """Diffusion re-ranking: the best models average their scores with their mutual nearest neighbours.

    A model that is hard to recognise then rises with its like. None of them falls below the other models.
    """
    chosen = np.sort(top_k(scores, settings.candidates))
    graph = partial(_graph, chosen, candidates, meanings, summaries, settings)
    links = candidates.cached((meanings, settings), graph) if len(chosen) == len(scores) else graph()
    own = shared = scores[chosen].astype(np.float64)
    for _ in range(settings.steps):
        shared = (1 - settings.alpha) * own + settings.alpha * (links @ shared)
    result = scores.copy()
    result[chosen] = shared
    return result


def _graph(
    chosen: Positions, candidates: Candidates[Arrays], meanings: Field, summaries: Field, settings: Diffusion
) -> NDArray[np.float64]:
    """A row for each of the chosen, with the share that it takes from each mutual neighbour."""
    places = candidates.places[chosen].tolist()

    def products(field: Field, start: int = 0) -> NDArray[np.float64]:
        """Of whole numbers, which are exact, so that equal models stay equal. Not `@`: see bridge.py."""
        rows = [candidates.segments[number][field.name][row, :, start:] for number, row in places]
        codes = np.concatenate(rows) - np.float32(field.code.zero)
        whole: NDArray[np.float64] = np.vecdot(codes[:, None], codes).astype(np.float64)
        return whole / field.code.gain**2

    likeness = products(meanings)
    if settings.shape_weight:
        likeness += settings.shape_weight * products(summaries, summaries.length // 2)
    place = max(len(chosen) - settings.neighbours - 1, 0)
    near = likeness >= np.partition(likeness, place, axis=1)[:, place, None]
    # Cubed affinities, as is usual for diffusion, let the closest neighbours count most.
    links: NDArray[np.float64] = np.power(
        likeness.clip(1e-5), 3, out=np.eye(len(chosen)), where=near & near.T
    )
    links /= links.sum(axis=1, keepdims=True)
    return links


def uncrowded(scores: Floats, settings: Crowding) -> Floats:
    """The best scores, drawn towards the highest if they are crowded. None falls."""
    chosen = top_k(scores, settings.models)
    best = scores[chosen]
    crowding = best[1:].sum() / (len(best) - 1 + settings.prior) / max(best[0], 1e-6)
    kept = min(max((settings.uniform - crowding) / (settings.uniform - settings.mixed), settings.least), 1)
    result = scores.copy()
    result[chosen] += (1 - kept) * (best[0] - best)
    return result


def fused(meanings: Floats, weight: float, fast: Evidence, traced: float, settings: Fusion) -> Floats:
    """For a 2D sketch. The meanings come with their `weight`, and a traced model gains up to `traced`."""
    trust = min(1, max(0, float(meanings.max()) / (settings.trusted * weight)))
    scores: Floats = trust * meanings + fast.total + traced * fast.likeness**settings.exact_power
    promoted = top_k(fast.total, settings.promoted)
    promoted = promoted[fast.likeness[promoted] > settings.promoted_above]
    scores[promoted] = np.maximum(scores[promoted], scores[top_k(scores, settings.promoted_to)[-1]])
    return scores
