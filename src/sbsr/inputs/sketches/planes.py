"""Pictures as planes of 8-bit levels, and the few operations on them that every stage uses."""

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels

type Planes = NDArray[np.uint8]
"""Shape (1, height, width) for grey, (3, height, width) for RGB."""
type Mask = NDArray[np.bool_]


def dilate[T: np.generic](array: NDArray[T], radius: int, axes: tuple[int, ...] = (-2, -1)) -> NDArray[T]:
    """The largest value within `radius` along each of the axes."""
    return _spread(np.maximum, array, radius, axes)


def erode[T: np.generic](array: NDArray[T], radius: int, axes: tuple[int, ...] = (-2, -1)) -> NDArray[T]:
    """The smallest value within `radius` along each of the axes."""
    return _spread(np.minimum, array, radius, axes)


def _spread[T: np.generic](
    pick: np.ufunc, array: NDArray[T], radius: int, axes: tuple[int, ...]
) -> NDArray[T]:
    # The reach doubles at each pass. On bytes this is ten times as fast as scipy.ndimage's filters.
    for axis in axes:
        array, reach = array.swapaxes(0, axis), 0
        while reach < radius:
            step = min(reach + 1, radius - reach)
            wider = array.copy(order="K")
            pick(wider[step:], array[:-step], out=wider[step:])
            pick(wider[:-step], array[step:], out=wider[:-step])
            array, reach = wider, reach + step
        array = array.swapaxes(0, axis)
    return array


def regions(mask: Mask, *, diagonal: bool = False) -> NDArray[np.int32]:
    """The labels of `scipy.ndimage.label`, whose import would double the time of a command."""
    labels = np.empty(mask.shape, np.int32)
    kernels.find_regions(np.ascontiguousarray(mask), diagonal, labels)
    return labels


def shrink(planes: Planes, side: int) -> Planes:
    """Average over the smallest square blocks that leave at most `side` pixels a side."""
    factor = -(-max(planes.shape[1:]) // side)
    if factor == 1:
        return planes
    from PIL import Image

    return np.stack([np.asarray(Image.fromarray(plane).reduce(factor)) for plane in planes])


def bounds(mask: Mask, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns around the true pixels, of which there must be some."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return (
        slice(max(rows[0] - margin, 0), rows[-1] + margin + 1),
        slice(max(columns[0] - margin, 0), columns[-1] + margin + 1),
    )


def enlarge(mask: Mask, factor: int, shape: tuple[int, ...]) -> Mask:
    """Bring a mask of every `factor`th pixel back to the picture's shape."""
    return np.pad(mask, (0, 1), "edge").repeat(factor, 0).repeat(factor, 1)[: shape[0], : shape[1]]
