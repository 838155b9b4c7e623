"""Picture files, Pillow images and arrays, brought to opaque planes of 8-bit levels."""

from __future__ import annotations

import io
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.errors import SketchError
from sbsr.inputs.sketches.phones import MAX_PIXELS, open_giant_jpeg, open_heic
from sbsr.inputs.sketches.planes import Mask, Planes, erode

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF")
MIN_SIDE = 8
DRAFT_SIDE = 1000  # a JPEG is decoded at the smallest of its built-in scales that is still this long
WORKING_SIDE = 2048
STRIP_ROWS = 16
ORIENTATION = 0x0112
TURNS = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_270",
    7: "TRANSVERSE",
    8: "ROTATE_90",
}
TOO_LARGE = f"the picture has over {MAX_PIXELS // 10**6} megapixels; scale it down"
DAMAGED = "the picture is damaged or cut short; save or copy it again"


def open_picture(data: bytes) -> Image:
    """Read and check a picture's header. Its pixels are decoded when they are first used."""
    from PIL import Image, UnidentifiedImageError

    file = io.BufferedReader(io.BytesIO(data))  # Pillow would copy a bare BytesIO to learn its length
    try:
        image = open_heic(data, file) or open_giant_jpeg(data, file) or Image.open(file, formats=FORMATS)
    except SketchError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise SketchError(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise SketchError("not a readable sketch; save it as PNG, JPEG, WebP, SVG or plain JSON") from error
    except Exception as error:  # Pillow's readers raise many types
        raise SketchError(DAMAGED) from error
    if image.width * image.height > MAX_PIXELS:
        raise SketchError(TOO_LARGE)
    scale = DRAFT_SIDE / max(image.size)
    image.draft(None, (max(int(image.width * scale), 1), max(int(image.height * scale), 1)))
    return image


def image_planes(image: Image) -> Planes:
    """The planes of an image of any mode, turned as its EXIF orientation says."""
    _check_size(*image.size)
    try:
        image.load()
    except Exception as error:  # as above
        raise SketchError(DAMAGED) from error
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion to 8 bits would clip these at 255
        return array_planes(np.asarray(_upright(_reduced(image, "F"), image)))
    mode = ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + "A" * image.has_transparency_data
    small = _upright(_reduced(image, mode), image)
    rows = small.tobytes("raw", "L" if mode == "L" else f"{mode};L")  # each row holds its bands in turn
    planes = np.frombuffer(rows, np.uint8).reshape(small.height, -1, small.width).transpose(1, 0, 2)
    return _opaque(np.ascontiguousarray(planes))


def array_planes(array: ArrayLike) -> Planes:
    """The planes of a (height, width) or (height, width, 1 to 4) array. They may share its memory."""
    try:
        values = np.asarray(array)
    except ValueError as error:
        raise SketchError("the array's rows differ in length; for strokes use Sketch.from_strokes") from error
    if values.ndim == 2:
        values = values[..., None]
    if values.ndim != 3 or not 1 <= values.shape[2] <= 4 or values.dtype.kind not in "buif":
        raise SketchError(
            f"an array of {values.dtype} with shape {np.shape(array)} is not a picture; "
            "give numbers as (height, width) or (height, width, channels)"
        )
    height, width, channels = values.shape
    _check_size(width, height)
    is_levels = values.dtype == np.uint8 and (values.item(0) > 1 or values.max() > 1)  # or else a mask
    levels = values if is_levels else _to_levels(values)
    if max(height, width) > WORKING_SIDE:
        from PIL import Image

        return image_planes(Image.fromarray(levels[..., 0] if channels == 1 else levels))
    return _opaque(np.ascontiguousarray(levels.transpose(2, 0, 1)))


def _reduced(image: Image, mode: str) -> Image:
    """In this mode, and averaged over square blocks to fit WORKING_SIDE."""
    from PIL.Image import new

    factor = -(-max(image.size) // WORKING_SIDE)
    if factor == 1:
        return image if image.mode == mode else image.convert(mode)
    if image.mode == mode and not image.has_transparency_data:
        return image.reduce(factor)
    # Converting, and weighting by alpha, each make a copy. That of a strip stays in the cache.
    small = new(mode, (-(-image.width // factor), -(-image.height // factor)))
    for top in range(0, small.height, STRIP_ROWS):
        strip = image.crop((0, top * factor, image.width, min((top + STRIP_ROWS) * factor, image.height)))
        small.paste(strip.convert(mode).reduce(factor), (0, top))
    return small


def _upright(image: Image, original: Image) -> Image:
    """The image, turned as the original's tags say."""
    # ImageOps.exif_transpose also writes the tags back, which fails on some cameras' odd values.
    from PIL.Image import Transpose

    with suppress(Exception):  # unreadable tags, or no turn to make
        return image.transpose(Transpose[TURNS[original.getexif()[ORIENTATION]]])
    return image


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise SketchError(TOO_LARGE)
    if min(width, height) < MIN_SIDE or max(width, height) > 100 * min(width, height):
        raise SketchError(f"{width} x {height} pixels is too small or narrow for a sketch; give a larger one")


def _to_levels(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Scale 0 to 1, -1 to 1 or 16 bits to 0 to 255. Values already on that scale keep it."""
    low, high = min(float(values.min()), 0), float(values.max())
    if not np.isfinite(high - low):
        raise SketchError("the picture has NaN or infinite values; replace them with the paper's level")
    span = max(high - low, 1 if high < 2 else 255)
    return np.rint((values.astype(np.float32) - low) * (255 / span)).astype(np.uint8)


def _opaque(planes: Planes) -> Planes:
    """Lay planes that end in alpha over white, or over black if the ink is light."""
    if len(planes) % 2:
        return planes
    colour, alpha = planes[:-1], planes[-1]
    faintest, fullest = int(alpha.min()), int(alpha.max())
    if faintest == fullest:  # all zero is a fourth channel that nobody filled in
        return colour
    if _has_light_ink(colour, alpha > (faintest + fullest) // 2):
        colour = ~colour
    whole = 255 if fullest >= 160 else fullest  # a hairline may cover no pixel by more than a few levels
    ink = (~colour * alpha.astype(np.uint16) + whole // 2) // whole
    return ~np.asarray(ink, np.uint8)


def _has_light_ink(colour: Planes, solid: Mask) -> bool:
    """True for white lines, alone or around dark fills; false for dark lines, even on a white sticker."""
    dark = solid & (colour.min(axis=0) < 160)
    darks = int(np.count_nonzero(dark))
    if 2 * darks < np.count_nonzero(solid):
        return darks == 0
    rim = solid & ~erode(solid, 1)
    return bool(2 * np.count_nonzero(rim & dark) < np.count_nonzero(rim))
