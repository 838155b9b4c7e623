"""Drawings as one vector each, compared by Euclidean distance d. The similarity is 1 / (1 + d)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import draw
from sbsr.features.postings import Similarities
from sbsr.methods.galif.recipe import Global
from sbsr.methods.stored import Arrays, array
from sbsr.render.lines import Ink

Floats = NDArray[np.float32]


class WholeSegment(NamedTuple):
    vectors: Floats
    """(models, views, length)"""
    squares: Floats
    """Their squared lengths, but infinite for a blank view, which is like nothing."""


class Wholes:
    key = "vectors"

    def __init__(self, descriptor: Global) -> None:
        self._descriptor = descriptor

    def encode(self, ink: Ink) -> Floats:
        return self._descriptor.vector(draw(ink))

    def pack(self, models: Sequence[Floats]) -> dict[str, NDArray[Any]]:
        vectors = np.stack(models)
        squares = np.vecdot(vectors, vectors)
        return {"vectors": vectors, "squares": np.where(squares > 0, squares, np.float32(np.inf))}

    def load(self, arrays: Arrays, rows: int, views: int) -> WholeSegment:
        vectors = array(arrays, "vectors", np.float32, rows, views, self._descriptor.length)
        return WholeSegment(vectors, array(arrays, "squares", np.float32, rows, views))

    def unpack(self, segment: WholeSegment, rows: NDArray[np.intp]) -> Floats:
        return segment.vectors[rows]

    def similarities(self, vector: Floats, segments: Sequence[WholeSegment]) -> list[Similarities]:
        distances = (squares - 2 * (vectors @ vector) + vector @ vector for vectors, squares in segments)
        each = (1 / (1 + np.sqrt(np.maximum(squared, 0))) for squared in distances)
        return [Similarities(views.max(axis=1), views.argmax(axis=1)) for views in each]
