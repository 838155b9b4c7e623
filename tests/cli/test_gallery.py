import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import sbsr
from sbsr.gallery import draw_sheet, hit_picture
from sbsr.indexing import workers


@pytest.fixture(scope="module")
def index(demo):
    return sbsr.Index.open(demo.index)


def stored(index, hit):
    return Image.open(io.BytesIO(index.thumbnail(hit.id))).convert("RGBA")


def test_a_hit_is_shown_in_its_view(index, demo):
    def tallness(up):
        picture = hit_picture(index, replace(demo.hits[0], view=sbsr.View((0, 0, 1), up)))
        left, top, right, bottom = picture.getchannel("A").getbbox()
        return (bottom - top) / (right - left)

    assert tallness((0, 1, 0)) > 1.3
    assert tallness((1, 0, 0)) == pytest.approx(1 / tallness((0, 1, 0)), rel=0.05)


def test_the_thumbnail_stands_in_for_a_missing_file_or_view(index, demo, tmp_path):
    hit = demo.hits[0]
    for lacking in replace(hit, path=tmp_path / "gone.stl"), replace(hit, path=None), replace(hit, view=None):
        assert hit_picture(index, lacking) == stored(index, hit)


def test_and_for_missing_opengl(index, demo, monkeypatch):
    def no_opengl(*args):
        raise sbsr.DependencyError("no OpenGL")

    monkeypatch.setattr(workers, "call", no_opengl)
    assert hit_picture(index, demo.hits[0]) == stored(index, demo.hits[0])


def test_a_long_name_stays_on_its_card(index, demo, chair):
    hit = replace(demo.hits[0], path=None, view=None, member="W" * 5000)
    sheet = np.asarray(draw_sheet(index, [("chair", chair, [hit])]).convert("L"))
    assert sheet[:, -24:].min() > 200 > sheet[-60:-40, -60:-24].min()


def test_a_sheet_too_long_to_look_at_is_refused(index, demo, chair):
    with pytest.raises(sbsr.UsageError, match="fewer hits"):
        draw_sheet(index, [("chair", chair, demo.hits * 100)])
