"""The host, which is the program that imported sbsr: what runs in it and not in a worker, and its forks."""

import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

disposable = ContextVar("disposable", default=False)
"""Whether the host ends after this thread's query, and so has nothing to lose in a crash."""
relay: Callable[[Callable[..., Any], tuple[Any, ...]], Any] | None = None
"""Set in a worker: it has the host call a function with some arguments."""


def call_in_host[T](function: Callable[..., T], *args: object) -> T:
    """`function(*args)` in the host, from a worker or from the host itself. For what must exist only once."""
    result: T = relay(function, args) if relay else function(*args)
    return result


def forget_unfinished_imports() -> None:
    """In the child of a fork, let the imports that the parent's other threads had begun start again.

    sbsr loads its parts late, so a first scan is likely to be in one. Python leaves such a module locked, and
    the child would wait for it for ever. Having the fork wait instead would unbalance the fork handlers of
    the modules that load meanwhile. Python has no public way to reach these locks.
    """
    locks = getattr(sys.modules.get("_frozen_importlib"), "_module_locks", {})
    for name, reference in list(locks.items()):
        if getattr(reference(), "owner", None) not in (None, threading.get_ident()):
            del locks[name]
            if getattr(getattr(sys.modules.get(name), "__spec__", None), "_initializing", False):
                del sys.modules[name]
