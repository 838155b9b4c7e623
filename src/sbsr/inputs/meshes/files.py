"""Mesh files to geometry: pick the reader, open zips and plates, and put the file's name on every error."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from sbsr.errors import MeshError
from sbsr.inputs.meshes.geometry import Geometry, Mesh, damaged
from sbsr.inputs.meshes.limits import MAX_OBJECTS, MAX_ZIP_DEPTH, check_size
from sbsr.inputs.meshes.listing import is_litter
from sbsr.inputs.meshes.plates import Shapes, plate_objects
from sbsr.inputs.meshes.scenes import Node
from sbsr.inputs.meshes.sources import Archive, DiskFile, Source, ZipMember, open_archive

if TYPE_CHECKING:
    import trimesh

# Each is a module of `formats`.
_READERS = {
    ".3mf": "threemf",
    ".dae": "dae",
    ".fbx": "fbx",
    ".glb": "gltf",
    ".gltf": "gltf",
    ".obj": "obj",
    ".off": "off",
    ".ply": "ply",
    ".step": "step",
    ".stl": "stl",
    ".stp": "step",
}
_PLATE_SUFFIXES = (".3mf", ".obj", ".stl")  # What slicers export a plate as.
MESH_SUFFIXES = frozenset({*_READERS, ".zip"})

Model = tuple[str | None, Geometry | MeshError]


def load_mesh(path: str | os.PathLike[str], member: str | None = None) -> "trimesh.Trimesh":
    """Read a mesh file, or the `member` of it that a hit names, without colours or textures.

    Raises a subclass of `sbsr.Error` rather than return empty or partial geometry.
    """
    import trimesh

    geometry = read_geometry(path, member)
    return trimesh.Trimesh(geometry.vertices, geometry.faces, process=False)


def read_geometry(path: str | os.PathLike[str], member: str | None = None) -> Geometry:
    """Read one `member` as `read_models` names it, or else everything in the file as one model."""
    source = DiskFile(Path(path))
    if member is None:
        return _everything(source)
    failure = MeshError(f"{source.label}: holds no model called {member!r}; index the file again")
    for name, file in _files(source):
        if name is None or f"{member}/".startswith(f"{name}/"):
            for part, model in _models(file):
                if _join(name, part) == member:
                    return _or_raise(model)
                if part is None and isinstance(model, MeshError):
                    failure = model
    raise failure


def read_models(path: str | os.PathLike[str]) -> Iterator[Model]:
    """Yield each model in a file as (member, geometry). A model that cannot be read comes as its error.

    The member is None for the file as a whole, a path for a file in a zip, and a name for one object of a
    slicer project or plate. These nest: "parts/tray.3mf/Lid".
    """
    for name, file in _files(DiskFile(Path(path))):
        for part, model in _models(file):
            yield _join(name, part), model


def read_part(path: Path, names: Iterable[str]) -> Iterator[Model]:
    """Those of `read_models` that come from the named files of a zip."""
    with open_archive(DiskFile(path)) as archive:
        for name in names:
            for inner, file in _files(archive.member(name), depth=1):
                for piece, model in _models(file):
                    yield _join(_join(name, inner), piece), model


def mesh_members(archive: Archive) -> list[ZipMember]:
    return [
        member
        for name, member in archive.members.items()
        if member.suffix in MESH_SUFFIXES and not any(map(is_litter, name.split("/")))
    ]


def companions(path: str | os.PathLike[str]) -> list[Path]:
    """The other files that this one's geometry is read from, present or not."""
    source = DiskFile(Path(path))
    if _READERS.get(source.suffix) == "gltf":
        from sbsr.inputs.meshes.formats.gltf import buffer_files

        with suppress(MeshError), _blame(source):  # Reading the file will report it.
            return [source.sibling(name).path for name in buffer_files(source)]
    return []


