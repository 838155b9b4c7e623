"""Decoders that a plain install leaves out."""

from importlib import import_module
from types import ModuleType

from sbsr.errors import DependencyError, MeshError


class MissingReaderError(MeshError, DependencyError):
    """This one file needs an extra. The files around it can still be read."""


def require(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingReaderError(
            f'{purpose} needs the {extra} extra ({error}); run `pip install ".[{extra}]"` in a clone of sbsr'
        ) from error
