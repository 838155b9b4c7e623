"""A model's pictures, mesh and files. A request can name them only by the model's id. Every call blocks."""

import io
import zipfile
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL.Image import Image
from xxhash import xxh3_64_hexdigest

from sbsr.errors import Error
from sbsr.gallery.portraits import turned_picture
from sbsr.indexing import workers
from sbsr.inputs.air import holds_sketch
from sbsr.inputs.meshes import companions, read_geometry
from sbsr.pad.schema import Views
from sbsr.render.portraits import three_quarters, upright_towards
from sbsr.render.views import View
from sbsr.search import Index, Model, UnknownId

PICTURES_KEPT = 2048
PREVIEW_FACES = 60_000
BUFFER_SUFFIXES = (".bin", ".glbin", ".glbuf")
"""Those that the glTF specification gives buffers. A model cannot have any other neighbour sent with it."""


class Gone(Error):
    """A model's file cannot be served."""


class Content:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._turned = lru_cache(PICTURES_KEPT)(_turned)

    def thumbnail(self, id: str) -> bytes:
        return self._index.thumbnail(find_model(self._index, id).id)

    def views(self, id: str, view: View | None, natural: bool) -> Views:
        up = self._index.up(find_model(self._index, id))
        upright = three_quarters(up)
        return Views(
            picture=upright_towards(view, up) if view and natural else view or upright, upright=upright
        )

    def picture(self, id: str, view: View | None, natural: bool) -> bytes | None:
        """A model in a view, as WebP, if its file is at hand."""
        chosen = self.views(id, view, natural).picture
        try:
            return self._turned(find_model(self._index, id), chosen, version(self._index, id))
        except Gone:
            return None

    def mesh(self, id: str) -> bytes:
        path = self.file(id)
        if holds_sketch(path):
            raise Gone("a 3D sketch has no surface to turn")
        return workers.call(_pack_mesh, path, find_model(self._index, id).member)

    def file(self, id: str) -> Path:
        path = find_model(self._index, id).path
        if not path or not path.is_file():
            raise Gone(f"{path or id}: the file is not there; bring it back, or run 'sbsr index' again")
        return path

    def files(self, id: str) -> list[Path]:
        """A model's file, and after it the buffers that its geometry lies in."""
        path = self.file(id)
        buffers = (other for other in companions(path) if other.resolve().suffix.lower() in BUFFER_SUFFIXES)
        return [path, *dict.fromkeys(other for other in buffers if other.is_file())]


def find_model(index: Index, id: str) -> Model:
    if id not in index:
        index.refresh()
    if id not in index:
        raise UnknownId(f"no model has the id {id!r}; search again")
    return index[id]


def version(index: Index, id: str) -> str:
    """Changes when a model does, so that browsers and the server may keep its pictures for good."""
    return xxh3_64_hexdigest(index.thumbnail(id))


def webp(picture: Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "WEBP", quality=85, method=1)
    return file.getvalue()


def plain_name(name: str) -> str:
    """A file's name as Unicode, which a header or a zip needs."""
    return name.encode(errors="replace").decode()


def write_zip(file: Path, paths: list[Path]) -> None:
    """The others keep their places beside the first, or beside the file that it links to."""
    folder = (paths[0].resolve() if paths[0].is_symlink() else paths[0]).parent
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        archive.write(paths[0], plain_name(paths[0].name))
        for path in paths[1:]:
            archive.write(path, plain_name(str(path.relative_to(folder))))


def _turned(model: Model, view: View, version: str) -> bytes:
    picture = turned_picture(model, view)
    if picture is None:
        raise Gone  # Not cached: the file may come back.
    return webp(picture)


def _pack_mesh(path: Path, member: str | None) -> bytes:
    from sbsr.render.surface import prepare
    from sbsr.subject import subjects

    surface = prepare(subjects(read_geometry(path, member))[0], max_faces=PREVIEW_FACES)
    counts = np.array([len(surface.vertices), len(surface.faces)], "<u4")
    return counts.tobytes() + surface.vertices.astype("<f4").tobytes() + surface.faces.astype("<u4").tobytes()
