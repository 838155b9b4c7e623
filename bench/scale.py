"""`fast` on a large synthetic collection, made by perturbing real signatures.

    SBSR_DATA=... python -m bench.scale REAL_INDEX NEW_INDEX [--models 100000]

NEW_INDEX takes 31 KB a model. It is reused if it exists.
"""

import argparse
import os
import resource
from pathlib import Path

import numpy as np

from bench.speed import seconds
from sbsr import Index, Sketch
from sbsr.methods.contract import Description
from sbsr.methods.fast.scoring import score
from sbsr.methods.fast.signature import BAGS, SHAPES, SUMMARY
from sbsr.methods.ranking import Lineup, ranked
from sbsr.store.records import Record
from sbsr.store.snapshot import latest
from sbsr.store.writer import writing

NOISE = 0.35
"""The length of the random offset that a synthetic model's unit vectors share."""


def perturbed(description, rng):
    signature = dict(description.signature)
    offsets = rng.normal(0, NOISE / 128**0.5, (2, 128)).astype(np.float32)
    for field, offset in ((SUMMARY, offsets.ravel()), (SHAPES, offsets[1])):
        signature[field.name] = field.encode(
            (field.decode(signature[field.name]) + offset) / (1 + NOISE**2) ** 0.5
        )
    signature[BAGS.name] = signature[BAGS.name] * (rng.random(BAGS.length) > 0.1)
    return Description(signature, description.thumbnail)


def build(real, path, models):
    rng = np.random.default_rng(0)
    seeds = [
        d for segment in real.segments for d in segment.descriptions(np.flatnonzero(segment.records.live))
    ]
    Index.create(path, real.method)
    with writing(path) as writer:
        for number in range(models):
            writer.put(Record(str(number)), perturbed(seeds[number % len(seeds)], rng))
            if writer.staged == 1024:
                writer.commit()
            if number + 1 in (10**4, 10**5, 10**6):
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
                print(f"{number + 1:,} written, peak memory {peak} MiB")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("real", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--models", type=int, default=100_000)
    options = parser.parse_args()
    if not options.new.exists():
        build(latest(options.real), options.new, options.models)
    paths = sorted(Path(os.environ["SBSR_DATA"]).glob("sketches/validation/*/*.png"))[::9]
    sketches = list(map(Sketch.from_file, paths))
    print(f"open: {1e3 * np.median([seconds(Index.open, options.new) for _ in range(5)]):.0f} ms")
    index = Index.open(options.new)
    for when in ("first pass", "second pass"):
        times = [seconds(index.search, sketch.pixels, 20) for sketch in sketches]
        print(f"query on {len(index):,} models, {when}: median {1e3 * np.median(times):.1f} ms")

    snapshot, shared = latest(options.new), []
    lineup = Lineup([segment.shelf for segment in snapshot.segments])
    for sketch in sketches[:: max(1, len(index) // 100_000)]:
        truth = ranked(score(snapshot.method.probe(sketch), lineup, len(index)).total, 10)
        shared.append(np.isin(truth, [int(hit.id) for hit in index.search(sketch)]).mean())
    print(f"{np.mean(shared):.3f} of the top ten found with every model on the shortlist")


if __name__ == "__main__":
    main()
