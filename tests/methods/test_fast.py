"""`fast` with its shipped weights, on generated models."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from bench.drawings import STYLES, drawing_of
from sbsr import Index, Sketch, Sketch3D, StoreError, UsageError, demo
from sbsr.inputs.meshes import Geometry
from sbsr.methods import Candidates
from sbsr.methods.fast import Fast, FastRecipe
from sbsr.methods.fast.recipe import Turns
from sbsr.methods.stored import shipped_arrays
from sbsr.render.upright import AXES
from sbsr.shapes.everyday import FAMILIES
from training import shapes as generated
from training.shapes import mechanical

CHAIR = Sketch.from_strokes(demo.drawn_chair())


def mesh(family, seed=1):
    solid = FAMILIES[family](np.random.default_rng(seed))
    return trimesh.Trimesh(solid.vertices, solid.faces, process=False)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fast")
    demo.write_models(folder / "models", each=3)
    index = Index.create(folder / "index")
    index.add(folder / "models")
    return index


def test_it_is_the_default_and_small(index):
    assert index.info().method == "fast"
    assert sum(array.nbytes for array in shipped_arrays("fast").values()) < 10e6


@pytest.mark.parametrize("style", [style for style in STYLES if style != "half finished"])
def test_a_chair_finds_chairs_however_it_is_drawn(index, style):
    hits = index.search(STYLES[style](CHAIR.to_image(), np.random.default_rng(0)), k=2)
    assert [hit.path.parent.name for hit in hits] == ["chair", "chair"]


def test_a_mirrored_sketch_scores_the_same(index):
    plain, mirrored = (
        {h.id: h.score for h in index.search(p, 99)} for p in (CHAIR.pixels, CHAIR.pixels[:, ::-1])
    )
    assert mirrored == pytest.approx(plain, abs=0.03 * np.ptp(list(plain.values())))


def test_a_hit_is_seen_upright(index):
    view = index.search(CHAIR)[0].view
    assert view.up[1] > 0.7 and view.direction[1] > -0.3


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_sketch_finds_the_same_model_and_its_view_is_turned_alike(index, quarters):
    plain, turned = (index.search(np.rot90(CHAIR.pixels, n))[0] for n in (0, quarters))
    assert turned.id == plain.id
    pictures = [np.array(index.picture(hit.id, view=hit.view))[..., 3] > 127 for hit in (plain, turned)]
    assert np.mean(np.rot90(pictures[0], quarters) != pictures[1]) < 0.01


def test_a_part_is_found_at_every_turn_of_its_drawing(tmp_path):
    rng, index = np.random.default_rng(0), Index.create(tmp_path)
    solids = [make(np.random.default_rng(n)) for make in mechanical.FAMILIES.values() for n in range(3)]
    index.add({str(n): (solid.vertices, solid.faces) for n, solid in enumerate(solids)})
    drawings = [drawing_of(Geometry(s.vertices, s.faces.astype(np.int32)), rng) for s in solids]
    for quarters in range(4):
        hits = index.search_many([np.rot90(drawing, quarters) for drawing in drawings], 1)
        assert np.mean([hit.id == str(n) for n, (hit,) in enumerate(hits)]) > 0.8


def test_only_among_parts_is_a_plainly_upright_drawing_tried_at_every_turn():
    fast, rng = Fast.shipped(), np.random.default_rng(0)

    def turns(makers, fast=fast):
        solids = [make(rng) for make in makers]
        signatures = [fast.signature(Geometry(s.vertices, s.faces.astype(np.int32))) for s in solids]
        return fast.encode_query(CHAIR, Candidates([fast.pack(signatures)], [np.ones(len(solids), bool)]))

    parts = [mechanical.FAMILIES[name] for name in ("bracket", "flange", "enclosure", "plate")]
    among_parts, among_furniture = turns(parts), turns([parts[0], FAMILIES["chair"], FAMILIES["table"]])
    assert among_furniture.quarters.tolist() == [0]
    assert sorted(among_parts.quarters) == [0, 1, 2, 3] and among_parts.quarters[0] == 0
    in_full = Fast.from_assets(shipped_arrays("fast"), FastRecipe(turns=Turns(among_parts=1)))
    tempered = turns(parts, in_full).shares ** Turns.among_parts
    assert among_parts.shares == pytest.approx(tempered / tempered.sum(), rel=1e-4)


def test_a_name_overrules_a_drawing_that_is_plainly_of_another_kind(tmp_path):
    index = Index.create(tmp_path)
    index.add({str(n): mesh(family) for n, family in enumerate(FAMILIES)})
    for name in "chair", "table":
        assert list(FAMILIES)[int(index.search(CHAIR, text=name)[0].id)] == name


def test_a_broad_name_leaves_the_choice_among_its_kinds_to_the_drawing(tmp_path):
    rng, index = np.random.default_rng(0), Index.create(tmp_path)
    kinds = ["tablelamp", "streetlight", "chair"]
    solids = [generated.FAMILIES[kind](np.random.default_rng(n)) for kind in kinds for n in range(4)]
    index.add({str(n): (solid.vertices, solid.faces) for n, solid in enumerate(solids[:-1])})
    for number, kind in enumerate(kinds[:2]):
        solid = generated.FAMILIES[kind](np.random.default_rng(9))
        drawing = drawing_of(Geometry(solid.vertices, solid.faces.astype(np.int32)), rng)
        found = [int(hit.id) // 4 for hit in index.search(drawing, 8, text="lamp")]
        assert found[:3] == [number] * 3 and 2 not in found


def test_a_kind_in_a_long_description_does_not_overrule_the_drawing(index):
    unnamed = Index.create(index.path.with_name("unnamed"))
    unnamed.add({str(n): mesh(family) for n, family in enumerate(["chair", "mug"])})
    long = "small grey glazed mug with two thin legs, one wide base and round red marks"
    leads = [
        {hit.id: hit.score for hit in unnamed.search(CHAIR, text=text)} for text in (None, "grey mug", long)
    ]
    plain, named, described = (scores["1"] - scores["0"] for scores in leads)
    assert plain < described < plain + 0.1 and named > plain + 1


@pytest.mark.parametrize("family", ["chair", "car_sedan", "tablelamp"])
@pytest.mark.parametrize("angles", [(0, 0, 0), (90, 0, 0), (180, 0, 0), (20, 110, 57)])
def test_up_is_found_however_the_model_lies(family, angles):
    turn, model = Rotation.from_euler("xyz", angles, degrees=True).as_matrix(), mesh(family)
    signature = (
        Fast.shipped().describe(Geometry(model.vertices @ turn.T, model.faces.astype(np.int32))).signature
    )
    assert AXES[signature["poses"][0, 0]] @ signature["frame"] @ turn[:, 1] > 0.95


@pytest.mark.parametrize("stated", range(6))
def test_a_stated_up_comes_first_and_the_best_guess_next(stated):
    model = mesh("chair")
    geometry = Geometry(np.array(model.vertices), model.faces.astype(np.int32), up=tuple(AXES[stated]))
    ups = list(dict.fromkeys(Fast.shipped().describe(geometry).signature["poses"][:, 0]))
    assert len(ups) == 2 and ups[0] == stated and 1 in ups


@pytest.mark.parametrize("family", ["chair", "mug", "airplane", "vase"])
def test_a_moved_scaled_turned_and_remeshed_copy_comes_first(index, family):
    copy = mesh(family, 2).subdivide()
    copy.vertices = Rotation.random(None, 3).apply(np.array(copy.vertices)) * 25.4 + 1000
    assert index.search(copy)[0].path.stem == f"{family}-2"


def test_a_drawing_of_a_model_finds_that_model(index):
    rng = np.random.default_rng(0)
    firsts = [
        index.search(drawing_of(Geometry.from_trimesh(mesh(family, 3)), rng))[0].path.stem == f"{family}-3"
        for family in FAMILIES
    ]
    assert np.mean(firsts) > 0.8


@pytest.mark.parametrize("heading", [0, 37, 200])
def test_a_table_drawn_in_the_air_finds_a_table_at_any_heading(index, heading):
    corners = np.array([[-1, 1, -0.6], [1, 1, -0.6], [1, 1, 0.6], [-1, 1, 0.6], [-1, 1, -0.6]])
    legs = [[corner * (0.9, 1, 0.9), corner * (0.9, 0, 0.9)] for corner in corners[:4]]
    turn = Rotation.from_euler("y", heading, degrees=True)
    sketch = Sketch3D.from_strokes(turn.apply(stroke) for stroke in [corners, corners * (1, 0.93, 1), *legs])
    assert index.search(sketch)[0].path.parent.name == "table"


def test_the_shortlist_stays_ahead_of_the_rest():
    fast = Fast.shipped()
    signatures = [fast.describe(Geometry.from_trimesh(mesh(family))).signature for family in FAMILIES]
    live = np.ones(len(signatures), bool)
    candidates, query = Candidates([fast.pack(signatures)], [live]), fast.encode_query(CHAIR)
    few, every = (fast.scorer.score(query, candidates, None, size).total for size in (4, len(live)))
    assert few.argmax() == every.argmax() == list(FAMILIES).index("chair")
    assert (
        np.count_nonzero(few >= np.sort(few)[-4]) == 4
        and (few[few.argsort()[:-4]] <= every[few.argsort()[:-4]]).all()
    )


@pytest.mark.parametrize("name", ["prototypes", "idf", "net_weights3", "packed"])
def test_assets_that_do_not_fit_are_a_damaged_index(name):
    assets = shipped_arrays("fast")
    with pytest.raises(StoreError, match="damaged"):
        Fast.from_assets(assets | {name: np.ascontiguousarray(assets[name][..., :-1])}, FastRecipe(words=512))


def test_a_stray_dot_in_the_air_changes_nothing(index):
    cup = [[[0, 1, 0], [0, 0, 0], [1, 0, 0], [1, 1, 0]], [[0, 0, 0], [0, 0, 1], [0, 1, 1]]]
    plain, dotted = (Sketch3D.from_strokes(strokes) for strokes in (cup, [*cup, [[0.5, 0.9, 0.9]]]))
    assert index.search(plain) == index.search(dotted)


@pytest.mark.parametrize("content", [None, b"", b"text", b"PK\x03\x04 cut", "array", "others"])
def test_a_file_without_weights_is_refused_by_name(tmp_path, content):
    path = tmp_path / "mine.npz"
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif content:
        with path.open("wb") as file:
            (np.save if content == "array" else np.savez)(file, np.ones(3))
    with pytest.raises(UsageError, match=r"mine\.npz: (No such file|holds no weights)"):
        Fast.from_file(path)
