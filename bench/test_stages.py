"""Each stage, the whole query and indexing, beside the yardstick. SBSR_INDEX names an index to search."""

import itertools
import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from bench.stages import stages
from bench.yardstick import Yardstick
from sbsr import Index, Sketch
from sbsr.methods import method_class

if "SBSR_DATA" not in os.environ:
    pytest.skip("needs the benchmark data: set SBSR_DATA", allow_module_level=True)
DATA = Path(os.environ["SBSR_DATA"])
MESHES = sorted((DATA / "shrec13-models").iterdir())[::25]
STAGES = stages(DATA)


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def yardstick():
    return Yardstick(DATA / "sketches/validation", 1254)


@pytest.fixture(scope="module")
def pictures():
    return [Sketch.from_file(path).pixels for path in sorted(DATA.glob("sketches/validation/*/*.png"))[::3]]


def over(benchmark, function, inputs):
    cycle = itertools.cycle(inputs)
    benchmark(lambda: function(next(cycle)))


@pytest.mark.benchmark(group="a stage")
@pytest.mark.parametrize("name", STAGES)
def test_stage(benchmark, name):
    over(benchmark, STAGES[name].function, STAGES[name].inputs)


@pytest.mark.benchmark(group="a stage")
def test_yardstick_histogram(benchmark, yardstick):
    over(benchmark, yardstick.histogram, yardstick.inks)


@pytest.mark.benchmark(group="a query")
def test_yardstick_query(benchmark, yardstick):
    over(benchmark, yardstick.query, yardstick.inks)


@pytest.mark.benchmark(group="a query")
@pytest.mark.skipif("SBSR_INDEX" not in os.environ, reason="set SBSR_INDEX to an index of shrec13-models")
def test_query(benchmark, pictures):
    index = Index.open(os.environ["SBSR_INDEX"])
    over(benchmark, lambda pixels: index.search(pixels, k=20), pictures)


@pytest.mark.benchmark(group="indexing 51 files")
@pytest.mark.parametrize("method", ["galif", "fast"])
def test_indexing(benchmark, tmp_path, method):
    paths, shipped = (tmp_path / str(n) for n in itertools.count()), method_class(method).shipped()
    report = benchmark.pedantic(
        lambda: Index.create(next(paths), shipped).add(MESHES), rounds=2, warmup_rounds=1
    )
    assert report.added >= len(MESHES)
