"""What an index returns."""

from __future__ import annotations

import os
from dataclasses import KW_ONLY, asdict, dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from sbsr.errors import UsageError

if TYPE_CHECKING:
    from sbsr.render.views import View


class UnknownId(UsageError, KeyError):
    """The index has no model with that id."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes.


@dataclass(frozen=True)
class Model:
    id: str
    path: Path | None
    """Its file, or None if it was added from memory."""
    member: str | None
    """Its name inside an archive or a file of several objects."""
    _: KW_ONLY
    name: str = field(default="", compare=False)
    """Its path below the indexed folder, and its member. Unlike the id, it follows a move."""
    size: tuple[float, float, float] | None = None
    """Its extents along its file's axes. None in an older index that has not been scanned since."""
    unit: Literal["mm"] | None = None
    """None where the file has no unit; the size is then in the file's own numbers."""
    triangles: int | None = None
    tags: tuple[str, ...] = ()
    copies: tuple[Model, ...] = ()
    """With `group=True`, the other models that this one stands for."""

    @property
    def missing(self) -> bool:
        """Whether its file is not there now. This looks at the disk."""
        return self.path is not None and not os.path.isfile(self.path)  # noqa: PTH113 - never raises

    @property
    def size_label(self) -> str:
        """Such as "42 x 30.5 x 8 mm"."""
        numbers = [
            f"{side:.0f}" if 1e3 <= float(f"{side:.3g}") < 1e7 else f"{side:.3g}" for side in self.size or ()
        ]
        return " \u00d7 ".join(numbers) + (f" {self.unit}" if self.unit else "")

    def to_json(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        values |= {
            name: asdict(v) for name, v in values.items() if is_dataclass(v) and not isinstance(v, type)
        }
        return values | {
            "path": self.path and os.fspath(self.path),
            "missing": self.missing,
            "copies": [copy.to_json() for copy in self.copies],
        }


@dataclass(frozen=True)
class Hit(Model):
    score: float
    """Higher is better. Scores are comparable within one search."""
    view: View | None
    """The view of the model that matched, for the methods and queries that have one."""
    route: str | None = None
    """On a `semantic` index, which way answered: "full" or "instant"."""
    confidence: float | None = None
    """From 0 to 1, comparable across searches: below 0.5, nothing is close. None if the method has none."""


@dataclass(frozen=True, slots=True)
class Folder:
    name: str
    """As models' names show it, with its parents. It can be given as `folder=`."""
    models: int
    """At any depth."""


@dataclass(frozen=True, slots=True)
class Info:
    path: Path
    method: str
    recipe: dict[str, Any]
    format_version: int
    """Of this index, which keeps an older format until it is changed."""
    models: int
    segments: int
    bytes: int
    """The size of its files."""
    capabilities: frozenset[str]
    outdated: str | None
    """Why a rebuild would search better, if it would."""
    commit: str
    """It changes whenever the index does."""
