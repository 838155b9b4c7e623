"""Signed 8-bit matrices in the order in which the kernels read them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.render.alignment import aligned


def pack_weights(weights: NDArray[Any]) -> NDArray[np.int8]:
    """Whole numbers (columns, depth) as blocks of 16 columns by 4 weights, in an array of the same shape."""
    columns, depth = weights.shape
    blocks = weights.astype(np.int8).reshape(columns // 16, 16, depth // 4, 4)
    return aligned(blocks.swapaxes(1, 2).reshape(columns, depth))


def unpack_weights(packed: NDArray[np.int8]) -> NDArray[np.int8]:
    columns, depth = packed.shape
    return packed.reshape(columns // 16, depth // 4, 16, 4).swapaxes(1, 2).reshape(columns, depth)
