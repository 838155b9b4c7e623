import numpy as np
import pytest

from sbsr.inputs.sketches import SKETCH_SUFFIXES, Sketch


@pytest.fixture(scope="module")
def wild(data):
    files = [file for file in (data / "wild" / "sketches").iterdir() if file.suffix in SKETCH_SUFFIXES]
    return {file.stem: Sketch.from_file(file).pixels for file in files}


def test_every_file_gives_dark_lines_on_white(wild):
    assert len(wild) == 28
    for name, pixels in wild.items():
        assert pixels.min() < 64 and (pixels == 255).mean() > 0.7 and max(pixels.shape) <= 1024, name


@pytest.mark.parametrize(
    ("derived", "original"),
    [
        ("derived_exif6_truck", "photo_truck_marker"),
        ("derived_house", "pencil_house"),
        ("derived_palette_trns_pencil", "transparent_pencil"),
        ("derived_grey16_rocket", "pencil_rocket"),
    ],
)
def test_a_file_saved_again_matches_its_original(wild, likeness, derived, original):
    assert likeness(wild[derived], wild[original]) > 0.95


@pytest.mark.parametrize(
    ("name", "box"),  # model-labelled: top, left, bottom and right, as shares of the picture
    [
        ("photo_cat_crayon", (0.09, 0.22, 0.95, 0.88)),
        ("photo_fish_on_table", (0.23, 0.21, 0.78, 0.77)),
        ("photo_peanut_grid_paper", (0.08, 0.09, 0.89, 0.86)),
        ("photo_sun_pen", (0.14, 0.15, 0.87, 0.91)),
        ("tablet_bear_head", (0.34, 0.31, 0.63, 0.66)),
    ],
)
def test_nothing_is_left_around_the_drawing(wild, name, box):
    ink = np.argwhere(wild[name] < 192) / wild[name].shape
    assert [*ink.min(axis=0), *ink.max(axis=0)] == pytest.approx(box, abs=0.03)
