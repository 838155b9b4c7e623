"""The positions in a table of any length, a batch at a time."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from json import detect_encoding
from typing import IO

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import SketchError
from sbsr.inputs.tables.columns import Columns, find_columns, split_table
from sbsr.inputs.tables.rows import find_separator, is_number, opening_text, read_numbers, split_rows

BATCH_CHARACTERS = 2**20
_DECIMAL_COMMA = re.compile(r"(?<!\d)0,\d|,\d{1,2}(?!\d)|,\d{4}")  # None of these can separate thousands.


def opening_layout(head: bytes) -> tuple[str, Columns, int]:
    """The separator, the columns and the first line of numbers, from a table's first `HEAD_BYTES`."""
    text = opening_text(head)
    separator = find_separator(text)
    above, body = split_table(split_rows(text, separator))
    measured = [row for row in body if not any(cell.lower().endswith(("nan", "inf")) for cell in row.cells)]
    return separator, find_columns(above, measured or body), body[0].line


def point_batches(head: bytes, stream: IO[bytes]) -> Iterator[NDArray[np.float64]]:
    """Arrays of shape (n, 3), which may hold NaN. Raises SketchError with the line of a bad cell."""
    separator, columns, line = opening_layout(head)
    file = io.TextIOWrapper(stream, detect_encoding(head), errors="replace")
    for _ in range(line - 1):
        file.readline()
    while text := file.read(BATCH_CHARACTERS):
        text += (rest := file.readline(BATCH_CHARACTERS))
        if len(rest) == BATCH_CHARACTERS:
            raise SketchError(f"it is no text after line {line}; save or copy it again")
        yield _positions(text, separator, columns.xyz, line)
        line += text.count("\n")


def _positions(text: str, separator: str, columns: list[int], line: int) -> NDArray[np.float64]:
    """NumPy parses plain rows ten times as fast as `read_numbers`, which takes any other."""
    plain = text.replace(",", ".") if separator != "," and _DECIMAL_COMMA.search(text) else text
    with suppress(ValueError):
        if not plain.isspace():
            delimiter = None if separator == " " else separator
            return np.loadtxt(
                io.StringIO(plain), delimiter=delimiter, usecols=columns, ndmin=2, comments=None
            )
    rows = [row for row in split_rows(text, separator, line) if any(map(is_number, row.cells))]
    return read_numbers(rows, columns, finite=False)
