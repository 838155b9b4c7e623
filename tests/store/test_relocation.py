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
