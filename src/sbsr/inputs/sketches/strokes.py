"""Stroke lists: reading them from JSON, and drawing them."""

import json
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.errors import SketchError

CANVAS, SPAN, PEN = 256, 224, 1.5


def parse_strokes(data: bytes) -> list[ArrayLike]:
    return list(json.loads(data))


def draw(strokes: Iterable[ArrayLike]) -> NDArray[np.uint8]:
    from sbsr._native.canvas import draw_strokes

    lines = [np.asarray(stroke, np.float64).reshape(-1, 2) for stroke in strokes]
    if not any(map(len, lines)):
        raise SketchError("the sketch is blank; draw something first")
    points = np.concatenate(lines)
    low, high = points.min(axis=0), points.max(axis=0)
    points = (points - (low + high) / 2) * (SPAN / ((high - low).max() or 1)) + CANVAS / 2
    out = np.full((CANVAS, CANVAS), 255, np.uint8)
    draw_strokes(points.astype(np.float32), np.cumsum([len(s) for s in lines], dtype=np.int32), PEN, out)
    return out
