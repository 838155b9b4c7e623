"""Which models a search or a listing may return."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.search.catalogue import Catalogue

type PathLike = str | os.PathLike[str]
type Strings = str | Iterable[str]
type Folders = PathLike | Iterable[PathLike]
type Size = Sequence[float | None]
Mask = NDArray[np.bool_]


class Filter(NamedTuple):
    """Checked and hashable. A model must pass every part that is not None."""

    ids: frozenset[str] | None = None
    exclude: frozenset[str] | None = None
    folders: frozenset[tuple[str, str]] | None = None
    """Each as it was given, and as an absolute path."""
    size: tuple[float, ...] | None = None
    fits: tuple[float, ...] | None = None
    """From the shortest side to the longest."""
    tags: frozenset[str] | None = None

    @classmethod
    def of(
        cls,
        ids: Strings | None,
        exclude: Strings | None,
        folder: Folders | None,
        size: Size | None,
        fits: Sequence[float] | None,
        tags: Strings | None,
    ) -> Filter:
        return cls(
            None if ids is None else string_set(ids, "ids"),
            None if exclude is None else string_set(exclude, "ids"),
            None if folder is None else _folders(folder),
            None if size is None else _size(size),
            None if fits is None else _box(fits),
            None if tags is None else frozenset(tag.casefold() for tag in string_set(tags, "tags")),
        )

    def mask(self, catalogue: Catalogue) -> Mask:
        """Which rows pass."""
        mask = catalogue.live.copy()
        if self.ids is not None:
            mask &= _among(catalogue, self.ids)
        if self.exclude:
            mask &= ~_among(catalogue, self.exclude)
        if self.folders is not None:
            mask &= np.any(
                [np.zeros_like(mask), *(_inside(catalogue, *each) for each in self.folders)], axis=0
            )
        if self.tags:
            held = catalogue.cells("tags")
            mask &= _where(bool(own) and self.tags <= {str(tag).casefold() for tag in own} for own in held)
        if self.size or self.fits:
            sizes, known = catalogue.facts("size")
            _report_unmeasured(catalogue, mask & ~known)
            # No comparison with NaN holds, so a model of unknown size stays.
            if self.size:
                longest = np.maximum(np.maximum(sizes[:, 0], sizes[:, 1]), sizes[:, 2])
                mask &= ~((longest < self.size[0]) | (longest > self.size[1]))
            if self.fits:
                mask &= ~(np.sort(sizes, axis=1) > self.fits).any(axis=1)
        return mask


def string_set(values: Strings, what: str) -> frozenset[str]:
    chosen = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not all(issubclass(kind, str) for kind in set(map(type, chosen))):
        raise UsageError(f"{what} are strings; give one, or a list of them")
    return frozenset(chosen)


def _folders(folder: Any) -> frozenset[tuple[str, str]]:
    given = list(folder) if isinstance(folder, Iterable) and not isinstance(folder, str) else [folder]
    if not all(isinstance(each, str | os.PathLike) for each in given):
        raise UsageError(f"the folder is {folder!r}; give a path, or a list of paths")
    return frozenset((os.fspath(each), os.path.abspath(each)) for each in given)  # noqa: PTH100


def _size(size: Any) -> tuple[float, ...] | None:
    ends = list(size) if isinstance(size, Iterable) else []
    if len(ends) == 2:
        if ends[0] is None and ends[1] is None:
            return None
        low, high = 0 if ends[0] is None else ends[0], math.inf if ends[1] is None else ends[1]
        if isinstance(low, Real) and isinstance(high, Real) and 0 <= float(low) <= float(high):
            return float(low), float(high)
    raise UsageError(f"the size is {size!r}; give the least and the most, as (30, 60) or (None, 60)")


def _box(fits: Any) -> tuple[float, ...]:
    sides = list(fits) if isinstance(fits, Iterable) else []
    if len(sides) != 3 or not all(isinstance(side, Real) and float(side) > 0 for side in sides):
        raise UsageError(f"fits is {fits!r}; give the three sides of a box, as (220, 220, 250)")
    return tuple(sorted(map(float, sides)))


def _report_unmeasured(catalogue: Catalogue, unmeasured: Mask) -> None:
    """Refuse while a scan has yet to measure them. Those that it could not measure are let through."""
    if not unmeasured.any():
        return
    folder, count = catalogue.snapshot.folder, np.count_nonzero(unmeasured)
    if not catalogue.facts("size").known.any() and any(catalogue.paths):
        raise UsageError(
            f"{folder}: this index was made before sizes were kept; scan its folders again with"
            " `sbsr index` or Index.sync, which measures the models without rendering them"
        )
    logging.getLogger("sbsr").warning(
        "%s: %d models have no size yet and pass any size filter; scan or add them again", folder, count
    )


def _where(values: Iterable[object]) -> Mask:
    return np.fromiter(values, bool)


def _among(catalogue: Catalogue, ids: frozenset[str]) -> Mask:
    mask = np.zeros(catalogue.starts[-1], bool)
    for start, segment in zip(catalogue.starts, catalogue.snapshot.segments, strict=False):
        row_of = segment.records.row_of
        fewer, more = (ids, row_of) if len(ids) < len(row_of) else (row_of, ids)
        mask[[start + row_of[id] for id in fewer if id in more]] = True
    return mask


def _inside(catalogue: Catalogue, given: str, absolute: str) -> Mask:
    """The rows at or under a path; failing that, under a prefix of their names or of their ids."""
    prefix = Path(given).as_posix()
    readings: list[Callable[[], Mask]] = [
        lambda: _under(catalogue.paths, os.sep, absolute, os.path.realpath(absolute)),
        lambda: _under(catalogue.names, "/", prefix),
        lambda: _under(catalogue.cells("id"), "/", prefix),
        lambda: _under_another_spelling(catalogue.paths, absolute),
    ]
    for reading in readings:
        if (mask := reading() & catalogue.live).any():
            break
    return mask


def _under(paths: list[str], separator: str, *folders: str) -> Mask:
    prefixes = tuple(folder.rstrip(separator) + separator for folder in folders)
    return _where(path.startswith(prefixes) or path in folders for path in paths)


def _under_another_spelling(paths: list[str], folder: str) -> Mask:
    """Through a link, or in another case or Unicode form where the disk ignores those."""

    @cache
    def lies_in(real: str) -> bool:
        with suppress(OSError):
            if Path(real).samefile(folder):
                return True
        parent = os.path.dirname(real)  # noqa: PTH120
        return parent != real and lies_in(parent)

    if not os.path.isdir(folder):  # noqa: PTH112
        return np.zeros(len(paths), bool)
    resolved = cache(os.path.realpath)
    return _where(path and lies_in(resolved(os.path.dirname(path))) for path in paths)  # noqa: PTH120
