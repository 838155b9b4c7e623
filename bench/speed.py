"""The headline speeds, as ratios to the yardstick in one run on one thread.

    SBSR_DATA=... python -m bench.speed INDEX... [--simd avx2]

Each INDEX holds `shrec13-models`. Contenders take turns, so that a noisy machine slows them all alike.
"""

import argparse
import os
import time
from functools import partial
from pathlib import Path
from threading import Thread

import numpy as np
from threadpoolctl import threadpool_limits

from bench.yardstick import Yardstick
from sbsr import Index, Sketch3D
from sbsr.cores import usable_cores
from sbsr.features import simd
from sbsr.features.canvas import ink_of
from sbsr.methods.galif import Galif

ROUNDS = 5


def seconds(function, *args):
    start = time.perf_counter()
    function(*args)
    return time.perf_counter() - start


def medians(contenders):
    """Milliseconds, for a dict of (function, inputs)."""
    times = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, (function, inputs) in contenders.items():
            times[name] += [seconds(function, item) for item in inputs]
    return {name: 1e3 * np.median(values) for name, values in times.items()}


def race(contenders):
    """The first contender is the baseline."""
    times = medians(contenders)
    for name, time_taken in times.items():
        print(f"{name:28} {time_taken:7.2f} ms {next(iter(times.values())) / time_taken:6.1f}x")


def looped(index, queries):
    return [index.search(query, 20) for query in queries]


def threaded(index, queries):
    cores = usable_cores()
    threads = [Thread(target=looped, args=[index, queries[first::cores]]) for first in range(cores)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("indexes", nargs="+", type=Index.open)
    parser.add_argument("--simd", default=simd.level())
    options = parser.parse_args()
    simd.use(options.simd)
    data = Path(os.environ["SBSR_DATA"])
    yardstick, galif = Yardstick(data / "sketches/validation", 1254), Galif.shipped()
    pictures = [np.rint(255 - 255 * ink).astype(np.uint8) for ink in yardstick.inks]
    in_air = [Sketch3D.from_file(path) for path in sorted(data.glob("air/vr/*/*.curves"))]
    indexes = {index.info().method: index for index in options.indexes}

    race(
        {
            "yardstick histogram": (yardstick.histogram, yardstick.inks),
            "galif words": (lambda p: galif.word_counts(ink_of(p)), pictures),
        }
    )
    queries = {f"{name} query": (partial(index.search, k=20), pictures) for name, index in indexes.items()}
    if "fast" in indexes:
        queries["fast query, 3D sketch"] = partial(indexes["fast"].search, k=20), in_air
        queries["fast query, indexed model"] = (
            partial(indexes["fast"].search, k=20),
            list(indexes["fast"])[::10],
        )
    race({"yardstick query": (yardstick.query, yardstick.inks)} | queries)
    for name, index in indexes.items():
        ways = {
            f"{name}, 900 in a loop": looped,
            "search_many": partial(Index.search_many, k=20),
            "Python threads": threaded,
        }
        race({way: (partial(function, index), [3 * pictures]) for way, function in ways.items()})


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
