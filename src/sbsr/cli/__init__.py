"""The `sbsr` command: a thin layer over the API."""

import io
import os
import sys
from collections.abc import Sequence

from sbsr.cli.terminal import warn
from sbsr.errors import Error

INTERRUPTED, BROKEN_PIPE = 130, 141
"""What a shell reports for SIGINT and SIGPIPE."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot spell is no error.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from sbsr.cli.arguments import parse  # NumPy loads here, where Ctrl-C is caught.

        options = vars(parse(argv))
        status: int = options.pop("run")(**options)
        sys.stdout.flush()
        return status
    except Error as error:
        warn(error)
    except KeyboardInterrupt:
        warn("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit.
        return BROKEN_PIPE
    except OSError as error:
        warn(f"{error.filename or 'output'}: {error.strerror or error}; check the path and the free space")
    return 1
