"""From whatever a caller searches with to what a method ranks by."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.inputs.sketches import SKETCH_SUFFIXES, Sketch
from sbsr.methods.contract import Query
from sbsr.search.catalogue import Catalogue
from sbsr.search.results import Hit, Model

if TYPE_CHECKING:
    from PIL.Image import Image
    from trimesh import Scene, Trimesh

    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry

QueryLike: TypeAlias = (
    "str | os.PathLike[str] | NDArray[Any] | Image | Sketch | Sketch3D | Trimesh | Scene | Hit | Model"
)


def prepare(query: Any, catalogue: Catalogue) -> Query:
    """Read a query. Only 3D queries import the code for meshes and workers."""
    if isinstance(query, np.ndarray):
        return Sketch.from_array(query)
    if isinstance(query, Sketch):
        return query
    if isinstance(query, Hit | Model):
        return catalogue.signature(query.id)
    if _is_instance(query, "PIL.Image", "Image"):
        return Sketch.from_image(query)
    if isinstance(query, str | os.PathLike):
        return _read(Path(query), catalogue)
    if _is_instance(query, "sbsr.inputs.air", "Sketch3D"):
        sketch: Sketch3D = query
        return sketch
    if (geometry := as_geometry(query)) is not None:
        return _example(geometry, catalogue)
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


def _read(path: Path, catalogue: Catalogue) -> Query:
    suffix = path.suffix.lower()
    if suffix not in SKETCH_SUFFIXES:
        from sbsr.inputs.air import Sketch3D, holds_sketch
        from sbsr.inputs.meshes import MESH_SUFFIXES

        if holds_sketch(path):
            return Sketch3D.from_file(path)
        if suffix in MESH_SUFFIXES:
            return _example(path.absolute(), catalogue)
    return Sketch.from_file(path)


def _example(source: Path | Geometry, catalogue: Catalogue) -> Query:
    from sbsr.indexing.describing import describe_example

    return describe_example(catalogue.snapshot.method, source).signature
