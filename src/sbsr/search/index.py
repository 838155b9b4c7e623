"""The Index: a folder of described models that can be searched while it is being changed."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sbsr.errors import UsageError
from sbsr.indexing.revisions import revisions
from sbsr.methods import DEFAULT_METHOD, Method, build_method, method_class, register_method
from sbsr.search.catalogue import Catalogue
from sbsr.search.filters import PathLike, Strings, string_set
from sbsr.search.queries import as_geometry
from sbsr.search.reader import IndexReader

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from trimesh import Scene, Trimesh

    from sbsr.indexing.analysis import Shape
    from sbsr.indexing.report import Report
    from sbsr.inputs.air import Sketch3D
    from sbsr.store.writer import Writer


class Index(IndexReader):
    """Get one from `create` or `open`. It may be shared by threads.

    It answers from the commit that it last saw: at opening, at `refresh`, or after a change of its own.
    """

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        self._changing = threading.Lock()

    @classmethod
    def create(cls, path: PathLike, method: str | Method[Any] = DEFAULT_METHOD) -> Self:
        """Make an empty index in a new or empty folder. It keeps the method's recipe and assets."""
        from sbsr.store.writer import create

        chosen = _method(method)
        create(Path(os.path.realpath(path)), chosen, revisions(chosen))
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

    def remove(self, ids: Strings) -> None:
        """Drop models. If one of the ids is unknown, raise UnknownId and drop none."""
        from sbsr.indexing.updating import remove

        chosen = string_set(ids, "ids")
        with self._writing() as writer:
            catalogue = Catalogue(writer.snapshot)
            for id in sorted(chosen):
                catalogue.position(id)
            remove(writer, chosen)

    def upgrade(
        self,
        method: str | Method[Any] = "semantic",
        *,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> Report:
        """Describe every model again from its file, and switch to that method in one commit.

        The index's own method, by name, rebuilds it with the package's present recipe. Ids are kept, and an
        interrupted call resumes. A model whose file cannot be read stays, and is listed in the report.
        """
        from sbsr.indexing.rebuilding import rebuild

        own = self._catalogue.method
        chosen = own.renewed() if method == own.name else _method(method)
        with self._writing() as writer:
            return rebuild(writer, chosen, executor, progress)

    def _update(
        self, source: object, id: str | None, prune: bool, executor: Executor | None, progress: bool
    ) -> Report:
        from sbsr.indexing.updating import update

        checked = _source(source, id)
        with self._writing() as writer:
            return update(writer, checked, id=id, prune=prune, executor=executor, progress=progress)

    @contextmanager
    def _writing(self) -> Iterator[Writer[Method[Any]]]:
        from sbsr.store.writer import writing

        with self._changing:
            writer = None
            try:
                with writing(self.path, build_method, self._catalogue.snapshot) as writer:
                    yield writer
            finally:
                if writer:
                    self._switch(writer.snapshot)


def _method(method: str | Method[Any]) -> Method[Any]:
    if not isinstance(method, Method):
        return method_class(method).shipped()
    register_method(type(method))
    return method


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
