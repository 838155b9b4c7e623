"""What an index returns."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sbsr.errors import UsageError

if TYPE_CHECKING:
    from sbsr.render.views import View


class UnknownId(UsageError, KeyError):
    """The index has no model with that id."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes.


@dataclass(frozen=True, slots=True)
class Model:
    id: str
    path: Path | None
    """Its file, or None if it was added from memory."""
    member: str | None
    """Its name inside a zip or a file of several objects."""


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    path: Path | None
    member: str | None
    score: float
    """Higher is better. Scores are comparable within one search."""
    view: View | None
    """The view of the model that matched, for the methods and queries that have one."""
    route: str | None = None
    """On a `semantic` index, which way answered: "full" or "instant"."""


@dataclass(frozen=True, slots=True)
class Info:
    path: Path
    method: str
    recipe: dict[str, Any]
    format_version: int
    models: int
    segments: int
    bytes: int
    """The size of its files."""
