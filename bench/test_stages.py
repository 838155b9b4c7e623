"""Each stage, the whole query and indexing, beside the yardstick. SBSR_INDEX names an index to search."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from bench.yardstick import Yardstick
from sbsr import Index, Sketch
from sbsr.features.canvas import draw, ink_of
from sbsr.features.galif import Descriptor, GalifSettings
from sbsr.features.postings import Postings, invert
from sbsr.features.vocabulary import Vocabulary
from sbsr.inputs.meshes import read_geometry
from sbsr.methods import method_class
from sbsr.methods.fast import Fast
from sbsr.methods.fast.encoder import Encoder
from sbsr.methods.galif import Galif
from sbsr.render.depth import depth_maps
from sbsr.render.lines import trace
from sbsr.render.surface import prepare
from sbsr.render.views import orbit

if "SBSR_DATA" not in os.environ:
    pytest.skip("needs the benchmark data: set SBSR_DATA", allow_module_level=True)
DATA = Path(os.environ["SBSR_DATA"])
MESHES = sorted((DATA / "shrec13-models").iterdir())[::25]
DESCRIPTOR = Descriptor(GalifSettings())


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


@pytest.mark.benchmark(group="a drawing")
@pytest.mark.parametrize("stage", ["canvas", "gabor", "pool", "quantise"])
def test_stage(benchmark, pictures, stage):
    stages = {
        "canvas": lambda pixels: draw(ink_of(pixels)),
        "gabor": DESCRIPTOR.responses,
        "pool": DESCRIPTOR.features,
        "quantise": Vocabulary(Galif.shipped().assets).nearest,
    }
    for name, function in stages.items():
        if name == stage:
            return over(benchmark, function, pictures[:20])
        pictures = list(map(function, pictures[:20]))


@pytest.mark.benchmark(group="a drawing")
def test_canvas_gabor_and_network(benchmark, pictures):
    over(benchmark, Encoder(Fast.shipped().assets).look, list(map(ink_of, pictures[:20])))


@pytest.mark.benchmark(group="a drawing")
def test_score_65_536_views(benchmark, pictures):
    galif = Galif.shipped()
    counts = np.array([galif.word_counts(ink_of(pixels)) for pixels in pictures])
    postings = Postings(invert(counts[np.arange(2**16) % len(counts)], galif.assets["dense"].item()))
    by_count = np.sqrt(np.arange(256, dtype=np.float32))
    queries = [(np.flatnonzero(row).astype(np.int32), by_count[row[row > 0]], by_count) for row in counts]
    over(benchmark, lambda query: postings.score(*query), queries)


@pytest.mark.benchmark(group="a drawing")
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


@pytest.mark.benchmark(group="a mesh")
@pytest.mark.parametrize("stage", ["prepare", "depth", "trace"])
def test_rendering(benchmark, stage):
    stages = {
        "prepare": prepare,
        "depth": lambda surface: next(depth_maps(surface, orbit([30], [20]))),
        "trace": trace,
    }
    inputs = list(map(read_geometry, MESHES))
    for name, function in stages.items():
        if name == stage:
            return over(benchmark, function, inputs)
        inputs = list(map(function, inputs))


@pytest.mark.benchmark(group="indexing 51 files")
@pytest.mark.parametrize("method", ["galif", "fast"])
def test_indexing(benchmark, tmp_path, method):
    paths, shipped = (tmp_path / str(n) for n in itertools.count()), method_class(method).shipped()
    report = benchmark.pedantic(
        lambda: Index.create(next(paths), shipped).add(MESHES), rounds=2, warmup_rounds=1
    )
    assert report.added >= len(MESHES)
