"""What phones save: HEIC, and JPEGs of a hundred megapixels and more."""

import io
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from bench.sketch_forms import encode
from sbsr.errors import SketchError
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.inputs.sketches.pictures import open_picture


def heic(pixels, orientation=1):
    pillow_heif = pytest.importorskip("pillow_heif")
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = orientation
    image = pillow_heif.from_bytes("RGB", pixels.shape[::-1], np.dstack([pixels] * 3).tobytes())
    image.save(file, exif=exif.tobytes(), enc_params={"preset": "ultrafast"})
    return file.getvalue()


def test_heic_is_read_and_turned_once(drawing, likeness, tmp_path):
    assert likeness(Sketch.from_bytes(heic(drawing)).pixels, drawing) > 0.98
    (tmp_path / "IMG_1.HEIC").write_bytes(heic(np.rot90(drawing), orientation=6))
    assert likeness(Sketch.from_file(tmp_path / "IMG_1.HEIC").pixels, drawing) > 0.98
    assert Photo.from_file(tmp_path / "IMG_1.HEIC").pixels.shape == (*drawing.shape, 3)


def test_a_cut_heic_is_refused(drawing):
    file = heic(drawing)
    for length in (12, 100, len(file) - 200):
        with pytest.raises(SketchError, match="cut short"):
            Sketch.from_bytes(file[:length])


def test_heic_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(SketchError, match=r"\.\[heic\]"):
        Sketch.from_bytes(b"\0\0\0\x18ftypheic")


def test_a_png_imports_neither_heic_nor_css(drawing):
    code = "import sys, sbsr; sbsr.Sketch.from_bytes(sys.stdin.buffer.read()); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], input=encode(drawing), capture_output=True, check=True)
    assert not {b"pillow_heif", b"tinycss2"} & set(run.stdout.split())


@pytest.mark.filterwarnings("error")
def test_a_200_megapixel_jpeg_is_decoded_at_an_eighth(drawing, likeness):
    page = Image.new("L", (16_320, 12_240), 255)
    page.paste(Image.fromarray(np.rot90(drawing).repeat(24, 0).repeat(24, 1)), (2000, 2000))
    exif = Image.Exif()
    exif[0x0112] = 6
    page.save(file := io.BytesIO(), "JPEG", exif=exif)
    assert open_picture(file.getvalue()).size == (2040, 1530)
    assert likeness(Sketch.from_bytes(file.getvalue()).pixels, drawing) > 0.98


def test_a_larger_jpeg_is_refused_by_its_header(drawing):
    file = bytearray(encode(drawing, "JPEG"))
    struct.pack_into(">HH", file, file.index(b"\xff\xc0") + 5, 20_000, 20_000)
    with pytest.raises(SketchError, match="300 megapixels"):
        Sketch.from_bytes(bytes(file))
