"""Putting vectors in a line so that like stands by like."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage

Floats = NDArray[np.float32]
DIMENSIONS = 48
"""Principal components that are kept. The order needs only the coarse structure."""
LARGEST_TREE = 400
"""Agglomerative clustering is quadratic, so larger sets are first split by 2-means."""
SAMPLE = 4096
"""Rows that the principal components are found from."""


def seriate(rows: Floats) -> NDArray[np.intp]:
    """The leaves of a hierarchical clustering, in order."""
    if len(rows) > LARGEST_TREE:
        rows = rows @ _principal_axes(rows)[:, :DIMENSIONS]
    pending, ordered = [np.arange(len(rows))], [np.empty(0, np.intp)]
    while pending:
        members = pending.pop()
        if len(members) > LARGEST_TREE:
            first = _split(rows[members])
            pending += members[~first], members[first]
        else:
            ordered.append(
                members[leaves_list(linkage(rows[members], "ward"))] if len(members) > 2 else members
            )
    return np.concatenate(ordered)


def _principal_axes(rows: Floats) -> Floats:
    sample = rows[:: 1 + len(rows) // SAMPLE]
    centred = sample - sample.mean(axis=0)
    axes: Floats = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    return axes


def _split(rows: Floats) -> NDArray[np.bool_]:
    """Steps of 2-means from the halves along the principal axis, while each side keeps a tenth."""
    first = np.zeros(len(rows), bool)
    first[np.argsort(rows @ _principal_axes(rows)[:, 0])[: len(rows) // 2]] = True
    for _ in range(3):
        one, other = rows[first].mean(axis=0), rows[~first].mean(axis=0)
        nearer = rows @ (one - other) > (one @ one - other @ other) / 2
        if not 0.1 < nearer.mean() < 0.9:
            break
        first = nearer
    return first