def _everything(source: Source) -> Geometry:
    wholes = []
    triangles = 0
    for _, file in _files(source):
        wholes.append(_or_raise(next(_models(file))[1]))
        triangles += len(wholes[-1].faces)
        with _blame(source):
            check_size(triangles=triangles)
    if len(wholes) == 1:
        return wholes[0]
    return _or_raise(_validated(source, Node(Mesh(whole.vertices, whole.faces) for whole in wholes)))


def _files(source: Source, depth: int = 0) -> Iterator[tuple[str | None, Source | MeshError]]:
    """The source itself or, if it is a zip, the mesh files in it."""
    try:
        with _blame(source):
            if source.suffix not in MESH_SUFFIXES:
                raise MeshError(f"is not a mesh file; use one of {', '.join(sorted(MESH_SUFFIXES))}")
            if not source.size:
                raise damaged("is empty")
            if source.suffix != ".zip":
                yield None, source
                return
            if depth == MAX_ZIP_DEPTH:
                raise MeshError(f"is a zip over the limit of {MAX_ZIP_DEPTH} deep; unpack the outer ones")
            with open_archive(source) as archive:
                members = mesh_members(archive)
                if not members and not depth:  # A zip of textures may well lie beside a model.
                    raise MeshError("holds no mesh files; move it out of the indexed folder")
                for member in members:
                    for name, file in _files(member, depth + 1):
                        yield _join(member.name, name), file
    except MeshError as error:
        yield None, error


def _models(file: Source | MeshError) -> Iterator[Model]:
    """The whole of one mesh file and then, only if asked for, its separate objects, leaving out copies."""
    if isinstance(file, MeshError):
        yield None, file
        return
    try:
        with _blame(file):
            content = import_module(f"{__package__}.formats.{_READERS[file.suffix]}").read(file)
    except MeshError as error:
        yield None, error
        return
    # A reader gives a mesh or, if its format tells objects apart, those objects by name.
    named: dict[str, Node] = content if isinstance(content, dict) else {}
    whole = _validated(file, content if isinstance(content, Mesh) else Node(named.values()))
    del content
    yield None, whole
    objects: Iterable[tuple[str, Mesh | Node]] = ()
    if 1 < len(named) <= MAX_OBJECTS:
        objects = named.items()
    elif file.suffix in _PLATE_SUFFIXES and isinstance(whole, Geometry):
        objects = ((f"object {number}", mesh) for number, mesh in enumerate(plate_objects(whole), 1))
    shapes = Shapes()
    for name, part in objects:
        model = _validated(file, part)
        if isinstance(model, MeshError) or shapes.is_new(model):
            yield name, model


def _validated(source: Source, content: Mesh | Node) -> Geometry | MeshError:
    try:
        with _blame(source):
            return Geometry(*(content.flatten() if isinstance(content, Node) else content))
    except MeshError as error:
        return error


@contextmanager
def _blame(source: Source) -> Iterator[None]:
    """Turn whatever goes wrong into a one-line `MeshError` that names the file."""
    try:
        yield
    except Exception as error:  # Damaged input makes the libraries raise anything.
        explained = _explain(source, error)
        named = copy(explained)
        named.args = (f"{source.label}: {' '.join(str(explained).split())}",)
        raise named from error


def _explain(source: Source, error: Exception) -> MeshError:
    if isinstance(error, MemoryError):
        return MeshError("does not fit in memory; decimate it or free some")
    if isinstance(error, RecursionError):
        return damaged("has parts that contain themselves")
    if isinstance(error, OSError) and error.strerror:
        return MeshError(f"cannot be read ({error.strerror}); check the path and its permissions")
    with suppress(Exception):
        if source.size < 1024 and source.read().startswith(b"version https://git-lfs"):
            return MeshError("is a Git LFS pointer, not the model; run `git lfs pull`")
    if isinstance(error, MeshError):
        return error
    return damaged(f"is not valid {source.suffix[1:].upper()} ({type(error).__name__}: {str(error)[:200]})")


def _or_raise(model: Geometry | MeshError) -> Geometry:
    if isinstance(model, MeshError):
        raise model
    return model


def _join(outer: str | None, inner: str | None) -> str | None:
    return f"{outer}/{inner}" if outer and inner else outer or inner
