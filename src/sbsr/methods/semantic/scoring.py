"""Scoring models by what they mean."""

import numpy as np

from sbsr.methods.fast.codes import Field
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.fast.scoring import Probe, gathered
from sbsr.methods.fast.signature import SHAPES
from sbsr.methods.ranking import Lineup, Positions, best
from sbsr.methods.semantic.bridge import WIDTH

MEANING = Field("meaning", 1, WIDTH, 64, 300)
CANDIDATES, NEIGHBOURS, STEPS, FLOW = 384, 16, 4, 0.75
FINALISTS, EXACT_POWER = 128, 12


def diffused(scores: Floats, lineup: Lineup, eligible: Positions) -> Floats:
    """Let the best models share their scores with their mutual nearest neighbours among them.

    A model that is hard to recognise then rises with its like. No candidate falls below the other models.
    """
    chosen = best(scores, CANDIDATES)
    # Whole numbers, whose products are exact, so that equal models stay equal.
    codes = gathered(MEANING.name, lineup.split(eligible[chosen]))[:, 0] - np.float32(MEANING.zero)
    likeness = (codes @ codes.T).astype(np.float64)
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


def singled_out(scores: Floats, probe: Probe, lineup: Lineup, eligible: Positions, weight: float) -> Floats:
    """Lift a model that the drawing all but traces, which would else be lost among others of its kind."""
    chosen = best(scores, FINALISTS)
    shape, _ = SHAPES.closest(probe.shapes[0], lineup.split(eligible[chosen]))
    result = scores.copy()
    result[chosen] += weight * np.maximum(shape, 0) ** EXACT_POWER
    return result
