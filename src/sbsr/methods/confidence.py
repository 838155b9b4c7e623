"""Turning evidence into a confidence that means the same for every query."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: the probability that a hit is of the class that was asked for.

    `python -m bench.confidence --fit` gives the two numbers.
    """

    midpoint: float
    """The similarity at which it is a half."""
    slope: float
    """Of the log-odds."""

    def __call__(self, similarities: Floats) -> Floats:
        confidences: Floats = 0.5 + 0.5 * np.tanh((similarities - self.midpoint) * (self.slope / 2))
        return confidences
