"""Picture files, Pillow images and arrays, brought to 8-bit levels."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.errors import SketchError

if TYPE_CHECKING:
    from PIL.Image import Image


def decode(data: bytes) -> Image:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data))
        image.load()
    except OSError as error:
        raise SketchError("not a readable picture; save it as PNG, JPEG or SVG") from error
    return image


def image_levels(image: Image) -> NDArray[np.uint8]:
    return array_levels(np.asarray(image.convert("RGBA" if image.has_transparency_data else "L")))


def array_levels(array: ArrayLike) -> NDArray[np.uint8]:
    levels = np.asarray(array)
    if levels.dtype != np.uint8:
        levels = (levels * (255 / max(float(levels.max()), 1e-9))).astype(np.uint8)
    if levels.ndim == 3 and levels.shape[2] == 4 and levels[..., 3].min() < 255:
        return ~levels[..., 3]
    return levels if levels.ndim == 2 else levels[..., :3].min(axis=2)
