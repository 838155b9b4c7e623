"""What all archives have in common: named members, and a limit to how far they expand."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterator

from sbsr.errors import MeshError
from sbsr.inputs.meshes import limits
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.sources import Source


class Archive(ABC):
    source: Source

    @abstractmethod
    def files(self) -> Iterator[Member]:
        """Its files in order. Each can be read until the next is asked for."""

    @abstractmethod
    def member(self, name: str) -> Source:
        """Look a file up, ignoring its case if need be, as 3MF and Windows do."""


class Member(Source):
    """A file in an archive. `name` is its path there, with forward slashes."""

    def __init__(self, archive: Archive, name: str) -> None:
        self.name = name
        self.label = f"{archive.source.label}/{name}"
        self._archive = archive

    def spellings(self) -> list[str]:
        """Its name, and the others that it may go by if the archive does not say how names are encoded."""
        return [self.name]

    def sibling(self, relative: str) -> Source:
        return self._archive.member(posixpath.join(posixpath.dirname(self.name), relative))


def tidy(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")


def is_bomb(size: int, size_on_disk: float) -> bool:
    return size > max(limits.ANY_EXPANSION_BYTES, limits.MAX_EXPANSION * size_on_disk)


def check_expansion(size: int, size_on_disk: float) -> None:
    if is_bomb(size, size_on_disk):
        raise MeshError(
            f"unpacks to {size >> 20:,} MiB or more, over the limit of {limits.MAX_EXPANSION} times "
            "its size; unpack it yourself if you trust it"
        )


def needs_password() -> MeshError:
    return MeshError("needs a password; unpack the archive")


def not_found(name: str) -> MeshError:
    return damaged(f"refers to {name!r}, which is not in the archive")
