"""The half of `Index` that only reads: searching, listing and picturing one commit at a time."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, wraps
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Self

import numpy as np
from numpy.typing import NDArray

from sbsr.cores import usable_cores
from sbsr.errors import Error, StoreError, UsageError
from sbsr.indexing.revisions import why_outdated
from sbsr.inputs.sketches.photograph import Photo
from sbsr.methods import Method, build_method
from sbsr.methods.extensions import RouteError
from sbsr.progress import Progress, reporting
from sbsr.search.catalogue import Catalogue
from sbsr.search.filters import Filter, Folders, PathLike, Size, Strings, string_set
from sbsr.search.queries import (
    QueryLike,
    Route,
    as_photo,
    check_options,
    choose_route,
    on_a_working_route,
    prepare,
)
from sbsr.search.ranking import rank
from sbsr.search.results import Folder, Hit, Info, Model
from sbsr.search.selection import select
from sbsr.store.arrays import checksum, overwritten
from sbsr.store.snapshot import CHECK_BUDGET, Snapshot, latest, verify

if TYPE_CHECKING:
    from PIL.Image import Image

    from sbsr.render.views import View
    from sbsr.search.duplicates import Duplicate
    from sbsr.search.listing import Order

BATCH = 8
"""The most queries that a thread takes at once. Handing over one at a time costs a tenth of a quick one."""


def _if_intact[**P, T](
    read: Callable[Concatenate[IndexReader, P], T],
) -> Callable[Concatenate[IndexReader, P], T]:
    """Raise rather than answer from a file that was truncated during the call, and so reads as zeros."""

    @wraps(read)
    def checked(index: IndexReader, /, *args: P.args, **options: P.kwargs) -> T:
        snapshot = index._catalogue.snapshot
        try:
            return read(index, *args, **options)
        finally:
            if not snapshot.intact():
                raise overwritten(index.path)

    return checked


class IndexReader:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(os.path.realpath(path))
        self._switching = threading.Lock()
        self._current: Catalogue | None = _checked(latest(self.path, build_method))

    @_if_intact
    def search(
        self,
        query: QueryLike | None = None,
        k: int = 10,
        *,
        text: str | None = None,
        size: Size | None = None,
        fits: Sequence[float] | None = None,
        tags: Strings | None = None,
        folder: Folders | None = None,
        ids: Strings | None = None,
        exclude: Strings | None = None,
        group: bool = False,
        route: Route | None = None,
    ) -> list[Hit]:
        """The `k` models most like a sketch, an example model or some words, best first.

        `text` matches names and tags, and on `fast` and `semantic` also what a model is. The filters keep
        the models whose longest side is within `size`, that fit in the box `fits`, that have all the `tags`,
        and that lie under a `folder`, are among `ids` and are not in `exclude`. `group` folds copies.
        """
        catalogue = self._catalogue
        selection = select(catalogue, Filter.of(ids, exclude, folder, size, fits, tags))
        k = _hit_count(k, catalogue)
        return on_a_working_route(
            lambda: rank(prepare(query, text, route, catalogue), catalogue, selection, k, group)
        )

    @_if_intact
    def search_many(
        self,
        queries: Iterable[QueryLike],
        k: int = 10,
        *,
        text: str | None = None,
        size: Size | None = None,
        fits: Sequence[float] | None = None,
        tags: Strings | None = None,
        folder: Folders | None = None,
        ids: Strings | None = None,
        exclude: Strings | None = None,
        group: bool = False,
        route: Route | None = None,
        on_error: Callable[[int, Error], object] | None = None,
    ) -> list[list[Hit]]:
        """`search` for each query, on all cores and all in the same commit.

        With `on_error`, a query that cannot be read gets no hits and the rest go on. It is called at the end,
        with that query's number and its error.
        """
        from concurrent.futures import ThreadPoolExecutor

        if isinstance(queries, str | os.PathLike) or (isinstance(queries, np.ndarray) and queries.ndim < 3):
            raise UsageError("search_many takes a list of queries; use search for one")
        catalogue = self._catalogue
        selection = select(catalogue, Filter.of(ids, exclude, folder, size, fits, tags))
        k = _hit_count(k, catalogue)

        check_options(text, route, catalogue)

        def answer(query: QueryLike) -> list[Hit] | Error:
            try:
                request = prepare(query, text, route, catalogue)
            except Error as error:
                if on_error is None or isinstance(error, RouteError):
                    raise
                return error
            return rank(request, catalogue, selection, k, group)

        def answer_batch(batch: list[QueryLike]) -> list[list[Hit] | Error]:
            return [on_a_working_route(partial(answer, query)) for query in batch]

        queries, cores = list(queries), usable_cores()
        step = min(BATCH, 1 + len(queries) // (8 * cores))
        batches = (queries[first : first + step] for first in range(0, len(queries), step))
        with ThreadPoolExecutor(cores, "sbsr-search") as pool:
            answers = [hits for done in pool.map(answer_batch, batches) for hits in done]
        for number, hits in enumerate(answers):
            if on_error and isinstance(hits, Error):
                on_error(number, hits)
        return [[] if isinstance(hits, Error) else hits for hits in answers]

    @_if_intact
    def models(
        self,
        *,
        order: Order = "name",
        size: Size | None = None,
        fits: Sequence[float] | None = None,
        tags: Strings | None = None,
        folder: Folders | None = None,
        ids: Strings | None = None,
        exclude: Strings | None = None,
        group: bool = False,
    ) -> Sequence[Model]:
        """The models that pass the filters of `search`: by name, by size, by date, or like beside like."""
        from sbsr.search.listing import list_models

        catalogue = self._catalogue
        return list_models(
            catalogue, select(catalogue, Filter.of(ids, exclude, folder, size, fits, tags)), order, group
        )

    @_if_intact
    def folders(self, parent: str = "") -> list[Folder]:
        """The folders directly inside one, as models' names show them."""
        from sbsr.search.listing import list_folders

        return list_folders(self._catalogue, parent)

    @_if_intact
    def embeddings(self, ids: Strings | None = None) -> NDArray[np.float32]:
        """A unit row for each model, in the order of iteration or of the `ids`."""
        from sbsr.search.embeddings import embeddings

        catalogue = self._catalogue
        if ids is None:
            return embeddings(catalogue, np.flatnonzero(catalogue.live))
        chosen = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
        string_set(chosen, "ids")
        return embeddings(catalogue, np.array(list(map(catalogue.position, chosen)), np.intp))

    @_if_intact
    def embed(
        self, query: QueryLike | None = None, *, text: str | None = None, route: Route | None = None
    ) -> NDArray[np.float32]:
        """A query's unit vector. Its product with `embeddings` ranks models roughly as `search` does."""
        from sbsr.search.embeddings import embed

        return on_a_working_route(lambda: embed(prepare(query, text, route, self._catalogue)))

    def picture(self, id: str, size: int = 512, view: View | None = None) -> Image:
        """A square RGBA picture of a model, by default upright and from above.

        If its file cannot be read, the stored thumbnail stands in, whatever the view.
        """
        from sbsr.render.portraits import three_quarters
        from sbsr.search import pictures

        pictures.check_picture(size, view)
        model = self[id]
        fresh = pictures.fresh_picture(model, view or three_quarters(self.up(model)), size)
        return fresh or pictures.stored_picture(self.thumbnail(id), size)

    @_if_intact
    def up(self, model: QueryLike) -> tuple[float, float, float]:
        """Which way is up in a model of this index, a mesh or a 3D sketch: as stated, or as guessed."""
        from sbsr.search import pictures

        catalogue = self._catalogue
        if isinstance(model, Model):
            return pictures.up_direction(catalogue, catalogue.position(model.id))
        return pictures.query_up(prepare(model, None, "instant", catalogue))

    def as_photo(self, query: QueryLike, *, route: Route | None = None) -> Photo | None:
        """The query as a Photo if `search` would take it for one, and otherwise None."""
        return on_a_working_route(lambda: as_photo(query, choose_route(route, self._catalogue.method)[1]))

    @_if_intact
    def missing(self) -> list[Model]:
        """The models whose files are not there now."""
        catalogue = self._catalogue
        absent = {path for path in set(catalogue.paths) if path and not os.path.isfile(path)}  # noqa: PTH113
        return [catalogue.model(position) for position, path in enumerate(catalogue.paths) if path in absent]

    @_if_intact
    def duplicates(self, *, progress: Progress = False) -> list[tuple[Duplicate, ...]]:
        """Groups in which each model but the first is the same as it, or scaled, mirrored or revised.

        Every verdict is reached on the files as they are now, so a model whose file cannot be read is left
        out. Nothing is changed or deleted. `progress` is True for a bar, or a function of (done, total).
        """
        from sbsr.search.duplicates import find_duplicates

        with reporting(progress, "comparing", "pairs") as report:
            return find_duplicates(self._catalogue, report)

    @_if_intact
    def thumbnail(self, id: str) -> bytes:
        """A small picture of a model, as a WebP file."""
        catalogue = self._catalogue
        segment, row = catalogue.locate(catalogue.position(id))
        return segment.thumbnail(row)

    def info(self) -> Info:
        snapshot = self._catalogue.snapshot
        manifest, method = snapshot.manifest, snapshot.method
        return Info(
            path=self.path,
            method=manifest.method,
            recipe=copy.deepcopy(dict(method.recipe)),
            format_version=manifest.version,
            models=snapshot.count,
            segments=len(manifest.segments),
            bytes=len(snapshot.content) + sum(ref.size for ref in manifest.files),
            capabilities=frozenset(method.capabilities),
            outdated=why_outdated(manifest.revisions, method),
            commit=checksum(snapshot.content),
        )

    def verify(self) -> None:
        """Compare every byte on the disk with its checksum. Raises StoreError if the index is damaged."""
        verify(self._catalogue.snapshot.folder, build_method)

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
        id = id.id if isinstance(id, Model) else id
        return isinstance(id, str) and self._catalogue.snapshot.find(id) is not None

    def __getitem__(self, id: str) -> Model:
        catalogue = self._catalogue
        return catalogue.model(catalogue.position(id))

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        """An index travels to another process as its path, and opens there at the last commit."""
        return type(self), (self.path,)

    def __repr__(self) -> str:
        current = self._current
        state = f"{current.snapshot.count} models, {current.method.name}" if current else "closed"
        return f"<Index {self.path}: {state}>"

    @property
    def _catalogue(self) -> Catalogue:
        current = self._current
        if current is None:
            raise StoreError(f"{self.path}: the index is closed; open it again")
        if current.snapshot.intact():
            return current
        try:  # Something is being copied over the index, or has been.
            self._switch(current.snapshot)
        except StoreError as error:
            raise overwritten(self.path) from error
        return self._catalogue

    def _switch(self, basis: Snapshot[Method[Any]]) -> bool:
        with self._switching:
            if self._current is None:
                return False
            snapshot = latest(self.path, build_method, basis)
            if snapshot.content == self._current.snapshot.content and self._current.snapshot.intact():
                return False
            self._current = _checked(snapshot)
            return True


def _checked(snapshot: Snapshot[Method[Any]]) -> Catalogue:
    snapshot.check_within(CHECK_BUDGET)
    return Catalogue(snapshot)


def _hit_count(k: int, catalogue: Catalogue) -> int:
    if not isinstance(k, int | Integral) or k < 1:
        raise UsageError(f"k is {k!r}; ask for a whole number of hits, 1 or more")
    return min(int(k), catalogue.snapshot.count)
