"""Sharing the files of one archive among workers."""

from pathlib import Path

from sbsr.cores import usable_cores
from sbsr.indexing import workers
from sbsr.inputs.meshes.archives import Zip, open_archive
from sbsr.inputs.meshes.sources import DiskFile
from sbsr.inputs.meshes.suffixes import is_archive_name, is_model_name

MOST_PARTS = 128
"""Each part reads the archive's whole directory again, which at this many costs about 2 ms a file."""
FEWEST_PARTS = 4
"""Of a solid archive, so that an interrupted scan keeps some of it even with one core."""
BYTES_PER_FILE = 1 << 20
"""Unpacking this much takes about as long as describing a small model."""
SECONDS_PER_BYTE = 1e-6
"""To pass over an archive's bytes at all: bzip2, the slowest, takes a fifth of this."""


def zip_parts(path: Path) -> list[dict[str, int]]:
    """The model files of an archive, with their unpacked sizes, in runs. Empty if it is best read whole.

    A tar, 7z or RAR is unpacked from its start for each run. It gets a run for each core, and more only
    while the unpacking costs less than the describing, so the time stays linear in its size.
    """
    if not is_archive_name(path.name):
        return []
    try:
        with path.open("rb") as stream:
            is_zip = stream.read(2) == b"PK"
        # Listing any other kind runs native code on its content.
        limit = workers.TIME_LIMIT + SECONDS_PER_BYTE * path.stat().st_size
        files, solid_bytes = _list(path) if is_zip else workers.call(_list, path, time_limit=limit)
    except Exception:  # Reading it as a whole will say what is wrong.
        return []
    affordable = max(FEWEST_PARTS, usable_cores(), 2 * BYTES_PER_FILE * len(files) // (solid_bytes + 1))
    each = -(-len(files) // min(MOST_PARTS, affordable)) or 1
    return [dict(files[start : start + each]) for start in range(0, len(files), each)]


def _list(path: Path) -> tuple[list[tuple[str, int]], int]:
    """The model files, and how many bytes must be unpacked to reach the last."""
    with open_archive(DiskFile(path)) as archive:
        files = [(file.name, file.size) for file in archive.files()]
    solid_bytes = 0 if isinstance(archive, Zip) else sum(size for _, size in files)
    return [file for file in files if is_model_name(file[0])], solid_bytes
