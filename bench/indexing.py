"""Indexing and a mesh query as whole commands, side by side with another checkout.

    SBSR_DATA=... python -m bench.indexing OTHER_CHECKOUT WORK [TASK ...] [--every N]

The other checkout needs its native modules built in place. Processor time includes that of the workers.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from sbsr.inputs.meshes import read_geometry

HERE = Path(__file__).parents[1]
DENSE_FACES, DENSE_MODELS = 200_000, 40
"""A dense STL is a SHREC'13 mesh, subdivided until it has at least so many faces."""
TASKS = ["shrec", "maker", "dense", "galif", "query"]
QUERIES = 9


def run(checkout, *arguments):
    """Seconds by the clock and of the processor."""
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    command = [sys.executable, "-P", "-m", "sbsr", *arguments]
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def write_dense(source, path):
    geometry = read_geometry(source)
    corners = geometry.vertices[geometry.faces].astype(np.float32)
    while len(corners) < DENSE_FACES:
        a, b, c = corners.swapaxes(0, 1)
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        corners = np.stack([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca], axis=1).reshape(-1, 3, 3)
    records = np.zeros(len(corners), [("normal", "3f4"), ("corners", "(3,3)f4"), ("spare", "u2")])
    records["corners"] = corners
    path.write_bytes(bytes(80) + np.uint32(len(records)).tobytes() + records.tobytes())


def collection(task, data, work, every):
    """A folder of the task's models, which is made once."""
    folder, shrec = work / f"{task}-{every}", sorted((data / "shrec13-models").iterdir())
    if not folder.exists():
        folder.mkdir(parents=True)
        if task == "dense":
            for path in shrec[:: len(shrec) // DENSE_MODELS][:DENSE_MODELS:every]:
                write_dense(path, folder / f"{path.stem}.stl")
        else:
            files = (
                sorted(filter(Path.is_file, (data / "maker/models").rglob("*"))) if task == "maker" else shrec
            )
            for number, path in enumerate(files[::every]):
                shutil.copy(path, folder / f"{number}-{path.name}")
    return folder


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("other", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("tasks", nargs="*", default=TASKS, metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--every", type=int, default=1, help="take every Nth model")
    options = parser.parse_args()
    data, checkouts = Path(os.environ["SBSR_DATA"]), {"other": options.other.resolve(), "this": HERE}
    # As in an installed package, nothing is compiled twice; and nothing is written into either checkout.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(options.work.resolve() / "bytecode")
    mesh = min((data / "shrec13-models").iterdir())
    for checkout in checkouts.values():
        run(checkout, "index", options.work / "first.sbsr", mesh)
        run(checkout, "query", options.work / "first.sbsr", mesh)
        shutil.rmtree(options.work / "first.sbsr")
    print("         clock, s: other    this  ratio   processor, s: other    this  ratio")
    for task in options.tasks:
        if task not in TASKS:
            parser.error(f"there is no task {task!r}")
        folder = collection(task, data, options.work, 50 if task == "query" else options.every)
        indexes, times = {name: options.work / f"{task}-{name}.sbsr" for name in checkouts}, {}
        for name, checkout in checkouts.items():
            shutil.rmtree(indexes[name], ignore_errors=True)
            method = "galif" if task == "galif" else "fast"
            times[name] = run(checkout, "index", indexes[name], folder, "--method", method)
        if task == "query":
            meshes = sorted(folder.iterdir())[:QUERIES]
            runs = [
                [run(checkouts[name], "query", indexes[name], mesh) for name in checkouts] for mesh in meshes
            ]
            for name, own in zip(checkouts, zip(*runs, strict=True), strict=True):
                times[name] = tuple(map(statistics.median, zip(*own, strict=True)))
        (clock, processor), (our_clock, our_processor) = times.values()
        print(
            f"{task:8}{clock:16.2f}{our_clock:8.2f}{clock / our_clock:7.2f}"
            f"{processor:22.2f}{our_processor:8.2f}{processor / our_processor:7.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
