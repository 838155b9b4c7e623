"""Lines of text to cells and numbers, whichever separator and decimal mark a program or person used."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import SketchError

SEPARATORS = ",;\t| "
SAMPLED_LINES, SAMPLED_WIDTH = 12, 500
_SPACED_NUMBERS = re.compile(r"(^|\s)[-+.,\d]+ +[-+.,\d]+(\s|$)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(text: str) -> list[Row]:
    """The rows that hold anything, split at the separator that yields the most numbers."""
    lines = text.replace("\N{MINUS SIGN}", "-").splitlines()
    lines = [_uncommented(line) if "#" in line else line for line in lines]
    filled = [line for line in lines if line.strip(SEPARATORS)]
    sample = [line[:SAMPLED_WIDTH] for line in filled[:: -max(len(filled) // SAMPLED_LINES, 1)]]

    # Splitting at spaces splits at tabs too, and so would always do as well as tabs, and break up names.
    spaced = [line for line in sample if "\t" not in line or _SPACED_NUMBERS.search(line)]

    def numbers(separator: str) -> int:
        table = _split(spaced if separator == " " else sample, separator)
        return sum(is_number(cell) for cells in table for cell in cells)

    rows = enumerate(_split(lines, max(SEPARATORS, key=numbers)), 1)
    return [Row(line, cells) for line, cells in rows if any(cells)]


def _uncommented(line: str) -> str:
    """A comment without digits may name the columns, and stays. `#N/A` and `#DIV/0!` are no comments."""
    if not (comment := re.match(r"\s*#(?!N/A|[A-Z/0]+[!?])[#\s]*(.*)", line)):
        return line
    return "" if re.search(r"\d", line) else "#" + comment[1]


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    for line in lines:
        if '"' in line:
            try:
                (cells,) = csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True)
            except csv.Error:  # A cell of over 128 kB is no number, however it is split.
                cells = [line]
        elif separator == " ":
            yield line.split()
            continue
        else:
            cells = line.split(separator)
        yield [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def read_numbers(rows: Sequence[Row], columns: Sequence[int]) -> NDArray[np.float64]:
    """Those columns of every row as finite numbers, or an error that names the first bad cell."""
    try:
        cells = [row.cells[column] for row in rows for column in columns]
        values = np.array([float(cell.replace(",", ".")) for cell in cells]).reshape(-1, len(columns))
    except (IndexError, ValueError):
        raise SketchError(next(_faults(rows, columns))) from None
    joined = "".join(cells)
    if not np.isfinite(values).all() or ("," in joined and "." in joined):
        for fault in _faults(rows, columns, decimal_points="." in joined):
            raise SketchError(fault)
    return values


def _faults(rows: Sequence[Row], columns: Sequence[int], decimal_points: bool = False) -> Iterator[str]:
    for line, cells in rows:
        if len(cells) <= max(columns):
            yield f"line {line} has {len(cells)} values, not {max(columns) + 1}; complete or remove it"
            continue
        for cell in (cells[column] for column in columns):
            if not is_number(cell) or not math.isfinite(float(cell.replace(",", "."))):
                yield f"line {line} has {cell[:40]!r} where a number belongs; write a plain, finite number"
            elif decimal_points and _GROUPED.fullmatch(cell):
                yield f"line {line} has {cell!r} among decimal points; save it without thousands separators"
