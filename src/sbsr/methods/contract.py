"""What every retrieval method offers to the index. docs/methods.md shows how to write one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sbsr.methods.candidates import Candidates, Positions
from sbsr.methods.stored import Arrays, array, checking

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry
    from sbsr.inputs.sketches import Sketch
    from sbsr.inputs.sketches.photograph import Photo
    from sbsr.render.views import View

type Signature = Arrays
"""All that a method knows of one model. It depends on no other model."""
type Layout = Mapping[str, tuple[DTypeLike, tuple[int, ...]]]
"""The type and the shape of each array of a signature."""
type Capability = Literal["sketch", "sketch3d", "example", "photo", "text", "embedding"]
"""A kind of query that a method takes, or "embedding" if it is an `Embedder`."""


class Description(NamedTuple):
    signature: Signature
    thumbnail: bytes | None = None
    """A small picture of the model, as a WebP file. Without one, the index draws it."""


class Query(NamedTuple):
    """A method gets only what it has declared in its `capabilities`."""

    content: Sketch | Sketch3D | Photo | Signature | None
    """An example model comes as its signature."""
    text: str | None = None


class Scores(NamedTuple):
    values: NDArray[np.floating]
    """One for each candidate. Higher is better."""
    views: Callable[[Positions], Sequence[View]] | None = None
    """Gives the view that matched for some of the candidates. It is asked only about the hits."""
    confidences: Callable[[Positions], NDArray[np.floating]] | None = None
    """Likewise gives the probability that each is the kind of thing that was asked for."""


class Method[Data](ABC):
    """A recipe over the shared stages. Instances are immutable and safe from many threads.

    An index stores `recipe` (JSON values) and `assets` (arrays), and builds the method again from those two
    alone. So they hold all that gives a signature its meaning. The constructor raises StoreError if they do
    not fit together.
    """

    name: ClassVar[str]
    capabilities: ClassVar[frozenset[Capability]] = frozenset({"sketch", "example"})
    revision: ClassVar[int] = 1
    """Raise it when `shipped` searches better, and older indexes will suggest a rebuild."""
    segment_rows: int = 8192
    """The most signatures that a segment should hold, which bounds the memory of `pack`."""
    layout: Layout | None = None
    """If given, `load` holds a segment to it."""

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        self.recipe = recipe
        self.assets = assets

    @classmethod
    def shipped(cls) -> Self:
        """The method with its default recipe and assets."""
        return cls({}, {})

    def renewed(self) -> Self:
        """What a rebuild of this method's index uses."""
        return self.shipped()

    @abstractmethod
    def describe(self, model: Geometry | Sketch3D) -> Description:
        """Encode a model. This runs in a worker process."""

    def signature(self, model: Geometry | Sketch3D) -> Signature:
        """Encode a query's example, which needs no thumbnail."""
        return self.describe(model).signature

    @abstractmethod
    def search(self, query: Query, candidates: Candidates[Data]) -> Scores | None:
        """Score the candidates, of which there is at least one. None for text alone that means nothing."""

    def up_direction(self, signature: Signature) -> tuple[float, float, float] | None:
        """Which way is up in the model's coordinates, if the method has a guess. Pictures use it."""
        return None

    # By default a segment is each of the signatures' arrays, stacked.

    def pack(self, signatures: Sequence[Signature]) -> Arrays:
        """Lay out one or more signatures for searching: the arrays of a segment."""
        return {name: np.stack([signature[name] for signature in signatures]) for name in signatures[0]}

    def load(self, arrays: Arrays, rows: int) -> Data:
        """Check the types and shapes of mapped arrays without reading them. Raises StoreError."""
        layout = self.layout or {name: (found.dtype, found.shape[1:]) for name, found in arrays.items()}
        with checking("signatures"):
            checked = {
                name: array(arrays, name, kind, rows, *shape) for name, (kind, shape) in layout.items()
            }
        return cast(Data, checked)

    def unpack(self, data: Data, rows: Sequence[int]) -> list[Signature]:
        """The signatures that were packed into those rows."""
        return [{name: stack[row] for name, stack in cast(Arrays, data).items()} for row in rows]
