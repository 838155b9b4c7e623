"""`Index.duplicates`: shortlists from the stored keys, verified on the files by worker processes."""

from __future__ import annotations

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sbsr.cores import usable_cores
from sbsr.errors import MeshError
from sbsr.progress import Reporter
from sbsr.search.results import Model

if TYPE_CHECKING:
    from sbsr.copies.comparison import Kind, Relation
    from sbsr.copies.shortlists import Pair
    from sbsr.search.catalogue import Catalogue

Rotation = tuple[tuple[float, ...], ...]

# A call holds all its models in memory, and should be over within a second or two.
_CALL_TRIANGLES = 400_000
_CALL_ITEMS = 128


@dataclass(frozen=True, kw_only=True)
class Duplicate(Model):
    """A member of a group of `Index.duplicates`."""

    kind: Kind | None = None
    """How it is related to the group's first, which has None."""
    scale: float = 1.0
    """Its size over the first's, if it is scaled or mirrored."""
    rotation: Rotation = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    """Turns it to lie as the first does or, if it has the other hand, as the first's reflection in x does."""
    reflected: bool = False
    """Whether it has the other hand. A revision may have."""

    @property
    def kind_label(self) -> str:
        """Such as "same", "scaled x2" or "revised, mirrored". It is empty for a group's first."""
        factor = f" \u00d7{self.scale:.5g}" * (self.scale != 1)
        return (self.kind or "") + factor + ", mirrored" * (self.reflected and self.kind == "revised")


def find_duplicates(catalogue: Catalogue, progress: Reporter) -> list[tuple[Duplicate, ...]]:
    """The groups, the largest first. `progress(done, total)` is called as the work, and its total, grows."""
    from sbsr.copies import layout
    from sbsr.copies.files import Location, compare_files, read_keys
    from sbsr.copies.grouping import find_groups

    positions = _candidates(catalogue)
    members = catalogue.cells("member")
    locations = [Location(catalogue.paths[position], members[position]) for position in positions]
    keys = catalogue.facts("copy_key").values[positions]
    calls = _Calls(progress)
    # An index from before there were keys has none until its next scan.
    keyless = np.flatnonzero(np.isnan(keys[:, layout.RADIUS]))
    read = calls.map(read_keys, [locations[row] for row in keyless], [_CALL_TRIANGLES / 16] * len(keyless))
    for row, key in zip(keyless, read, strict=True):
        keys[row] = np.nan if key is None else key
    rows = np.flatnonzero(np.isfinite(keys[:, : layout.HAND.stop]).all(1))
    rows = rows[np.argsort(keys[rows, layout.MILLIMETRES] == 0, kind="stable")]  # A first should have a unit.
    keys = keys[rows]

    def compare(pairs: list[Pair], thorough: bool) -> Iterator[Relation | None]:
        triangles = keys[np.array(pairs, np.intp).reshape(-1, 2), layout.TRIANGLES].sum(1)
        files = [(locations[rows[first]], locations[rows[other]]) for first, other in pairs]
        return calls.map(partial(compare_files, thorough=thorough), files, triangles.tolist())

    groups = [
        _group(
            catalogue.model(positions[rows[first]]),
            [(catalogue.model(positions[rows[model]]), relation) for model, relation in others.items()],
        )
        for first, others in find_groups(keys, compare).items()
    ]
    return sorted(groups, key=lambda group: (-len(group), group[0].id))


def _candidates(catalogue: Catalogue) -> list[int]:
    """The positions of the models whose files are there, in order of preference as a group's first.

    A file that is indexed twice, as through a symbolic link, counts once: it has no copy to fall back on.
    """
    paths, members, ids = catalogue.paths, catalogue.cells("member"), catalogue.cells("id")
    by_inode = defaultdict(list)
    for position in np.flatnonzero(catalogue.live).tolist():
        with suppress(OSError):
            status = os.stat(paths[position])  # noqa: PTH116 - a Path takes longer than the call
            by_inode[status.st_dev, status.st_ino, members[position]].append(position)

    def preference(position: int) -> tuple[bool, int, str]:
        """A file of its own, then the shorter name: "lid.stl" before "lid (1).stl"."""
        stem = paths[position].rpartition(os.sep)[2].rsplit(".", 1)[0]
        return members[position] is not None, len(stem), ids[position]

    positions = []
    for sharing in by_inode.values():
        if len(sharing) > 1:  # Hard links are files in their own right.
            sharing.sort(key=lambda position: os.path.realpath(paths[position]) == paths[position])
            sharing = list({os.path.realpath(paths[position]): position for position in sharing}.values())
        positions += sharing
    return sorted(positions, key=preference)


def _group(first: Model, others: list[tuple[Model, Relation]]) -> tuple[Duplicate, ...]:
    order = ["same", "scaled", "mirrored", "revised"]
    others.sort(key=lambda other: (order.index(other[1].kind), round(other[1].scale, 3), other[0].id))
    turns = np.array([relation.turn for _, relation in others])
    reflected = np.linalg.det(turns) < 0
    turns[reflected, 0] *= -1
    return Duplicate(**vars(first)), *(
        Duplicate(**vars(model), kind=kind, scale=scale, rotation=tuple(map(tuple, turn)), reflected=hand)
        for (model, (kind, scale, _)), turn, hand in zip(
            others, turns.tolist(), reflected.tolist(), strict=True
        )
    )


class _Calls:
    """Runs lists of items through workers on all cores, and counts them for `progress`."""

    def __init__(self, progress: Reporter) -> None:
        self._progress = progress
        self._done = self._total = 0

    def map[T, R](
        self, function: Callable[[list[T]], list[R | None]], items: Sequence[T], triangles: Sequence[float]
    ) -> Iterator[R | None]:
        self._total += len(items)
        pool = ThreadPoolExecutor(usable_cores(), "sbsr-duplicates")
        try:
            for results in pool.map(partial(_call, function), _batches(items, triangles)):
                self._done += len(results)
                self._progress(self._done, self._total)
                yield from results
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _batches[T](items: Iterable[T], triangles: Iterable[float]) -> Iterator[list[T]]:
    batch: list[T] = []
    load = 0.0
    for item, count in zip(items, triangles, strict=True):
        if batch and (load + count > _CALL_TRIANGLES or len(batch) == _CALL_ITEMS):
            yield batch
            batch, load = [], 0.0
        batch.append(item)
        load += count
    if batch:
        yield batch


def _call[T](function: Callable[[list[T]], list[Any]], batch: list[T]) -> list[Any]:
    """An item that crashes or stalls its worker gives None, and costs the others in its batch nothing."""
    from sbsr.indexing import workers

    try:
        return workers.call(function, batch)
    except (MeshError, MemoryError) as error:
        if len(batch) > 1:
            return [result for item in batch for result in _call(function, [item])]
        logging.getLogger("sbsr.duplicates").warning("could not check %s: %s", batch[0], error)
        return [None]
