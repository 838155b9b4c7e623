"""The library itself, in some order, and its folders."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.search.catalogue import Catalogue
from sbsr.search.embeddings import embeddings
from sbsr.search.results import Folder, Model
from sbsr.search.selection import Selection

type Order = Literal["name", "size", "date", "likeness"]
Positions = NDArray[np.intp]


class Listing(Sequence[Model]):
    """Models of one commit. Each is made only when it is asked for."""

    def __init__(self, catalogue: Catalogue, positions: Positions, copies: dict[int, list[int]]) -> None:
        self._catalogue, self._positions, self._copies = catalogue, positions, copies

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, item: int) -> Model: ...
    @overload
    def __getitem__(self, item: slice) -> list[Model]: ...
    def __getitem__(self, item: int | slice) -> Model | list[Model]:
        if isinstance(item, slice):
            return list(map(self._model, self._positions[item].tolist()))
        return self._model(int(self._positions[item]))

    def __repr__(self) -> str:
        return f"<{len(self):,} models>"

    def _model(self, position: int) -> Model:
        model, copies = self._catalogue.model(position), self._copies.get(position)
        return replace(model, copies=tuple(map(self._catalogue.model, copies))) if copies else model


def list_models(catalogue: Catalogue, selection: Selection, order: Order, group: bool) -> Listing:
    if order not in _ORDERS:
        raise UsageError(f"the order is {order!r}; choose one of {', '.join(_ORDERS)}")
    if order not in selection.cache:
        selection.cache[order] = _ORDERS[order](catalogue, selection.positions)
    if group and (order, group) not in selection.cache:
        selection.cache[order, group] = _folded(catalogue, selection, selection.cache[order])
    return Listing(catalogue, *(selection.cache[order, group] if group else (selection.cache[order], {})))


def list_folders(catalogue: Catalogue, parent: str) -> list[Folder]:
    """Archives and files of several objects count as folders."""
    if Folder not in catalogue.cache:
        catalogue.cache[Folder] = Counter(
            name.rpartition("/")[0] for name in compress(catalogue.names, catalogue.live)
        )
    prefix = parent.strip("/") + "/" if parent.strip("/") else ""
    inside: Counter[str] = Counter()
    for folder, models in catalogue.cache[Folder].items():
        if folder and folder.startswith(prefix):
            inside[prefix + folder[len(prefix) :].partition("/")[0]] += models
    return [Folder(name, inside[name]) for name in sorted(inside, key=_natural)]


def _natural(name: str) -> str:
    """A key that ignores case, puts "part 2" before "part 10", and keeps a folder's models together."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold()).replace("/", "\1")


def _by_name(catalogue: Catalogue, positions: Positions) -> Positions:
    names = catalogue.names
    return np.array(sorted(positions.tolist(), key=lambda position: _natural(names[position])), np.intp)


def _by_size(catalogue: Catalogue, positions: Positions) -> Positions:
    """The largest first, by the longest side."""
    return positions[np.argsort(-catalogue.facts("size").values[positions].max(axis=1), kind="stable")]


def _by_date(catalogue: Catalogue, positions: Positions) -> Positions:
    """The newest file first, as of the last scan."""
    times = np.array(
        [record.stamp.mtime_ns if record.stamp else 0 for record in catalogue.snapshot.records()], float
    )
    ranks = catalogue.live.cumsum()[positions] - 1
    return positions[np.argsort(-times[ranks], kind="stable")]


def _by_likeness(catalogue: Catalogue, positions: Positions) -> Positions:
    from sbsr.search.seriation import seriate

    return positions[seriate(embeddings(catalogue, positions))]


def _folded(
    catalogue: Catalogue, selection: Selection, ordered: Positions
) -> tuple[Positions, dict[int, list[int]]]:
    seen: set[int] = set()
    likely = catalogue.copy_table.may_have_copies().tolist()
    copies = {
        position: selection.fold(catalogue, position, seen) if likely[position] else []
        for position in ordered.tolist()
        if position not in seen
    }
    return np.fromiter(copies, np.intp), {position: others for position, others in copies.items() if others}


_ORDERS: dict[str, Callable[[Catalogue, Positions], Positions]] = {
    "name": _by_name,
    "size": _by_size,
    "date": _by_date,
    "likeness": _by_likeness,
}
