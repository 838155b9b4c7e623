"""How meanings are made and scored, with the shipped bridge and no image-text model."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh

from sbsr import Sketch
from sbsr.features.vectors import unit_rows
from sbsr.inputs.meshes import Geometry
from sbsr.methods.candidates import Candidates, top_k
from sbsr.methods.fast.scoring import Evidence
from sbsr.methods.semantic import Semantic
from sbsr.methods.semantic.bridge import Reading
from sbsr.methods.semantic.instant import Meaning
from sbsr.methods.semantic.recipe import Crowding, Diffusion, Fusion, Presence
from sbsr.methods.semantic.scoring import diffused, fused, towards_present, uncrowded

SKETCH = Sketch.from_strokes([[(0, 0), (4, 0), (1, 9), (0, 0)]])
METHOD = Semantic.shipped()
INSTANT = METHOD.route("instant")[1]
NAMES, ANCHORS = METHOD.fast.category_names, INSTANT.bridge.anchors


@cache
def box():
    mesh = trimesh.creation.box()
    return METHOD.fast.signature(Geometry(np.array(mesh.vertices), mesh.faces.astype(np.int32)))


def library(**vectors):
    """Models that are all alike, but for a row each of those fields."""
    fields = {"meaning": INSTANT.meaning, "look": INSTANT.look, "summary": METHOD.fast.fields.summary}
    signatures = [
        box() | {name: fields[name].encode(row) for name, row in zip(vectors, rows, strict=True)}
        for rows in zip(*vectors.values(), strict=True)
    ]
    return Candidates([METHOD.pack(signatures)], [np.ones(len(signatures), bool)])


def anchors(*names):
    return ANCHORS[list(map(NAMES.index, names))]


def reading(**shares):
    kinds = np.float32([shares.get(name, 0) for name in NAMES])
    return Reading(kinds @ ANCHORS, kinds)


def search(candidates, read, said=None, look=None):
    vectors = METHOD.fast.encode_query(SKETCH)
    return INSTANT.with_meaning(SKETCH, vectors, Meaning(read, 10, look), said, candidates)


def test_a_traced_model_stays_on_the_first_page_whatever_it_is_taken_to_mean():
    meanings, likeness = np.arange(50, dtype=np.float32), np.full(50, 0.7, np.float32)
    likeness[1] = 0.3
    order = top_k(fused(meanings, 10, Evidence(-meanings / 100, likeness), 20, Fusion()), 10).tolist()
    assert order[:6] == [49, 48, 47, 46, 45, 44] and {0, 2} <= set(order) and 1 not in order


def test_a_meaning_that_fits_nothing_well_leaves_the_order_to_the_shape():
    shaped, meanings = Evidence(np.float32([0.2, 0]), np.zeros(2, np.float32)), np.float32([-0.5, 0])
    assert fused(meanings + 8, 10, shaped, 20, Fusion()).argmax() == 1
    assert fused(meanings + 1, 10, shaped, 20, Fusion()).argmax() == 0


def test_meanings_count_less_only_in_a_crowd():
    mixed, crowd = np.float32([0.9, 0.8, *[0.1] * 98]), np.linspace(0.9, 0.5, 500, dtype=np.float32)
    for scores in mixed, crowd[:3]:
        assert (uncrowded(scores, Crowding()) == scores).all()
    drawn = uncrowded(crowd, Crowding())
    assert (
        drawn[:384] == pytest.approx(0.9 - 0.01 * (0.9 - crowd[:384])) and (drawn[384:] == crowd[384:]).all()
    )


@pytest.mark.parametrize(
    ("drawn", "said", "first"),
    [
        ("streetlight", ["streetlight", "tablelamp", "tablelamp", "floor_lamp"], "streetlight"),
        ("streetlight", ["tablelamp"], "tablelamp"),
        ("shark", ["horse", "dog", "cow", "cat", "fish", "dolphin", "frog", "owl", "snake"], "shark"),
        ("horse", ["dog"], "dog"),
        ("horse", ["vase"], "vase"),
    ],
)
def test_words_that_fit_a_drawing_keep_its_kind_and_others_overrule_it(drawn, said, first):
    """The words mean a blend of those categories."""
    held = ["tablelamp", "streetlight", "vase", "dog", "horse", "shark"]
    words = unit_rows(anchors(*said).sum(axis=0))
    assert (
        held[search(library(meaning=anchors(*held)), reading(**{drawn: 1}), words).values.argmax()] == first
    )


def test_words_that_fit_a_drawing_sink_the_models_that_do_not_fit_them():
    candidates = library(meaning=anchors("streetlight", "tablelamp", "palm_tree"))
    read = reading(streetlight=0.65, palm_tree=0.35)
    lamp = unit_rows(anchors("streetlight", "tablelamp", "floor_lamp").sum(axis=0))
    assert top_k(search(candidates, read).values, 3).tolist() == [0, 2, 1]
    assert top_k(search(candidates, read, lamp).values, 3).tolist() == [0, 1, 2]


def test_of_two_models_that_are_otherwise_equal_the_one_that_looks_like_the_sketch_leads():
    looks = unit_rows(np.random.default_rng(0).normal(size=(2, 768)).astype("f"))
    candidates = library(meaning=anchors("vase", "vase"), look=looks)
    for number, look in enumerate(looks):
        values = search(candidates, Reading(look), look=look).values
        assert values[number] - values[1 - number] == pytest.approx(METHOD.settings.weights.look, abs=0.15)


def test_a_doubtful_drawing_is_read_as_what_the_library_holds():
    read = reading(guitar=0.7, spoon=0.3)

    def likely(*held):
        return towards_present(read, ANCHORS, library(meaning=anchors(*held)), INSTANT.meaning, Presence())

    assert likely("spoon", "chair") == pytest.approx(anchors("spoon")[0], abs=0.002)
    assert likely("spoon", "guitar") == pytest.approx(read.meaning, abs=0.005)


def test_what_the_library_holds_does_not_make_a_hit_close():
    read, candidates = reading(guitar=0.9, spoon=0.1), library(meaning=anchors("spoon", "chair"))
    with_prior, without = search(candidates, read), search(candidates, Reading(read.meaning))
    first = np.zeros(1, np.int64)
    assert with_prior.values[0] > without.values[0] + 3
    assert with_prior.confidences(first) == without.confidences(first) < 0.5


def test_a_misread_model_rises_with_those_of_its_shape():
    summaries = np.zeros((4, 256), np.float32)
    summaries[:2, 128:192] = summaries[2:, 192:] = 1 / 8
    meanings = unit_rows(np.float32([[1, 1], [0.4, 1], [0.5, 1], [0, 1]]) @ anchors("guitar", "vase"))
    candidates, scores = library(meaning=meanings, summary=summaries), np.float32([1, 0, 0, 0])

    def second(weight):
        settings = replace(Diffusion(), neighbours=1, shape_weight=weight)
        return diffused(scores, candidates, INSTANT.meaning, METHOD.fast.fields.summary, settings)[1]

    assert second(0) == 0 and second(Diffusion.shape_weight) > 0.2


def test_the_small_network_settles_a_model_that_looks_like_two_kinds():
    look, kinds = unit_rows(anchors("axe", "hammer").sum(axis=0)), ["axe", "hammer"]
    for name in kinds:
        meaning = INSTANT.bridge.of_model(look, METHOD.fast.encoder.prototypes[NAMES.index(name)])
        assert kinds[(anchors(*kinds) @ meaning).argmax()] == name
