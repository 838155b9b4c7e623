"""Scoring models by what they mean."""

import numpy as np

from sbsr.methods.contract import Arrays
from sbsr.methods.fast.codes import Field
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.fast.scoring import Scores
from sbsr.methods.ranking import Lineup, ranked
from sbsr.methods.semantic.bridge import WIDTH

MEANING = Field("meaning", 1, WIDTH, 64, 300)
CANDIDATES, NEIGHBOURS, STEPS, FLOW = 384, 16, 4, 0.75
SURE, EXACT_POWER, CLOSE, SPARED, FIRST_PAGE = 0.6, 10, 0.6, 3, 10


def cosines(meaning: Floats, lineup: Lineup[Arrays]) -> Floats:
    products = np.empty(len(lineup), np.float32)
    MEANING.column(lineup.tables).cosines(lineup.places, meaning, products)
    return products


def diffused(scores: Floats, lineup: Lineup[Arrays]) -> Floats:
    """Let the best models share their scores with their mutual nearest neighbours among them.

    A model that is hard to recognise then rises with its like. No candidate falls below the other models.
    """
    chosen = ranked(scores, CANDIDATES)
    rows = [lineup.tables[shelf][MEANING.name][row] for shelf, row in lineup.places[chosen].tolist()]
    # Whole numbers, whose products are exact, so that equal models stay equal.
    codes = np.concatenate(rows) - np.float32(MEANING.zero)
    likeness = np.vecdot(codes[:, None], codes).astype(np.float64)  # Not `@`: see bridge.py.
    place = max(len(chosen) - NEIGHBOURS - 1, 0)
    near = likeness >= np.partition(likeness, place, axis=1)[:, place, None]
    links = np.power(likeness.clip(1), 3, out=np.eye(len(chosen)), where=near & near.T)
    links /= links.sum(axis=1, keepdims=True)
    own = shared = scores[chosen].astype(np.float64)
    for _ in range(STEPS):
        shared = (1 - FLOW) * own + FLOW * (links @ shared)
    result = scores.copy()
    result[chosen] = shared
    return result


def with_shapes(meanings: Floats, weight: float, shaped: Scores, traced: float) -> Floats:
    """Add `fast`'s scores for a sketch, so that a faithful drawing still finds the very model.

    The meanings, which come with a `weight`, count for less if even the best fits poorly, as with half a
    drawing. A model that is all but traced gains up to `traced`. And since a model's meaning may be misread,
    the first few by `fast` alone are kept among the first ten, if they are close in shape.
    """
    trust = min(1, max(0, float(meanings.max()) / (SURE * weight)))
    scores: Floats = trust * meanings + shaped.total + traced * shaped.likeness**EXACT_POWER
    spared = ranked(shaped.total, SPARED)
    spared = spared[shaped.likeness[spared] > CLOSE]
    scores[spared] = np.maximum(scores[spared], scores[ranked(scores, FIRST_PAGE - SPARED)[-1]])
    return scores
