"""The toy method ranks boxes by the difference of their lengths, so every ranking here is known."""

import shutil
import zipfile
from dataclasses import astuple

import pytest

import sbsr
from sbsr.evaluation import evaluate
from tests import toy

BOXES = {"a/m1.off": 10, "a/m2.off": 12, "a/m3.off": 31, "b/m4.off": 20, "b/m5.off": 49, "c/m6.off": 100}
# m1: a b a . .   m2: a b a . .   m3: b b a a .   m4: a a a b .   m5: a b a a .
LEAVE_ONE_OUT = {"a": (2 / 3, 1 / 3, 1), "b": (0, 0, 1 / 2)}


@pytest.fixture(scope="module", autouse=True)
def toy_method():
    with pytest.MonkeyPatch.context() as patch:
        toy.register(patch)
        yield


def indexed(folder):
    index = sbsr.Index.create(folder.with_suffix(".sbsr"), "toy")
    assert not index.add(folder).failures
    return index


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return toy.write_boxes(tmp_path_factory.mktemp("models"), BOXES)


@pytest.fixture(scope="module")
def index(models):
    return indexed(models)


def cla(folder, classes):
    blocks = ["\n".join([f"{name} 0 {len(ids)}", *map(str, ids)]) for name, ids in classes.items()]
    totals = f"{len(classes)} {sum(map(len, classes.values()))}"
    (folder / "classes.cla").write_text("\n\n".join([f"PSB 1\n{totals}", *blocks]))
    return folder / "classes.cla"


def write_line(path, length):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"v 2\n0 0 0\n{length} 1 1\n")


def tiers(result):
    return {name: pytest.approx(astuple(row.scores)[:3]) for name, row in result.classes.items()}


def test_models_as_queries_never_find_themselves(index, models):
    result = evaluate(index, models)
    assert tiers(result) == LEAVE_ONE_OUT
    assert (result.queries, result.models, result.classes["a"].models) == (5, 6, 3)
    assert (result.scores.nn, result.macro.nn) == pytest.approx((2 / 5, 1 / 3))
    assert result.unmatched == (str(models / "c/m6.off"),)


def test_nor_do_copies_of_them(index, models, tmp_path):
    assert tiers(evaluate(index, shutil.copytree(models, tmp_path / "copy"))) == LEAVE_ONE_OUT


def test_a_mesh_takes_its_class_from_its_number(index, tmp_path):
    queries = toy.write_boxes(
        tmp_path / "flat", {"m1.off": 9, "m4.off": 21}
    )  # Exported again, so not copies.
    result = evaluate(index, queries, cla(tmp_path, {"a": [1, 2, 3], "b": [4, 5], "c": [6]}))
    assert tiers(result) == {"a": (1, 1 / 2, 1), "b": (0, 0, 0)}


def test_a_sketch_does_not_and_may_spell_its_class_differently(index, tmp_path):
    write_line(tmp_path / "queries/Car (sedan)/test/1.curves", 21)
    write_line(tmp_path / "queries/unknown/2.curves", 12)
    result = evaluate(index, tmp_path / "queries", cla(tmp_path, {"a": [1, 2, 3], "car_sedan": [4, 5]}))
    assert tiers(result) == {"car_sedan": (1, 1 / 2, 1 / 2)}
    assert result.unmatched == (str(tmp_path / "queries/unknown/2.curves"),)


def test_only_listed_models_are_ranked_and_the_differences_are_reported(index, tmp_path):
    write_line(tmp_path / "queries/b/q.curves", 11)
    result = evaluate(index, tmp_path / "queries", cla(tmp_path, {"b": [4, 5, 77], "c": [6]}))
    assert tiers(result) == {"b": (1, 1, 1)}
    assert [index[id].path.stem for id in result.unclassified] == ["m1", "m2", "m3"]
    assert result.absent == ("77",)


def test_the_miscellaneous_class_distracts_but_is_not_scored(index, models, tmp_path):
    result = evaluate(index, models, cla(tmp_path, {"a": [1, 2, 3], "-1": [4, 5, 6]}))
    assert tiers(result) == {"a": LEAVE_ONE_OUT["a"]}
    assert len(result.unmatched) == 3


def test_an_unreadable_query_is_reported(index, tmp_path):
    write_line(tmp_path / "a/good.curves", 11)
    (tmp_path / "a/bad.png").write_bytes(b"not a picture")
    result = evaluate(index, tmp_path)
    assert result.queries == 1
    assert [str(tmp_path / "a/bad.png") in failure for failure in result.failures] == [True]


def test_indexed_3d_sketches_leave_themselves_out(tmp_path):
    for name, length in BOXES.items():
        write_line((tmp_path / "air" / name).with_suffix(".curves"), length)
    assert tiers(evaluate(indexed(tmp_path / "air"), tmp_path / "air")) == LEAVE_ONE_OUT


def test_folders_inside_a_zip_are_classes(tmp_path):
    (tmp_path / "packed").mkdir()
    with zipfile.ZipFile(tmp_path / "packed/all.zip", "w") as archive:
        for name, length in BOXES.items():
            archive.writestr(name, toy.box(length))
    assert tiers(evaluate(indexed(tmp_path / "packed"), tmp_path / "packed")) == LEAVE_ONE_OUT


def test_mismatches_are_errors_and_not_zeros(index, models, tmp_path):
    with pytest.raises(sbsr.UsageError, match="holds no sketches or meshes"):
        evaluate(index, tmp_path)
    write_line(tmp_path / "z/q.curves", 11)
    with pytest.raises(sbsr.UsageError, match="no query shares a class"):
        evaluate(index, tmp_path)
    with pytest.raises(sbsr.UsageError, match="names none of the indexed models"):
        evaluate(index, models, cla(tmp_path, {"a": [70, 71]}))
    twins = toy.write_boxes(tmp_path / "twins", {"a/m1.off": 1, "b/1.off": 2})
    with pytest.raises(sbsr.UsageError, match="id 1 fits both"):
        evaluate(indexed(twins), twins, cla(tmp_path, {"a": [1]}))
