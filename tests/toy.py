"""A retrieval method that needs no OpenGL, and models for it, so that tests of the index are cheap."""

import ctypes
import os
import subprocess
import sys
import textwrap
import time
import zipfile
from pathlib import Path

import numpy as np

from sbsr.errors import DependencyError, StoreError
from sbsr.methods import METHODS, Description, Method, Scores, build_method
from sbsr.store.records import Record
from sbsr.store.segment import Entry

# A box of one of these lengths makes `describe` misbehave.
CRASHES, HANGS, RAISES, NEEDS_OPENGL, CRASHES_ONCE, WAITS = range(9001, 9007)
CORNERS = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


class Toy(Method):
    """Compares the sizes of bounding boxes."""

    name = "toy"
    capabilities = frozenset({"sketch", "sketch3d", "example"})
    segment_rows = 32

    def __init__(self, recipe, assets):
        super().__init__(recipe, assets)
        if "weights" not in assets or assets["weights"].shape != (3,):
            raise StoreError("the weights do not fit")

    @classmethod
    def shipped(cls, signals=""):
        """`signals` is a folder through which a test and a misbehaving worker can talk."""
        return cls({"signals": str(signals)}, {"weights": np.ones(3, np.float32)})

    def describe(self, model):
        size = self._size(model)
        signals = Path(self.recipe["signals"])
        if size[0] == CRASHES_ONCE and not (signals / "crashed").exists():
            (signals / "crashed").touch()
            os._exit(9)
        if size[0] == CRASHES:
            os.abort() if sys.platform == "win32" else ctypes.string_at(0)  # There, ctypes would catch it.
        if size[0] == HANGS:
            ctypes.PyDLL(None).sleep(600)  # Holds the GIL.
        if size[0] == WAITS:
            (signals / f"waiting-{os.getpid()}").touch()
            while not (signals / "go").exists():
                time.sleep(0.01)
        if size[0] == RAISES:
            raise ZeroDivisionError("a bug\nin two lines")
        if size[0] == NEEDS_OPENGL:
            raise DependencyError("OpenGL is missing; install it")
        return Description({"size": size}, b"picture of %d" % size[0])

    def pack(self, signatures):
        return {"sizes": np.stack([signature["size"] for signature in signatures])}

    def load(self, arrays, rows):
        sizes = arrays.get("sizes")
        if sizes is None or sizes.shape != (rows, 3) or sizes.dtype != np.float32:
            raise StoreError("the sizes do not fit")
        return sizes

    def unpack(self, data, rows):
        return [{"size": data[row].copy()} for row in rows]

    def search(self, query, candidates):
        content = query.content
        if hasattr(content, "pixels"):
            wanted = [content.pixels.shape[1], 1, 1]
        else:
            wanted = content["size"] if isinstance(content, dict) else self._size(content)
        with np.errstate(all="ignore"):
            return Scores(-np.abs(candidates.select(candidates.segments) - wanted).sum(axis=1) / 9)

    def _size(self, model):
        points = model.vertices if hasattr(model, "vertices") else model.points
        return (np.ptp(points, axis=0) * self.assets["weights"]).astype(np.float32)


def register(monkeypatch=None):
    """Make the name `toy` known, for one test or for the rest of a process."""
    if monkeypatch:
        monkeypatch.setitem(METHODS, "toy", "tests.toy:Toy")
    else:
        METHODS["toy"] = "tests.toy:Toy"


def box(length):
    """The text of an OFF file. Boxes of any length below 10,000 have the same size in bytes."""
    vertices = "".join(f"{x * length:04d} {y} {z}\n" for x, y, z in CORNERS)
    return "OFF\n8 12 0\n" + vertices + "".join(f"3 {a} {b} {c}\n3 {a} {c} {d}\n" for a, b, c, d in QUADS)


def write_boxes(folder, lengths):
    """Write boxes by relative path, or by their lengths alone as 7.off."""
    named = lengths if isinstance(lengths, dict) else {f"{length}.off": length for length in lengths}
    for name, length in named.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(box(length))
    return folder


def write_zip(path, members):
    """A member with no length is rubbish."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, length in members.items():
            archive.writestr(name, box(length) if length else "OFF\nrubbish")


def model(length, id=None):
    """The arguments of `Writer.put` for a box."""
    size = np.array([length, 1, 1], np.float32)
    return Record(id or str(length)), Entry(({"size": size},), b"picture of %d" % length)


def lengths(index):
    """The length of each model as it was indexed, by id."""
    return {model.id: int(index.thumbnail(model.id).split()[-1]) for model in index}


def put(index, *batches):
    """Store boxes of these lengths with no files and no workers, one writer for each batch."""
    from sbsr.store.writer import writing  # Late, so that workers start quickly.

    for batch in batches:
        with writing(index.path, build_method) as writer:
            for length in batch:
                writer.put(*model(length))
    index.refresh()


def script(code, *args, **options):
    """Start a Python program, with no `__main__` guard, in which `sbsr` and the toy method are at hand."""
    prelude = "import sys, sbsr; from tests import toy; toy.register()\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(code), *map(str, args)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=Path(__file__).parents[1], **pipes, **options)


def until(condition):
    """Wait for something that another process does, and return it."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result
