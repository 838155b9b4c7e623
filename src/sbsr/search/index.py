"""The Index: a folder of described models that can be searched while it is being changed."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from sbsr.cores import usable_cores
from sbsr.errors import StoreError, UsageError
from sbsr.inputs.sketches.photograph import Photo
from sbsr.methods import DEFAULT_METHOD, METHODS, method_class
from sbsr.methods.contract import Method, Route, Shelf
from sbsr.search.catalogue import Catalogue
from sbsr.search.queries import QueryLike, as_geometry, as_photo, choose_route, prepare
from sbsr.search.results import Hit, Info, Model
from sbsr.store.manifest import FORMAT_VERSION
from sbsr.store.snapshot import CHECK_BUDGET, Snapshot, latest, verify

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from trimesh import Scene, Trimesh

    from sbsr.indexing.describing import Shape
    from sbsr.indexing.report import Report
    from sbsr.inputs.air import Sketch3D
    from sbsr.store.writer import Writer

PathLike: TypeAlias = str | os.PathLike[str]
Ids: TypeAlias = str | Iterable[str]
BATCH = 8


class Index:
    """Get one from `create` or `open`. It may be shared by threads.

    It answers from the commit that it last saw: at opening, at `refresh`, or after a change of its own.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(os.path.realpath(path))
        self._switching = threading.Lock()
        self._changing = threading.Lock()
        self._current: Catalogue | None = _checked(latest(self.path))

    @classmethod
    def create(cls, path: PathLike, method: str | Method[Any] = DEFAULT_METHOD) -> Self:
        """Make an empty index in a new or empty folder. It keeps the method's recipe and assets."""
        from sbsr.store.writer import create

        create(Path(os.path.realpath(path)), _method(method))
        return cls(path)

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """Map an index into memory. Raises StoreError if it is missing, damaged or too new."""
        return cls(path)

    def add(
        self,
        source: PathLike | Iterable[PathLike] | Trimesh | Scene | Sketch3D,
        *,
        id: str | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> Report:
        """Index new and changed files, and follow moved ones. Models whose files have gone stay.

        `source` is one or more folders, files or zips, or a model in memory, which needs an `id`. A model
        that already has that `id` is replaced. What cannot be read is listed in the report.
        """
        return self._update(source, id, False, executor, progress)

    def sync(
        self,
        source: PathLike | Iterable[PathLike],
        *,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> Report:
        """`add`, and drop the models whose files have gone from under these folders."""
        return self._update(source, None, True, executor, progress)

    def remove(self, ids: Ids) -> None:
        """Drop models. If one of the ids is unknown, raise UnknownId and drop none."""
        from sbsr.indexing.updating import remove

        chosen = _id_set(ids)
        with self._writing() as writer:
            catalogue = Catalogue(writer.snapshot)
            for id in sorted(chosen):
                catalogue.place(id)
            remove(writer, chosen)

    def upgrade(
        self,
        method: str | Method[Any] = "semantic",
        *,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> None:
        """Describe every model again from its file by another method, and switch to it in one commit."""
        from sbsr.indexing.upgrading import upgrade

        chosen = _method(method)
        with self._writing() as writer:
            upgrade(writer, chosen, executor, progress)

    def search(
        self,
        query: QueryLike | None = None,
        k: int = 10,
        *,
        text: str | None = None,
        route: Route | None = None,
        ids: Ids | None = None,
        folder: PathLike | None = None,
        exclude: Ids | None = None,
    ) -> list[Hit]:
        """The `k` models most like a sketch or an example model, best first.

        A `semantic` index also takes a photo, and `text` alone or beside the query. Its `route` is "full"
        where the extra is installed, and otherwise "instant". Only models among `ids`, with a file under
        `folder`, and not in `exclude` are returned.
        """
        catalogue, shelves = self._begin(k, ids, folder, exclude)
        return catalogue.rank(prepare(query, text, route, catalogue), shelves, int(k))

    def as_photo(self, query: QueryLike, *, route: Route | None = None) -> Photo | None:
        """The query as a Photo if `search` would take it for one, and otherwise None."""
        catalogue = self._catalogue
        return as_photo(query, choose_route(route, catalogue), catalogue)

    def search_many(
        self,
        queries: Iterable[QueryLike],
        k: int = 10,
        *,
        text: str | None = None,
        route: Route | None = None,
        ids: Ids | None = None,
        folder: PathLike | None = None,
        exclude: Ids | None = None,
    ) -> list[list[Hit]]:
        """`search` for each query, on all cores and all in the same commit."""
        from concurrent.futures import ThreadPoolExecutor

        if isinstance(queries, str | os.PathLike) or (isinstance(queries, np.ndarray) and queries.ndim < 3):
            raise UsageError("search_many takes a list of queries; use search for one")
        catalogue, shelves = self._begin(k, ids, folder, exclude)

        def answer(batch: list[QueryLike]) -> list[list[Hit]]:
            return [
                catalogue.rank(prepare(query, text, route, catalogue), shelves, int(k)) for query in batch
            ]

        # Handing over one query at a time would cost a tenth of a quick one.
        queries, cores = list(queries), usable_cores()
        size = min(BATCH, 1 + len(queries) // (8 * cores))
        with ThreadPoolExecutor(cores, "sbsr-search") as pool:
            batches = pool.map(
                answer, (queries[first : first + size] for first in range(0, len(queries), size))
            )
            return [hits for batch in batches for hits in batch]

    def thumbnail(self, id: str) -> bytes:
        """A small picture of a model, as a WebP file."""
        catalogue = self._catalogue
        number, row = catalogue.place(id)
        return catalogue.snapshot.segments[number].thumbnail(row)

    def info(self) -> Info:
        snapshot = self._catalogue.snapshot
        manifest = snapshot.manifest
        return Info(
            path=self.path,
            method=manifest.method,
            recipe=copy.deepcopy(manifest.recipe),
            format_version=FORMAT_VERSION,
            models=snapshot.count,
            segments=len(manifest.segments),
            bytes=len(snapshot.content) + sum(ref.size for ref in manifest.files),
        )

    def verify(self) -> None:
        """Compare every byte on the disk with its checksum. Raises StoreError if the index is damaged."""
        verify(self._catalogue.snapshot.folder)

    def refresh(self) -> bool:
        """Move to the last commit, and say whether it is a new one. Searches under way are not affected."""
        return self._switch(self._catalogue.snapshot)

    def close(self) -> None:
        """Let go of the files, as soon as any searches under way have ended."""
        with self._switching:
            self._current = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._catalogue.snapshot.count

    def __iter__(self) -> Iterator[Model]:
        return iter(self._catalogue)

    def __contains__(self, id: object) -> bool:
        id = id.id if isinstance(id, Hit | Model) else id
        return isinstance(id, str) and self._catalogue.snapshot.find(id) is not None

    def __getitem__(self, id: str) -> Model:
        catalogue = self._catalogue
        return catalogue.model(*catalogue.place(id))

    def __repr__(self) -> str:
        current = self._current
        state = f"{current.snapshot.count} models, {current.snapshot.method.name}" if current else "closed"
        return f"<Index {self.path}: {state}>"

    @property
    def _catalogue(self) -> Catalogue:
        current = self._current
        if current is None:
            raise StoreError(f"{self.path}: the index is closed; open it again")
        return current

    def _begin(
        self, k: int, ids: Ids | None, folder: PathLike | None, exclude: Ids | None
    ) -> tuple[Catalogue, list[Shelf[Any]]]:
        if not isinstance(k, Integral) or k < 1:
            raise UsageError(f"k is {k!r}; ask for a whole number of hits, 1 or more")
        catalogue = self._catalogue
        return catalogue, catalogue.narrowed(
            None if ids is None else _id_set(ids),
            None if folder is None else os.fspath(folder),
            None if exclude is None else _id_set(exclude),
        )

    def _update(
        self, source: object, id: str | None, prune: bool, executor: Executor | None, progress: bool
    ) -> Report:
        from sbsr.indexing.updating import update

        checked = _source(source, id)
        with self._writing() as writer:
            return update(writer, checked, id=id, prune=prune, executor=executor, progress=progress)

    @contextmanager
    def _writing(self) -> Iterator[Writer]:
        from sbsr.store.writer import writing

        with self._changing:
            writer = None
            try:
                with writing(self.path, self._catalogue.snapshot) as writer:
                    yield writer
            finally:
                if writer:
                    self._switch(writer.snapshot)

    def _switch(self, basis: Snapshot) -> bool:
        with self._switching:
            if self._current is None:
                return False
            snapshot = latest(self.path, basis)
            if snapshot.content == self._current.snapshot.content:
                return False
            self._current = _checked(snapshot)
            return True


def _method(method: str | Method[Any]) -> Method[Any]:
    if not isinstance(method, Method):
        return method_class(method).shipped()
    if method.name not in METHODS:
        raise UsageError(f"an index could not find the method {method.name!r} again; add it to METHODS")
    return method


def _checked(snapshot: Snapshot) -> Catalogue:
    snapshot.check_within(CHECK_BUDGET)
    return Catalogue(snapshot)


def _id_set(ids: Ids) -> set[str]:
    chosen = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    if not all(issubclass(kind, str) for kind in set(map(type, chosen))):
        raise UsageError("ids are strings; give one or several, such as [hit.id for hit in hits]")
    return set(chosen)


def _source(source: Any, id: str | None) -> list[str] | Shape:
    """The argument of `add` as a list of paths, or as one model in memory."""
    from sbsr.inputs.air import Sketch3D

    if id is not None and (not isinstance(id, str) or not id):
        raise UsageError(f"the id is {id!r}; give a string that is not empty")
    shape = source if isinstance(source, Sketch3D) else as_geometry(source)
    if shape is not None:
        if id is None:
            raise UsageError("a model in memory has no name; give it one with add(model, id=...)")
        return shape
    paths = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    if not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in paths):
        raise UsageError("cannot index that; give the paths of folders or files, or one trimesh with id=")
    if id is not None and (len(paths) != 1 or Path(paths[0]).is_dir()):
        raise UsageError("an id names one model; give it with a single file, or leave it out")
    return list(map(os.fspath, paths))
