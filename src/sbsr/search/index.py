"""The Index: a folder of described models that can be searched while it is being changed."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from sbsr.errors import StoreError, UsageError
from sbsr.host import forget_unfinished_imports
from sbsr.indexing.revisions import revisions
from sbsr.methods import DEFAULT_METHOD, Method, build_method, method_class, register_method
from sbsr.search.catalogue import Catalogue
from sbsr.search.filters import Filter, Folders, PathLike, Strings
from sbsr.search.reader import IndexReader
from sbsr.search.results import Model
from sbsr.store.manifest import MANIFEST

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import ArrayLike
    from trimesh import Scene, Trimesh

    from sbsr.indexing.report import Report
    from sbsr.indexing.tasks import Control
    from sbsr.inputs.air import Sketch3D
    from sbsr.progress import Progress
    from sbsr.store.writer import Writer

    type Source = PathLike | bytes | Trimesh | Scene | tuple[ArrayLike, ArrayLike] | Sketch3D

POLL_SECONDS = 0.1
"""How often a change that waits for its turn looks whether it has been cancelled."""
CLOSE_SECONDS = 5.0
"""How long `close` waits for a change to end. Its `progress` may be waiting for the closing thread."""


class Event(Protocol):
    def is_set(self) -> bool: ...


class Index(IndexReader):
    """Get one from `create` or `open`. It may be shared by threads.

    It answers from the commit that it last saw: at opening, at `refresh`, or after a change of its own.
    """

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        self._changing = threading.RLock()
        self._closing = False
        _indexes.add(self)

    @classmethod
    def create(cls, path: PathLike, method: str | Method[Any] = DEFAULT_METHOD) -> Self:
        """Make an empty index in a new or empty folder. It keeps the method's recipe and assets."""
        from sbsr.store.writer import create

        chosen = _method(method)
        create(Path(os.path.realpath(path)), chosen, revisions(chosen))
        return cls(path)

    @classmethod
    def open(cls, path: PathLike, *, create: bool = False) -> Self:
        """Map an index into memory. Raises StoreError if it is damaged, too new, or missing and not made."""
        if create and not Path(path, MANIFEST).exists():
            try:
                return cls.create(path)
            except StoreError:
                if not Path(path, MANIFEST).exists():  # Or else another program has just made it.
                    raise
        return cls(path)

    def add(
        self,
        source: Source | Iterable[PathLike] | Mapping[str, Source],
        *,
        id: str | None = None,
        tags: Strings | None = None,
        exclude: Strings | None = None,
        executor: Executor | None = None,
        progress: Progress = False,
        cancel: Event | None = None,
    ) -> Report:
        """Index new and changed files, and follow moved ones. Models whose files have gone stay.

        `source` is one or more folders, files or archives; or one model with an `id`; or a mapping from ids
        to models, which is one commit. A model that already has such an id is replaced. `tags` replace
        those of all these models. `exclude` adds patterns, as in .gitignore, to those that the folders have.
        `progress` is True for a bar, or a function of (done, total). Once `cancel` is set, the call keeps
        what is done and returns. What cannot be read is listed in the report.
        """
        return self._update((source, id, False, tags, exclude), executor, progress, cancel)

    def sync(
        self,
        source: PathLike | Iterable[PathLike] | None = None,
        *,
        tags: Strings | None = None,
        exclude: Strings | None = None,
        executor: Executor | None = None,
        progress: Progress = False,
        cancel: Event | None = None,
    ) -> Report:
        """`add`, and drop the models whose files have gone. With no `source`, all that was given before."""
        return self._update((source, None, True, tags, exclude), executor, progress, cancel)

    def remove(
        self, ids: Strings | None = None, *, folder: Folders | None = None, missing: bool = False
    ) -> list[Model]:
        """Drop and return the models that are among `ids`, under a `folder` and `missing`, as far as given.

        If one of the ids is unknown, raise UnknownId and drop none. A root that has been dropped as a
        `folder`, or as `missing`, is forgotten.
        """
        from sbsr.indexing.removing import forget_roots, remove

        if ids is None and folder is None and not missing:
            raise UsageError("remove needs to know which models; give ids, folder= or missing=True")
        wanted = Filter.of(ids, None, folder, None, None, None)
        with self._changing, self._writing() as writer:
            catalogue = Catalogue(writer.snapshot)
            for id in sorted(wanted.ids or ()):
                catalogue.position(id)
            left = catalogue.live.copy()
            models = ((at, catalogue.model(at)) for at in wanted.mask(catalogue).nonzero()[0].tolist())
            chosen = {at: model for at, model in models if not missing or model.missing}
            left[list(chosen)] = False
            remove(writer, [model.id for model in chosen.values()])
            if ids is None:
                folders = [absolute for _, absolute in wanted.folders or ()]
                forget_roots(writer, set(compress(catalogue.paths, left)), folders, missing)
        return list(chosen.values())

    def upgrade(
        self,
        method: str | Method[Any] = "semantic",
        *,
        executor: Executor | None = None,
        progress: Progress = False,
        cancel: Event | None = None,
    ) -> Report:
        """Describe every model again from its file, and switch to that method in one commit.

        The index's own method, by name, rebuilds it with the package's present recipe. Ids are kept, and an
        interrupted call resumes. A model whose file cannot be read stays, and is listed in the report.
        """
        from sbsr.indexing.rebuilding import rebuild

        own = self._catalogue.method
        chosen = own.renewed() if method == own.name else _method(method)
        return self._run(
            lambda writer, control: rebuild(writer, chosen, control), "Rebuilding", executor, progress, cancel
        )

    def roots(self) -> dict[Path, tuple[str, ...]]:
        """The folders that `sync()` scans, each with its patterns of `exclude`."""
        return {Path(root.path): root.exclude for root in self._catalogue.snapshot.roots()}

    def close(self) -> None:
        """Cancel any change that is under way, and let go of the files once searches have ended."""
        self._closing = True
        if self._changing.acquire(timeout=CLOSE_SECONDS):
            self._changing.release()
        super().close()

    def _update(
        self, arguments: tuple[Any, ...], executor: Executor | None, progress: Progress, cancel: Event | None
    ) -> Report:
        from sbsr.indexing.sources import make_request
        from sbsr.indexing.updating import update

        request = make_request(*arguments)
        return self._run(
            lambda writer, control: update(writer, request, control), "Indexing", executor, progress, cancel
        )

    def _run(
        self,
        change: Callable[[Writer[Method[Any]], Control], Report],
        title: str,
        executor: Executor | None,
        progress: Progress,
        cancel: Event | None,
    ) -> Report:
        from sbsr.indexing.report import Report
        from sbsr.indexing.tasks import Control
        from sbsr.progress import reporting

        if cancel is not None and not callable(getattr(cancel, "is_set", None)):
            raise UsageError(f"cancel is {cancel!r}; give a threading.Event")

        def cancelled() -> bool:
            return self._closing or (cancel is not None and bool(cancel.is_set()))

        turn = self._changing
        while not turn.acquire(timeout=POLL_SECONDS):
            if cancelled():
                return Report(cancelled=True)
        try:
            with reporting(progress, title) as report, self._writing(cancelled) as writer:
                return change(writer, Control(executor, report, cancelled))
        finally:
            turn.release()

    @contextmanager
    def _writing(self, hurried: Callable[[], bool] = lambda: False) -> Iterator[Writer[Method[Any]]]:
        from sbsr.store.writer import writing

        writer = None
        try:
            with writing(self.path, build_method, self._catalogue.snapshot, hurried) as writer:
                yield writer
        finally:
            if writer:
                self._switch(writer.snapshot)


def _unlock_after_fork() -> None:
    """The child has none of the threads that held these locks."""
    forget_unfinished_imports()
    for index in _indexes:
        index._changing, index._switching = threading.RLock(), threading.Lock()


_indexes: weakref.WeakSet[Index] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


def _method(method: str | Method[Any]) -> Method[Any]:
    if not isinstance(method, Method):
        return method_class(method).shipped()
    register_method(type(method))
    return method
