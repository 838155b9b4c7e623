"""The share of a query's time for which it holds the GIL. One over that is the most that threads can gain.

    SBSR_DATA=... python -m bench.gil INDEX... [--hits 10]

While one thread searches, another wakes at random. Linux counts one context switch for its sleep, and more
if it then had to wait for the GIL. Pure Python and a pure kernel are measured too, as a check on the method.
"""

import argparse
import hashlib
import itertools
import os
import random
import resource
import sys
import threading
import time
from functools import partial
from pathlib import Path

from sbsr import Index, Sketch

SAMPLES = 2000


def share_held(function, inputs, samples=SAMPLES):
    waited = []

    def sample():
        for _ in range(samples):
            before = resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw
            time.sleep(
                random.uniform(0.001, 0.004)
            )  # Longer than a query, so that it may end anywhere in one.
            waited.append(resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw - before > 1)

    sampler = threading.Thread(target=sample)
    sampler.start()
    for item in itertools.takewhile(lambda _: sampler.is_alive(), itertools.cycle(inputs)):
        function(item)
    share = sum(waited) / samples
    return f"{share:6.1%} +- {(share * (1 - share) / samples) ** 0.5:.1%}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("indexes", nargs="+", type=Index.open)
    parser.add_argument("--hits", type=int, default=10)
    options = parser.parse_args()
    paths = sorted(Path(os.environ["SBSR_DATA"]).glob("sketches/validation/*/*.png"))[::9]
    sketches = list(map(Sketch.from_file, paths))
    sys.setswitchinterval(0.002)
    print(f"{'pure Python':24}", share_held(sum, [range(1000)], 100))
    print(f"{'a kernel':24}", share_held(hashlib.sha256, [bytes(2**21)], 200))
    for index in options.indexes:
        search, method = partial(index.search, k=options.hits), index.info().method
        for form, queries in {"Sketch": sketches, "array": [sketch.pixels for sketch in sketches]}.items():
            search(queries[0])
            print(f"{method + ', ' + form:24}", share_held(search, queries))


if __name__ == "__main__":
    main()
