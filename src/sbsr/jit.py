"""Numba, for array kernels off the 2D query path."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def jit[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]:
    """`numba.njit` without the GIL. The compiled code is kept if there is anywhere to write it."""

    def decorate(function: F) -> Any:
        kernel: Any = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # Both the install and the home folder are read-only.
            kernel.enable_caching()
        return kernel

    return decorate
