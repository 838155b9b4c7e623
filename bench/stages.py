"""Each hot stage beside its limit: its multiply-adds or bytes over this machine's measured rate.

    SBSR_DATA=... python -m bench.stages [--simd avx2]

The float rate is BLAS's on a large product, and the memory rate is NumPy's on one pass over 512 MB. The 8-bit
rate is taken from the float rate: an instruction does four times the work with VNNI, and three do without it.
Nearest words are counted as a full search, which they beat by passing over most words.
Rates and times are each the best of five rounds.
"""

import argparse
import os
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bench.speed import seconds
from sbsr import Sketch
from sbsr.features import simd
from sbsr.features.canvas import CANVAS, draw, ink_of
from sbsr.features.galif import BAND, MAP, Descriptor, GalifSettings
from sbsr.features.network import Network
from sbsr.features.postings import MAX_VIEWS, Postings, invert
from sbsr.features.vocabulary import CODE, Vocabulary
from sbsr.inputs.meshes import read_geometry
from sbsr.methods import Candidates
from sbsr.methods.fast import Fast
from sbsr.methods.fast.scoring import shortlist_size
from sbsr.methods.galif import Galif
from sbsr.render.depth import depth_maps
from sbsr.render.lines import trace
from sbsr.render.surface import prepare
from sbsr.render.upright import CAMERAS, Y_UP

MODELS = 20_000


class Stage(NamedTuple):
    function: Callable
    inputs: list
    work: float
    unit: str
    """Multiply-adds in "float" or in "8-bit", or "bytes" read and written."""


def transform_work(side):
    """A square complex FFT takes 4 n log2 n operations for n points, few of which can be fused."""
    return 4 * side**2 * np.log2(side**2)


def drawing_stages(pictures, fast, galif):
    settings = GalifSettings()
    descriptor, cell_span = Descriptor(settings), 2 * MAP * settings.feature_size**0.5 / settings.cells
    canvases = [draw(ink_of(pixels)) for pixels in pictures]
    maps = list(map(descriptor.responses, canvases))
    features = list(map(descriptor.features, maps))
    layers = {name[4:]: array for name, array in fast.assets.items() if name.startswith("net_")}
    pixels = [*(MAP // layers["layers"][:-1, 1].cumprod()) ** 2, 1]
    cells = settings.grid * settings.cells
    return {
        "canvas": Stage(lambda p: draw(ink_of(p)), pictures, pictures[0].size + 3 * 4 * CANVAS**2, "bytes"),
        "Gabor": Stage(
            descriptor.responses,
            canvases[:3] * 10,
            transform_work(CANVAS) / 2 + 4 * transform_work(BAND),
            "float",
        ),
        "pooling": Stage(descriptor.features, maps, 4 * cell_span * cells * (MAP + cells), "float"),
        "nearest words": Stage(
            Vocabulary(galif.assets, galif.settings.reach).nearest,
            features,
            np.mean(list(map(len, features))) * CODE * galif.settings.words,
            "8-bit",
        ),
        "network": Stage(
            Network(layers), maps, sum(n * layers[f"weights{i}"].size for i, n in enumerate(pixels)), "8-bit"
        ),
    }


def scoring_stages(pictures, meshes, fast, galif):
    counts, dense = (
        np.array([galif.word_counts(ink_of(pixels)) for pixels in pictures]),
        galif.assets["dense"].item(),
    )
    arrays = invert(counts[np.arange(MAX_VIEWS) % len(counts)], dense)
    postings, by_count = Postings(arrays), np.sqrt(np.arange(256, dtype=np.float32))
    queries = [(np.flatnonzero(row).astype(np.int32), by_count[row[row > 0]], by_count) for row in counts]
    norms = np.ones((MAX_VIEWS // 102, 102), np.float32)
    sizes = 3 * np.diff(arrays["starts"]) + (np.arange(counts.shape[1]) < dense) * MAX_VIEWS // 2

    signatures, everything = [fast.describe(mesh).signature for mesh in meshes], np.ones(MODELS, bool)
    candidates = Candidates([fast.pack([signatures[i % len(meshes)] for i in range(MODELS)])], [everything])
    fields, listed = fast.fields, shortlist_size(MODELS)
    return {
        f"postings, {MAX_VIEWS:,} views": Stage(
            lambda q: postings.score(*q, norms), queries, np.mean((counts > 0) @ sizes), "bytes"
        ),
        f"fast's score, {MODELS:,} models": Stage(
            lambda query: fast.scorer.score(query, candidates),
            [fast.encode_query(Sketch(pixels)) for pixels in pictures],
            MODELS * fields.summary.length
            + listed * (fields.instances.views * fields.instances.length + fields.bags.length),
            "bytes",
        ),
    }


def mesh_stages(meshes):
    surfaces, camera = list(map(prepare, meshes)), CAMERAS[Y_UP, -1:]
    views = [next(depth_maps(surface, camera)) for surface in surfaces]
    size, picture = (
        np.mean([s.vertices.nbytes + s.faces.nbytes + s.wires.nbytes for s in surfaces]),
        views[0].depth.nbytes,
    )
    return {
        "welding": Stage(prepare, meshes, 2 * size, "bytes"),
        "depth map": Stage(
            lambda surface: next(depth_maps(surface, camera)), surfaces, size + 3 * picture, "bytes"
        ),
        "tracing": Stage(trace, views, 7 * picture, "bytes"),
    }


def stages(data):
    pictures = [
        Sketch.from_file(path).pixels for path in sorted(data.glob("sketches/validation/*/*.png"))[::3]
    ]
    meshes = list(map(read_geometry, sorted((data / "shrec13-models").iterdir())[::25]))
    methods = Fast.shipped(), Galif.shipped()
    return (
        drawing_stages(pictures[::10], *methods)
        | scoring_stages(pictures, meshes, *methods)
        | mesh_stages(meshes)
    )


def rates():
    """A second."""
    square, memory = np.ones((1536, 1536), np.float32), np.ones(2**29, np.uint8)
    floats = len(square) ** 3 / min(timeit.repeat(lambda: square @ square, number=1))
    return {
        "float": floats,
        "8-bit": floats * (4 if simd.level() == "avx512" else 4 / 3),
        "bytes": memory.size / min(timeit.repeat(memory.max, number=1)),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--simd", default=simd.level())
    simd.use(parser.parse_args().simd)
    chosen, rate = stages(Path(os.environ["SBSR_DATA"])), rates()
    print(", ".join(f"{unit}: {value / 1e9:.0f} billion a second" for unit, value in rate.items()))
    print("\n| stage | work, millions | limit, ms | taken, ms | times the limit |\n" + "| --- " * 5 + "|")
    for name, (function, inputs, work, unit) in chosen.items():
        taken = 1e3 * min(sum(seconds(function, item) for item in inputs) for _ in range(5)) / len(inputs)
        limit = 1e3 * work / rate[unit]
        print(f"| {name} | {work / 1e6:.1f} {unit} | {limit:.3f} | {taken:.3f} | {taken / limit:.1f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
