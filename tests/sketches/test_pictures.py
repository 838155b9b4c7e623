import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from bench.sketch_forms import FORMS, LOSSLESS, encode
from sbsr.errors import SketchError, UsageError
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.planes import bounds, dilate, erode

INEXACT = ["coloured ink", "faint on cream", "large canvas", "JPEG"]


def test_a_clean_drawing_is_copied_unchanged(drawing):
    mine = np.asfortranarray(drawing)
    pixels = Sketch.from_array(mine).pixels
    assert np.array_equal(pixels, drawing)
    assert pixels.flags.c_contiguous and not pixels.flags.writeable
    assert mine.flags.writeable and not np.shares_memory(mine, pixels)


@pytest.mark.parametrize("form", [form for form in LOSSLESS if form not in INEXACT])
def test_lossless_forms_give_the_same_pixels(drawing, form):
    drawing = drawing.clip(34)  # thin lines never reach full black
    assert np.array_equal(Sketch.from_bytes(FORMS[form](drawing, None)).pixels, drawing)


@pytest.mark.parametrize("form", INEXACT)
def test_other_forms_give_the_same_lines_in_dark_ink(drawing, likeness, form):
    for seed in range(4):
        pixels = Sketch.from_bytes(FORMS[form](drawing, np.random.default_rng(seed))).pixels
        assert likeness(pixels, drawing) == 1
        assert pixels.min() < 64 and np.median(pixels) == 255 and max(pixels.shape) <= 1024


@pytest.mark.parametrize("kind", ["GIF", "BMP", "PPM", "TIFF", "AVIF", "WEBP"])
def test_file_formats(drawing, likeness, kind):
    assert likeness(Sketch.from_bytes(encode(drawing, kind)).pixels, drawing) == 1


@pytest.mark.parametrize("mode", ["1", "LA", "P", "PA", "RGBX", "CMYK", "YCbCr", "HSV", "I", "I;16", "F"])
def test_image_modes(drawing, likeness, mode):
    assert likeness(Sketch.from_image(Image.fromarray(drawing).convert(mode)).pixels, drawing) == 1


@pytest.mark.parametrize("mode", ["P", "LA", "RGBA", "CMYK", "I;16"])
def test_large_pictures_of_any_mode_are_reduced_alike(drawing, mode):
    grey = Image.fromarray(drawing).resize((2101, 301))
    expected, pixels = (Sketch.from_image(image).pixels for image in (grey, grey.convert(mode)))
    assert np.abs(pixels.astype(int) - expected).max() <= 2


def test_the_shortcut_for_clean_grey_drawings_changes_no_result():
    rng, unchanged = np.random.default_rng(0), 0
    for _ in range(200):
        grey = np.full((90, 120), 255, np.uint8)
        for _ in range(rng.integers(1, 12)):
            (y, x), size = rng.integers(1, (49, 79)), rng.choice([1, 1, 2, 40], 2)
            grey[y : y + size[0], x : x + size[1]] = rng.choice([0, 0, 120, 200])
        pixels = Sketch.from_array(grey).pixels
        assert np.array_equal(pixels, Sketch.from_array(np.dstack([grey] * 3)).pixels)
        unchanged += np.array_equal(pixels, grey)
    assert 20 < unchanged < 180


@pytest.mark.parametrize(
    "convert",
    [
        lambda a: a / 255,
        lambda a: a / 127.5 - 1,
        lambda a: a.astype(np.float32),
        lambda a: a.astype(np.uint16) * 16,
        lambda a: a.tolist(),
        lambda a: a[..., None],
        lambda a: np.dstack([a, a, a, 0 * a]),
        lambda a: np.dstack([0 * a, ~a]) / 255,
    ],
)
def test_array_types(drawing, convert):
    assert np.array_equal(Sketch.from_array(convert(drawing)).pixels, drawing)


