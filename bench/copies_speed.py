"""The time of copy keys, of folding, and of `Index.duplicates` on a large collection of binary STL files.

    python -m bench.copies_speed FOLDER [--models 10000 100000]

FOLDER takes 25 KB a model, and is reused. Its indexes hold the models' facts but no signatures. In every ten
models, three belong to one of three huge groups, three make a small group of a part, its copy and a scaled
copy, and four have no copy. All are drawn from 300 parts by stretching, so each has many that are similar.
Every file is turned at random and has its faces shuffled, so that none is matched by its order.
"""

import argparse
import resource
import time
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import trimesh

from sbsr import Index
from sbsr.copies.keys import copy_key
from sbsr.copies.table import KeyTable
from sbsr.indexing import workers
from sbsr.indexing.facts import facts_of
from sbsr.inputs.meshes import Geometry
from sbsr.methods import build_method
from sbsr.store.records import Record
from sbsr.store.segment import Entry
from sbsr.store.writer import writing
from tests.copies import parts
from tests.meshes.samples import stl


@cache
def base(number):
    return parts.geometry(parts.FAMILIES[number % 6](np.random.default_rng(number)))


def origin(number):
    """Copies share this."""
    place = number % 10
    return place if place < 3 else number - place + 3 if place < 6 else number


def model(number):
    rng = np.random.default_rng(origin(number))
    part = base(int(rng.integers(300)))
    part = Geometry(part.vertices * rng.uniform(0.6, 1.6, 3), part.faces)
    return parts.moved(part, np.random.default_rng([number, 1]), 2 if number % 10 == 5 else 1)


def build(folder, path, count):
    Index.create(path, "shape-histogram")
    with writing(path, build_method) as writer:
        for number in range(count):
            file, part = folder / f"{number // 1000}/{number}.stl", model(number)
            if not file.exists():
                file.parent.mkdir(exist_ok=True)
                file.write_bytes(stl(part.vertices[part.faces]))
            writer.put(Record(str(number), str(file), columns=facts_of(part, part)), Entry((), b""))
            if writer.staged == 8192:
                writer.commit()


def seconds(function, *args):
    """Of this thread's CPU time."""
    start = time.thread_time()
    function(*args)
    return time.thread_time() - start


def cpu_seconds():
    """Of this process and its workers."""
    workers.dismiss()
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def time_keys():
    for level in (4, 7):
        sphere = trimesh.creation.icosphere(level)
        corners = sphere.triangles.astype(np.float32).reshape(-1, 3)
        for repeats in (1, 31)[: 1 + (level == 7)]:
            soup = Geometry(corners, np.tile(np.arange(len(corners)).reshape(-1, 3), (repeats, 1)))
            least = min(seconds(copy_key, soup) for _ in range(20 if level == 4 else 2))
            print(f"key of {len(soup.faces):,} triangles: {1e3 * least:.1f} ms")


def time_folding(index):
    keys = index._catalogue.facts("copy_key").values
    print(f"  table: {1e3 * min(seconds(KeyTable, keys) for _ in range(5)):.1f} ms to build", end="")
    table = KeyTable(keys)
    for name, place in {"no copy": 7, "two copies": 3, "a tenth of the models": 0}.items():
        times = [seconds(table.copies, row) for row in range(place, 1000, 10)]
        print(f"; {1e6 * np.median(times):.0f} us for {name}", end="")
    share = table.may_have_copies().mean()
    print(f"; {1e3 * seconds(table.may_have_copies):.0f} ms to find the {share:.0%} that may have any")


def time_duplicates(index):
    start, cpu, counts = time.perf_counter(), cpu_seconds(), []
    groups = index.duplicates(progress=lambda done, total: counts.append(done))
    wall, cpu = time.perf_counter() - start, cpu_seconds() - cpu
    print(f"  duplicates: {wall:.1f} s, {cpu:.1f} CPU s, {counts[-1]:,} comparisons")
    planted = len(index) - len(set(map(origin, range(len(index)))))
    found = Counter(
        (member.kind, origin(int(member.id)) == origin(int(group[0].id)))
        for group in groups
        for member in group[1:]
    )
    print(f"  {planted:,} planted; (kind, planted): {dict(found)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", type=int, nargs="*", default=[10_000, 100_000])
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    time_keys()
    for count in options.models:
        path = options.folder / f"{count}.sbsr"
        if not path.exists():
            build(options.folder.resolve(), path, count)
        index = Index.open(path)
        print(f"{count:,} models of {np.mean(index._catalogue.facts('triangles').values):.0f} triangles")
        time_folding(index)
        time_duplicates(index)


if __name__ == "__main__":
    main()
