"""CSV and XYZ tables: points with optional time and stroke columns."""

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.air.polylines import Drawing
from sbsr.inputs.tables.columns import find_columns
from sbsr.inputs.tables.rows import Row, is_number, read_numbers

PEN_LIFT = 10
"""A wait of this many usual time steps starts a new stroke, in a table that does not number them."""


def read_table(above: list[Row], body: list[Row]) -> Drawing:
    """Strokes if a column gives the time or the stroke of each point, and otherwise a cloud."""
    columns = find_columns(above, body)
    points = read_numbers(body, columns.xyz)
    if columns.time is None and columns.stroke is None:
        return points
    times = _times(body, columns.time)
    if columns.stroke is None:
        order = times.argsort(kind="stable")
        waits = np.diff(times[order])
        usual = np.median(waits[waits > 0]) if waits.any() else 0
        breaks = waits > PEN_LIFT * usual
    else:
        numbers = _stroke_numbers(body, columns.stroke)
        order = np.lexsort([times, numbers])
        breaks = np.diff(numbers[order]) != 0
    return np.split(points[order], np.flatnonzero(breaks) + 1)


def _times(body: list[Row], column: int | None) -> NDArray[np.float64]:
    """The column if it holds numbers. Clock times and dates leave the rows in the file's order."""
    if column is None or not any(is_number(cell) for row in body for cell in row.cells[column : column + 1]):
        return np.arange(len(body), dtype=np.float64)
    return read_numbers(body, [column])[:, 0]


def _stroke_numbers(body: list[Row], column: int) -> NDArray[np.intp]:
    """Labels numbered in order of appearance. An empty cell continues the stroke above."""
    seen: dict[str, int] = {}
    numbers, label = [], ""
    for row in body:
        label = "".join(row.cells[column : column + 1]) or label
        numbers.append(seen.setdefault(label, len(seen)))
    return np.array(numbers, np.intp)
