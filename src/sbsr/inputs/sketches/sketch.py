"""The Sketch type, and the choice of a reader for each kind of input."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.errors import SketchError
from sbsr.inputs.sketches.cleaning import clean
from sbsr.inputs.sketches.pictures import array_levels, decode, image_levels
from sbsr.inputs.sketches.strokes import draw, parse_strokes

if TYPE_CHECKING:
    from PIL.Image import Image

SKETCH_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff"}
    | {".pbm", ".pgm", ".ppm", ".svg", ".json", ".ndjson"}
)
MAX_BYTES = 256 * 2**20


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Sketch:
    """A cleaned 2D drawing. Make one with a `from_...` method; each raises SketchError on bad input."""

    pixels: NDArray[np.uint8]
    """Dark ink on white (255): read-only, C-contiguous, at most 1,024 a side."""

    def __post_init__(self) -> None:
        self.pixels.flags.writeable = False

    def __repr__(self) -> str:
        return f"<Sketch {self.pixels.shape[1]} x {self.pixels.shape[0]}>"

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Sketch:
        """Read a picture, an SVG or a JSON stroke list. The content decides which, not the suffix."""
        try:
            data = Path(path).read_bytes()
        except OSError as error:
            raise SketchError(f"{path}: {error.strerror}; give the path of a sketch file") from error
        return cls.from_bytes(data, name=os.fspath(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "sketch") -> Sketch:
        """Read the content of a file, such as an upload. Messages call it `name`."""
        try:
            if re.match(rb"\s*[\[{]", data):
                return cls(draw(parse_strokes(data)))
            return cls(clean(image_levels(decode(data))))
        except SketchError as error:
            raise SketchError(f"{name}: {error}") from error.__cause__

    @classmethod
    def from_array(cls, array: ArrayLike) -> Sketch:
        """Clean a grey, RGB or RGBA array of integers, booleans or floats. The array is copied."""
        return cls(clean(array_levels(array)))

    @classmethod
    def from_image(cls, image: Image) -> Sketch:
        """Clean a Pillow image of any mode, turned as its EXIF orientation says."""
        return cls(clean(image_levels(image)))

    @classmethod
    def from_strokes(cls, strokes: Iterable[ArrayLike]) -> Sketch:
        """Draw strokes, each an (n, 2) array of x and y in any unit, with y pointing down."""
        return cls(draw(strokes))

    def to_image(self) -> Image:
        """The cleaned drawing as a grey Pillow image."""
        from PIL import Image

        return Image.fromarray(self.pixels)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the cleaned drawing as a picture, in the format that the suffix names."""
        self.to_image().save(Path(path))
