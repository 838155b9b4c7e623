"""The recipes and arrays that a method reads: from the package, or from an index, which may be damaged."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from importlib.resources import files
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sbsr.errors import StoreError

type Arrays = Mapping[str, NDArray[Any]]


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


def parse_recipe[T](recipe: type[T], values: Any) -> T:
    """A dataclass of numbers, strings, tuples and dataclasses from JSON values.

    Every field must be there, so that a new default can never change what an old index means.
    """
    parsed: T = _parse(recipe, values)
    return parsed


def shipped_arrays(name: str) -> dict[str, NDArray[Any]]:
    with (files("sbsr") / "assets" / f"{name}.npz").open("rb") as file:
        return dict(np.load(file))


def _parse(kind: Any, value: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{field.name: _parse(field.type, value[field.name]) for field in fields(kind)})
    if get_origin(kind) is tuple:
        return tuple(_parse(get_args(kind)[0], item) for item in value)
    if type(value) not in ((int, float) if kind is float else (kind,)):
        raise TypeError(f"{value!r} is no {kind.__name__}")
    if kind is float and not math.isfinite(value):
        raise ValueError(f"{value!r} is not finite")
    return kind(value)
