"""Stroke lists: reading them from JSON, and drawing them."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.errors import SketchError

CANVAS, SPAN = 256, 224
STEP = 0.7  # pixels between dabs of the pen; closer dabs change no pixel by more than a tenth
FINE_BITS = 6
FINE = 1 << FINE_BITS  # the pen is placed to this fraction of a pixel
MAX_DABS = 1_000_000  # enough to black out the canvas twenty times
SEVERAL = "holds several drawings; keep just one, such as the first line of an ndjson file"
SHAPE_CURE = "give a list of strokes, each a list of [x, y] points"


def parse_strokes(data: bytes) -> list[ArrayLike]:
    """The strokes of a JSON stroke list or of one Quick, Draw! record."""
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and error.doc[error.pos] in "[{":
            raise SketchError(SEVERAL) from error
        raise SketchError(f"invalid JSON at line {error.lineno} ({error.msg}); export it again") from error
    except (ValueError, RecursionError) as error:
        raise SketchError("not readable as JSON; save it as UTF-8") from error
    try:
        return _strokes(document)
    except (LookupError, TypeError, ValueError) as error:
        raise SketchError(f"this JSON is not one drawing; {SHAPE_CURE}") from error


def _strokes(document: Any) -> list[ArrayLike]:
    if isinstance(document, list) and document and "drawing" in document[0]:
        if len(document) > 1:
            raise SketchError(SEVERAL)
        document = document[0]
    if isinstance(document, dict):
        if "drawing" in document:
            return _from_columns(document["drawing"])
        document = document["strokes"]
    strokes = [stroke["points"] if isinstance(stroke, dict) else stroke for stroke in document]
    strokes = [[(p["x"], p["y"]) if isinstance(p, dict) else p for p in stroke] for stroke in strokes]
    # A bare Quick, Draw! drawing has two or three rows a stroke, and some row too long to be a point.
    if all(len(s) in (2, 3) for s in strokes) and any(len(s[0]) > 3 for s in strokes):
        return _from_columns(strokes)
    return list(strokes)


def _from_columns(strokes: Any) -> list[ArrayLike]:
    return [list(zip(xs, ys, strict=True)) for xs, ys, *_times in strokes]


def draw(strokes: Iterable[ArrayLike]) -> NDArray[np.uint8]:
    """Centre and scale the strokes, and draw them with an anti-aliased pen 2 pixels wide."""
    points, ends = _gather(strokes)
    low, high = points.min(axis=1, keepdims=True), points.max(axis=1, keepdims=True)
    half = float((high / 2 - low / 2).max())  # halved first, so that no finite input overflows
    if half == 0:
        raise SketchError("the sketch is a single dot; draw a line")
    x, y = (points - (low / 2 + high / 2)) / half * (SPAN / 2 * FINE) + (CANVAS - 1) / 2 * FINE
    dabs = _dabs(x + 1j * y, ends)

    # Each dab darkens the 3 x 3 pixels around it, by shades that depend only on its place in the middle one.
    places = np.rint(dabs.view(np.float64)).astype(np.intp) + FINE // 2
    pixel, phase = places >> FINE_BITS, places & FINE - 1
    offsets, shades = _pen()
    canvas = np.full(CANVAS * CANVAS, 255, np.uint8)
    around = offsets + (pixel[1::2] * CANVAS + pixel[::2])
    np.minimum.at(canvas, around.ravel(), shades.take(phase[1::2] * FINE + phase[::2], axis=1).ravel())
    return canvas.reshape(CANVAS, CANVAS)


@cache
def _pen() -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """The nine pixels' offsets (9, 1), and their shades (9, FINE²): black within 0.5 px, white past 1.5."""
    dy, dx = np.indices((3, 3)).reshape(2, 9, 1) - 1
    y, x = np.indices((FINE, FINE)).reshape(2, -1) / FINE - 0.5
    distance = np.sqrt((dx - x) ** 2 + (dy - y) ** 2)
    return dy * CANVAS + dx, ((distance - 0.5) * 255).clip(0, 255).astype(np.uint8)


def _gather(strokes: Iterable[ArrayLike]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """All points as rows of x and y, and the place of each stroke's last point."""
    try:
        lines = [line for stroke in strokes if (line := np.asarray(stroke, np.float64)).size]
    except (TypeError, ValueError, OverflowError) as error:
        raise SketchError(f"a stroke is not an array of numbers; {SHAPE_CURE}") from error
    if not lines:
        raise SketchError("the sketch is blank; draw something first")
    for line in lines:
        if line.shape[1:] != (2,):
            raise SketchError(f"a stroke has shape {line.shape}, not (n, 2); {SHAPE_CURE}")
    points = np.concatenate(lines).T.copy()
    if not np.isfinite(points).all():
        raise SketchError("a stroke has a missing or infinite coordinate; leave that point out")
    return points, np.cumsum([len(line) for line in lines]) - 1


def _dabs(points: NDArray[np.complex128], ends: NDArray[np.intp]) -> NDArray[np.complex128]:
    """The points x + iy, with more between them so that none in a stroke is over STEP from the next."""
    counts = np.ones(len(points))  # of the dabs that lead up to each point
    counts[1:] += np.abs(points[1:] - points[:-1]) // (STEP * FINE)
    counts[ends[:-1] + 1] = 1
    ranks = counts.cumsum()
    if ranks[-1] > MAX_DABS:
        raise SketchError("the strokes are too many or too long to be one sketch; simplify them")
    return np.interp(np.arange(1, ranks[-1] + 1), ranks, points)
