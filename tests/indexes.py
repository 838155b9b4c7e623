"""Fixtures for the tests of the store, of indexing and of searching."""

from functools import cache

import pytest

from sbsr import Index
from sbsr.indexing import workers
from tests import stand_in, toy

TETRAHEDRON = "OFF\n4 4 0\n0 0 0\n1 0 0\n0 {} 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n"


@pytest.fixture
def index(tmp_path, monkeypatch):
    """An empty index of the toy method."""
    toy.register(monkeypatch)
    with Index.create(tmp_path / "index", toy.Toy.shipped(signals=tmp_path)) as index:
        yield index


@pytest.fixture
def models(tmp_path):
    (tmp_path / "models").mkdir()
    return tmp_path / "models"


@pytest.fixture
def no_workers(monkeypatch):
    """Call it to make any later rendering an error."""
    return lambda: monkeypatch.setattr(workers, "_borrow", lambda _: pytest.fail("a worker was used"))


@pytest.fixture
def described(monkeypatch):
    """Describe in this process, which is quick. The list gains the length of each box that is described."""
    monkeypatch.setenv("SBSR_WORKERS", "0")
    lengths, describe = [], toy.Toy.describe

    def noting(method, model):
        lengths.append(int(method._size(model)[0]))
        return describe(method, model)

    monkeypatch.setattr(toy.Toy, "describe", noting)
    return lengths


def write_shapes(folder):
    """Six models that look different from one another."""
    toy.write_boxes(folder, {"boxes/cube.off": 1, "boxes/brick.off": 2, "boxes/rod.off": 9})
    for name, height in {"shard": 0.3, "corner": 1, "spike": 5}.items():
        (folder / f"{name}.off").write_text(TETRAHEDRON.format(height))
    return folder


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A function from a method's name to an index of the six shapes, which must not be changed."""
    shapes = write_shapes(tmp_path_factory.mktemp("shapes"))

    @cache
    def build(method):
        chosen = stand_in.semantic(tmp_path_factory.mktemp("model")) if method == "semantic" else method
        index = Index.create(tmp_path_factory.mktemp(method), chosen)
        assert index.add(shapes).failures == ()
        return index

    return build
