"""Routes, text, photos and upgrades, with the stand-in model."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from sbsr import DependencyError, Index, Photo, Sketch, Sketch3D, UsageError
from sbsr.cli import main
from sbsr.methods.semantic import Semantic, pictures
from sbsr.methods.semantic.pretrained import FOLDER_VARIABLE
from tests import stand_in, toy
from tests.indexes import write_shapes

SKETCH = Sketch.from_strokes([[(0, 0), (4, 0), (1, 9), (0, 0)]])
PHOTO = Photo.from_array(np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype=np.uint8))
WITHOUT_TORCH = """
sys.modules["torch"] = None
index = sbsr.Index.open(sys.argv[1])
for query, text in (sys.argv[2], None), (None, "Chair"), (index["spike.off"], None):
    print(index.search(query, text=text)[0].route)
for options in {"query": sbsr.Photo.from_file(sys.argv[2])}, {"query": sys.argv[2], "route": "full"}:
    try:
        index.search(**options)
    except sbsr.DependencyError as error:
        print(error)
"""


@pytest.fixture
def index(built):
    return built("semantic")


@pytest.fixture
def old(tmp_path):
    index = Index.create(tmp_path / "index", "fast")
    index.add(write_shapes(tmp_path / "shapes"))
    return index


def scores(hits):
    return {hit.id: hit.score for hit in hits}


def test_hits_tell_the_route_that_was_chosen(index, built):
    full, instant = (index.search(SKETCH, route=route) for route in ("full", "instant"))
    assert {hit.route for hit in full} == {"full"} and {hit.route for hit in instant} == {"instant"}
    assert index.search(SKETCH) == full and scores(full) != scores(instant)
    assert index.search(index["spike.off"].path, route="instant")[0].id == "spike.off"
    assert built("fast").search(SKETCH, route="instant")[0].route is None


def test_strokes_in_the_air_are_searched_and_indexed(old, tmp_path_factory):
    angles = np.linspace(0, 2 * np.pi, 40)
    ring = Sketch3D.from_strokes([np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])])
    hook = Sketch3D.from_strokes([[(0, 0, 0), (9, 0, 0), (9, 5, 0), (7, 5, 2)]])
    old.upgrade(stand_in.semantic(tmp_path_factory.mktemp("model")))
    old.add(ring, id="ring")
    old.add(hook, id="hook")
    assert [old.search(query, ids=["ring", "hook"])[0].id for query in (ring, hook)] == ["ring", "hook"]


def test_without_torch_the_instant_route_answers(index, tmp_path):
    SKETCH.save(tmp_path / "sketch.png")
    with toy.script(WITHOUT_TORCH, index.path, tmp_path / "sketch.png") as process:
        lines = process.communicate()[0].splitlines()
    assert lines[:3] == ["instant"] * 3
    assert [line.endswith('pip install ".[semantic]"') for line in lines[3:]] == [True, True]


def test_text_counts_alone_and_beside_any_query_if_it_matches_a_model(index, monkeypatch):
    for query in (None, PHOTO):
        assert scores(index.search(query, text="tall")) != scores(index.search(query, text="flat"))
    method = index._catalogue.method
    for query in (SKETCH, index["spike.off"]):
        assert index.search(query, text="tall") == index.search(query)  # Random weights mean nothing.
    rod = index.embeddings("boxes/rod.off")[0, : method.settings.width]
    monkeypatch.setattr(method, "_of_text", lambda text: rod / np.linalg.norm(rod))
    for query in (SKETCH, index["spike.off"]):
        assert index.search(query, text="tall") != index.search(query)
    monkeypatch.undo()
    assert index.search(SKETCH, text=" \n") == index.search(SKETCH)
    assert index.search_many([SKETCH], text="tall") == [index.search(SKETCH, text="tall")]
    assert len(index.search(text="tall \udcff " * 100)) == len(index)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": " "}, "with nothing"),
        ({"text": ["chair"]}, "give a string"),
        ({"text": "a" * 1001}, "over 1,000"),
        ({"query": PHOTO, "route": "instant"}, "its full route"),
        ({"query": SKETCH, "route": "quick"}, "the route is"),
    ],
)
def test_questions_that_make_no_sense_are_refused(index, options, message):
    with pytest.raises(UsageError, match=message):
        index.search(**options)


@pytest.mark.parametrize("options", [{"query": PHOTO}, {"query": SKETCH, "route": "full"}])
def test_other_methods_point_to_the_upgrade(tmp_path, options):
    with pytest.raises(UsageError, match=r"needs? the method semantic"):
        Index.create(tmp_path, "fast").search(**options)


def test_the_instant_route_knows_the_small_network_s_kinds(index):
    sofa, settee, giraffe = (
        index.embed(text=text, route="instant") for text in ("sofa", "a settee", "giraffe")
    )
    assert sofa @ settee > 0.8 > 0.4 > giraffe @ settee


def test_only_line_art_skips_the_check_for_a_photo():
    assert pictures.is_line_art(Photo.from_array(SKETCH.pixels))
    assert pictures.is_line_art(Photo.from_array(~SKETCH.pixels))
    assert not pictures.is_line_art(PHOTO)
    assert not pictures.is_line_art(Photo.from_array(np.pad(PHOTO.pixels[..., 0], 90, constant_values=255)))


def test_a_folder_must_hold_the_recorded_weights(index, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(DependencyError, match="cannot read the image-text model"):
        index.search(SKETCH)
    stand_in.write_model(tmp_path, seed=1)
    with pytest.raises(DependencyError, match="not the weights"):
        index.search(SKETCH)
    assert index.search(SKETCH, route="instant")


def test_an_upgrade_keeps_ids_and_equals_a_new_index(old, index, tmp_path_factory):
    reader, models = Index.open(old.path), list(old)
    old.upgrade(stand_in.semantic(tmp_path_factory.mktemp("model")))
    assert list(old) == models
    assert scores(old.search(SKETCH)) == pytest.approx(scores(index.search(SKETCH)), rel=1e-5)
    assert reader.search(SKETCH)[0].route is None
    assert reader.refresh() and reader.info().method == "semantic"
    assert old.sync(old.path.parent / "shapes").unchanged == len(models)
    assert len(list(old.path.glob("*.assets"))) == 1


def test_the_command_line_upgrades_and_takes_text(old, tmp_path, tmp_path_factory, monkeypatch, capsys):
    method = stand_in.semantic(tmp_path_factory.mktemp("model"))
    monkeypatch.setattr(Semantic, "shipped", lambda: method)
    shutil.rmtree(tmp_path / "shapes/boxes")
    assert main(["index", str(old.path), str(tmp_path / "shapes"), "--method", "semantic"]) == 0
    PHOTO.to_image().save(photo := str(tmp_path / "photo.png"))
    for words in (["--text", "chair"], ["--photo", photo]):
        capsys.readouterr()
        assert main(["query", str(old.path), "--json", "--sheet", str(tmp_path / "sheet.png"), *words]) == 0
        (answer,) = json.loads(capsys.readouterr().out)
        assert [hit["route"] for hit in answer["hits"]] == ["full"] * 3
    assert Image.open(tmp_path / "sheet.png").width > 500


def test_the_pad_takes_text_and_a_route(index):
    testclient = pytest.importorskip("fastapi.testclient")
    from sbsr.pad import create_app

    client = testclient.TestClient(create_app(index), "http://127.0.0.1", client=("127.0.0.1", 1))
    hits = client.post("api/search", json={"text": "chair", "route": "instant"}).json()["hits"]
    assert [(hit["id"], hit["route"]) for hit in hits] == [
        (h.id, "instant") for h in index.search(text="chair")
    ]
