"""A whole `sbsr query` process beside `import numpy`, on the index in SBSR_INDEX or else the demo's."""

import os
import subprocess
import sys

import pytest

from sbsr import Sketch, demo

pytestmark = pytest.mark.benchmark(group="start-up")


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli")
    Sketch.from_strokes(demo.drawn_chair()).save(folder / "chair.png")
    return ["query", os.environ.get("SBSR_INDEX") or demo.run(folder / "demo").index, folder / "chair.png"]


def time_process(benchmark, *arguments):
    options = {"check": True, "stdout": subprocess.DEVNULL}
    benchmark.pedantic(subprocess.run, ([sys.executable, *arguments],), options, rounds=20, warmup_rounds=2)


def test_import_numpy(benchmark):
    time_process(benchmark, "-c", "import numpy")


def test_query(benchmark, query):
    time_process(benchmark, "-m", "sbsr", *query)
