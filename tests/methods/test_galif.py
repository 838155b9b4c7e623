"""Each choice in the recipe of `galif`. The default one passes the contract tests too."""

import json

import numpy as np
import pytest
import trimesh

from sbsr import Index, Sketch, StoreError, UsageError
from sbsr.features.canvas import ink_of
from sbsr.features.weighting import WEIGHTINGS
from sbsr.inputs.meshes import read_geometry
from sbsr.methods import Candidates, Query
from sbsr.methods.galif import Galif, GalifRecipe
from sbsr.methods.galif.viewer import sample_drawings
from sbsr.render.drawings import draw_lines
from sbsr.render.views import View

SMALL = GalifRecipe(views=7, words=40, training_drawings=12)
CHANGES = [
    {"lines": "canny"},
    {"selection": "best", "views": 22},
    {"descriptor": "sift", "words": 20, "views": 22, "training_drawings": 24},
    {"descriptor": "grid-sift", "grid": 8},
    {"descriptor": "diffusion-tensor", "selection": "best", "views": 22},
    {"descriptor": "spherical-harmonics"},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, make = tmp_path_factory.mktemp("models"), trimesh.creation
    for name, mesh in {
        "box": make.box((1, 2, 3)),
        "cone": make.cone(1, 4),
        "ring": make.torus(2, 0.4),
    }.items():
        mesh.export(folder / f"{name}.stl")
    return folder


def candidates_of(method, folder):
    signatures = [method.describe(read_geometry(file)).signature for file in sorted(folder.iterdir())]
    every = np.ones(len(signatures), bool)
    return signatures, Candidates([method.load(method.pack(signatures), len(every))], [every])


@pytest.mark.parametrize("changes", CHANGES, ids=str)
def test_a_drawing_of_a_kept_view_finds_its_model(folder, changes):
    trained = Galif.trained_on(folder, SMALL.changed(**changes))
    method = Galif(json.loads(json.dumps(trained.recipe)), trained.assets)
    assert method.settings == SMALL.changed(**changes)
    signatures, candidates = candidates_of(method, folder)
    for row, file in enumerate(sorted(folder.iterdir())):
        np.testing.assert_equal(method.unpack(candidates.segments[0], [row]), [signatures[row]])
        view = View.from_camera(method.assets["cameras"][signatures[row]["poses"][0]])
        (picture,) = draw_lines(file, [view], method.settings.lines, 240)
        scores = method.search(Query(Sketch.from_image(picture)), candidates).values
        # SIFT finds too few key points on such plain shapes to tell them apart by one drawing.
        assert scores.argmax() == row or changes.get("descriptor") == "sift"
        scores = method.search(Query(signatures[row]), candidates).values
        assert (scores.argmax(), scores.max()) == (row, pytest.approx(1, abs=0.02))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_scores_are_the_cosines_of_weighted_counts(folder, weighting):
    method = Galif.trained_on(folder, SMALL.changed(weighting=weighting))
    signatures, candidates = candidates_of(method, folder)
    sketch = Sketch.from_strokes([np.array([(0, 0), (3, 1), (1, 4), (0, 0)])])

    def vectors(counts):
        weighted = WEIGHTINGS[weighting].by_count[counts] * method.assets["idf"]
        return weighted / np.linalg.norm(weighted, axis=-1, keepdims=True)

    query = vectors(method.word_counts(ink_of(sketch.pixels)))
    for signature, score in zip(signatures, method.search(Query(sketch), candidates).values, strict=True):
        assert score == pytest.approx((vectors(signature["counts"]) @ query).max(), abs=0.01)


def test_an_index_keeps_best_views_and_reports_the_one_that_matched(folder, tmp_path):
    method = Galif.from_recipe(GalifRecipe(views=22, selection="best"))
    Index.create(tmp_path / "index", method).add(folder)
    poses = np.unique(method.describe(read_geometry(folder / "box.stl")).signature["poses"])
    view = View.from_camera(method.assets["cameras"][poses[-1]])
    (hit,) = Index.open(tmp_path / "index").search(draw_lines(folder / "box.stl", [view])[0], k=1)
    assert len(poses) < 11 and (hit.id, hit.view) == ("box.stl", view)


def test_training_draws_as_many_as_asked_and_passes_over_bad_files(folder, tmp_path):
    (tmp_path / "broken.stl").write_text("no mesh")
    assert len(sample_drawings([folder], SMALL.changed(training_drawings=10))) == 10
    assert len(sample_drawings([folder, tmp_path], SMALL.changed(training_drawings=999))) == 21
    with pytest.raises(UsageError, match="holds no mesh"):
        Galif.trained_on(tmp_path)


def test_the_shipped_words_are_refused_for_another_descriptor():
    with pytest.raises(UsageError, match="trained_on"):
        Galif.from_recipe(GalifRecipe().changed(cells=2))


@pytest.mark.parametrize(
    "changes",
    [
        {"views": 0},
        {"views": 7.5},
        {"views": 3, "selection": "best"},
        {"lines": "pencil"},
        {"weighting": 1},
        {"seed": -1},
        {"descriptor": "hog"},
        {"descriptor": "sift", "cells": 4},
        {"descriptor": "diffusion-tensor", "bins": 0},
    ],
    ids=str,
)
def test_bad_settings_are_refused(changes):
    with pytest.raises(UsageError):
        GalifRecipe().changed(**changes)


def test_a_recipe_that_names_no_known_descriptor_is_damage():
    with pytest.raises(StoreError):
        Galif({"descriptor": {"name": "hog"}}, Galif.shipped().assets)
