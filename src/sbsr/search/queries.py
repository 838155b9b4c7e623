"""From whatever a caller searches with to what a method takes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import SketchError, UsageError
from sbsr.inputs.sketches import SKETCH_SUFFIXES, Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.inputs.sketches.pictures import open_picture
from sbsr.inputs.sketches.sketch import TEXT_START, read_file
from sbsr.methods.contract import Capability, Method, Signature
from sbsr.methods.extensions import PhotoDetector, Routed, RouteError
from sbsr.search.catalogue import Catalogue
from sbsr.search.results import Model

if TYPE_CHECKING:
    from PIL.Image import Image
    from trimesh import Scene, Trimesh

    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry

type QueryLike = (
    str | os.PathLike[str] | NDArray[Any] | Image | Sketch | Sketch3D | Photo | Trimesh | Scene | Model
)
type Route = Literal["full", "instant"]
"""Whether a query goes through `semantic`'s image-text model, or only through the small network."""

MAX_TEXT = 1000
NEEDS = {
    "sketch": "flat drawings; use the method fast",
    "sketch3d": "3D sketches; use the method fast",
    "example": "models as queries; use the method fast",
    "photo": "photos, which need the method semantic and its full route",
}


class Request(NamedTuple):
    method: Method[Any]
    """The index's own, or that of its route."""
    route: str | None
    contents: Sequence[Sketch | Sketch3D | Photo | Signature]
    """None for text alone, and several for an example that can be read in several ways."""
    text: str | None

    @property
    def method_text(self) -> str | None:
        """The text, if the method takes any. Otherwise it only matches names."""
        return self.text if "text" in self.method.capabilities else None


def prepare(query: Any, text: str | None, route: Route | None, catalogue: Catalogue) -> Request:
    """Read a query, and settle the route. Only 3D queries import the code for meshes and workers."""
    text, chosen, method = check_options(text, route, catalogue)
    if query is None and text is None:
        raise UsageError("cannot search with nothing; give a query, some text, or both")
    if isinstance(query, str | os.PathLike):
        query = read_query(Path(query), partial(as_photo, method=method))
    elif query is not None:
        query = as_photo(query, method) or query
    if isinstance(query, Photo) and route is None and isinstance(catalogue.method, Routed):
        chosen, method = catalogue.method.route("full")  # Says what to install, if that is why it is not.
    return Request(method, chosen, () if query is None else _contents(query, method, catalogue), text)


def check_options(
    text: str | None, route: Route | None, catalogue: Catalogue
) -> tuple[str | None, str | None, Method[Any]]:
    """The text without spare white space, the route, and the method that answers by it."""
    if not isinstance(text, str | None):
        raise UsageError(f"the text is a {type(text).__name__}; give a string")
    text = " ".join((text or "").split()) or None
    if text and len(text) > MAX_TEXT:
        raise UsageError(f"the text has over {MAX_TEXT:,} characters; name the thing in a few words")
    return text, *choose_route(route, catalogue.method)


def read_query(
    path: Path, as_photo: Callable[[Image], Photo | None] = lambda _: None
) -> Sketch | Sketch3D | Photo | Path:
    """What a file holds, decoded once. `as_photo` may claim a picture. A mesh stays a path, for a worker."""
    if path.suffix.lower() not in SKETCH_SUFFIXES:
        from sbsr.inputs.air import AIR_SUFFIXES, Sketch3D, holds_sketch
        from sbsr.inputs.meshes import MESH_SUFFIXES

        if holds_sketch(path):
            return Sketch3D.from_file(path)
        if path.suffix.lower() in MESH_SUFFIXES | AIR_SUFFIXES:  # A table may hold a scan.
            return path.absolute()
    data = read_file(path)
    if not TEXT_START.match(data):
        with suppress(SketchError):  # `from_bytes` says what is wrong.
            image = open_picture(data)
            return as_photo(image) or Sketch.from_image(image)
    return Sketch.from_bytes(data, name=str(path))


def choose_route(wanted: Route | None, method: Method[Any]) -> tuple[str | None, Method[Any]]:
    if wanted not in (None, "full", "instant"):
        raise UsageError(f"the route is {wanted!r}; give 'full' or 'instant', or leave it out")
    if isinstance(method, Routed):
        return method.route(wanted)
    if wanted == "full":
        raise UsageError("the full route needs the method semantic; upgrade the index to it")
    return None, method


def on_a_working_route[T](answer: Callable[[], T]) -> T:
    """Only using a route shows that it is broken. Asked again, the default is then another."""
    try:
        return answer()
    except RouteError:
        return answer()


def as_photo(query: Any, method: Method[Any]) -> Photo | None:
    """A Photo, or a picture that the method takes for one of a real thing and not of a drawing."""
    if isinstance(query, Photo):
        return query
    if not isinstance(method, PhotoDetector):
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
    return photo if method.is_photo(photo) else None


def _is_picture_file(path: Path) -> bool:
    """Not a pipe, which could not be read again."""
    return path.suffix.lower() in {"", *SKETCH_SUFFIXES} and os.path.isfile(path)  # noqa: PTH113


def _contents(query: Any, method: Method[Any], catalogue: Catalogue) -> Sequence[Any]:
    if isinstance(query, np.ndarray):
        query = Sketch.from_array(query)
    elif _is_instance(query, "PIL.Image", "Image"):
        query = Sketch.from_image(query)
    if isinstance(query, Sketch | Photo):
        _require("sketch" if isinstance(query, Sketch) else "photo", method)
        return [query]
    if _is_instance(query, "sbsr.inputs.air", "Sketch3D"):
        _require("sketch3d", method)
        return [query]
    if isinstance(query, Model):
        _require("example", method)
        if signatures := catalogue.signatures(catalogue.position(query.id)):
            return signatures
        raise UsageError(
            f"{query.id}: its file could not be read at the last rebuild; restore it and scan again"
        )
    if mesh := query if isinstance(query, Path) else as_geometry(query):
        from sbsr.indexing.examples import describe_example

        _require("example", method)
        return describe_example(method, mesh)
    raise UsageError(
        f"cannot search with a {type(query).__name__}; give a path, an array, an image, a Sketch,"
        " a Sketch3D, a trimesh or a hit"
    )


def _require(capability: Capability, method: Method[Any]) -> None:
    if capability not in method.capabilities:
        raise UsageError(f"this {method.name} index takes no {NEEDS[capability]}")


def as_geometry(value: object) -> Geometry | None:
    """The validated triangles of a `trimesh.Trimesh` or `trimesh.Scene`, and None for anything else."""
    if not _is_instance(value, "trimesh", "Trimesh") and not _is_instance(value, "trimesh", "Scene"):
        return None
    from sbsr.inputs.meshes import Geometry

    return Geometry.from_trimesh(value)


def _is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without the import: nobody holds an object of a class that was never imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
