"""All that the store needs of a retrieval method: its identity, and how its arrays are laid out."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

type Arrays = Mapping[str, NDArray[Any]]


class Codec(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def recipe(self) -> Mapping[str, Any]: ...
    @property
    def assets(self) -> Arrays: ...
    @property
    def segment_rows(self) -> int: ...
    def pack(self, signatures: Sequence[Arrays]) -> Arrays: ...
    def load(self, arrays: Arrays, rows: int) -> Any: ...
    def unpack(self, data: Any, rows: Sequence[int]) -> list[Arrays]: ...


type Builder[C: Codec] = Callable[[str, Mapping[str, Any], Arrays], C]
"""Makes a method from the name, recipe and assets that an index has stored."""


def same_method(one: Codec, other: Codec) -> bool:
    """Whether a signature means the same to both."""
    return (
        len({json.dumps([method.name, dict(method.recipe)], sort_keys=True) for method in (one, other)}) == 1
        and one.assets.keys() == other.assets.keys()
        and all(np.array_equal(array, other.assets[name]) for name, array in one.assets.items())
    )
