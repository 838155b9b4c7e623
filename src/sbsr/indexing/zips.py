"""Sharing the files of one zip among workers."""

from pathlib import Path

from sbsr.inputs.meshes.files import mesh_members
from sbsr.inputs.meshes.sources import DiskFile, open_archive

MOST_PARTS = 128
"""Each part reads the zip's whole directory again, which at this many costs about 2 ms a file."""


def zip_parts(path: Path) -> list[dict[str, int]]:
    """The mesh files of a zip, with their unpacked sizes, in runs. Only its directory is read."""
    try:
        with open_archive(DiskFile(path)) as archive:
            files = [(member.name, member.size) for member in mesh_members(archive)]
    except Exception:  # Reading it as a whole will say what is wrong.
        return []
    each = len(files) // MOST_PARTS + 1
    return [dict(files[start : start + each]) for start in range(0, len(files), each)]
