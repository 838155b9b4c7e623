"""Turning evidence into a confidence that means the same for every query."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels

Floats = NDArray[np.float32]
JUST_CLOSE = np.float32(0.51)
"""Under a half, nothing is close."""


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: the probability that a hit is of the class that was asked for.

    `python -m bench.confidence --fit` checks the two numbers.
    """

    midpoint: float
    """The similarity at which it is a half."""
    slope: float
    """Of the log-odds."""

    def __call__(self, similarities: Floats) -> Floats:
        return surest((self, similarities))


def surest(*evidence: tuple[Calibration, Floats]) -> Floats:
    """For each hit, the highest confidence that any of some similarities gives."""
    confidences = np.zeros(len(evidence[0][1]), np.float32)
    for calibration, similarities in evidence:
        kernels.raise_confidences(
            np.ascontiguousarray(similarities, np.float32),
            calibration.midpoint,
            calibration.slope,
            confidences,
        )
    return confidences
