"""One unit vector for a model or a query, for a caller's own vector database."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.features.vectors import Floats, unit_rows
from sbsr.methods.contract import Method, Query
from sbsr.methods.extensions import Embedder
from sbsr.search.catalogue import Catalogue
from sbsr.search.queries import Request


def embeddings(catalogue: Catalogue, positions: NDArray[np.intp]) -> Floats:
    """Of each model's likeliest subject. A model that waits to be described has a row of zeros."""
    method = _embedder(catalogue.method)
    rows = np.zeros((len(positions), method.embedding_length), np.float32)
    numbers = np.searchsorted(catalogue.starts, positions, "right") - 1
    for number in np.unique(numbers).tolist():
        segment, places = catalogue.snapshot.segments[number], np.flatnonzero(numbers == number)
        places = places[segment.counts[positions[places] - catalogue.starts[number]] > 0]
        if len(places):
            firsts = segment.starts[positions[places] - catalogue.starts[number]]
            rows[places] = unit_rows(method.embed_models(segment.data, firsts))
    return rows


def embed(request: Request) -> Floats:
    """Names play no part."""
    method, text = request.method, request.method_text
    vector = None
    if request.contents or text:
        vector = _embedder(method).embed_query(Query(request.contents[0] if request.contents else None, text))
    if vector is None:
        raise UsageError(
            f"this {method.name} index knows no meaning for {request.text!r}; use search, which has names"
        )
    return unit_rows(vector).astype(np.float32)


def _embedder(method: Method[Any]) -> Embedder:
    if not isinstance(method, Embedder):
        raise UsageError(f"a {method.name} index has no single vector for a model; use the method fast")
    return method
