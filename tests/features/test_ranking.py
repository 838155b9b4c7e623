"""The ranking kernels against plain NumPy."""

from dataclasses import replace

import numpy as np
import pytest

from sbsr._native import kernels
from sbsr.features.proportions import LENGTH
from sbsr.features.vectors import unit_rows
from sbsr.methods.candidates import Candidates, top_k
from sbsr.methods.confidence import Calibration, surest
from sbsr.methods.fast import Fast
from sbsr.methods.fast.recipe import Blend, FastRecipe
from sbsr.methods.fast.scoring import LARGE, LOOKAHEAD, QueryVectors
from sbsr.methods.stored import shipped_arrays
from sbsr.render.upright import CAMERAS
from tests import oracles

MODELS = 60
FAST = Fast.from_assets(shipped_arrays("fast"), FastRecipe(words=512))
SUMMARY, SHAPES, BAGS = FAST.fields.summary, FAST.fields.instances, FAST.fields.bags


def exact_in_bytes(rows):
    peaks = np.abs(rows).max(axis=-1, keepdims=True)
    return np.rint(rows * 127 / peaks) * peaks / 127


@pytest.mark.usefixtures("every_level")
@pytest.mark.parametrize(
    ("views", "measures", "shortlisted", "quarters"),
    [(1, 0, 12, [0]), (3, 3, 5, [0]), (6, LENGTH, 99, [0]), (1, 0, 12, [3]), (4, 0, 30, [2, 0, 3, 1])],
)
def test_scoring(views, measures, shortlisted, quarters):
    rng = np.random.default_rng(views)

    def vectors(*shape):  # All are somewhat alike, so that every term counts.
        return unit_rows(rng.normal(1, 1, shape).astype(np.float32))

    arrays = {
        field.name: np.array([field.encode(vectors(field.views, field.length)) for _ in range(MODELS)])
        for field in (SUMMARY, SHAPES, BAGS)
    } | {
        "proportions": vectors(MODELS, LENGTH),
        "frame": vectors(MODELS, 3, 3),
        "poses": rng.integers(6, size=(MODELS, SHAPES.views, 2), dtype=np.uint8),
    }
    eligible, parts = rng.random(MODELS) < 0.8, (slice(7), slice(7, 8), slice(8, None))
    candidates = Candidates(
        [{n: a[part] for n, a in arrays.items()} for part in parts], [eligible[part] for part in parts]
    )
    kept = {name: array[eligible] for name, array in arrays.items()}
    shares, prior = (
        rng.dirichlet([1] * views).astype(np.float32),
        rng.permutation(len(candidates)).astype(np.float32) / 40,
    )
    blend = Blend(0.2, 0.5, 6, 0.3, 0.4, 2, category=0.6, contrast=800 * (views - 1))
    query = QueryVectors(
        0.8 * vectors(128),
        exact_in_bytes(vectors(views, 128)),
        shares,
        vectors(512),
        vectors(measures),
        blend,
    )._replace(quarters=np.int32(quarters))

    decoded = SUMMARY.decode(kept["summary"][:, 0]), SHAPES.decode(kept["shapes"]), BAGS.decode(kept["bags"])
    scores, likeness = oracles.fast_scores(
        query, FAST.settings.matching, *decoded, kept["proportions"], shortlisted, prior
    )
    found = FAST.scorer.score(query, candidates, prior, shortlisted)
    assert found.total == pytest.approx(scores, abs=0.01)
    assert found.likeness == pytest.approx(likeness, abs=1e-5)
    order = top_k(found.total, 20)
    for view, best in zip(FAST.scorer.views(query, candidates, order), order, strict=True):
        number, row = candidates.places[best]
        assert (parts[number].start or 0) + row == np.flatnonzero(eligible)[best]
        turns, stored = query.instances[: len(quarters)], decoded[1][best]
        closest = (turns @ stored.T).argmax(axis=1)
        turn = np.vecdot(turns, unit_rows(stored[closest])).argmax()
        right, up, direction = CAMERAS[*kept["poses"][best, closest[turn]]] @ kept["frame"][best]
        up = [up, -right, -up, right][quarters[turn]]
        assert view.direction == pytest.approx(direction) and view.up == pytest.approx(up)
    preferred = np.arange(len(candidates)) < min(shortlisted, 5)
    assert (
        FAST.scorer.score(query, candidates.preferring(preferred), prior, shortlisted)
        .likeness[preferred]
        .all()
    )


