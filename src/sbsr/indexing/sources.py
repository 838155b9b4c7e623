"""The arguments of `add` and `sync`, checked."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from sbsr.errors import MeshError, UsageError
from sbsr.indexing.analysis import Shape
from sbsr.indexing.exclusions import compile_patterns
from sbsr.inputs.air import Sketch3D
from sbsr.inputs.meshes import Geometry

KINDS = "a file's path or bytes, a trimesh, (vertices, faces) or a Sketch3D"


class Request(NamedTuple):
    paths: Sequence[str] | None
    """None for the remembered roots."""
    named: Mapping[str, Any]
    """By id: a path as a string, or what `in_memory` takes."""
    prune: bool
    tags: tuple[str, ...] | None
    exclude: tuple[str, ...]
    one_commit: bool


def make_request(source: Any, id: Any, prune: bool, tags: Any, exclude: Any) -> Request:
    paths: list[str] | None = []
    named: Mapping[Any, Any] = {}
    if source is None and prune:
        paths = None
    elif isinstance(source, Mapping) and not prune and id is None:
        named = source
    elif _is_model(source) and not prune:
        if id is None:
            raise UsageError("a model in memory has no name; give it one with add(model, id=...)")
        named = {_checked_id(id): in_memory(source)}
    else:
        given = (
            list(source)
            if isinstance(source, Iterable) and not isinstance(source, str | Mapping)
            else [source]
        )
        if not all(map(_is_path, given)):
            raise UsageError("cannot index that; give the paths of folders or files, or add({id: model})")
        if id is not None and len(given) != 1:
            raise UsageError("an id names one model; give it with a single file, or leave it out")
        paths, named = (
            (list(map(os.fsdecode, given)), {}) if id is None else ([], {_checked_id(id): given[0]})
        )
    patterns = _strings(exclude, "exclusions") or ()
    if patterns:
        compile_patterns(patterns)
    checked = {_checked_id(name): _checked_source(name, each) for name, each in named.items()}
    return Request(paths, checked, prune, _strings(tags, "tags"), patterns, isinstance(source, Mapping))


def in_memory(source: Any) -> Shape | bytes:
    """A copy that the caller cannot change. Raises MeshError."""
    if isinstance(source, Sketch3D | Geometry):
        return source
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if not isinstance(source, tuple | list):
        return Geometry.from_trimesh(source)
    try:
        vertices, faces = map(np.array, source)
    except ValueError as error:
        raise MeshError("has rows of several lengths; give vertices and faces of shape (n, 3)") from error
    return Geometry(vertices, faces)


def _is_model(source: object) -> bool:
    if isinstance(source, tuple | list):
        return len(source) == 2 and all(isinstance(each, np.ndarray | list | tuple) for each in source)
    is_trimesh = hasattr(source, "to_mesh") or (hasattr(source, "vertices") and hasattr(source, "faces"))
    return is_trimesh or isinstance(source, Sketch3D | bytes | bytearray | memoryview)


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and bool(path := os.fsdecode(source)) and "\0" not in path


def _checked_id(id: object) -> str:
    if not isinstance(id, str) or not id:
        raise UsageError(f"the id is {id!r}; give a string that is not empty")
    return id


def _checked_source(id: str, source: Any) -> Any:
    if _is_model(source):
        return source
    if not _is_path(source):
        raise UsageError(f"{id}: cannot index a {type(source).__name__}; give {KINDS}")
    if os.path.isdir(source):  # noqa: PTH112
        raise UsageError(f"{id}: an id names one model; give it with a single file, not a folder")
    return os.fsdecode(source)


def _strings(values: Any, what: str) -> tuple[str, ...] | None:
    if values is None:
        return None
    given = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not all(isinstance(value, str) and value.strip() for value in given):
        raise UsageError(f"{what} are strings that are not empty; give one, or a list of them")
    return tuple(sorted(given) if isinstance(values, Set) else dict.fromkeys(given))
