"""Dividing work between the host, which is the program that imported sbsr, and its worker processes."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

disposable = ContextVar("disposable", default=False)
"""Whether the host ends after this thread's query, and so has nothing to lose in a crash."""
relay: Callable[[Callable[..., Any], tuple[Any, ...]], Any] | None = None
"""Set in a worker: it has the host call a function with some arguments."""


def call_in_host(function: Callable[..., T], *args: object) -> T:
    """`function(*args)` in the host, from a worker or from the host itself. For what must exist only once."""
    result: T = relay(function, args) if relay else function(*args)
    return result
