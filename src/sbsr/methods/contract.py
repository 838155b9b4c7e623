"""What every retrieval method offers to the index."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.inputs.sketches.photograph import Photo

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
Route: TypeAlias = Literal["full", "instant"]
"""Whether a query goes through the image-text model, or only through the small network."""
Table = TypeVar("Table")
ONLY_SEMANTIC = "text, photos and the full route need the method semantic; upgrade the index to it"


class Question(NamedTuple):
    """A query, text, or both."""

    query: Query | Photo | None
    text: str | None = None
    route: Route | None = None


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

    # The rest matters only to a method with a pretrained model.

    def prepare(self) -> None:
        """Fetch what `describe` needs, before workers start: they have time limits and cannot be heard."""

    def choose_route(self, wanted: Route | None) -> Route | None:
        """None for a method that has only one way to answer."""
        if wanted == "full":
            raise UsageError(ONLY_SEMANTIC)
        return None

    def for_examples(self, route: Route | None) -> Method[Any]:
        """The method that describes an example model on that route."""
        return self

    def shows_object(self, photo: Photo) -> bool:
        """Whether a picture is of a real thing and not of a drawing. Asked only on the full route."""
        return False

    def answer(self, question: Question, shelves: Sequence[Shelf[Table]], k: int) -> list[Match]:
        """`rank`, for a question. There may be no shelves."""
        if question.query is None or question.text is not None or isinstance(question.query, Photo):
            raise UsageError(ONLY_SEMANTIC)
        return self.rank(question.query, shelves, k) if shelves else []
