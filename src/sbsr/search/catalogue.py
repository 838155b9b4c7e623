"""The models of one snapshot, by position: each row of each segment in turn, live or not."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sbsr.indexing import facts
from sbsr.methods.contract import Method, Signature
from sbsr.search.results import Model, UnknownId
from sbsr.store.arrays import damaged
from sbsr.store.records import Column
from sbsr.store.segment import Segment
from sbsr.store.snapshot import Snapshot

if TYPE_CHECKING:
    from sbsr.copies.table import KeyTable

KEPT_MODELS = 65_536
"""About 60 MB."""


class Catalogue:
    """Its caches only ever gain values that any thread would compute alike, so they need no lock."""

    def __init__(self, snapshot: Snapshot[Method[Any]]) -> None:
        self.snapshot = snapshot
        self.method = snapshot.method
        self.starts = [0, *accumulate(segment.records.rows for segment in snapshot.segments)]
        """The position of each segment's first row, and then the number of all rows."""
        self.cache: dict[Any, Any] = {}
        """For what other modules derive from this snapshot."""
        self._models: dict[int, Model] = {}
        self._cells: dict[str, list[Any]] = {}
        self._columns: dict[str, Column] = {}

    def __iter__(self) -> Iterator[Model]:
        return map(self.model, np.flatnonzero(self.live).tolist())

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        return np.concatenate([np.empty(0, bool), *(s.records.live for s in self.snapshot.segments)])

    def position(self, id: str) -> int:
        place = self.snapshot.find(id)
        if place is None:
            raise UnknownId(f"{self.snapshot.folder}: no model has the id {id!r}; iterate to see the ids")
        return self.starts[place[0]] + place[1]

    def locate(self, position: int) -> tuple[Segment, int]:
        number = bisect_right(self.starts, position) - 1
        return self.snapshot.segments[number], position - self.starts[number]

    def model(self, position: int) -> Model:
        model = self._models.get(position)
        if model is None:
            segment, row = self.locate(position)
            id, path, member = segment.records.naming(row)
            path = path and self.snapshot.relocate(path)
            size, triangles = self.fact(position, "size"), self.fact(position, "triangles")
            model = Model(
                id,
                Path(path) if path else None,
                member,
                name=model_name(id, path, member, segment.records.cell("depth", row)),
                size=size and tuple(size),
                unit="mm" if self.fact(position, "in_millimetres") else None,
                triangles=triangles,
                tags=tuple(map(str, segment.records.cell("tags", row) or ())),
            )
            if len(self._models) < KEPT_MODELS:
                self._models[position] = model
        return model

    def signatures(self, position: int) -> tuple[Signature, ...]:
        segment, row = self.locate(position)
        return segment.signatures([row])[0]

    def fact(self, position: int, name: str) -> Any:
        """One of a model's facts in Python's own types, or None."""
        segment, row = self.locate(position)
        column = _checked_column(segment, name)
        return column.values[row].tolist() if column and column.known[row] else None

    def facts(self, name: str) -> Column:
        """One fact of every row. Where it is unknown, it is NaN."""
        if name not in self._columns:
            kind = np.float32 if name == "copy_key" else np.float64
            values, known = (
                np.empty((self.starts[-1], *facts.SHAPES[name]), kind),
                np.zeros(self.starts[-1], bool),
            )
            for start, stop, segment in zip(
                self.starts, self.starts[1:], self.snapshot.segments, strict=False
            ):
                if column := _checked_column(segment, name):
                    values[start:stop], known[start:stop] = column
            values[~known] = np.nan
            self._columns[name] = Column(values, known)
        return self._columns[name]

    def cells(self, field: str) -> list[Any]:
        """One field of every row's record, as it is stored."""
        if field not in self._cells:
            self._cells[field] = list(
                chain.from_iterable(s.records.column(field) for s in self.snapshot.segments)
            )
        return self._cells[field]

    @cached_property
    def paths(self) -> list[str]:
        """Where each row's file is now, or "" if it has none."""
        return [self.snapshot.relocate(path) if path else "" for path in self.cells("path")]

    @cached_property
    def names(self) -> list[str]:
        """`Model.name` of each row."""
        return list(
            map(
                model_name,
                self.cells("id"),
                self.paths,
                self.cells("member"),
                self.cells("depth"),
                strict=True,
            )
        )

    @cached_property
    def copy_table(self) -> KeyTable:
        from sbsr.copies.table import KeyTable

        return KeyTable(self.facts("copy_key").values)


def model_name(id: str, path: str | None, member: str | None, depth: int | None, above: int = 0) -> str:
    """With `above`, that many folders more: the first is the indexed one."""
    if not path:
        return id
    if not depth:  # In format 1, only the id tells how far below its root a file was.
        depth = id.count("/") + 1 - (member.count("/") + 1 if member else 0)
    depth = min(max(depth, 1) + above, len(path))
    name = "/".join(path.rsplit(os.sep, depth)[-depth:])
    return f"{name}/{member}" if member else name


def _checked_column(segment: Segment, name: str) -> Column | None:
    column = segment.records.numeric(name)
    if column and column.values.shape[1:] != facts.SHAPES[name]:
        raise damaged(segment.records.file.path, f"column {name!r} has the wrong shape")
    return column
