"""Embeddings as unit vectors."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def unit_rows(rows: Floats) -> Floats:
    """A row of zeros stays as it is."""
    scaled: Floats = rows / np.sqrt(np.vecdot(rows, rows) + np.float32(1e-20))[..., None]
    return scaled
