"""Lines of text to cells and numbers, whichever separator and decimal mark a program or person used."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from json import detect_encoding
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import SketchError

SEPARATORS = ",;\t| "
HEAD_BYTES = 2**16
"""Enough of a file to tell its kind and layout."""
SAMPLED_LINES, SAMPLED_WIDTH = 12, 500
_SPACED_NUMBERS = re.compile(r"(^|\s)[-+.,\d]+ +[-+.,\d]+(\s|$)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(text: str, separator: str | None = None, first_line: int = 1) -> list[Row]:
    """The rows that hold anything, split at `separator` or else at the one that `find_separator` gives."""
    lines = _lines(text)
    rows = enumerate(_split(lines, separator or _best_separator(lines)), first_line)
    return [Row(line, cells) for line, cells in rows if any(cells)]


def find_separator(text: str) -> str:
    """The separator that yields the most numbers."""
    return _best_separator(_lines(text))


def decode(data: bytes) -> str:
    return data.decode(detect_encoding(data), "replace")


def opening_text(head: bytes) -> str:
    """The whole lines in a file's first `HEAD_BYTES`."""
    text = decode(head)
    return text if len(head) < HEAD_BYTES else text[: max(text.rfind("\n"), text.rfind("\r")) + 1]


def _lines(text: str) -> list[str]:
    lines = text.replace("\N{MINUS SIGN}", "-").splitlines()
    return [_uncommented(line) if "#" in line else line for line in lines]


def _best_separator(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip(SEPARATORS)]
    sample = [line[:SAMPLED_WIDTH] for line in filled[:: -max(len(filled) // SAMPLED_LINES, 1)]]

    # Splitting at spaces splits at tabs too, and so would always do as well as tabs, and break up names.
    spaced = [line for line in sample if "\t" not in line or _SPACED_NUMBERS.search(line)]

    def numbers(separator: str) -> int:
        table = _split(spaced if separator == " " else sample, separator)
        return sum(is_number(cell) for cells in table for cell in cells)

    return max(SEPARATORS, key=numbers)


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


def read_numbers(rows: Sequence[Row], columns: Sequence[int], *, finite: bool = True) -> NDArray[np.float64]:
    """Those columns of every row as numbers, or an error that names the first bad cell."""
    try:
        cells = [row.cells[column] for row in rows for column in columns]
        values = np.array([float(cell.replace(",", ".")) for cell in cells]).reshape(-1, len(columns))
    except IndexError, ValueError:
        raise SketchError(next(_faults(rows, columns))) from None
    if finite and not np.isfinite(values).all():
        raise SketchError(next(_faults(rows, columns)))
    if (doubtful := _first_grouped(cells, len(columns))) is not None:
        line, cell = rows[doubtful // len(columns)].line, cells[doubtful]
        raise SketchError(
            f"line {line} has {cell!r}, which may be {cell[:-4]}{cell[-3:]} or {cell[:-4]}.{cell[-3:]};"
            " save it without thousands separators, or give every number its decimals"
        )
    return values


def _first_grouped(cells: list[str], width: int) -> int | None:
    """The first cell whose comma or point may separate thousands, going by how the others are written."""
    joined = "".join(cells)
    if "," in joined:
        commas = [place for place, cell in enumerate(cells) if "," in cell]
        grouped = [place for place in commas if _GROUPED.fullmatch(cells[place])]
        if grouped and ("." in joined or len(grouped) == len(commas) < len(cells)):
            return grouped[0]
    if "." not in joined or not all(_GROUPED.fullmatch(cell) for cell in cells if "." in cell):
        return None
    for column in range(width):
        points = [place for place in range(column, len(cells), width) if "." in cells[place]]
        whole = [cell.lstrip("+-") for cell in cells[column::width] if "." not in cell]
        # 1.125 among small whole numbers is ordinary. 1.020, or 1.125 beside 980, is not.
        odd = any(cells[place][-1] == "0" for place in points) or any(len(cell) == 3 for cell in whole)
        if points and ("," in joined or (whole and odd)):
            return points[0]
    return None


def _faults(rows: Sequence[Row], columns: Sequence[int]) -> Iterator[str]:
    for line, cells in rows:
        if len(cells) <= max(columns):
            yield f"line {line} has {len(cells)} values, not {max(columns) + 1}; complete or remove it"
            continue
        for cell in (cells[column] for column in columns):
            if not is_number(cell) or not math.isfinite(float(cell.replace(",", "."))):
                yield f"line {line} has {cell[:40]!r} where a number belongs; write a plain, finite number"
