import numpy as np
import pytest

from sbsr.methods.candidates import Candidates
from sbsr.methods.fast.occupancy import Occupancy
from sbsr.methods.fast.recipe import Scans

OCCUPANCY = Occupancy(Scans(cells=5, lookalike=0.5, weight=4))
# Cells of a grid of five: three unequal arms from a corner, which no rotation takes to their mirror image.
ARMS = np.array(
    [*([x, 0, 0] for x in range(5)), *([0, y, 0] for y in range(1, 5)), [0, 0, 1], [0, 0, 4], [3, 1, 0]]
)
ARMS = ARMS.astype(np.float32)
TURN = np.array([[0, 0, -1], [1, 0, 0], [0, -1, 0]], np.float32)


def gains(example, models, likeness=1.0):
    segment = {name: np.stack([model[name] for model in models]) for name in OCCUPANCY.layout}
    total = np.zeros(len(models), np.float32)
    candidates = Candidates([segment], [np.ones(len(models), bool)])
    OCCUPANCY.add_scores(example, candidates, np.broadcast_to(likeness, len(models)), total)
    return total.tolist()


def test_overlap_counts_under_any_turn_but_only_for_a_shortlisted_scan():
    mesh, scan = OCCUPANCY.describe(ARMS, False), OCCUPANCY.describe(7 * ARMS @ TURN + 3, True)
    partial, unlike = OCCUPANCY.describe(ARMS[:-1], True), OCCUPANCY.describe(ARMS[:5], True)
    assert gains(mesh, [scan, partial, unlike, mesh]) == pytest.approx([2, 4 * (11 / 12 - 0.5), 0, 0])
    assert gains(scan, [mesh, mesh], likeness=[0.9, 0]) == [2, 0]
    assert 0 < gains(mesh, [OCCUPANCY.describe(-ARMS, True)])[0] < 2


def test_an_index_without_grids_stores_none():
    assert Occupancy(Scans(cells=0)).describe(ARMS, True) == Occupancy(Scans(cells=0)).layout == {}
