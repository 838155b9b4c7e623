"""Interfaces that a method inherits, beside `Method`, only if it needs them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import DependencyError
from sbsr.methods.candidates import Positions
from sbsr.methods.contract import Method, Query

if TYPE_CHECKING:
    from sbsr.inputs.sketches.photograph import Photo


class Embedder(ABC):
    """Has the capability "embedding": one vector for a model or a query, to compare by cosine."""

    embedding_length: int

    @abstractmethod
    def embed_models(self, data: Any, rows: Positions) -> NDArray[np.float32]:
        """A vector for each of those rows of a segment. The index makes them unit vectors."""

    @abstractmethod
    def embed_query(self, query: Query) -> NDArray[np.float32] | None:
        """None for text alone that means nothing."""


class PhotoDetector(ABC):
    """Has the capability "photo", and can tell one from a drawing when the caller has not said."""

    @abstractmethod
    def is_photo(self, picture: Photo) -> bool: ...


class RouteError(DependencyError):
    """A route has turned out not to work, and will not be the default again."""


class Routed(ABC):
    """Has several ways to search the same segments, at different costs."""

    @abstractmethod
    def route(self, name: str | None) -> tuple[str, Method[Any]]:
        """The named route or the default one, and the method that answers by it."""


class Downloading(ABC):
    """Needs files that are not in the package."""

    @abstractmethod
    def download(self) -> None:
        """Fetch them if need be. It is called before workers start, as they have time limits."""
