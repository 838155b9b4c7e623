"""The arrays that a method reads: from the package, or from an index, which may be damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sbsr.errors import StoreError
from sbsr.methods.contract import Arrays


@contextmanager
def checking(what: str) -> Iterator[None]:
    """Report missing or ill-fitting values as a damaged index."""
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
        raise StoreError(f"the index's {what} are damaged ({error!r}); index the models again") from error


def array(arrays: Arrays, name: str, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    found = arrays[name]
    if found.dtype != dtype or found.shape != shape:
        raise ValueError(f"{name} is {found.dtype} {found.shape}")
    return found


def shipped_arrays(name: str) -> dict[str, NDArray[Any]]:
    with (files("sbsr") / "assets" / f"{name}.npz").open("rb") as file:
        return dict(np.load(file))
