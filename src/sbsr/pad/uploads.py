"""Uploaded files. The readers want a path, and it must never be one that the sender chose."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from sbsr.errors import Error, SketchError
from sbsr.inputs.meshes import UNREAD_SUFFIXES
from sbsr.inputs.sketches import SKETCH_SUFFIXES
from sbsr.pad.captions import MODEL_SUFFIXES

ANY_CURE = "give a model as STL, 3MF, OBJ or glTF, or a drawing as PNG or SVG"


@contextmanager
def scratch_file(name: str) -> Iterator[Path]:
    """A path in an empty, private folder. It takes only a known suffix from `name`, which errors then use."""
    suffixes = PurePosixPath(name.lower()).suffixes[-2:]  # Two, as in lid.stl.gz.
    suffix = "".join(reversed(list(takewhile(MODEL_SUFFIXES.__contains__, reversed(suffixes)))))
    with TemporaryDirectory(prefix="sbsr-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"upload{suffix}")
        try:
            yield path
        except Error as error:
            message, claimed = str(error).replace(str(path), name), PurePosixPath(name).suffix.lower()
            # A file of any other type is tried as a picture, and advice about pictures would mislead.
            if isinstance(error, SketchError) and not suffix and claimed not in {"", *SKETCH_SUFFIXES}:
                message = (
                    f"{name}: sbsr does not read {claimed} files; {UNREAD_SUFFIXES.get(claimed, ANY_CURE)}"
                )
            raise type(error)(message) from error
