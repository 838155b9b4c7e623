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
from sbsr.methods import build_method
from sbsr.methods.candidates import Candidates, top_k
from sbsr.store.records import Record
from sbsr.store.snapshot import latest
from sbsr.store.writer import writing

NOISE = 0.35
"""The length of the random offset that a synthetic model's unit vectors share."""


def perturbed(entry, fields, rng):
    signature = dict(entry.signatures[0])
    offsets = rng.normal(0, NOISE / 128**0.5, (2, 128)).astype(np.float32)
    for field, offset in ((fields.summary, offsets.ravel()), (fields.instances, offsets[1])):
        signature[field.name] = field.encode(
            (field.decode(signature[field.name]) + offset) / (1 + NOISE**2) ** 0.5
        )
    signature[fields.bags.name] = signature[fields.bags.name] * (rng.random(fields.bags.length) > 0.1)
    return entry._replace(signatures=(signature,))


def build(real, path, models):
    rng = np.random.default_rng(0)
    seeds = [d for segment in real.segments for d in segment.entries(np.flatnonzero(segment.records.live))]
    Index.create(path, real.method)
    with writing(path, build_method) as writer:
        for number in range(models):
            writer.put(Record(str(number)), perturbed(seeds[number % len(seeds)], real.method.fields, rng))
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
        build(latest(options.real, build_method), options.new, options.models)
    paths = sorted(Path(os.environ["SBSR_DATA"]).glob("sketches/validation/*/*.png"))[::9]
    sketches = list(map(Sketch.from_file, paths))
    print(f"open: {1e3 * np.median([seconds(Index.open, options.new) for _ in range(5)]):.0f} ms")
    index = Index.open(options.new)
    for when in ("first pass", "second pass"):
        times = [seconds(index.search, sketch.pixels, 20) for sketch in sketches]
        print(f"query on {len(index):,} models, {when}: median {1e3 * np.median(times):.1f} ms")

    snapshot, shared = latest(options.new, build_method), []
    fast, segments = snapshot.method, snapshot.segments
    candidates = Candidates(
        [segment.data for segment in segments], [segment.records.live for segment in segments]
    )
    for sketch in sketches[:: max(1, len(index) // 100_000)]:
        truth = top_k(fast.scorer.score(fast.encode_query(sketch), candidates, None, len(index)).total, 10)
        shared.append(np.isin(truth, [int(hit.id) for hit in index.search(sketch)]).mean())
    print(f"{np.mean(shared):.3f} of the top ten found with every model on the shortlist")


if __name__ == "__main__":
    main()
