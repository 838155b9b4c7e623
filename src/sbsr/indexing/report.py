"""What an `add` or a `sync` did."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Failure:
    """A file, a folder or a member of a file that could not be indexed."""

    path: Path | None
    """None for a mesh that was given in memory."""
    member: str | None
    cause: str
    """What is wrong and what to do, without the file's name."""

    def __str__(self) -> str:
        return ": ".join(str(part) for part in (self.path, self.member, self.cause) if part)


@dataclass(frozen=True, slots=True)
class Report:
    """Counts of models, and all that failed."""

    added: int = 0
    updated: int = 0
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    failures: tuple[Failure, ...] = ()
