from dataclasses import replace

import numpy as np
import pytest

import sbsr
from sbsr.gallery import draw_sheet


@pytest.fixture(scope="module")
def index(demo):
    return sbsr.Index.open(demo.index)


def test_a_long_name_stays_on_its_card(index, demo, chair):
    hit = replace(demo.hits[0], path=None, view=None, member="W" * 5000)
    sheet = np.asarray(draw_sheet(index, [("chair", chair, [hit])]).convert("L"))
    assert sheet[:, -24:].min() > 200 > sheet[-72:-52, -60:-24].min()


def test_a_sheet_too_long_to_look_at_is_refused(index, demo, chair):
    with pytest.raises(sbsr.UsageError, match="fewer hits"):
        draw_sheet(index, [("chair", chair, demo.hits * 100)])
