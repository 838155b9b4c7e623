"""Telling a table of points from a price list, a parts list or a log, by its opening rows alone."""

import os
import re
from pathlib import Path

import numpy as np

from sbsr.errors import SketchError
from sbsr.inputs.air.polylines import Points
from sbsr.inputs.air.skeleton import is_recording
from sbsr.inputs.tables.columns import named_columns, split_table
from sbsr.inputs.tables.rows import HEAD_BYTES, Row, is_number, opening_text, split_rows

MAX_COLUMNS = 14
"""A time, a stroke, and the position, normal, colour and three more values of each point."""
MAX_ASPECT = 50
"""No drawing is this much longer than it is wide. Columns in different units usually are."""
SMOOTH_STEP = 0.25
"""Along a stroke, the usual step is under this share of the usual distance between any two points."""
MANY_ROWS = 200
"""A list of prices without a header or names is shorter than this."""
_NOT_A_POSITION = re.compile(r"size|dim|ext[ei]nt|scale|acc|gyr|mag|force|vel|rot", re.IGNORECASE)
_CLOCK = re.compile(r"[-\d/.T ]*\d:\d\d[-+\d:.,Z APM]*")


def is_point_table(path: str | os.PathLike[str]) -> bool:
    """Whether a CSV, TSV or XYZ file holds a 3D sketch, a Kinect recording or a scan.

    A table of points with a bad cell counts, and so does a file that cannot be opened: reading it says why.
    """
    try:
        with Path(path).open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return True
    try:
        above, body = split_table(split_rows(opening_text(head)))
        if is_recording(body):
            return all(
                re.fullmatch(r"[012]([.,]0*)?", state) for state in [*filter(None, body[0].cells)][4:101:4]
            )
        columns = named_columns(above)
    except SketchError:  # No three numbers in a row, or an x and a y without a z.
        return False
    if columns:
        names = [row.cells[column] for row in above[-1:] for column in columns.xyz if column < len(row.cells)]
        labelled = _names_things(body, {columns.time, columns.stroke})
        return not any(map(_NOT_A_POSITION.search, names)) and not labelled
    words = [cell for row in body for cell in row.cells if _is_word(cell)]
    if 2 * len(words) > len(body):  # A column of names, such as a molecule's elements.
        return False
    if Path(path).suffix.lower() == ".xyz":
        return True
    return not (above and _is_header(above[-1], body[0])) and _holds_positions(body)


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_number(cell) and not _CLOCK.fullmatch(cell)


def _is_header(row: Row, first: Row) -> bool:
    """Whether a row names each column, and by more than its number, as in `col1` or `V1`."""
    names = [cell for cell in row.cells if cell]
    numbered = all(re.fullmatch(r"(?i)(col(umn)?|v|var|field)[ _]?\d+", name) for name in names)
    return len(names) >= sum(map(bool, first.cells)) and not numbered


def _names_things(body: list[Row], known: set[int | None]) -> bool:
    """Whether a column gives most rows a name of their own, as a list of parts and their sizes does."""
    for column in set(range(len(body[0].cells))) - known:
        words = {cell for row in body for cell in row.cells[column : column + 1] if _is_word(cell)}
        if len(words) > max(len(body) / 2, 1) and not all(word.startswith("#") for word in words):
            return True
    return False


def _holds_positions(body: list[Row]) -> bool:
    """Whether three neighbouring columns, after at most a time and a stroke, look like coordinates."""
    rows = [[float(cell.replace(",", ".")) for cell in row.cells if is_number(cell)] for row in body]
    width = len(rows[len(rows) // 2])
    if not 3 <= width <= MAX_COLUMNS:
        return False
    table = np.array([row for row in rows if len(row) == width])
    table = table[np.isfinite(table).all(axis=1)]
    starts = range(min(width - 2, 3)) if len(table) > 2 else ()
    return any(_are_coordinates(table[:, start : start + 3]) for start in starts)


def _are_coordinates(points: Points) -> bool:
    steps = np.diff(points, axis=0)
    _, middle, longest = np.sort(np.ptp(np.percentile(points, [5, 95], axis=0), axis=0))
    if not longest < MAX_ASPECT * middle or (steps == 1).all(axis=0).any():  # The latter counts the rows.
        return False
    apart = np.linalg.norm(points - np.random.default_rng(0).permutation(points), axis=1)
    if np.median(np.linalg.norm(steps, axis=1)) < SMOOTH_STEP * np.median(apart):
        return True
    # Points in no order. Prices and quantities are positive and have at most two decimals.
    measured = ((points < 0) | (points != points.round(2))).any(axis=0)
    fractional = (points != points.round()).any(axis=0)
    return bool(measured.sum() > 1 or (len(points) >= MANY_ROWS and fractional.all()))
