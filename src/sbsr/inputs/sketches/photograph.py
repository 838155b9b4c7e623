"""The Photo type: a picture of a real object, kept as it is and not turned into lines."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.inputs.sketch_files import naming
from sbsr.inputs.sketches.pictures import array_planes, image_planes, open_picture
from sbsr.inputs.sketches.planes import Planes, shrink
from sbsr.inputs.sketches.sketch import read_file

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE = 1024


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Photo:
    """A query for a `semantic` index. Make one with a `from_...` method; each raises SketchError."""

    pixels: NDArray[np.uint8]
    """Upright RGB, (height, width, 3): read-only, at most 1,024 a side."""

    def __post_init__(self) -> None:
        self.pixels.flags.writeable = False

    def __repr__(self) -> str:
        return f"<Photo {self.pixels.shape[1]} x {self.pixels.shape[0]}>"

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Photo:
        data = read_file(path)
        with naming(path):
            return cls.from_image(open_picture(data))

    @classmethod
    def from_image(cls, image: Image) -> Photo:
        return cls(_rgb(image_planes(image)))

    @classmethod
    def from_array(cls, array: ArrayLike) -> Photo:
        return cls(_rgb(array_planes(array)))

    def to_image(self) -> Image:
        from PIL import Image

        return Image.fromarray(self.pixels)


def _rgb(planes: Planes) -> NDArray[np.uint8]:
    return np.dstack(list(shrink(planes, MAX_SIDE)) * (3 // len(planes)))
