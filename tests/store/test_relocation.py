import shutil

import pytest

from sbsr import Index, Report
from tests import toy


def library(tmp_path, index_at):
    toy.write_boxes(tmp_path / "old/models", {"a.off": 1, "b.off": 2, "deep/c.off": 3})
    toy.write_boxes(tmp_path / "elsewhere", {"d.off": 4})
    with Index.create(tmp_path / index_at, "toy") as index:
        index.add([tmp_path / "old/models", tmp_path / "elsewhere"])


def paths(index, base):
    return sorted(model.path.relative_to(base).as_posix() for model in index)


def expected(models):
    return sorted(["elsewhere/d.off", *(f"{models}/{name}" for name in ("a.off", "b.off", "deep/c.off"))])


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("inner", ["index", "models/index", "indexes/mine"])
def test_an_index_follows_the_models_that_came_with_it(index, tmp_path, no_workers, carry, inner):
    library(tmp_path, f"old/{inner}")
    no_workers()
    carry(tmp_path / "old", tmp_path / "far/away")
    moved = Index.open(tmp_path / "far/away" / inner)
    assert paths(moved, tmp_path) == expected("far/away/models")
    assert len(moved.search(moved["a.off"], folder=tmp_path / "far")) == 3
    shutil.rmtree(tmp_path / "far/away/models/deep")
    assert moved.sync(tmp_path / "far/away/models") == Report(removed=1, unchanged=2)
    assert paths(Index.open(moved.path), tmp_path) == expected("far/away/models")[:3]


@pytest.mark.parametrize("inner", ["index", "models/index"])
def test_an_index_moved_alone_keeps_its_paths(index, tmp_path, inner):
    library(tmp_path, f"old/{inner}")
    toy.write_boxes(tmp_path / "new/models", {"unrelated.off": 9})
    moved = Index.open(shutil.move(tmp_path / "old" / inner, tmp_path / "new" / inner))
    assert paths(moved, tmp_path) == expected("old/models")
    assert moved.sync(tmp_path / "old/models") == Report(unchanged=3)


@pytest.mark.parametrize("there", [{"a.off": 9, "b.off": 8, "deep/c.off": 7}, {"a.off": 1}])
@pytest.mark.parametrize("unplugged", [False, True])
def test_namesakes_in_the_new_place_are_not_the_models(index, tmp_path, there, unplugged):
    library(tmp_path, "old/index")
    toy.write_boxes(tmp_path / "new/models", there)
    moved = Index.open(shutil.move(tmp_path / "old/index", tmp_path / "new/index"))
    if unplugged:
        (tmp_path / "old").rename(tmp_path / "away")
    assert moved.sync().removed == 0 and paths(moved, tmp_path) == expected("old/models")


@pytest.mark.parametrize("inner", ["index", "models/index"])
def test_roots_and_failures_move_with_the_index(index, tmp_path, no_workers, inner):
    (toy.write_boxes(tmp_path / "old/models", {"tmp/x.off": 5}) / "torn.off").write_text("OFF\n8")
    library(tmp_path, f"old/{inner}")
    Index.open(tmp_path / "old" / inner).sync(exclude="tmp")
    no_workers()
    moved = Index.open(shutil.move(tmp_path / "old", tmp_path / "new") / inner)
    roots = {tmp_path / "elsewhere": ("tmp",), tmp_path / "new/models": ("tmp",)}
    assert moved.roots() == roots
    report = moved.sync()
    assert (report.unchanged, [failure.path for failure in report.failures]) == (
        4,
        [tmp_path / "new/models/torn.off"],
    )
    assert Index.open(moved.path).roots() == roots
