"""Searching one snapshot: which rows may be returned, and which model each row is."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import Error, StoreError
from sbsr.methods.contract import Question, Shelf, Signature
from sbsr.search.results import Hit, Model, UnknownId
from sbsr.store.snapshot import Snapshot

KEPT_MODELS, KEPT_FOLDERS = 65_536, 32


class Catalogue:
    """Its caches only ever gain values that any thread would compute alike, so they need no lock."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.shelves = [segment.shelf for segment in snapshot.segments]
        self._models: dict[tuple[int, int], Model] = {}
        self._folders: dict[tuple[str, ...], list[NDArray[np.bool_]]] = {}

    def __iter__(self) -> Iterator[Model]:
        for number, shelf in enumerate(self.shelves):
            for row in np.flatnonzero(shelf.live).tolist():
                yield self.model(number, row)

    def place(self, id: str) -> tuple[int, int]:
        place = self.snapshot.find(id)
        if place is None:
            raise UnknownId(f"{self.snapshot.folder}: no model has the id {id!r}; iterate to see the ids")
        return place

    def model(self, number: int, row: int) -> Model:
        model = self._models.get((number, row))
        if model is None:
            id, path, member = self.snapshot.segments[number].records.naming(row)
            model = Model(id, Path(self.snapshot.relocate(path)) if path else None, member)
            if len(self._models) < KEPT_MODELS:
                self._models[number, row] = model
        return model

    def signature(self, id: str) -> Signature:
        number, row = self.place(id)
        return self.snapshot.method.unpack(self.shelves[number].table, [row])[0]

    def rank(self, question: Question, shelves: list[Shelf[Any]], k: int) -> list[Hit]:
        try:
            matches = self.snapshot.method.answer(question, shelves, min(k, self.snapshot.count))
        except Error:
            raise
        except (ArithmeticError, LookupError, ValueError) as error:  # Opening does not check large arrays.
            raise StoreError(
                f"{self.snapshot.folder}: the search met values that make no sense ({error});"
                " the index may be damaged, so check it with `sbsr info`"
            ) from error
        hits = []
        for number, row, score, view in matches:
            model = self.model(number, row)
            hits.append(Hit(model.id, model.path, model.member, score, view, question.route))
        return hits

    def narrowed(
        self, ids: Collection[str] | None, folder: str | None, exclude: Collection[str] | None
    ) -> list[Shelf[Any]]:
        """The shelves with only the rows that pass all the filters left eligible."""
        if ids is None and folder is None and not exclude:
            return self.shelves
        masks = [shelf.live for shelf in self.shelves] if folder is None else self._inside(folder)
        if ids is not None:
            masks = [mask & chosen for mask, chosen in zip(masks, self._among(ids), strict=True)]
        if exclude:
            masks = [mask & ~chosen for mask, chosen in zip(masks, self._among(exclude), strict=True)]
        return [Shelf(shelf.table, shelf.live, mask) for shelf, mask in zip(self.shelves, masks, strict=True)]

    def _among(self, ids: Collection[str]) -> Iterator[NDArray[np.bool_]]:
        for segment in self.snapshot.segments:
            row_of, mask = segment.records.row_of, np.zeros(segment.records.rows, bool)
            fewer, more = (ids, row_of) if len(ids) < len(row_of) else (row_of, ids)
            mask[[row_of[id] for id in fewer if id in more]] = True
            yield mask

    def _inside(self, folder: str) -> list[NDArray[np.bool_]]:
        """The live rows whose file is `folder` or lies under it, by its given name or its real one."""
        spellings = os.path.abspath(folder), os.path.realpath(folder)  # noqa: PTH100
        prefixes = tuple(spelling.rstrip(os.sep) + os.sep for spelling in spellings)
        masks = self._folders.get(prefixes)
        if masks is None:
            relocate, masks = self.snapshot.relocate, []
            for segment in self.snapshot.segments:
                paths = segment.records.column("path")
                inside = [bool(path) and (relocate(path) + os.sep).startswith(prefixes) for path in paths]
                masks.append(segment.records.live & np.array(inside, bool))
            if len(self._folders) >= KEPT_FOLDERS:
                self._folders.clear()
            self._folders[prefixes] = masks
        return masks
