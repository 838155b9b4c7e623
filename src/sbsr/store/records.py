"""What each row of a segment is: its id, its file, any optional columns, and whether it is still live."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.store.arrays import ArrayFile, damaged, parsing
from sbsr.store.codec import Arrays
from sbsr.store.stamps import Stamp, State, parse_stamp

TEXT_OR_NULL: set[type] = {str, type(None)}
CELL_TYPES: dict[str, set[type]] = {
    "id": {str},
    "path": TEXT_OR_NULL,
    "member": TEXT_OR_NULL,
    "stamp": {list, type(None)},
    "depth": {int, type(None)},
    "tags": {list, type(None)},
}
OPTIONAL_FIELDS = ("depth", "tags")
"""A file leaves one of these out if no row has it."""
NULL = b"null,"
VALUES, KNOWN = "column.", "known."
"""Before a numeric column's name: its values, and which rows have one."""
STATES = "states"
"""Each row's `Stamp.state` as numbers, so that a scan can pass over unchanged files without any JSON."""
UNSETTLED = -1
"""In `STATES`, the ctime of a row whose state does not tell all: it has companions or absent members."""


class Record(NamedTuple):
    id: str
    path: str | None = None
    member: str | None = None
    stamp: Stamp | None = None
    depth: int | None = None
    """How many names at the end of `path` lie below the folder that was scanned: 1 for a file right in it."""
    tags: tuple[str, ...] = ()
    columns: Arrays = MappingProxyType({})
    """Optional numeric values by name, which the store keeps without knowing what they mean."""


def pack_blobs(name: str, blobs: Sequence[bytes]) -> dict[str, NDArray[Any]]:
    """Byte strings end to end, with the offsets of their bounds."""
    return {
        name: np.frombuffer(b"".join(blobs), np.uint8),
        f"{name}.bounds": np.cumsum([0, *map(len, blobs)], dtype=np.int64),
    }


class Blobs:
    """The reading side of `pack_blobs`."""

    def __init__(self, file: ArrayFile, name: str, rows: int) -> None:
        self.content, self._bounds = file.arrays[name], file.arrays[f"{name}.bounds"]
        layout = self.content.dtype.str, self.content.ndim, self._bounds.dtype.str, self._bounds.shape
        if layout != ("|u1", 1, "<i8", (rows + 1,)):
            raise damaged(file.path, f"array {name!r} does not fit its {rows} rows")

    def split(self) -> list[bytes]:
        content = self.content.tobytes()
        return [content[start:stop] for start, stop in pairwise(self._bounds.tolist())]

    def __getitem__(self, row: int) -> bytes:
        return self.content[self._bounds.item(row) : self._bounds.item(row + 1)].tobytes()


def pack_records(records: Sequence[Record]) -> dict[str, NDArray[Any]]:
    """One column per field. A cell is JSON and a comma, so a cell or a whole column parses in one call."""
    arrays: dict[str, NDArray[Any]] = {"live": np.ones(len(records), bool), STATES: _states(records)}
    for field in CELL_TYPES:
        cells = [getattr(record, field) for record in records]
        if field not in OPTIONAL_FIELDS or any(cells):
            arrays |= pack_blobs(field, list(map(_encode, cells)))
    for row, record in enumerate(records):
        _put_columns(arrays, row, record.columns)
    return arrays


def _encode(cell: object) -> bytes:
    return json.dumps(cell).encode() + b","


def _put_columns(arrays: dict[str, NDArray[Any]], row: int, columns: Arrays) -> None:
    for name, value in columns.items():
        if VALUES + name not in arrays:
            arrays[VALUES + name] = np.zeros((len(arrays["live"]), *value.shape), value.dtype)
            arrays[KNOWN + name] = np.zeros(len(arrays["live"]), bool)
        arrays[VALUES + name][row], arrays[KNOWN + name][row] = value, True


class Column(NamedTuple):
    values: NDArray[Any]
    known: NDArray[np.bool_]
    """Which rows have a value."""


