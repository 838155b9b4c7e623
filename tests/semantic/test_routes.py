"""Routes, text, photos and upgrades, with the stand-in model."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from sbsr import DependencyError, Index, Photo, Sketch, Sketch3D, UsageError
from sbsr.cli import main
from sbsr.features.vectors import unit_rows
from sbsr.methods.candidates import Candidates, top_k
from sbsr.methods.fast.scoring import Evidence
from sbsr.methods.semantic import Semantic, pictures
from sbsr.methods.semantic.instant import Meaning
from sbsr.methods.semantic.pretrained import FOLDER_VARIABLE
from sbsr.methods.semantic.recipe import Crowding, Fusion
from sbsr.methods.semantic.scoring import fused, uncrowded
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


def test_a_traced_model_stays_on_the_first_page_whatever_it_is_taken_to_mean():
    meanings, likeness = np.arange(50, dtype=np.float32), np.full(50, 0.7, np.float32)
    likeness[1] = 0.3
    order = top_k(
        fused(meanings, 10, Evidence(-meanings / 100, likeness, likeness), 20, Fusion()), 10
    ).tolist()
    assert order[:6] == [49, 48, 47, 46, 45, 44] and {0, 2} <= set(order) and 1 not in order


def test_a_meaning_that_fits_nothing_well_leaves_the_order_to_the_shape():
    shaped, meanings = Evidence(np.float32([0.2, 0]), *np.zeros((2, 2), np.float32)), np.float32([-0.5, 0])
    assert fused(meanings + 8, 10, shaped, 20, Fusion()).argmax() == 1
    assert fused(meanings + 1, 10, shaped, 20, Fusion()).argmax() == 0


def test_meanings_count_less_only_in_a_crowd():
    mixed, crowd = np.float32([0.9, 0.8, *[0.1] * 98]), np.linspace(0.9, 0.5, 500, dtype=np.float32)
    for scores in mixed, crowd[:3]:
        assert (uncrowded(scores, Crowding()) == scores).all()
    drawn = uncrowded(crowd, Crowding())
    assert (
        drawn[:384] == pytest.approx(0.9 - 0.1 * (0.9 - crowd[:384])) and (drawn[384:] == crowd[384:]).all()
    )


@pytest.mark.parametrize(
    ("said", "first"),
    [
        ({"desk": 0.62, "street": 0.45}, "street"),
        ({"desk": 0.8, "street": 0.4}, "desk"),
        ({"vase": 0.7}, "vase"),
    ],
)
def test_words_that_fit_a_drawing_keep_its_kind_and_others_overrule_it(index, said, first):
    """The drawing means a street lamp. The words mean a lamp, a desk lamp and a vase."""
    instant, kinds = index._catalogue.method.route("instant")[1], ["desk", "street", "vase"]
    meanings = np.eye(768, dtype=np.float32).reshape(768, 3, 256)[:, :, :64].sum(2).T / 8
    signature = index._catalogue.signatures(0)[0]
    packed = index._catalogue.method.pack(
        [{**signature, "meaning": instant.meaning.encode(m)} for m in meanings]
    )
    words = np.float32([said.get(kind, 0) for kind in kinds]) @ meanings
    vectors, candidates = instant.fast.encode_query(SKETCH), Candidates([packed], [np.ones(3, bool)])
    values = instant.with_meaning(SKETCH, vectors, Meaning(0.7 * meanings[1], 10), words, candidates).values
    assert kinds[values.argmax()] == first and (first == "vase" or values.argmin() == 2)


def test_of_two_models_that_are_otherwise_equal_the_one_that_looks_like_the_sketch_leads(index):
    method, signature = index._catalogue.method, index._catalogue.signatures(0)[0]
    instant, looks = (
        method.route("instant")[1],
        unit_rows(np.random.default_rng(0).normal(size=(2, 768)).astype("f")),
    )
    packed = method.pack([{**signature, "look": instant.look.encode(look)} for look in looks])
    vectors, candidates = instant.fast.encode_query(SKETCH), Candidates([packed], [np.ones(2, bool)])
    for number, look in enumerate(looks):
        values = instant.with_meaning(SKETCH, vectors, Meaning(look, 10, look), None, candidates).values
        assert values[number] - values[1 - number] == pytest.approx(method.settings.weights.look, abs=0.15)


def test_strokes_in_the_air_are_searched_and_indexed(old, tmp_path_factory):
    ring, hook = (Sketch3D.from_strokes([np.random.default_rng(n).normal(size=(9, 3))]) for n in (1, 2))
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
