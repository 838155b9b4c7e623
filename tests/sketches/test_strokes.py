import json

import numpy as np
import pytest

from sbsr.errors import SketchError
from sbsr.inputs.sketches import Sketch


def columns(strokes):
    return [np.transpose(stroke).tolist() for stroke in strokes]


def test_lines_agree_with_exact_distances():
    strokes = np.random.default_rng(0).uniform(15.5, 239.5, (6, 2, 2))
    strokes[0] = [[15.5, 15.5], [239.5, 239.5]]  # already the span that drawing scales to
    grid = np.indices((256, 256)).T[:, :, None]
    start, move = strokes[:, 0], strokes[:, 1] - strokes[:, 0]
    along = (((grid - start) * move).sum(-1) / (move * move).sum(-1)).clip(0, 1)
    distance = np.linalg.norm(grid - start - along[..., None] * move, axis=-1).min(-1)
    expected = (distance - 0.5).clip(0, 1) * 255
    assert np.abs(Sketch.from_strokes(strokes).pixels - expected).max() < 30


@pytest.mark.parametrize("scale", [1e-9, 1, 1e306])
def test_units_do_not_matter(house, drawing, scale):
    pixels = Sketch.from_strokes((np.array(stroke) - 50) * scale for stroke in house).pixels
    assert np.abs(pixels.astype(int) - drawing).max() <= 1


def test_a_lone_point_is_a_dot_and_an_empty_stroke_is_nothing():
    pixels = Sketch.from_strokes([[[0, 0], [0, 10]], [], [[10, 5]]]).pixels
    assert pixels[127, 239] < 64 and pixels[:, 20:235].min() == 255


@pytest.mark.parametrize(
    "layout",
    [
        lambda s: s,
        lambda s: {"strokes": s},
        lambda s: [[{"x": x, "y": y, "t": 0} for x, y in stroke] for stroke in s],
        lambda s: [{"points": [{"x": x, "y": y} for x, y in stroke]} for stroke in s],
        columns,
        lambda s: [{"drawing": columns(s)}],
        lambda s: {"word": "house", "drawing": columns(s)},
        lambda s: {"drawing": [[xs, ys, list(range(len(xs)))] for xs, ys in columns(s)]},
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_layouts(house, drawing, layout, encoding):
    file = f" {json.dumps(layout(house))}\r\n".encode(encoding)
    assert np.array_equal(Sketch.from_bytes(file).pixels, drawing)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"[]", "blank"),
        (b"[[[1, 1]]]", "single dot"),
        (b"[[[0, 0], [1, 1", "invalid JSON"),
        (b"[[[0, 0], [1, null]]]", "missing"),
        (b'[[[0, 0], [1, "x"]]]', "numbers"),
        (b"[[[0, 0, 0], [1, 1, 1]]]", r"shape \(2, 3\)"),
        (b'{"name": "x"}', "not one drawing"),
        (b'{"drawing": [[[0, 1, 2], [0, 1]]]}', "not one drawing"),
        (b'{"drawing": []}\n{"drawing": []}\n', "several drawings"),
        (b'[{"drawing": []}, {"drawing": []}]', "several drawings"),
        pytest.param(b"[" * 100_000, "JSON", id="deep"),
        pytest.param(b"[" + b" " * 2**24, "16 MiB", id="large"),
        pytest.param(json.dumps([[[0, 0], [1, 1]] * 2000]).encode(), "too long", id="long"),
    ],
)
def test_bad_json(file, cause):
    with pytest.raises(SketchError, match=cause):
        Sketch.from_bytes(file)
