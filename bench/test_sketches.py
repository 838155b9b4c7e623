"""How long a sketch takes to read and clean: pytest bench/test_sketches.py"""

import io
import json

import numpy as np
import pytest
from PIL import Image

from bench.sketch_forms import encode, photo
from sbsr.inputs.sketches import Sketch

TURN = np.linspace(0, 2, 30)
STROKES = [np.c_[np.cos(TURN + k), np.sin(TURN + k)] * k for k in range(1, 16)]


@pytest.fixture(scope="module")
def drawing():
    return Sketch.from_strokes(STROKES).pixels


@pytest.fixture(scope="module")
def files(drawing):
    lines = "".join(
        f'<polyline fill="none" points="{" ".join(map(str, stroke.ravel()))}"/>' for stroke in STROKES
    )
    return {
        "JSON": json.dumps([stroke.tolist() for stroke in STROKES]).encode(),
        "PNG 256": encode(drawing),
        "PNG 1111": encode(Image.fromarray(drawing).resize((1111, 1111))),
        "SVG": f'<svg viewBox="-16 -16 32 32" stroke="red" stroke-width=".2">{lines}</svg>'.encode(),
    }


@pytest.fixture(scope="module")
def large_photo(drawing):
    return photo(drawing, np.random.default_rng(0), (4000, 3000))


def test_clean_array(benchmark, drawing):
    benchmark(Sketch.from_array, drawing)


def test_strokes(benchmark):
    benchmark(Sketch.from_strokes, STROKES)


@pytest.mark.parametrize("kind", ["JSON", "PNG 256", "PNG 1111", "SVG"])
def test_file(benchmark, files, kind):
    benchmark(Sketch.from_bytes, files[kind])


@pytest.mark.benchmark(group="12-megapixel photo")
def test_photo_read_and_cleaned(benchmark, large_photo):
    benchmark(Sketch.from_bytes, large_photo)


@pytest.mark.benchmark(group="12-megapixel photo")
def test_photo_only_decoded_by_pillow(benchmark, large_photo):
    benchmark(lambda: Image.open(io.BytesIO(large_photo)).load())
