"""Pictures of indexed models. Files are read and rendered in workers."""

import io
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from sbsr.errors import Error, UsageError
from sbsr.indexing import workers
from sbsr.inputs.air import Sketch3D, holds_sketch
from sbsr.methods.contract import Method, Signature
from sbsr.render.views import View
from sbsr.search.catalogue import Catalogue
from sbsr.search.queries import Request
from sbsr.search.results import Model

MAX_SIZE = 4096
Vector = tuple[float, float, float]
Y_UP = (0.0, 1.0, 0.0)


def up_direction(catalogue: Catalogue, position: int) -> Vector:
    """As its file states it, or else as the method guesses it."""
    stated = catalogue.fact(position, "up")
    return tuple(stated) if stated else _guessed_up(catalogue.method, *catalogue.signatures(position))


def query_up(request: Request) -> Vector:
    method, content = request.method, request.contents[0]
    if isinstance(content, Sketch3D):
        content = method.describe(content).signature
    if not isinstance(content, Mapping):
        raise UsageError("a flat picture has no up in space; give a model, a mesh or a 3D sketch")
    return _guessed_up(method, content)


def _guessed_up(method: Method[Any], *signatures: Signature) -> Vector:
    return (signatures and method.up_direction(signatures[0])) or Y_UP


def check_picture(size: int, view: View | None) -> None:
    if not isinstance(size, int) or not 1 <= size <= MAX_SIZE:
        raise UsageError(f"the size is {size!r}; give a whole number of pixels from 1 to {MAX_SIZE:,}")
    if not isinstance(view, View | None):
        raise UsageError(f"the view is a {type(view).__name__}; give an sbsr.View, such as a hit's")


def fresh_picture(model: Model, view: View, size: int) -> Image.Image | None:
    """None if the model's file cannot be read."""
    if model.path and os.access(model.path, os.R_OK):
        with suppress(Error):
            return workers.call(draw_file, model.path, model.member, view, size)
    return None


def stored_picture(thumbnail: bytes, size: int) -> Image.Image:
    picture = Image.open(io.BytesIO(thumbnail)).convert("RGBA")
    return ImageOps.pad(picture, (size, size), Image.Resampling.LANCZOS, (0, 0, 0, 0))


def draw_file(path: Path, member: str | None, view: View, size: int) -> Image.Image:
    """The model's likeliest subject, square and RGBA. It runs in a worker."""
    if member is None and holds_sketch(path):
        from sbsr.render.wireframe import wireframe

        drawing = wireframe(Sketch3D.from_file(path), view.camera()).to_image().convert("RGBA")
        return ImageOps.pad(drawing, (size, size), Image.Resampling.LANCZOS, "white")
    from sbsr.inputs.meshes import read_geometry
    from sbsr.render.pictures import shaded
    from sbsr.subject import subjects

    drawn = max(size, 64)  # The depth map has a border of fixed width.
    picture = shaded(subjects(read_geometry(path, member))[0], view, drawn)
    return picture if drawn == size else picture.resize((size, size), Image.Resampling.LANCZOS)
