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

from sbsr.errors import SketchError, UsageError
from sbsr.inputs.sketch_files import check_length, naming, read_bytes
from sbsr.inputs.sketches.cleaning import clean
from sbsr.inputs.sketches.pictures import array_planes, image_planes, open_picture
from sbsr.inputs.sketches.strokes import draw, parse_strokes

if TYPE_CHECKING:
    from PIL.Image import Image

SKETCH_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff"}
    | {".heic", ".heif", ".hif", ".pbm", ".pgm", ".ppm", ".svg", ".json", ".ndjson"}
)
MAX_BYTES = 256 * 2**20
MAX_TEXT_BYTES = 16 * 2**20
# The first character of JSON or XML, past a byte-order mark and the zero bytes of UTF-16.
TEXT_START = re.compile(rb"[\xef\xbb\xbf\xfe\xff\0\s]{0,4096}([\[{<])(?!ftyp)")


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
        return cls.from_bytes(read_file(path), name=os.fspath(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "sketch") -> Sketch:
        """Read the content of a file, such as an upload. Messages call it `name`."""
        with naming(name):
            return cls(_read(data))

    @classmethod
    def from_array(cls, array: ArrayLike) -> Sketch:
        """Clean a grey, RGB or RGBA array of integers, booleans or floats. The array is copied."""
        return cls(clean(array_planes(array)))

    @classmethod
    def from_image(cls, image: Image) -> Sketch:
        """Clean a Pillow image of any mode, turned as its EXIF orientation says."""
        return cls(clean(image_planes(image)))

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
        try:
            self.to_image().save(Path(path))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UsageError(f"{path}: {cause}; give a .png path in a folder that you can write") from error


def read_file(path: str | os.PathLike[str]) -> bytes:
    return read_bytes(path, MAX_BYTES)


def _read(data: bytes) -> NDArray[np.uint8]:
    if not data:
        raise SketchError("the file is empty; save the sketch again")
    text = TEXT_START.match(data)
    check_length(len(data), MAX_TEXT_BYTES if text else MAX_BYTES)
    if not text:
        return clean(image_planes(open_picture(data)))
    if text[1] == b"<":
        from sbsr.inputs.sketches.svg import render_svg

        return clean(image_planes(render_svg(data)))
    return draw(parse_strokes(data))
