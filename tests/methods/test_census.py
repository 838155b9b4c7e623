"""How `fast` reads a sketch in the light of its candidates."""

from dataclasses import replace

import numpy as np
import pytest

from sbsr import Sketch, demo
from sbsr.features.vectors import unit_rows
from sbsr.methods import Candidates
from sbsr.methods.contract import Query
from sbsr.methods.fast import Fast, FastRecipe
from sbsr.methods.fast.census import MOST_FOR_PRIOR, take_census
from sbsr.methods.fast.recipe import Familiarity, Ramp
from sbsr.methods.stored import shipped_arrays

FAST = Fast.shipped()
RECIPE, SUMMARY, PROTOTYPES = FAST.settings, FAST.fields.summary, FAST.encoder.prototypes
CHAIR = Sketch.from_strokes(demo.drawn_chair())
SCRIBBLE = Sketch.from_strokes([np.random.default_rng(0).normal(size=(12, 2))])


def kinds(*names):
    return PROTOTYPES[list(map(FAST.category_names.index, names))]


def library(categories):
    """Models that differ only in their category embeddings."""
    arrays = {name: np.zeros((len(categories), *shape), kind) for name, (kind, shape) in FAST.layout.items()}
    arrays["summary"][:] = SUMMARY.encode(np.pad(categories, ((0, 0), (0, 128)))[:, None])
    arrays["shapes"][:] = FAST.fields.instances.encode(np.full((42, 128), 128**-0.5))
    return Candidates([arrays], [np.ones(len(categories), bool)])


def census(categories):
    return take_census(library(categories), SUMMARY, PROTOTYPES, None, RECIPE)


@pytest.mark.parametrize(("plain", "familiarity"), [(0, 0), (3, 0), (5, 0.6), (7, 1), (10, 1)])
def test_a_library_is_familiar_if_most_of_its_models_are_plainly_of_a_kind(plain, familiarity):
    categories = np.where(np.arange(10) < plain, 0.95, 0.6)[:, None] * kinds("chair")
    assert census(categories).familiarity == pytest.approx(familiarity)
    assert np.isfinite(FAST.search(Query(CHAIR), library(categories)).values).all()


def test_only_a_familiar_library_of_modest_size_favours_what_it_holds():
    held = kinds("chair", "guitar")
    presences = (unit_rows(PROTOTYPES) @ held.T).max(axis=1)
    assert census(held).prior == pytest.approx(RECIPE.familiarity.prior * (presences - 1), abs=0.2)
    assert not census(0.6 * held).prior.any()
    assert census(held.repeat(MOST_FOR_PRIOR // 2 + 1, axis=0)).prior is None


def test_the_category_is_trusted_if_the_sketch_or_the_library_is_familiar():
    known, unknown = library(kinds("chair", "guitar")), library(0.6 * kinds("chair", "guitar"))
    assert FAST.encode_query(SCRIBBLE, known).blend == RECIPE.sketch
    assert FAST.encode_query(SCRIBBLE, unknown).blend.category < RECIPE.sketch.category / 2
    assert FAST.encode_query(CHAIR, unknown).blend.category > RECIPE.sketch.category / 2


def test_a_blend_goes_from_one_to_the_other():
    first, second = RECIPE.unfamiliar, RECIPE.sketch
    assert first.towards(second, 0.05) == first and first.towards(second, 0.52).contrast == 5
    assert vars(first.towards(second, 1)) == pytest.approx(vars(second))


def test_what_the_library_holds_raises_a_hit_but_not_its_confidence():
    guesses = np.argsort(-PROTOTYPES @ FAST.encode_query(SCRIBBLE).category)
    candidates, both = library(PROTOTYPES[guesses[[3, -1]]]), np.arange(2)
    plain = Fast.from_assets(shipped_arrays("fast"), FastRecipe(familiarity=Familiarity(prior=0)))
    with_prior, without = (method.search(Query(SCRIBBLE), candidates) for method in (FAST, plain))
    assert with_prior.values[0] > 1.2 * without.values[0] > 0
    assert (with_prior.confidences(both) == without.confidences(both)).all()


def test_settings_that_would_overflow_or_divide_by_zero_are_refused():
    for make in lambda: Ramp(0.5, 0.5), lambda: replace(RECIPE.familiarity, prior=100.0):
        with pytest.raises(ValueError):
            make()
