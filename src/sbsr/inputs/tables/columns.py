"""Where a table's numbers begin, and which columns hold the position, the time and the stroke."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import SketchError
from sbsr.inputs.tables.rows import Row, is_number, read_numbers

_ROLES = {
    "time": {"t", "time", "times", "timestamp", "ms", "millis", "seconds", "frame", "ticks"},
    "stroke": {"stroke", "strokes", "strokeid", "curve", "segment", "polyline", "path"},
    "x": {"x", "px", "posx", "easting"},
    "y": {"y", "py", "posy", "northing"},
    "z": {"z", "pz", "posz", "elevation"},
}
_SPLIT_THOUSANDS = re.compile(r"(?:^|,)([-+]?[1-9]\d{0,2},\d{3}(?:\.\d+)?)(?=,|$)")
_NAME_THEM = "add a header row that names them, such as time,stroke,x,y,z"


class Columns(NamedTuple):
    xyz: list[int]
    time: int | None = None
    stroke: int | None = None


def split_table(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The rows of text above the numbers, and the rows of numbers without any notes below or among them."""
    counts = [sum(map(is_number, row.cells[:12])) for row in rows]
    numeric = [i for i, count in enumerate(counts) if count >= 3]
    if not numeric:
        raise SketchError("no row holds three numbers; give x, y and z on each line of a text file")
    typical = numeric[len(numeric) // 2]
    # A title may hold numbers too, and a first row with one bad cell must not pass for a title.
    first = next(
        i
        for i, (row, count) in enumerate(zip(rows, counts, strict=True))
        if (count >= 3 and is_number(row.cells[0]))
        or (count >= counts[typical] - 1 and len(row.cells) == len(rows[typical].cells))
    )
    body = [row for row, count in zip(rows[first:], counts[first:], strict=True) if count]
    return rows[:first], body


def find_columns(above: list[Row], body: list[Row]) -> Columns:
    """By the nearest header that names them, or else by how their numbers run."""
    _check_widths(above, body)
    return named_columns(above) or _guessed_columns(body)


def named_columns(above: list[Row]) -> Columns | None:
    return next(filter(None, map(_header_columns, reversed(above))), None)


def _check_widths(above: list[Row], body: list[Row]) -> None:
    """Refuse a row that is longer than another, or than the header, because `1,020` was split in two."""
    header = [row for row in above[-1:] if _header_columns(row)]
    width = min((len(row.cells) for row in header + body if len(row.cells) >= 3), default=3)
    for line, cells in body:
        if any(cells[width:]) and (split := _SPLIT_THOUSANDS.search(",".join(cells[: width + 1]))):
            raise SketchError(
                f"line {line} has extra values, as if {split[1]!r} were one number;"
                " save it without thousands separators"
            )


def _header_columns(header: Row) -> Columns | None:
    """Read names such as `X`, `pos_x`, `handX`, `Stroke ID` and `time (s)`. The plainest name wins."""
    names = [re.findall(r"[A-Z]?[a-z]+|[A-Z]+", re.sub(r"[(\[].*", "", cell[:80])) for cell in header.cells]
    found: dict[str, int] = {}
    for column, words in sorted(enumerate(names), key=lambda named: len(named[1])):
        for role, spellings in _ROLES.items():
            if any(word.lower() in spellings for word in words):
                found.setdefault(role, column)
                break
    if len(found.keys() & {"x", "y", "z"}) < 2:
        return None
    if missing := {"x", "y", "z"} - found.keys():
        raise SketchError(f"line {header.line} names no column {missing.pop()}; a 3D sketch needs x, y and z")
    return Columns([found[axis] for axis in "xyz"], found.get("time"), found.get("stroke"))


def _guessed_columns(body: list[Row]) -> Columns:
    """Three neighbouring columns are the position. A stroke number or a time shows by never falling."""
    numeric = ([column for column, cell in enumerate(row.cells) if is_number(cell)] for row in body)
    filled = next(columns for columns in numeric if len(columns) >= 3)
    if len(filled) == 3:
        return Columns(filled)
    table = read_numbers(body, filled)
    steps = np.diff(table, axis=0)
    whole, rising = (table == table.round()).all(axis=0), (steps < 0).sum(axis=0) == 0
    if len(filled) >= 6 and whole.all():
        raise SketchError(f"its columns are all whole numbers, perhaps split at decimal commas; {_NAME_THEM}")
    counts_strokes = rising & whole & (2 * (steps == 0).sum(axis=0) >= len(steps))
    # A constant column may be a single stroke's number, or the depth of a flat drawing: weak evidence.
    evidence = rising * np.where(steps.any(axis=0), 2 + counts_strokes, 1)
    if len(filled) in (6, 9) and _are_attributes(table[:, 3:6]):  # A scan may well be sorted by x.
        return Columns(filled[:3])
    starts = range(min(len(filled) - 2, 3))
    if len(filled) > 5:  # Normals or colours follow the position, and only what precedes it can count.
        start = next(start for start in starts if evidence[start] < 2 or start == starts[-1])
        others = list(range(start))
    else:
        support = [evidence.sum() - evidence[start : start + 3].sum() for start in starts]
        if max(support) > 0 and support.count(max(support)) > 1:
            raise SketchError(f"it is unclear which columns are x, y and z; {_NAME_THEM}")
        start = int(np.argmax(support))
        others = [i for i in range(len(filled)) if rising[i] and not start <= i < start + 3]
    time = next((filled[i] for i in others if not counts_strokes[i]), None)
    return Columns(
        filled[start : start + 3], time, next((filled[i] for i in others if counts_strokes[i]), None)
    )


def _are_attributes(table: NDArray[np.float64]) -> bool:
    """Whether three columns are unit normals or 8-bit colours."""
    are_bytes = (table == table.round().clip(0, 255)).all()
    return bool(are_bytes or (np.abs(np.linalg.norm(table, axis=1) - 1) < 0.01).all())
