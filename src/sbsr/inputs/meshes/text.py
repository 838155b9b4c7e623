"""Numbers from text formats, a block at a time, so that memory follows the mesh and not its spelling."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from json import detect_encoding
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.meshes.geometry import Integers, Vertices, damaged
from sbsr.inputs.meshes.sources import Source

_BLOCK_CHARACTERS = 1 << 20
_BATCH_LINES = 1 << 16
_MAX_LINE = 1 << 24


def opening(source: Source, size: int) -> str:
    """The text of the first `size` bytes."""
    head = source.read(size)
    return _decode(io.BytesIO(head), head).read()


def blocks(source: Source) -> Iterator[str]:
    """Runs of whole lines. A line that ends in a backslash stays with the next."""
    with _decode(source.open(), source.read(4)) as stream:
        while block := stream.read(_BLOCK_CHARACTERS):
            pieces = [block, stream.readline(_MAX_LINE)]
            while pieces[-1].rstrip().endswith("\\") or pieces[-1].isspace():
                pieces.append(stream.readline(_MAX_LINE))
            block = "".join(pieces)
            if len(pieces[-1]) == _MAX_LINE or "\0" * 512 in block:
                raise damaged("has a stretch that is not text")
            # Spaces separate the fields of these formats, so a comma is some locale's decimal point.
            yield block.replace(",", ".")


def lines(source: Source) -> Iterator[str]:
    """The lines that hold more than a comment."""
    return chain.from_iterable(
        filter(str.strip, re.sub("#.*", "", block).split("\n")) for block in blocks(source)
    )


def batches(rows: Iterator[str], count: int, things: str) -> Iterator[list[str]]:
    """Exactly `count` lines, in lists."""
    for done in range(0, count, _BATCH_LINES):
        wanted = min(_BATCH_LINES, count - done)
        batch = list(islice(rows, wanted))
        if len(batch) < wanted:
            raise damaged(f"is cut short after {done + len(batch):,} of its {count:,} {things}")
        yield batch


def points(rows: list[str], columns: tuple[int, ...] = (0, 1, 2)) -> Vertices:
    """Three columns of each line, as (n, 3)."""
    if not rows:
        return np.empty((0, 3))
    try:
        found = np.loadtxt(rows, usecols=columns, ndmin=2, comments=None)
    except ValueError as error:
        raise damaged(f"has a vertex that is cut short or not numbers ({_reason(error)})") from error
    if len(found) < len(rows):
        raise damaged("has a vertex with no coordinates")
    return found


def table(rows: list[str]) -> tuple[NDArray[Any], Integers]:
    """Every number in these lines, none of them blank, and how many each line has."""
    try:
        grid = np.loadtxt(rows, np.int32, ndmin=2, comments=None)
    except ValueError:  # Lines of several lengths, or colours among the indices.
        widths = np.fromiter(map(len, map(str.split, rows)), np.int32, len(rows))
        try:
            return np.loadtxt([" ".join(rows)], ndmin=1, comments=None), widths
        except ValueError as error:
            raise damaged(f"has a face that is not numbers ({_reason(error)})") from error
    return grid.ravel(), np.full(len(grid), grid.shape[1], np.int32)


def lists(values: NDArray[Any], at: Integers, ends: Integers) -> tuple[Integers, Integers]:
    """The items and lengths of the lists that start with a length at `at`, in lines that stop at `ends`."""
    if (at >= ends).any() or not ((values[at] >= 0) & (at + values[at] < ends)).all():
        raise damaged("has a face that is cut short")
    lengths = integers(values[at])
    stride, length = int(ends[0]), int(lengths[0])
    if (lengths == length).all() and len(values) == stride * len(at) and (np.diff(at) == stride).all():
        return values.reshape(-1, stride)[:, at[0] + 1 : at[0] + 1 + length].ravel(), lengths
    before = np.cumsum(lengths) - lengths
    return values[np.repeat(at + 1 - before, lengths) + np.arange(lengths.sum())], lengths


def integers(values: NDArray[Any]) -> Integers:
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int32, copy=False)
    if whole is not values and (whole != values).any():
        raise damaged("has a face whose indices are not whole numbers")
    return whole


def _decode(stream: IO[bytes], head: bytes) -> IO[str]:
    # Only ASCII carries geometry, so names and comments in any legacy encoding may be garbled.
    return io.TextIOWrapper(stream, detect_encoding(head), errors="replace")


def _reason(error: ValueError) -> str:
    return str(error).partition(" at row")[0]  # NumPy counts rows from the start of the batch.
