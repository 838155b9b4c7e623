"""Sharing the files of one zip among workers."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from sbsr.inputs.meshes.files import MESH_SUFFIXES, Model, _files, _join, _models
from sbsr.inputs.meshes.listing import is_litter
from sbsr.inputs.meshes.sources import DiskFile, open_archive

MOST_PARTS = 128
"""Each part reads the zip's whole directory again, which at this many costs about 2 ms a file."""


def zip_parts(path: Path) -> list[dict[str, int]]:
    """The mesh files of a zip, with their unpacked sizes, in runs. Only its directory is read."""
    try:
        with open_archive(DiskFile(path)) as archive:
            files = [
                (name, member.size)
                for name, member in archive.members.items()
                if member.suffix in MESH_SUFFIXES and not any(map(is_litter, name.split("/")))
            ]
    except Exception:  # Reading it as a whole will say what is wrong.
        return []
    each = len(files) // MOST_PARTS + 1
    return [dict(files[start : start + each]) for start in range(0, len(files), each)]


def read_part(path: Path, names: Iterable[str]) -> Iterator[Model]:
    """Those of `read_models` that come from the named files of a zip."""
    with open_archive(DiskFile(path)) as archive:
        for name in names:
            for inner, file in _files(archive.member(name), depth=1):
                for piece, model in _models(file):
                    yield _join(_join(name, inner), piece), model
