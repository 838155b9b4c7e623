"""Decoders that a plain install leaves out."""

from importlib import import_module
from types import ModuleType

from sbsr.errors import DependencyError
from sbsr.inputs.meshes.skipping import SkippedError


class MissingReaderError(SkippedError, DependencyError):
    """This one file needs an extra. The files around it can still be read."""


def require(module: str, extra: str, kind: str) -> ModuleType:
    """Import the decoder for a `kind` of file."""
    try:
        return import_module(module)
    except ImportError as error:
        cure = f'run `pip install ".[{extra}]"` in a clone of sbsr'
        raise MissingReaderError(f"{kind} needs the {extra} extra ({error}); {cure}", kind, cure) from error
