"""From whatever a caller searches with to what a method ranks by."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import SketchError, UsageError
from sbsr.inputs.sketches import SKETCH_SUFFIXES, Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.inputs.sketches.pictures import open_picture
from sbsr.inputs.sketches.sketch import TEXT_START, read_file
from sbsr.methods.contract import Query, Question, Route
from sbsr.search.catalogue import Catalogue
from sbsr.search.results import Hit, Model

if TYPE_CHECKING:
    from PIL.Image import Image
    from trimesh import Scene, Trimesh

    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry

QueryLike: TypeAlias = (
    "str | os.PathLike[str] | NDArray[Any] | Image | Sketch | Sketch3D | Photo"
    " | Trimesh | Scene | Hit | Model"
)


def prepare(query: Any, text: str | None, route: Route | None, catalogue: Catalogue) -> Question:
    """Read a query, and settle the route. Only 3D queries import the code for meshes and workers."""
    if not isinstance(text, str | None):
        raise UsageError(f"the text is a {type(text).__name__}; give a string")
    text = " ".join((text or "").split()) or None
    if query is None and text is None:
        raise UsageError("cannot search with nothing; give a query, some text, or both")
    route = choose_route(route, catalogue)
    if isinstance(query, str | os.PathLike):
        query = read_query(Path(query), partial(as_photo, route=route, catalogue=catalogue))
    elif query is not None:
        query = as_photo(query, route, catalogue) or query
    return Question(None if query is None else _query(query, route, catalogue), text, route)


def read_query(
    path: Path, as_photo: Callable[[Image], Photo | None] = lambda _: None
) -> Sketch | Sketch3D | Photo | Path:
    """What a file holds, decoded once. `as_photo` may claim a picture. A mesh stays a path, for a worker."""
    if path.suffix.lower() not in SKETCH_SUFFIXES:
        from sbsr.inputs.air import Sketch3D, holds_sketch
        from sbsr.inputs.meshes import MESH_SUFFIXES

        if holds_sketch(path):
            return Sketch3D.from_file(path)
        if path.suffix.lower() in MESH_SUFFIXES:
            return path.absolute()
    data = read_file(path)
    if not TEXT_START.match(data):
        with suppress(SketchError):  # `from_bytes` says what is wrong.
            image = open_picture(data)
            return as_photo(image) or Sketch.from_image(image)
    return Sketch.from_bytes(data, name=str(path))


def choose_route(wanted: Route | None, catalogue: Catalogue) -> Route | None:
    if wanted not in (None, "full", "instant"):
        raise UsageError(f"the route is {wanted!r}; give 'full' or 'instant', or leave it out")
    return catalogue.snapshot.method.choose_route(wanted)


def as_photo(query: Any, route: Route | None, catalogue: Catalogue) -> Photo | None:
    """A Photo, or on the full route a picture that shows a real thing and not a drawing."""
    if isinstance(query, Photo):
        return query
    if route != "full":
        return None
    try:
        if isinstance(query, np.ndarray):
            photo = Photo.from_array(query)
        elif _is_instance(query, "PIL.Image", "Image"):
            photo = Photo.from_image(query)
        elif isinstance(query, str | os.PathLike) and _is_picture_file(Path(query)):
            photo = Photo.from_file(query)
        else:
            return None
    except SketchError:  # It may be an SVG or a stroke list. If not, reading it as a sketch says why.
        return None
    return photo if catalogue.snapshot.method.shows_object(photo) else None


def _is_picture_file(path: Path) -> bool:
    """Not a pipe, which could not be read again."""
    return path.suffix.lower() in {"", *SKETCH_SUFFIXES} and os.path.isfile(path)  # noqa: PTH113


def _query(query: Any, route: Route | None, catalogue: Catalogue) -> Query | Photo:
    if isinstance(query, np.ndarray):
        return Sketch.from_array(query)
    if isinstance(query, Sketch | Photo):
        return query
    if isinstance(query, Hit | Model):
        return catalogue.signature(query.id)
    if _is_instance(query, "PIL.Image", "Image"):
        return Sketch.from_image(query)
    if _is_instance(query, "sbsr.inputs.air", "Sketch3D"):
        sketch: Sketch3D = query
        return sketch
    if mesh := query if isinstance(query, Path) else as_geometry(query):
        from sbsr.indexing.describing import describe_example

        method = catalogue.snapshot.method.for_examples(route)
        method.prepare()
        return describe_example(method, mesh).signature
    raise UsageError(
        f"cannot search with a {type(query).__name__}; give a path, an array, an image, a Sketch,"
        " a Sketch3D, a trimesh or a hit"
    )


def as_geometry(value: object) -> Geometry | None:
    """The validated triangles of a `trimesh.Trimesh` or `trimesh.Scene`, and None for anything else."""
    if not _is_instance(value, "trimesh", "Trimesh") and not _is_instance(value, "trimesh", "Scene"):
        return None
    from sbsr.inputs.meshes import Geometry

    return Geometry.from_trimesh(value)


def _is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without the import: nobody holds an object of a class that was never imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
