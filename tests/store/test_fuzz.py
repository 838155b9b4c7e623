"""Damage an index, mend its checksums so that the damage is not noticed early, and use it."""

import json
import os
import random
import shutil
import subprocess
import sys
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from sbsr import Error, Index, Sketch, Sketch3D, StoreError, UnknownId, UsageError
from sbsr.methods import METHODS
from sbsr.store import arrays as array_files
from sbsr.store.arrays import DTYPES, checksum
from sbsr.store.manifest import FORMAT_VERSION
from tests import toy

ROUNDS = int(os.environ.get("SBSR_FUZZ_ROUNDS", 40))
ODD_VALUES = [None, True, -1, 0, 1, 2, 63, 2**31, 2**63, 10**30, 0.5, 1e300, "", "x", "../x", [], [0], {}]
STROKES = np.random.default_rng(0).random((4, 9, 3))
QUERIES = [Sketch.from_strokes(STROKES[..., :2]), Sketch3D.from_strokes(STROKES)]


def twist(value, generator):
    """A copy of a JSON value with one part changed."""
    if isinstance(value, dict | list) and value and generator.random() < 0.9:
        key = generator.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = value.copy()
        if generator.random() < 0.1:
            del value[key]
        else:
            value[key] = twist(value[key], generator)
        return value
    if isinstance(value, int | float) and generator.random() < 0.7:
        return generator.choice([value + 1, value - 1, value + 64, value * 2, value // 2, -value])
    return generator.choice([*ODD_VALUES, *sorted(DTYPES)])


def scribble(body, start, size, generator):
    """Overwrite a few bytes, or a long run, of one array."""
    for _ in range(generator.choice([1, 1, 4, 50]) if size else 0):
        place = generator.randrange(size)
        count = min(size - place, generator.choice([1, 1, 2, 4, 8, 4096]))
        fill = generator.choice(
            [generator.randbytes(count), *(byte * count for byte in (b"\xff", b"\x7f", b"\0"))]
        )
        body[start + place : start + place + count] = fill


def spoil_file(path, ref, generator):
    content = path.read_bytes()
    body, header = bytearray(content[: -ref[2]]), json.loads(content[-ref[2] :])
    if header and generator.random() < 0.7:
        dtype, shape, start, _ = header[generator.choice(list(header))]
        scribble(body, start, int(np.prod(shape)) * np.dtype(dtype).itemsize, generator)
    else:
        header = twist(header, generator)
    for entry in header.values() if isinstance(header, dict) else ():
        with suppress(ArithmeticError, LookupError, TypeError, ValueError):
            entry[3] = checksum(body[entry[2] :][: int(np.prod(entry[1])) * np.dtype(entry[0]).itemsize])
    text = json.dumps(header).encode()
    path.write_bytes(body + text)
    ref[1:] = len(body + text), len(text), checksum(text)


def spoil(folder, generator):
    manifest = json.loads((folder / "manifest").read_bytes().split(b"\n", 1)[1])
    data, records = generator.choice(manifest["segments"])
    target = generator.choice([data, data, data, records, manifest["assets"], "recipe", "manifest"])
    if target == "manifest":
        manifest = twist(manifest, generator)
    elif target == "recipe":
        manifest["recipe"] = twist(manifest["recipe"], generator)
    else:
        spoil_file(folder / target[0], target, generator)
    body = json.dumps(manifest).encode()
    (folder / "manifest").write_bytes(f"sbsr-index {FORMAT_VERSION} {checksum(body)}\n".encode() + body)


def use(folder):
    with Index.open(folder) as index:
        models = list(index)
        for query in [*QUERIES, *models[:2]]:
            with suppress(UsageError):  # Not every method takes every kind of query.
                index.search(query, k=3)
                index.search(query, folder=folder.parent, exclude=[model.id for model in models[:1]])
        index.info()
        index.verify()
        with suppress(UnknownId):
            index.thumbnail("spike.off")
            index.remove(["spike.off", "shard.off"])  # Enough to have the segment unpacked and packed.


class Heap:
    """Stands in for a mapping, as AddressSanitizer guards only what was allocated."""

    def __init__(self, frombuffer):
        self.frombuffer = lambda *args: frombuffer(*args).copy()

    def __getattr__(self, name):
        return getattr(np, name)


@pytest.mark.parametrize("method", ["toy", *METHODS])
def test_a_spoilt_index_is_refused_or_usable(method, built, tmp_path, monkeypatch):
    toy.register(monkeypatch)
    source, endings = built(method).path, Counter()
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    if "ASAN_OPTIONS" in os.environ:
        monkeypatch.setattr(array_files, "np", Heap(np.frombuffer))
    for seed in range(ROUNDS):
        folder = shutil.copytree(source, tmp_path / f"seed-{seed}")
        spoil(folder, random.Random(seed))
        try:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Arithmetic on NaN.
                use(folder)
            endings["usable"] += 1
        except Error as error:
            endings["refused"] += isinstance(error, StoreError)
        except Exception as error:
            error.add_note(f"with seed {seed}")
            raise
        shutil.rmtree(folder)
    print(method, dict(endings))
    assert min(endings["usable"], endings["refused"]) > ROUNDS / 10


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="preloads GCC's libasan")
def test_no_kernel_reads_or_writes_out_of_bounds(tmp_path):
    """The test above, for longer, on a copy of the package built with AddressSanitizer."""
    root = Path(__file__).parents[2]
    for name in ("src", "tests"):
        shutil.copytree(root / name, tmp_path / name, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, tmp_path)
    flags = dict.fromkeys(["CFLAGS", "CXXFLAGS", "LDFLAGS"], "-fsanitize=address")
    build = [sys.executable, "setup.py", "-q", "build_ext", "--inplace"]
    subprocess.run(build, cwd=tmp_path, env=os.environ | flags, check=True)
    assert all(b"__asan_init" in module.read_bytes() for module in tmp_path.glob("src/**/*.so"))
    runtimes = [["gcc", f"-print-file-name={name}.so"] for name in ("libasan", "libstdc++")]
    environment = os.environ | {
        "LD_PRELOAD": " ".join(subprocess.check_output(command, text=True).strip() for command in runtimes),
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        "PYTHONPATH": str(tmp_path / "src"),
        "SBSR_FUZZ_ROUNDS": os.environ.get("SBSR_FUZZ_ROUNDS", "1000"),
    }
    where = [sys.executable, "-c", "from sbsr._native import kernels; print(kernels.__file__)"]
    assert str(tmp_path) in subprocess.check_output(where, env=environment, text=True)
    fuzz = [sys.executable, "-m", "pytest", "-qs", f"--basetemp={tmp_path}/runs", "tests/store/test_fuzz.py"]
    subprocess.run(fuzz, cwd=tmp_path, env=environment, check=True)
