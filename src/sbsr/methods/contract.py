"""What every retrieval method offers to the index."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry
    from sbsr.inputs.sketches import Sketch
    from sbsr.render.views import View

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
Signature: TypeAlias = Arrays
"""All that a method knows of one model. It depends on no other model."""
Query: TypeAlias = "Sketch | Sketch3D | Signature"
"""A drawing, or the signature of an example model."""
Table = TypeVar("Table")


class Description(NamedTuple):
    signature: Signature
    thumbnail: bytes
    """A small shaded picture of the model, as a WebP file."""


@dataclass(frozen=True, slots=True)
class Shelf(Generic[Table]):
    """One segment as a search sees it."""

    table: Table
    live: NDArray[np.bool_]
    """For each row, whether its model is still in the index. Others must not affect any score."""
    eligible: NDArray[np.bool_]
    """The live rows that this search may return."""


class Match(NamedTuple):
    shelf: int
    row: int
    score: float
    view: View | None


class Method(ABC, Generic[Table]):
    """A recipe over the shared stages. Instances are immutable and safe from many threads.

    An index stores `recipe` (JSON values) and `assets` (vocabulary and weights), and builds the method
    again from those two alone. The constructor raises StoreError if they do not fit together.
    """

    name: ClassVar[str]
    segment_rows: int = 8192
    """The most models that a segment should hold, which bounds the memory of `pack`."""

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        self.recipe = recipe
        self.assets = assets

    @classmethod
    @abstractmethod
    def shipped(cls) -> Self:
        """The method with its default recipe and the assets that come with the package."""

    @abstractmethod
    def describe(self, model: Geometry | Sketch3D) -> Description:
        """Render and encode a model. This opens an OpenGL context, so it belongs in a worker process."""

    @abstractmethod
    def pack(self, signatures: Sequence[Signature]) -> Arrays:
        """Lay out one or more signatures for searching: the arrays of a segment."""

    @abstractmethod
    def load(self, arrays: Arrays, rows: int) -> Table:
        """Check the types and shapes of mapped arrays without reading them. Raises StoreError."""

    @abstractmethod
    def unpack(self, table: Table, rows: Sequence[int]) -> list[Signature]:
        """The signatures that were packed into those rows."""

    @abstractmethod
    def rank(self, query: Query, shelves: Sequence[Shelf[Table]], k: int) -> list[Match]:
        """The best `k` eligible models, best first. Of equal scores, the earlier shelf and row leads."""
