"""Mesh files to geometry, through any archives and compression around them."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sbsr.errors import DependencyError, MeshError
from sbsr.inputs.meshes import magic
from sbsr.inputs.meshes.archives import Archive, decompressed, is_compressed, open_archive, open_zip
from sbsr.inputs.meshes.blame import blame
from sbsr.inputs.meshes.geometry import Geometry, Mesh, Part, damaged
from sbsr.inputs.meshes.limits import MAX_ARCHIVE_DEPTH, check_size
from sbsr.inputs.meshes.models import Model, file_models
from sbsr.inputs.meshes.scenes import Node
from sbsr.inputs.meshes.skipping import UNREAD_SUFFIXES, SkippedError, no_model, unread_format
from sbsr.inputs.meshes.sources import DiskFile, MemoryFile, Source
from sbsr.inputs.meshes.suffixes import (
    ARCHIVE_SUFFIXES,
    COMPRESSED_SUFFIXES,
    READERS,
    is_model_name,
    last_suffix,
)

if TYPE_CHECKING:
    import trimesh

_WHOLE = frozenset([None])


def load_mesh(path: str | os.PathLike[str], member: str | None = None) -> trimesh.Trimesh:
    """Read a mesh file, or the `member` of it that a hit names, without colours or textures.

    Raises a subclass of `sbsr.Error` rather than return empty or partial geometry.
    """
    import trimesh

    geometry = read_geometry(path, member)
    return trimesh.Trimesh(geometry.vertices, geometry.faces, process=False)


def read_geometry(path: str | os.PathLike[str], member: str | None = None) -> Geometry:
    """Read one `member` as `read_models` names it, or else everything in the file as one model."""
    if member is None:
        return _everything(DiskFile(Path(path)))
    ((_, model),) = read_members(path, [member])
    if isinstance(model, MeshError):
        raise model
    return model


def read_bytes(data: bytes | bytearray | memoryview, name: str = "") -> Geometry:
    """Read a file's content as one model. Its format is that of `name`, or else is told from the bytes."""
    source = MemoryFile(bytes(data), name or "the data")
    with blame(source):
        if not data:
            raise damaged("is empty")
        if not is_model_name(name):
            source = _recognised(source)
    return _everything(source)


def read_models(path: str | os.PathLike[str]) -> Iterator[Model]:
    """Yield each model in a file as (member, geometry). A model that cannot be read comes as its error.

    The member is None for the file as a whole, a path for a file in an archive, and a name for one object
    of a slicer project or plate. These nest: "parts/tray.3mf/Lid".
    """
    return _models(DiskFile(Path(path)))


def read_members(path: str | os.PathLike[str], members: Iterable[str | None]) -> Iterator[Model]:
    """Each of these members, or its error, in one pass over the file and in the file's order."""
    return _find(DiskFile(Path(path)), set(members))


def read_part(path: Path, names: Iterable[str]) -> Iterator[Model]:
    """Those of `read_models` that come from the named files of an archive."""
    left = set(names)
    with _opened(DiskFile(path), 0) as archive:
        for file in archive.files() if isinstance(archive, Archive) else ():
            if file.name in left:
                yield from ((_join(file.name, name), model) for name, model in _models(file, 1))
                left.remove(file.name)
                if not left:
                    return
        raise MeshError("changed while it was read; index it again")


def companions(path: str | os.PathLike[str]) -> list[Path]:
    """The other files that this one's geometry is read from, present or not."""
    source = DiskFile(Path(path))
    if READERS.get(source.suffix) == "gltf":
        from sbsr.inputs.meshes.formats.gltf import buffer_files

        with suppress(MeshError), _opened(source, 0) as file:  # Reading the file will report it.
            if isinstance(file, Source):
                return [source.sibling(name).path for name in buffer_files(file)]
    return []


@contextmanager
def _opened(source: Source, depth: int) -> Iterator[Source | Archive]:
    """An open archive, or a mesh file ready for its reader. Errors from the block get the file's name."""
    with blame(source):
        if source.suffix in UNREAD_SUFFIXES:
            raise unread_format(source.suffix)
        if source.suffix not in READERS and source.suffix not in ARCHIVE_SUFFIXES:
            if (last := last_suffix(source.label)) in COMPRESSED_SUFFIXES:
                raise no_model("is not named as a mesh file or a tar", last)
            raise MeshError(
                f"is not a mesh file; use one of {', '.join(sorted({*READERS, *ARCHIVE_SUFFIXES}))}"
            )
        if not source.size:
            raise damaged("is empty")
        if source.suffix in READERS:
            yield _unwrapped(source)
        elif depth == MAX_ARCHIVE_DEPTH:
            raise MeshError(
                f"is an archive over the limit of {MAX_ARCHIVE_DEPTH} deep; unpack the outer ones"
            )
        else:
            with open_archive(source) as archive:
                yield archive