class Records:
    """A records file. Nothing is decoded until it is asked for."""

    def __init__(self, file: ArrayFile) -> None:
        self.file = file
        self._numeric: dict[str, Column] = {}
        self.numeric_names = [name.removeprefix(VALUES) for name in file.arrays if name.startswith(VALUES)]
        for name in file.arrays:
            if not name.startswith(VALUES):  # Those can be large, and are checked when first read.
                file.check(name)
        with parsing(file.path):
            self.live: NDArray[np.bool_] = file.arrays["live"] != 0
            (self.rows,) = self.live.shape
            self._columns = {
                field: Blobs(file, field, self.rows)
                for field in CELL_TYPES
                if field not in OPTIONAL_FIELDS or field in file.arrays
            }
        self.live.flags.writeable = False
        self.count = int(np.count_nonzero(self.live))

    def naming(self, row: int) -> tuple[str, str | None, str | None]:
        """One row's id, path and member."""
        columns = self._columns
        id, path, member = self._parse(columns["id"][row] + columns["path"][row] + columns["member"][row], 3)
        if type(id) is not str or type(path) not in TEXT_OR_NULL or type(member) not in TEXT_OR_NULL:
            raise damaged(self.file.path, f"row {row} is not a record")
        return id, path, member

    def cell(self, field: str, row: int) -> Any:
        if field not in self._columns:
            return None
        (cell,) = self._parse(self._columns[field][row], 1)
        if type(cell) not in CELL_TYPES[field]:
            raise damaged(self.file.path, f"column {field!r} holds the wrong type")
        return cell

    def column(self, field: str) -> list[Any]:
        """One field of every row, live or not."""
        if field not in self._columns:
            return [None] * self.rows
        cells = self._parse(self._columns[field].content.tobytes(), self.rows)
        if not set(map(type, cells)) <= CELL_TYPES[field]:
            raise damaged(self.file.path, f"column {field!r} holds the wrong type")
        return cells

    def numeric(self, name: str) -> Column | None:
        """An optional column, or None if no row has it."""
        if name not in self._numeric and name in self.numeric_names:
            self.file.check(VALUES + name)
            with parsing(self.file.path):
                values, known = self.file.arrays[VALUES + name], self.file.arrays[KNOWN + name] != 0
            if values.shape[:1] != (self.rows,) or known.shape != (self.rows,):
                raise damaged(self.file.path, f"column {name!r} does not fit its {self.rows} rows")
            self._numeric[name] = Column(values, known)
        return self._numeric.get(name)

    def states(self) -> NDArray[np.int64]:
        """(rows, 4): see `STATES`."""
        if STATES not in self.file.arrays:  # Format 1.
            return _states(self.decode())
        states = self.file.arrays[STATES]
        if states.dtype != np.int64 or states.shape != (self.rows, 4):
            raise damaged(self.file.path, f"array {STATES!r} does not fit its {self.rows} rows")
        return states

    def record(self, row: int) -> Record:
        text = b"".join(self._columns[name][row] if name in self._columns else NULL for name in CELL_TYPES)
        cells = self._parse(text, len(CELL_TYPES))
        if not all(type(cell) in types for cell, types in zip(cells, CELL_TYPES.values(), strict=True)):
            raise damaged(self.file.path, f"row {row} is not a record")
        with parsing(self.file.path):
            return self._record(row, *cells)

    def decode(self) -> list[Record]:
        """Every row, live or not."""
        columns = list(map(self.column, CELL_TYPES))
        with parsing(self.file.path):
            return list(map(self._record, range(self.rows), *columns, strict=True))

    def edited(self, edits: Mapping[int, Record | None]) -> dict[str, NDArray[Any]]:
        """As `pack_records`, with these rows changed or removed. The others are copied without decoding."""
        rows, records = list(edits), [record or Record("") for record in edits.values()]
        arrays: dict[str, NDArray[Any]] = {"live": self.live.copy(), STATES: self.states().copy()}
        arrays["live"][rows] = [record is not None for record in edits.values()]
        arrays[STATES][rows] = _states(records)
        for field in CELL_TYPES:
            changed = [getattr(record, field) for record in records]
            if field in self._columns or any(changed):
                cells = self._columns[field].split() if field in self._columns else [NULL] * self.rows
                for row, cell in zip(rows, changed, strict=True):
                    cells[row] = _encode(cell)
                arrays |= pack_blobs(field, cells)
        fresh = {
            row: record.columns
            for row, record in zip(rows, records, strict=True)
            if not (isinstance(record.columns, _Row) and record.columns.place == (self, row))
        }
        for name in self.numeric_names:
            if column := self.numeric(name):
                arrays[VALUES + name], arrays[KNOWN + name] = column.values.copy(), column.known.copy()
                arrays[KNOWN + name][list(fresh)] = False
        for row, columns in fresh.items():
            _put_columns(arrays, row, columns)
        return arrays

    @cached_property
    def row_of(self) -> dict[str, int]:
        """The live rows by id, in order."""
        ids = self.column("id")
        return {ids[row]: row for row in np.flatnonzero(self.live).tolist()}

    def _record(
        self,
        row: int,
        id: str,
        path: str | None,
        member: str | None,
        stamp: Any,
        depth: int | None,
        tags: Any,
    ) -> Record:
        stamp = None if path is None else parse_stamp(*stamp)
        return Record(id, path, member, stamp, depth, tuple(map(str, tags)) if tags else (), _Row(self, row))

    def _parse(self, text: bytes, count: int) -> list[Any]:
        try:
            cells: list[Any] = json.loads(f"[{text[:-1].decode()}]")
        except (RecursionError, ValueError) as error:
            raise damaged(self.file.path, error) from error
        if len(cells) != count:
            raise damaged(self.file.path, "its records do not match its rows")
        return cells


class _Row(Mapping[str, NDArray[Any]]):
    """The numeric values of one row, which are read only when they are asked for."""

    __slots__ = ("_records", "_row")

    def __init__(self, records: Records, row: int) -> None:
        self._records, self._row = records, row

    @property
    def place(self) -> tuple[Records, int]:
        return self._records, self._row

    def __getitem__(self, name: str) -> NDArray[Any]:
        column = self._records.numeric(name)
        if column is None or not column.known[self._row]:
            raise KeyError(name)
        return column.values[self._row, ...]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._records.numeric_names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _states(records: Sequence[Record]) -> NDArray[np.int64]:
    return np.array([_state(record.stamp) for record in records], np.int64).reshape(-1, 4)


def _state(stamp: Stamp | None) -> State:
    if stamp is None or not 0 <= stamp.size < 2**63:
        return -1, 0, UNSETTLED, 0
    if stamp.companions or stamp.absent or max(map(abs, stamp.state)) >= 2**63:
        return stamp.size, 0, UNSETTLED, 0
    return stamp.state
