"""What a host and its worker send each other, over the worker's standard input and output.

The worker first prints a greeting. After that each message is a length and a pickle.
"""

import pickle
import sys
from io import FileIO
from typing import Any, Literal, NamedTuple

from sbsr import __version__

GREETING = "sbsr {} worker on Python {}.{}, process ".format(__version__, *sys.version_info)
"""The start of a line that ends with the worker's process id."""
IDLE_SECONDS = 60.0
"""A worker waits this long for a person's next query, and then ends to free its memory."""


class Request(NamedTuple):
    """Calls and values stay pickled here, so that one which will not load costs no worker."""

    call: bytes
    """A generator function, its arguments, and whether the broadcast value goes before them."""
    broadcast: bytes | None
    """A value to replace the one that the worker holds."""
    time_limit: float
    log_level: int


type Kind = Literal["started", "item", "end", "error", "log", "call"]
"""Of a worker's message. "call" asks the host to run a function, and is answered with "item" or "error"."""


def send(pipe: FileIO, message: Request | tuple[Kind, Any]) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    left = memoryview(len(data).to_bytes(8) + data)
    while left:
        left = left[pipe.write(left) :]


def receive(pipe: FileIO) -> bytearray:
    """The next message's pickle. Raises EOFError if the other side has gone."""
    return _read(pipe, int.from_bytes(_read(pipe, 8)))


def _read(pipe: FileIO, size: int) -> bytearray:
    data = bytearray(size)
    left = memoryview(data)
    while left:
        if not (count := pipe.readinto(left)):
            raise EOFError
        left = left[count:]
    return data
