"""Uploaded files. The readers want a path, and it must never be one that the sender chose."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sbsr.errors import Error
from sbsr.inputs.air import AIR_SUFFIXES
from sbsr.inputs.meshes import MESH_SUFFIXES


@contextmanager
def scratch_file(name: str) -> Iterator[Path]:
    """A path in an empty, private folder. It takes only a known suffix from `name`, which errors then use."""
    suffix = next((known for known in MESH_SUFFIXES | AIR_SUFFIXES if name.lower().endswith(known)), "")
    with TemporaryDirectory(prefix="sbsr-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"upload{suffix}")
        try:
            yield path
        except Error as error:
            raise type(error)(str(error).replace(str(path), name)) from error
