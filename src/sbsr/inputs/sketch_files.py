"""What flat and 3D sketch files share: a bounded read, and the file's name on each error."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sbsr.errors import SketchError


@contextmanager
def naming(file: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except SketchError as error:
        raise SketchError(f"{os.fspath(file)}: {error}") from error.__cause__


def read_bytes(path: str | os.PathLike[str], limit: int) -> bytes:
    with naming(path):
        try:
            with Path(path).open("rb") as file:
                size = os.fstat(file.fileno()).st_size  # 0 for a pipe
                check_length(size, limit)
                return file.read(size or limit + 1)
        except OSError as error:
            raise SketchError(f"{error.strerror}; give the path of a sketch file") from error


def check_length(length: int, limit: int) -> None:
    if length > limit:
        raise SketchError(
            f"over {limit >> 20} MiB is too large for one sketch; save a part, or a smaller one"
        )
