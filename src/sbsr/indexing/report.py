"""What an `add`, a `sync` or an `upgrade` did."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Failure:
    """A file, a folder or a member of a file that could not be indexed."""

    path: Path | None
    """None for a model that was given in memory. Its id is then in `member`."""
    member: str | None
    cause: str
    """What is wrong and what to do, without the file's name."""

    def __str__(self) -> str:
        return ": ".join(str(part) for part in (self.path, self.member, self.cause) if part)


@dataclass(frozen=True, slots=True)
class Report:
    """Counts of models, and all that failed or was skipped."""

    added: int = 0
    updated: int = 0
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    failures: tuple[Failure, ...] = ()
    skipped: dict[str, int] = field(default_factory=dict, hash=False)
    """By type, the files that look like models, but hold none or are in a format that is not read."""
    cures: dict[str, str] = field(default_factory=dict, hash=False)
    """For some of those types, how to have such files indexed."""
    cancelled: bool = False
