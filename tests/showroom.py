"""The demo, run once for all the tests that need real models in a real index. Do not change its files."""

import shutil
from functools import cache

import pytest

import sbsr
from sbsr import demo as product

MARKUP = "<img src=x onerror=alert(1)>.stl"


@cache
def _run(base):
    return product.run(base / "demo")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return _run(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def models(demo):
    return demo.index.with_name("models")


@pytest.fixture(scope="session")
def chair(demo):
    return demo.index.with_name("chair.png")


@pytest.fixture
def small_index(models, tmp_path):
    """Makes an index that a test may change: one demo model under each of the given file names."""

    def make(*names):
        (tmp_path / "own").mkdir()
        for number, name in enumerate(names, 1):
            shutil.copy(models / f"chair/chair-{number}.stl", tmp_path / "own" / name)
        index = sbsr.Index.create(tmp_path / "own.sbsr")
        assert not index.add(tmp_path / "own").failures
        return index

    return make
