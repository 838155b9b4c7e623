"""The picture and the name of one query or hit. Meshes are read and rendered in workers."""

import io
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from PIL import Image

from sbsr.errors import Error, UsageError
from sbsr.indexing import workers
from sbsr.inputs.air import Sketch3D
from sbsr.inputs.meshes import read_geometry
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.render.views import View, orbit
from sbsr.render.wireframe import wireframe
from sbsr.search import Hit, Index, Model
from sbsr.search.queries import read_query

Pictured: TypeAlias = str | os.PathLike[str] | Sketch | Sketch3D | Photo

SIZE = 320
THREE_QUARTERS = View.from_camera(orbit(35, 20))


def hit_name(hit: Hit | Model) -> str:
    """A short name: the file's, or the member's and its container's."""
    name = hit.path.name if hit.path else hit.id
    return f"{PurePosixPath(hit.member).name} in {name}" if hit.member else name


def hit_picture(index: Index, hit: Hit) -> Image.Image:
    """A hit in the view that matched, or its stored thumbnail if it has no view, no file or no OpenGL."""
    turned = hit.view and turned_picture(hit, hit.view)
    return turned or Image.open(io.BytesIO(index.thumbnail(hit.id))).convert("RGBA")


def turned_picture(model: Hit | Model, view: View) -> Image.Image | None:
    """A fresh RGBA picture of a model, if one can be made."""
    if model.path and os.access(model.path, os.R_OK):
        with suppress(Error):
            return workers.call(_shade, model.path, model.member, view)
    return None


def query_picture(query: Pictured) -> Image.Image:
    """A 2D sketch as it was cleaned, a photo, or a 3D sketch or a mesh from three quarters."""
    if isinstance(query, str | os.PathLike):
        query = read_query(Path(query))
        if isinstance(query, Path):
            return workers.call(_shade, query, None, THREE_QUARTERS)
    if isinstance(query, Sketch3D):
        query = wireframe(query, THREE_QUARTERS.camera())
    return query.to_image()


def save_picture(picture: Image.Image, path: str | os.PathLike[str]) -> None:
    """Write a picture in the format that the suffix names."""
    if Image.registered_extensions().get(Path(path).suffix.lower()) not in Image.SAVE:
        raise UsageError(f"{path}: not a format for a picture; end the name in .png, .jpg or .webp")
    picture.save(Path(path))


def _shade(path: Path, member: str | None, view: View) -> Image.Image:
    from sbsr.render.pictures import shaded

    return shaded(read_geometry(path, member), view, SIZE)
