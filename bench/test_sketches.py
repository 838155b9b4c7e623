"""How long a sketch takes to read and clean: pytest bench/test_sketches.py"""

import io
import json
import os
import timeit

import numpy as np
import pytest
from PIL import Image, ImageOps

import sbsr
from bench.sketch_forms import encode, photo, sideways
from sbsr.inputs.sketches import Sketch

TURN = np.linspace(0, 2, 30)
STROKES = [np.c_[np.cos(TURN + k), np.sin(TURN + k)] * k for k in range(1, 16)]
PHOTO_FORMS = {
    "JPEG": lambda image: encode(image, "JPEG", quality=90),
    "progressive JPEG": lambda image: encode(image, "JPEG", quality=90, progressive=True),
    "EXIF-rotated JPEG": lambda image: sideways(np.asarray(image), "JPEG", quality=90),
    "grey JPEG": lambda image: encode(image.convert("L"), "JPEG"),
    "PNG": lambda image: encode(image, compress_level=1),
    "EXIF-rotated PNG": lambda image: sideways(np.asarray(image), compress_level=1),
    "RGBA PNG": lambda image: encode(image.convert("RGBA"), compress_level=1),
}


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
    file = photo(drawing, np.random.default_rng(0), (4000, 3000))
    return ImageOps.exif_transpose(Image.open(io.BytesIO(file)))


@pytest.fixture(scope="module")
def index():
    if "SBSR_INDEX" not in os.environ:
        pytest.skip("needs a `fast` index: set SBSR_INDEX")
    with sbsr.Index.open(os.environ["SBSR_INDEX"]) as opened:
        yield opened


def test_clean_array(benchmark, drawing):
    benchmark(Sketch.from_array, drawing)


def test_strokes(benchmark):
    benchmark(Sketch.from_strokes, STROKES)


@pytest.mark.parametrize("kind", ["JSON", "PNG 256", "PNG 1111", "SVG"])
def test_file(benchmark, files, kind):
    benchmark(Sketch.from_bytes, files[kind])


@pytest.mark.parametrize("form", PHOTO_FORMS)
def test_12_megapixel_photo(benchmark, index, large_photo, tmp_path, form):
    """From a path to hits, in turns with Pillow's full decoding. Run with -s to see the ratio."""
    path = tmp_path / "photo"
    path.write_bytes(PHOTO_FORMS[form](large_photo))
    decodings = []

    def decode():
        decodings.append(timeit.timeit(lambda: Image.open(path).load(), number=1))

    benchmark.pedantic(index.search, [path], setup=decode, rounds=7, warmup_rounds=1)
    ratio = benchmark.extra_info["times Pillow"] = benchmark.stats["min"] / min(decodings)
    print(f" {form}: {ratio:.2f} times Pillow's {min(decodings) * 1000:.0f} ms")
