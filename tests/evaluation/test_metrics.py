from dataclasses import asdict
from math import log2

import numpy as np
import pytest

from sbsr.errors import UsageError
from sbsr.evaluation import RECALLS, plot_precision_recall, precision_recall, score, score_each


def ranking(*ranks, length=40):
    return np.isin(np.arange(1, length + 1), ranks)


def test_a_ranking_worked_by_hand():
    assert asdict(score([ranking(1, 3, 8, 33)])) == pytest.approx(
        {
            "nn": 1,
            "ft": 2 / 4,
            "st": 3 / 4,
            "e": 2 / (32 / 3 + 4 / 3),
            "dcg": (1 + 1 / log2(3) + 1 / 3 + 1 / log2(33)) / (1 + 1 + 1 / log2(3) + 1 / 2),
            "map": (1 / 1 + 2 / 3 + 3 / 8 + 4 / 33) / 4,
        }
    )


def test_the_second_rank_is_not_discounted():
    assert asdict(score([ranking(2)])) == pytest.approx(
        {"nn": 0, "ft": 0, "st": 1, "e": 2 / (32 + 1), "dcg": 1, "map": 1 / 2}
    )


def test_nothing_on_the_first_page():
    assert score([ranking(33, 40)]).e == 0


def test_a_collection_smaller_than_a_page_is_one_page():
    assert score([ranking(1, 4, length=5)]).e == pytest.approx(2 / (5 / 2 + 1))


def test_queries_weigh_the_same_whatever_their_class_size():
    assert score([ranking(1), ranking(5, 6, 7, 8)]).ft == 0.5


def test_models_past_the_end_of_a_short_list_count_as_never_found():
    scores = score([ranking(1, 2, length=10)], relevant=[4])
    assert (scores.ft, scores.st, scores.map) == (0.5, 0.5, 0.5)
    assert precision_recall([ranking(1, 2, length=10)], relevant=[4])[[9, 14, 19]].tolist() == [1, 0, 0]


def test_precision_is_linear_between_hits_and_undefined_before_the_first():
    curve = dict(zip(RECALLS.round(2), precision_recall([ranking(1, 3, 8, 33)]), strict=True))
    assert np.isnan(curve[0.2])
    assert [curve[0.25], curve[0.3], curve[0.5], curve[1]] == pytest.approx([1, 1 - 0.2 / 3, 2 / 3, 4 / 33])


def test_a_small_class_joins_the_curve_only_where_it_has_a_value():
    curve = precision_recall([ranking(*range(1, 21)), ranking(10, 20)])
    assert curve == pytest.approx([1] * 9 + [0.55] * 11)


def test_moving_a_relevant_model_up_never_lowers_a_measure():
    rng = np.random.default_rng(0)
    for _ in range(100):
        worse = rng.permutation(60) < rng.integers(1, 20)
        rises = np.flatnonzero(worse[1:] & ~worse[:-1])
        better = worse.copy()
        better[rng.choice(rises) + np.arange(2)] = True, False
        low, high = score_each([worse, better])
        assert (low >= 0).all() and (low <= high).all() and (high <= 1).all() and low[5] < high[5]


@pytest.mark.parametrize(
    ("relevance", "relevant", "message"),
    [
        ([[True], [False]], None, "query 1 has no relevant model"),
        ([[0.3, 0.9]], None, "give booleans"),
        ([True, False], None, "give booleans"),
        ([[True, True]], [1], "no less than"),
    ],
)
def test_what_cannot_be_scored_is_refused(relevance, relevant, message):
    with pytest.raises(UsageError, match=message):
        score(relevance, relevant)


def test_plot_keeps_a_label_as_text(tmp_path):
    plot_precision_recall({r"_$\oops$": precision_recall([ranking(1, 3)])}, tmp_path / "pr.svg")
    assert r"_$\oops$" in (tmp_path / "pr.svg").read_text()
