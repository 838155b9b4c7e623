import numpy as np
import pytest
from PIL import Image, ImageDraw

from sbsr.features.canvas import draw, ink_of, project
from sbsr.features.galif import Descriptor, GalifSettings
from sbsr.render.views import orbit
from tests import oracles


def house(side, width, shift=0, page=None):
    picture = Image.new("L", (4 * (page or side),) * 2, 255)
    corners = np.array([[1, 9], [1, 4], [5, 1], [9, 4], [9, 9], [1, 9], [9, 4]]) * side * 0.4 + 4 * shift
    ImageDraw.Draw(picture).line(corners.ravel().tolist(), 0, round(4 * width), joint="curve")
    return np.array(picture.reduce(4))


def likeness(first, second):
    a, b = (Descriptor(GalifSettings()).responses(draw(ink_of(pixels))).ravel() for pixels in (first, second))
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("width", [5, 8, 21])
def test_ink_is_every_pixel_that_is_not_white(width):
    pixels = np.random.default_rng(0).choice(np.array([255] * 9 + [0, 254], np.uint8), (30, width))
    y, x = np.nonzero(pixels < 255)
    assert ink_of(pixels) == pytest.approx(np.column_stack([x, y, 1 - pixels[y, x] / 255, 0 * x]), abs=1e-6)


@pytest.mark.parametrize(("size", "turn"), [(900, 0), (220, 0.7), (60, -2), (3, 0)])
def test_drawing_against_numpy(size, turn):
    ink = (
        np.random.default_rng(size)
        .uniform((0, 0, 0.5, 1), (size, size / 2, 1, 1), (300, 4))
        .astype(np.float32)
    )
    np.testing.assert_allclose(draw(ink, turn), oracles.canvas(ink, turn), atol=2e-3, rtol=1e-4)


@pytest.mark.parametrize(
    "other", [(256, 1), (256, 5), (256, 8), (256, 14), (1000, 2), (1000, 30), (60, 1), (120, 2, 300, 500)]
)
def test_pen_size_and_place_matter_little(other):
    assert likeness(house(256, 2), house(*other)) > 0.85
    assert likeness(house(256, 2), house(*other)[::-1].copy()) < 0.7


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 1), (300, 300)])
def test_dots_lines_and_blots_give_finite_ink(shape):
    canvas = draw(ink_of(np.zeros(shape, np.uint8)))
    assert np.isfinite(canvas).all() and canvas[127, 127] > 0


def test_no_ink_and_unplaceable_ink_give_a_blank_canvas():
    assert not draw(np.empty((0, 4), np.float32)).any()
    assert not draw(np.array([[np.nan, np.inf, 1, 0]], np.float32)).any()


def test_projection_has_y_downwards_and_inks_a_pixel_once():
    ink = project(np.array([[0, 0, 0], [0, 0, 5], [1, 2, 0]], float), orbit(0, 0))
    assert ink[:, :3].tolist() == [[112, 0, 1], [0, 223, 1]]
