from typing import Any

import numpy as np
from numpy.typing import NDArray

type _Doubles = NDArray[np.float64]
type _Indices = NDArray[np.int32]

def split(
    vertices: NDArray[np.floating[Any]], faces: NDArray[np.integer[Any]], /
) -> tuple[_Doubles, _Indices, _Doubles, _Indices, _Doubles]: ...
def sample(
    points: _Doubles,
    corners: _Indices,
    areas: _Doubles,
    labels: _Indices,
    chosen: NDArray[np.bool_],
    total: float,
    count: int,
    /,
) -> tuple[_Doubles, _Doubles]: ...
def slice(
    points: _Doubles, corners: _Indices, labels: _Indices, frame: _Doubles, heights: _Doubles, limit: int, /
) -> tuple[_Doubles, _Indices]: ...
def adjacency(points: _Doubles, corners: _Indices, sine: float, /) -> _Indices: ...
def components(first: _Indices, second: _Indices, count: int, /) -> _Indices: ...