@pytest.mark.parametrize("dtype", [bool, np.uint8])
def test_masks(drawing, dtype):
    assert np.array_equal(Sketch.from_array((drawing < 128).astype(dtype)).pixels, (drawing >= 128) * 255)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_agrees_with_pillow(drawing, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = encode(drawing, kind, exif=exif)
    assert np.array_equal(
        Sketch.from_bytes(file).pixels, ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    )


def test_unreadable_exif_is_ignored(drawing):
    assert np.array_equal(Sketch.from_bytes(encode(drawing, exif=b"Exif\0\0nonsense")).pixels, drawing)


def test_dark_lines_on_a_white_sticker(drawing):
    alpha = dilate(~drawing > 0, 12).astype(np.uint8) * 255
    assert np.array_equal(Sketch.from_array(np.dstack([drawing, alpha])).pixels, drawing)


def test_a_far_speck_goes_but_a_near_dot_and_a_far_stroke_stay(drawing):
    page = np.pad(drawing, 200, constant_values=255)
    page[200:203, 300:303] = page[600:602, 250:400] = 0
    dirty = page.copy()
    dirty[20:23, 620:623] = dirty[300:302, 5:7] = 0
    assert np.array_equal(Sketch.from_array(dirty).pixels, page)


def test_hairlines_on_a_huge_canvas_stay_dark(house, drawing, likeness):
    image = Image.new("L", (4400, 4400), 255)
    for stroke in house:
        ImageDraw.Draw(image).line([(40 * x, 40 * y) for x, y in stroke], 0)
    pixels = Sketch.from_array(np.asarray(image)).pixels
    assert max(pixels.shape) <= 1024 and likeness(pixels, drawing) == 1


def test_a_tight_crop_keeps_the_lines_on_its_border(drawing):
    box = drawing[bounds(drawing < 128)]
    assert np.array_equal(Sketch.from_array(box).pixels, box)


@pytest.mark.parametrize("fill", ["black", "gold"])
def test_fills_become_outlines(likeness, fill):
    solid, outline = Image.new("RGB", (300, 300), "white"), Image.new("L", (300, 300), 255)
    ImageDraw.Draw(solid).regular_polygon((150, 150, 120), 5, fill=fill)
    ImageDraw.Draw(outline).regular_polygon((150, 150, 120), 5, outline=0, width=3)
    assert likeness(Sketch.from_image(solid).pixels, np.asarray(outline)) > 0.98


def test_a_page_on_a_plain_surround(drawing):
    assert np.array_equal(Sketch.from_array(np.pad(drawing, 60, constant_values=90)).pixels, drawing)


@pytest.mark.parametrize("radius", [0, 1, 2, 5, 12, 40])
def test_morphology_agrees_with_scipy(radius):
    array = np.random.default_rng(radius).integers(0, 256, (2, 31, 23), np.uint8)
    size = (1, 2 * radius + 1, 2 * radius + 1)
    assert np.array_equal(dilate(array, radius), ndimage.maximum_filter(array, size, mode="nearest"))
    assert np.array_equal(erode(array, radius), ndimage.minimum_filter(array, size, mode="nearest"))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.full((50, 50), 255, np.uint8), "blank"),
        (np.zeros((50, 50, 4), np.uint8), "blank"),
        (np.full((50, 50), np.nan), "NaN"),
        (np.ones((40, 2)), "too small"),
        (np.ones((3, 50, 50)), "not a picture"),
        ([["a"]], "not a picture"),
        ([[1, 2], [3]], "from_strokes"),
        (np.broadcast_to(np.uint8(0), (10_000, 10_000)), "megapixels"),
    ],
)
def test_bad_arrays(array, cause):
    with pytest.raises(SketchError, match=cause):
        Sketch.from_array(array)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "BMP"])
def test_truncated_files(drawing, kind):
    file = encode(drawing, kind)
    with pytest.raises(SketchError, match=r"^upload: .*cut short"):
        Sketch.from_bytes(file[: len(file) // 2], "upload")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [9_000, 12_000, 100_000])
def test_oversized_pictures_are_refused_by_their_header(drawing, side):
    file = bytearray(encode(drawing))
    file[16:24] = struct.pack(">II", side, side)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    with pytest.raises(SketchError, match="80 megapixels"):
        Sketch.from_bytes(bytes(file))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"%PDF-1.7", "not a readable"), (None, "256 MiB")],
)
def test_bad_files_are_named(tmp_path, content, cause):
    path = tmp_path / "bad.png"
    with path.open("wb") as file:
        file.truncate(2**28 + 1) if content is None else file.write(content)
    with pytest.raises(SketchError, match=rf"bad\.png: .*{cause}"):
        Sketch.from_file(path)


def test_saving(drawing, tmp_path):
    sketch = Sketch.from_array(~drawing)
    with pytest.raises(SketchError, match="No such file"):
        Sketch.from_file(tmp_path / "clean.png")
    sketch.save(tmp_path / "clean.png")
    assert np.array_equal(Sketch.from_file(tmp_path / "clean.png").pixels, drawing)
    with pytest.raises(UsageError, match=r"clean\.what"):
        sketch.save(tmp_path / "clean.what")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_pixels_give_a_drawing_or_a_sketch_error():
    rng, drawn = np.random.default_rng(0), 0
    for _ in range(300):
        cells = rng.integers(0, 256, (*rng.integers(1, 30, 2), rng.integers(1, 5)), np.uint8)
        cells[rng.random(cells.shape[:2]) < rng.random()] = rng.choice([0, 120, 255])
        array = cells.repeat(rng.integers(1, 9), 0).repeat(rng.integers(1, 9), 1)
        try:
            pixels = Sketch.from_array(array).pixels
        except SketchError:
            continue
        drawn += 1
        assert pixels.dtype == np.uint8 and pixels.flags.c_contiguous and pixels.min() < 128
    assert drawn > 100


def test_clean_inputs_import_little(drawing, tmp_path):
    (tmp_path / "clean.png").write_bytes(encode(drawing))
    script = """
import sys
from sbsr.inputs.sketches import Sketch
Sketch.from_array(Sketch.from_strokes([[[0, 0], [1, 1]]]).pixels)
assert "PIL" not in sys.modules
Sketch.from_file(sys.argv[1])
assert not {"scipy", "resvg_py"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "clean.png"], check=True)
