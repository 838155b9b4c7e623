import numpy as np
import pytest
from PIL import Image

from bench.sketch_forms import encode, photo, place
from sbsr.errors import SketchError
from sbsr.inputs.sketches import Sketch

Y, X = np.mgrid[:450, :600]


def ruling(across):
    return 1 - 0.25 * np.exp(-((across % 22 - 11) ** 2))


def snap(reflectance):
    noise = np.random.default_rng(0).normal(0, 2, X.shape)
    return encode(((200 - X / 15 - Y / 20) * reflectance + noise).clip(0, 255).astype(np.uint8), "JPEG")


@pytest.fixture
def ink(drawing):
    return np.pad(~drawing / 255, ((97, 97), (172, 172)))


SCENES = {
    "plain": 1,
    "lined": ruling(Y),
    "squared and askew": ruling(Y + X / 4) * ruling(X - Y / 4),
    "curled": ruling(Y + 15 * np.exp(-X / 90)),
    "hard shadow": np.where(X + Y > 560, 0.55, 1),
    "dark table": np.where((abs(X - 300 + Y / 20) < 230) & (abs(Y - 225) < 180), 1, 0.2 + 0.1 * np.sin(Y)),
    "pale table": np.where(abs(X - 520) < 2, 0.6, 1) * np.where(X > 520, 0.9, 1),
    "dirt": np.where((np.hypot(X - 90, Y - 200) < 2) | (np.hypot(X - 500, Y - 60) < 3), 0.2, 1),
    "punched holes": np.where(np.hypot(X - 25, Y % 150 - 75) < 8, 0.15, 1),
}


@pytest.mark.parametrize("scene", SCENES)
def test_only_the_drawing_is_left(ink, drawing, likeness, scene):
    pixels = Sketch.from_bytes(snap(SCENES[scene] * (1 - 0.6 * ink))).pixels
    assert likeness(pixels, drawing) > 0.97


@pytest.mark.parametrize("scene", ["plain", "lined", "hard shadow", "dark table"])
def test_a_bare_sheet_is_blank(scene):
    with pytest.raises(SketchError, match="blank"):
        Sketch.from_bytes(snap(SCENES[scene]))


@pytest.mark.parametrize(("ground", "line"), [(1, 0.88), (0.3, 1)], ids=["faint pencil", "chalk"])
def test_other_media_come_out_dark(ink, drawing, likeness, ground, line):
    pixels = Sketch.from_bytes(snap(ground + (line - ground) * ink)).pixels
    assert likeness(pixels, drawing) > 0.97 and np.median(pixels[pixels < 192]) < 64


def test_ruling_in_a_note_taking_app(ink, drawing, likeness):
    assert likeness(Sketch.from_array(ruling(Y) * (1 - ink)).pixels, drawing) > 0.97


@pytest.mark.parametrize("seed", range(6))
def test_simulated_phone_photos(drawing, likeness, seed):
    size = (1000, 750)
    ink, view = place(drawing, np.random.default_rng(seed), size)
    expected = ~np.asarray(ink.transform(size, Image.Transform.PERSPECTIVE, view))
    pixels = Sketch.from_bytes(photo(drawing, np.random.default_rng(seed), size)).pixels
    assert likeness(pixels, expected) > 0.9
