"""Kinds, confidence, embeddings and pictures, with `fast` on the demo's models."""

import shutil
from itertools import pairwise

import numpy as np
import pytest
import trimesh

from sbsr import Index, Sketch, UnknownId, UsageError, View
from sbsr.gallery import natural_view, places, query_picture
from sbsr.render.portraits import three_quarters, upright_towards
from sbsr.render.views import unit
from sbsr.search import Model
from sbsr.search.seriation import seriate
from tests.showroom import chair, demo, models  # noqa: F401


@pytest.fixture(scope="module")
def index(demo):  # noqa: F811
    return Index.open(demo.index)


def families(found):
    return [model.path.parent.name for model in found]


def tallness(picture):
    left, top, right, bottom = picture.getchannel("A").getbbox()
    return (bottom - top) / (right - left)


def test_a_known_kind_finds_models_that_are_not_named_so(index):
    hits = index.search(text="aeroplanes", k=len(index))
    assert families(hits[:5]) == ["airplane"] * 5 and hits[0].confidence > 0.5 > hits[10].confidence


def test_a_kind_lifts_its_models_and_an_absent_one_changes_nothing(index, chair):  # noqa: F811
    def first_airplane(**options):
        return families(index.search(chair, len(index), **options)).index("airplane")

    assert first_airplane(text="aircraft") < first_airplane()
    assert index.search(chair, text="giraffe") == index.search(chair, text="asdfgh") == index.search(chair)


def test_confidence_falls_when_the_class_is_not_there(index, chair):  # noqa: F811
    hits = index.search(chair, len(index))
    confidences = [hit.confidence for hit in hits]
    assert (
        confidences == sorted(confidences, reverse=True) and 1 >= confidences[0] > 0.5 > confidences[-1] >= 0
    )
    assert index.search(chair, folder=["airplane", "mug"])[0].confidence < 0.5
    assert index.search(text="giraffe")[0].confidence < 0.5


def test_embeddings_rank_like_a_search(index, chair):  # noqa: F811
    rows, listed = index.embeddings(), list(index)
    assert rows.dtype == np.float32 and np.linalg.norm(rows, axis=1) == pytest.approx(np.ones(len(index)))
    assert (index.embeddings([listed[7].id, listed[2].id]) == rows[[7, 2]]).all()
    assert index.embed(listed[7]) == pytest.approx(rows[7], abs=1e-6)
    for vector, family in (index.embed(chair), "chair"), (index.embed(text="jet"), "airplane"):
        assert families(listed[n] for n in np.argsort(-rows @ vector)[:4]) == [family] * 4
    with pytest.raises(UsageError, match="no meaning"):
        index.embed(text="asdfgh")
    with pytest.raises(UnknownId):
        index.embeddings(["none"])


def test_like_stands_by_like(index):
    order = families(index.models(order="likeness"))
    assert sum(one != other for one, other in pairwise(order)) < 1.5 * len(set(order))


def test_seriation_keeps_clusters_together_in_a_large_set():
    rng = np.random.default_rng(0)
    labels = rng.integers(30, size=3000)
    order = seriate(
        (rng.normal(size=(30, 64))[labels] + 0.2 * rng.normal(size=(3000, 64))).astype(np.float32)
    )
    assert sorted(order) == list(range(3000)) and np.count_nonzero(np.diff(labels[order])) < 45
    assert sorted(seriate(np.ones((900, 64), np.float32))) == list(range(900))


def test_a_picture_has_the_size_and_the_view_that_were_asked_for(index):
    id = "chair/chair-1.stl"
    assert [(p.size, p.mode) for p in (index.picture(id), index.picture(id, 17))] == [
        ((512, 512), "RGBA"),
        ((17, 17), "RGBA"),
    ]
    upright, lying = (tallness(index.picture(id, 128, View((0, 0, 1), up))) for up in ((0, 1, 0), (1, 0, 0)))
    assert upright > 1.3 and lying == pytest.approx(1 / upright, rel=0.05)
    for options in {"size": 0}, {"size": 10**6}, {"view": (0, 0, 1)}:
        with pytest.raises(UsageError):
            index.picture(id, **options)


def test_models_and_queries_stand_upright_however_they_are_stored(index, models, tmp_path):  # noqa: F811
    mesh = trimesh.load(models / "chair/chair-1.stl")
    mesh.vertices = mesh.vertices @ [[1, 0, 0], [0, 0, 1], [0, -1, 0]]
    mesh.export(tmp_path / "z-up.stl")
    expected = tallness(index.picture("chair/chair-1.stl", 128))
    assert tallness(query_picture(tmp_path / "z-up.stl", index)) == pytest.approx(expected, rel=0.05)
    own = Index.open(shutil.copytree(index.path, tmp_path / "index"))
    own.add(tmp_path / "z-up.stl")
    assert own.up(own["z-up.stl"]) == (0, 0, 1)
    (tmp_path / "z-up.stl").unlink()
    assert own.picture("z-up.stl", 40).size == (40, 40) and tallness(own.picture("z-up.stl")) > 1.1


def test_a_hit_is_never_shown_from_below_or_on_its_side(index):
    hits = index.search(Sketch.from_strokes([[(0, 0), (9, 0), (9, 3), (0, 3), (0, 0)]]), len(index))
    rng = np.random.default_rng(0)
    pairs = [(natural_view(index, hit), np.array(index.up(hit))) for hit in hits]
    for up, side in unit(rng.normal(size=(50, 2, 3))):
        side = unit(np.cross(up, side))
        for direction, top in (up, side), (-up, side), (side, -up), (unit(side - up), up):
            pairs += [(upright_towards(View(tuple(direction), tuple(top)), up), up), (three_quarters(up), up)]
    for view, up in pairs:
        assert 0.15 < view.direction @ up < 0.9 and view.up @ up > 0.45
        assert np.cross(view.up, view.direction) @ up == pytest.approx(0, abs=1e-5)


def test_labels_tell_namesakes_apart(tmp_path):
    paths = ["one/kit/STL/lid.stl", "two/kit/STL/lid.stl", "two/kit/STL/box.stl"]
    found = [Model(path, tmp_path / path, None, name=path[4:]) for path in paths]
    assert places(found) == ["one/kit/STL", "two/kit/STL", "kit/STL"]
