"""The index as the pad offers it: searches, pictures and files, all by id. Every call here blocks."""

import base64
import io
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from PIL.Image import Image
from xxhash import xxh3_64_hexdigest

from sbsr.errors import Error, UsageError
from sbsr.gallery import hit_name
from sbsr.gallery.portraits import SIZE, query_picture, turned_picture
from sbsr.indexing import workers
from sbsr.inputs.air import Sketch3D, holds_sketch
from sbsr.inputs.meshes import read_geometry
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.pad.schema import Answer, Result, Search
from sbsr.render.views import View
from sbsr.search import Hit, Index, Model, UnknownId
from sbsr.search.queries import Route, read_query

Asked = Sketch | Sketch3D | Photo | Model | Path | None
PICTURES_KEPT = 2048
PREVIEW_FACES = 60_000


class Gone(Error):
    """A model's file cannot be served."""


class Library:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._turned = lru_cache(PICTURES_KEPT)(_turned)

    def results(
        self, query: Asked, k: int, text: str | None = None, route: Route | None = None
    ) -> list[Result]:
        """Search the latest commit."""
        self.index.refresh()
        results, itself = [], query.id if isinstance(query, Model) else None
        for hit in self.index.search(query, k, text=text, route=route, exclude=itself):
            with suppress(UnknownId):  # Another request has just moved on to a commit without it.
                results.append(self._result(hit))
        return results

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
                query = self.model(id)
            case _:
                raise UsageError("the search needs one query; give strokes, strokes3d or like")
        return self._answer(query, request.k, request.text, request.route)

    def search_file(self, path: Path, k: int) -> Answer:
        query = read_query(path, self.index.as_photo)
        answer = self._answer(query, k)
        picture = query_picture(query)
        picture.thumbnail((2 * SIZE, 2 * SIZE))
        answer.query = f"data:image/webp;base64,{base64.b64encode(_webp(picture)).decode()}"
        return answer

    def model(self, id: str) -> Model:
        if id not in self.index:
            self.index.refresh()
        if id not in self.index:
            raise UnknownId(f"no model has the id {id!r}; search again")
        return self.index[id]

    def thumbnail(self, id: str) -> bytes:
        return self.index.thumbnail(self.model(id).id)

    def picture(self, id: str, view: View) -> bytes | None:
        """A model in a view, as WebP, if its file and OpenGL are at hand."""
        try:
            return self._turned(self.model(id), view, self._version(id))
        except Gone:
            return None

    def mesh(self, id: str) -> bytes:
        path = self.file(id)
        if holds_sketch(path):
            raise Gone("a 3D sketch has no surface to turn")
        return workers.call(_pack_mesh, path, self.model(id).member)

    def file(self, id: str) -> Path:
        path = self.model(id).path
        if not path or not path.is_file():
            raise Gone(f"{path or id}: the file is not there; bring it back, or run 'sbsr index' again")
        return path

    def _answer(self, query: Asked, k: int, text: str | None = None, route: Route | None = None) -> Answer:
        results = self.results(query, k + 1, text, route)
        return Answer(hits=results[:k], more=len(results) > k, query=None)

    def _version(self, id: str) -> str:
        """Changes when a model does, so that browsers and `_turned` may keep its pictures for good."""
        return xxh3_64_hexdigest(self.index.thumbnail(id))

    def _result(self, hit: Hit) -> Result:
        which = urlencode({"id": hit.id}, errors="surrogatepass")
        picture = thumbnail = f"api/thumbnail?{which}&v={(version := self._version(hit.id))}"
        if hit.view and hit.path:
            view = ",".join(f"{value:.3f}" for value in (*hit.view.direction, *hit.view.up))
            picture = f"api/picture?{which}&view={view}&v={version}"
        return Result(
            id=hit.id,
            name=hit_name(hit),
            path=str(hit.path) if hit.path else None,
            member=hit.member,
            score=hit.score,
            view=hit.view,
            route=hit.route,
            thumbnail=thumbnail,
            picture=picture,
            mesh=f"api/mesh?{which}" if hit.path else None,
            file=f"api/file?{which}" if hit.path else None,
        )


def _turned(model: Model, view: View, version: str) -> bytes:
    picture = turned_picture(model, view)
    if picture is None:
        raise Gone  # Not cached: the file may come back.
    return _webp(picture)


def _webp(picture: Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "WEBP", quality=85, method=1)
    return file.getvalue()


def _pack_mesh(path: Path, member: str | None) -> bytes:
    from sbsr.render.surface import prepare

    surface = prepare(read_geometry(path, member), max_faces=PREVIEW_FACES)
    counts = np.array([len(surface.vertices), len(surface.faces)], "<u4")
    return counts.tobytes() + surface.vertices.astype("<f4").tobytes() + surface.faces.astype("<u4").tobytes()
