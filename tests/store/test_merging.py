import math
import random

import pytest

from sbsr.store.merging import FANOUT, plan_merges


def test_a_small_add_leaves_old_segments_alone():
    assert plan_merges([1000, 3], [1000, 3], limit=8192, fresh=1) == []


def test_a_finished_job_joins_only_its_own_segments():
    assert plan_merges([1000, 90, 80, 5], [1000, 90, 80, 5], limit=8192, fresh=3) == [range(1, 4)]


def test_a_segment_with_many_removed_rows_is_rewritten():
    assert plan_merges([95, 70, 99], [100, 100, 100], limit=100) == [range(1, 2)]


def test_an_empty_index_has_nothing_to_merge():
    assert plan_merges([], [], limit=100) == []


@pytest.mark.parametrize("largest_batch", [1, 10, 200, 1024])
def test_segments_stay_few_and_bounded_at_a_logarithmic_cost(largest_batch):
    limit, sizes, written, generator = 1024, [], 0, random.Random(0)
    while sum(sizes) < 5 * limit:
        sizes.append(generator.randint(1, largest_batch))
        for run in reversed(plan_merges(sizes, sizes, limit)):
            sizes[run.start : run.stop] = [sum(sizes[run.start : run.stop])]
            written += sizes[run.start]
        assert max(sizes) <= limit
        assert len(sizes) <= 2 * sum(sizes) / limit + FANOUT + math.log2(limit)
    assert written <= sum(sizes) * math.log2(limit)
