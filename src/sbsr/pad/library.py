"""Searching and browsing the index's latest commit. Every call blocks."""

import base64
from pathlib import Path
from typing import Any

from sbsr.errors import UsageError
from sbsr.gallery.portraits import SIZE, query_picture
from sbsr.inputs.air import Sketch3D
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.pad.content import find_model, webp
from sbsr.pad.entries import entries
from sbsr.pad.schema import Answer, Browse, Entry, Filters, Folder, Folders, Models, Options, Result, Search
from sbsr.search import Index, Model
from sbsr.search.queries import read_query

Asked = Sketch | Sketch3D | Photo | Model | Path | None
PLATES = (".3mf", ".obj", ".stl")
"""The index lists a file of several objects as a folder, which here would crowd out the real ones."""


class Library:
    def __init__(self, index: Index) -> None:
        self.index = index

    def results(self, query: Asked, k: int, options: Options | None = None) -> list[Result]:
        self.index.refresh()
        itself = query.id if isinstance(query, Model) else None
        hits = self.index.search(query, k, exclude=itself, **_arguments(options or Options(), Options))
        return [Result(**entry) for entry in entries(self.index, hits)]

    def search(self, request: Search) -> Answer:
        query: Asked
        match request.strokes, request.strokes3d, request.like:
            case None, None, None if request.text:
                query = None
            case list(strokes), None, None:
                query = Sketch.from_strokes(strokes)
            case None, list(strokes3d), None:
                query = Sketch3D.from_strokes(strokes3d)
            case None, None, str(id):
                query = find_model(self.index, id)
            case _:
                raise UsageError("the search needs one query; give strokes, strokes3d or like")
        return self._answer(query, request.k, request)

    def search_file(self, path: Path, k: int, options: Options) -> Answer:
        query = read_query(path, self.index.as_photo)
        answer = self._answer(query, k, options)
        picture = query_picture(query, self.index)
        picture.thumbnail((2 * SIZE, 2 * SIZE))
        answer.query = f"data:image/webp;base64,{base64.b64encode(webp(picture)).decode()}"
        return answer

    def browse(self, request: Browse) -> Models:
        self.index.refresh()
        models = self.index.models(order=request.order, **_arguments(request, Filters))
        page = list(models[request.start : request.start + request.count])
        return Models(models=[Entry(**entry) for entry in entries(self.index, page)], total=len(models))

    def describe(self, ids: list[str]) -> Models:
        """Those of the models that are still there."""
        found = entries(self.index, [self.index[id] for id in ids if id in self.index])
        return Models(models=[Entry(**entry) for entry in found], total=len(found))

    def folders(self, parent: str) -> Folders:
        """The top of the library lies below any folder that holds all of it, which would filter nothing."""
        self.index.refresh()
        inside = self.index.folders(parent)
        while not parent and len(inside) == 1 and inside[0].models == len(self.index):
            inside = self.index.folders(inside[0].name)
        real = (folder for folder in inside if not folder.name.lower().endswith(PLATES))
        return Folders(folders=[Folder(path=folder.name, models=folder.models) for folder in real])

    def _answer(self, query: Asked, k: int, options: Options) -> Answer:
        results = self.results(query, k + 1, options)
        return Answer(hits=results[:k], more=len(results) > k, query=None)


def _arguments(request: Filters, kind: type[Filters]) -> dict[str, Any]:
    """The fields of `kind`, which are named as the index's arguments are."""
    return {name: getattr(request, name) for name in kind.model_fields}