def _unwrapped(file: Source) -> Source:
    """The content of a compressed mesh file. AMF, VRML and X3D may be so under their usual suffixes."""
    if file.suffix == last_suffix(file.label) and file.suffix not in (".amf", ".vrml", ".wrl", ".x3d"):
        return file
    head = file.read(4)
    if head == b"PK\3\4" and file.suffix in (".amf", ".stp"):
        with open_zip(file) as archive:
            inner = max(archive.files(), key=lambda member: member.size)
            return MemoryFile(inner.read(), file.label, file.suffix, packed=file)
    return decompressed(file) if is_compressed(head) else file  # Browsers may unpack and keep the name.


def _models(source: Source, depth: int = 0, wanted: Collection[None] | None = None) -> Iterator[Model]:
    try:
        with _opened(source, depth) as content:
            if isinstance(content, Source):
                yield from file_models(content, wanted)
                return
            found = False
            for file in content.files():
                for name, model in _models(file, depth + 1, wanted) if is_model_name(file.name) else ():
                    found = True
                    yield _join(file.name, name), model
            if not found and not depth:  # An archive of textures may well lie beside a model.
                raise no_model("holds no mesh files", "archive without models")
    except MeshError as error:
        yield None, error


def _find(source: Source, wanted: set[str | None], depth: int = 0) -> Iterator[Model]:
    left = set(wanted)
    failure = None  # Of the file as a whole, and so of whatever is not found in it.
    try:
        with _opened(source, depth) as content:
            found = (
                file_models(content, wanted)
                if isinstance(content, Source)
                else _inside(content, wanted, depth)
            )
            for member, model in found:
                if member is None and isinstance(model, MeshError):
                    failure = model
                if member in left:
                    left.remove(member)
                    yield member, model
                if not left:
                    return
    except MeshError as error:
        failure = error
    for member in left:
        yield (
            member,
            failure or MeshError(f"{source.label}: holds no model called {member!r}; index the file again"),
        )


def _inside(archive: Archive, wanted: set[str | None], depth: int) -> Iterator[Model]:
    rests: dict[str, set[str | None]] = defaultdict(set)  # By each start of a wanted name.
    for member in filter(None, wanted):
        rests[member].add(None)
        for slash in re.finditer("/", member):
            rests[member[: slash.start()]].add(member[slash.end() :])
    for file in archive.files():
        for name in filter(rests.__contains__, file.spellings()):
            yield from ((_join(name, rest), model) for rest, model in _find(file, rests[name], depth + 1))


def _everything(source: Source) -> Geometry:
    """All the files of an archive together, but for those that hold no model that could be read."""
    wholes: list[Geometry] = []
    parts: list[Part] = []
    triangles = 0
    skipped = MeshError()
    for _, model in _models(source, wanted=_WHOLE):
        if isinstance(model, SkippedError) and not isinstance(model, DependencyError):
            skipped = model
        elif isinstance(model, MeshError):
            raise model
        else:
            wholes.append(model)
            parts += (Part(name, start + triangles, stop + triangles) for name, start, stop in model.parts)
            triangles += len(model.faces)
            with blame(source):
                check_size(triangles=triangles)
    if not wholes:
        raise skipped
    if len(wholes) == 1:
        return wholes[0]
    units, ups = {whole.millimetres for whole in wholes}, {whole.up for whole in wholes}
    with blame(source):
        mesh, _ = Node(Mesh(whole.vertices, whole.faces) for whole in wholes).flatten()
        return Geometry(
            *mesh,
            units.pop() if len(units) == 1 else None,
            ups.pop() if len(ups) == 1 else None,
            tuple(parts),
        )


def _recognised(source: MemoryFile) -> MemoryFile:
    content = decompressed(source) if is_compressed(source.read(3)) else source
    suffix = magic.model_suffix(content.read(magic.HEAD_BYTES), content.size)
    if suffix is None:
        raise MeshError("is in no format that sbsr can tell from its content; give its file name")
    if suffix == ".zip":
        with open_zip(content) as archive:
            suffix = ".3mf" if "_rels/.rels" in archive else suffix
    return MemoryFile(content.read(), source.label, suffix, packed=source)


def _join(outer: str | None, inner: str | None) -> str | None:
    return f"{outer}/{inner}" if outer and inner else outer or inner