@pytest.mark.usefixtures("every_level")
def test_a_large_collection_is_shortlisted_with_more_weight_on_the_instance():
    rng, fast, count = np.random.default_rng(0), Fast.shipped(), LARGE + 3
    arrays = {name: np.zeros((count, *shape), kind) for name, (kind, shape) in fast.layout.items()}
    arrays["summary"][:] = rng.integers(44, 85, (count, 1, 256))
    category, instance = unit_rows(rng.normal(size=(2, 128)).astype(np.float32))
    arrays["shapes"][:] = SHAPES.encode(np.tile(instance, (SHAPES.views, 1)))
    none = np.empty(0, np.float32)
    blend = replace(fast.settings.sketch, category=1, contrast=0)
    query = QueryVectors(category, instance[None], np.ones(1, np.float32), none, none, blend)
    eligible = ~np.isin(np.arange(count), [3000, 3001])  # One batch of the scan has a gap.
    found = fast.scorer.score(query, Candidates([arrays], [eligible]), shortlisted=100)
    summaries, listed = SUMMARY.decode(arrays["summary"][eligible, 0]), found.likeness > 0
    keys = summaries @ np.concatenate([category, LOOKAHEAD * instance])
    assert listed.sum() == 100 and keys[listed].min() > keys[~listed].max() - 0.01
    first = summaries @ np.concatenate([category, blend.outline * instance])
    np.testing.assert_allclose(found.total[~listed], first[~listed], atol=0.005)


@pytest.mark.usefixtures("every_level")
def test_cosines_of_many_rows():
    rng = np.random.default_rng(0)
    codes, query = (
        rng.integers(128, size=(5000, 1, 256), dtype=np.uint8),
        rng.normal(0, 0.1, 256).astype(np.float32),
    )
    column, products = (
        SUMMARY.column(Candidates([{"summary": codes}], [np.ones(5000, bool)])),
        np.empty(5000, np.float32),
    )
    places = np.column_stack([np.zeros(5000), rng.permutation(5000)]).astype(np.int32)
    column.cosines(places, query, products)
    assert products == pytest.approx(SUMMARY.decode(codes[places[:, 1], 0]) @ exact_in_bytes(query), abs=1e-5)
    for outside in (0, 1), (1, 0), (0, -1):
        with pytest.raises(ValueError, match="shape"):
            column.cosines(places + np.int32(outside), query, products)


@pytest.mark.usefixtures("every_level")
@pytest.mark.parametrize("asked", [0, 5])
def test_a_survey_of_the_first_numbers(asked):
    rng = np.random.default_rng(asked)
    codes, queries = rng.integers(128, size=(5000, 1, 256), dtype=np.uint8), rng.normal(0, 0.1, (asked, 128))
    eligible, queries = rng.random(5000) < 0.9, queries.astype(np.float32)
    candidates = Candidates([{"summary": codes}], [eligible])
    lengths, peaks = np.empty(len(candidates), np.float32), np.empty(asked, np.float32)
    SUMMARY.column(candidates).survey(candidates.places, queries, lengths, peaks)
    rows = SUMMARY.decode(codes[eligible, 0, :128])
    assert lengths == pytest.approx(np.linalg.norm(rows, axis=1), abs=1e-5)
    assert peaks == pytest.approx((rows @ exact_in_bytes(queries).T).max(axis=0), abs=1e-5)


def test_confidences_are_logistic_and_then_smoothed():
    first, second = np.random.default_rng(0).normal(size=(2, 50)).astype(np.float32)
    found = surest((Calibration(0.5, 3), first), (Calibration(-0.2, 200), second - 1))
    odds = np.maximum(3 * (first - 0.5), 200 * (second - 0.8))
    assert found == pytest.approx((1 + np.tanh(odds / 2)) / 2, abs=1e-5)
    ahead = [found[rank : rank + 4].max() for rank in range(50)]
    assert kernels.smooth_confidences(found, 3) == np.minimum.accumulate(ahead).tolist()


@pytest.mark.parametrize("k", [0, 1, 7, 50, 95, 200])
def test_choosing_the_best_is_a_stable_sort_with_nan_last(k):
    scores = np.random.default_rng(k).choice([*range(-4, 5), -0.0, np.inf, np.nan], 100).astype(np.float32)
    assert top_k(scores, k).tolist() == np.argsort(-scores, kind="stable")[:k].tolist()
