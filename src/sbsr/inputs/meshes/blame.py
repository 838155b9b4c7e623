"""Whatever goes wrong in reading, as a one-line `MeshError` with the file, the cause and the cure."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy

from sbsr.errors import MeshError
from sbsr.inputs.meshes import magic
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.skipping import no_model
from sbsr.inputs.meshes.sources import Source


@contextmanager
def blame(source: Source) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Damaged input makes the libraries raise anything.
        named = copy(_explain(source, error))
        named.args = (f"{source.label}: {' '.join(str(named).split())}",)
        raise named from error


def _explain(source: Source, error: Exception) -> MeshError:
    if isinstance(error, MemoryError):
        return MeshError("does not fit in memory; decimate it or free some")
    if isinstance(error, RecursionError):
        return damaged("has parts that contain themselves")
    if isinstance(error, OSError) and error.strerror:
        return MeshError(f"cannot be read ({error.strerror}); check the path and its permissions")
    with suppress(Exception):
        head = source.read(min(source.size, magic.HEAD_BYTES))
        if head.startswith(b"version https://git-lfs"):
            return MeshError("is a Git LFS pointer, not the model; run `git lfs pull`")
        if kind := magic.other_content(head, source.suffix):
            return no_model(f"is a {kind}", f"{kind} named {source.suffix}")
    if isinstance(error, MeshError):
        return error
    return damaged(f"is not valid {source.suffix[1:].upper()} ({type(error).__name__}: {str(error)[:200]})")
