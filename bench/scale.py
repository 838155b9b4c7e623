"""`fast` on a large synthetic collection, made by perturbing real signatures.

    SBSR_DATA=... python -m bench.scale REAL_INDEX NEW_INDEX [--models 100000]

NEW_INDEX takes 10 KB a model. It is reused if it exists.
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


def perturbed(seeds, arrays, fields, rng):
    """A synthetic entry for each real one, whose signatures are stacked in `arrays`."""
    offsets = NOISE / 128**0.5 * rng.standard_normal((len(seeds), 1, 256), np.float32)
    changed = {}
    for field, offset in ((fields.summary, offsets), (fields.instances, offsets[..., 128:])):
        vectors = (field.decode(arrays[field.name]) + offset) * np.float32((1 + NOISE**2) ** -0.5)
        changed[field.name] = field.encode(vectors)
    for row, seed in enumerate(seeds):
        signature = {**seed.signatures[0], **{name: codes[row] for name, codes in changed.items()}}
        yield seed._replace(signatures=(signature,))


def build(real, path, models):
    rng, method = np.random.default_rng(0), real.method
    seeds = [d for segment in real.segments for d in segment.entries(np.flatnonzero(segment.records.live))]
    arrays = method.pack([seed.signatures[0] for seed in seeds])
    entries = (entry for _ in range(models) for entry in perturbed(seeds, arrays, method.fields, rng))
    Index.create(path, method)
    with writing(path, build_method) as writer:
        for number, entry in zip(range(models), entries, strict=False):
            writer.put(Record(str(number)), entry)
            if writer.staged == method.segment_rows:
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
    parser.add_argument("--exact", type=int, default=100, help="sketches to score exactly, which is slow")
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
    for sketch in sketches[: options.exact]:
        truth = top_k(fast.scorer.score(fast.encode_query(sketch), candidates, None, len(index)).total, 10)
        shared.append(np.isin(truth, [int(hit.id) for hit in index.search(sketch)]).mean())
    if shared:
        print(f"{np.mean(shared):.3f} of the exact top ten, which has every model on the shortlist")


if __name__ == "__main__":
    main()
