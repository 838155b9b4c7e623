"""Scoring models by what they mean, and joining that with `fast`'s score."""

import numpy as np

from sbsr.methods.candidates import Candidates, top_k
from sbsr.methods.fast.codes import Field
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.fast.scoring import Evidence
from sbsr.methods.semantic.recipe import Crowding, Diffusion, Fusion
from sbsr.methods.stored import Arrays


def diffused(scores: Floats, candidates: Candidates[Arrays], field: Field, settings: Diffusion) -> Floats:
    """Diffusion re-ranking: the best models average their scores with their mutual nearest neighbours.

    A model that is hard to recognise then rises with its like. None of them falls below the other models.
    """
    chosen = top_k(scores, settings.candidates)
    rows = [
        candidates.segments[number][field.name][row] for number, row in candidates.places[chosen].tolist()
    ]
    # Whole numbers, whose products are exact, so that equal models stay equal.
    codes = np.concatenate(rows) - np.float32(field.code.zero)
    likeness = np.vecdot(codes[:, None], codes).astype(np.float64)  # Not `@`: see bridge.py.
    place = max(len(chosen) - settings.neighbours - 1, 0)
    near = likeness >= np.partition(likeness, place, axis=1)[:, place, None]
    # Cubed affinities, as is usual for diffusion, let the closest neighbours count most.
    links = np.power(likeness.clip(1), 3, out=np.eye(len(chosen)), where=near & near.T)
    links /= links.sum(axis=1, keepdims=True)
    own = shared = scores[chosen].astype(np.float64)
    for _ in range(settings.steps):
        shared = (1 - settings.alpha) * own + settings.alpha * (links @ shared)
    result = scores.copy()
    result[chosen] = shared
    return result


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
