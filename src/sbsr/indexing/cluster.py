"""Indexing on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib import import_module

from sbsr.errors import DependencyError, UsageError

CONNECT_SECONDS = 10


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """Connect to the scheduler at `address`. Its workers need sbsr, and the models at the same paths."""
    try:
        distributed = import_module("distributed")
    except ImportError as error:
        raise DependencyError('a cluster needs Dask; in a clone of sbsr, pip install ".[dask]"') from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{address}: no Dask scheduler answers; start one, and give its address as tcp://HOST:PORT"
        ) from error
    with client:
        yield client.get_executor(pure=False)  # Not pure: a task's result depends on the files.
