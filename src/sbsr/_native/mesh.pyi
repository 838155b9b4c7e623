from typing import Any

import numpy as np
from numpy.typing import NDArray

def simplify(
    vertices: NDArray[np.floating[Any]], faces: NDArray[np.int32], cells: int, pixel: float, /
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]: ...
