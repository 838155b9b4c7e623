"""The `sbsr` command: a thin layer over the API."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from sbsr import host
from sbsr.cli.options import expand_wildcards
from sbsr.cli.terminal import showing_log, warn
from sbsr.errors import Error

INTERRUPTED, BROKEN_PIPE = 130, 141
"""What a shell reports for SIGINT and SIGPIPE."""
FIRST_COLLECTION = 100_000
"""New objects before Python looks for cycles: more than a query's imports make. Its own default is 700."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without `argv`, the process is taken to be the command's."""
    if argv is not None:
        return _run(argv)
    # Importing makes many objects and no garbage, and at the exit there is no need to look for any.
    gc.set_threshold(FIRST_COLLECTION)
    host.disposable.set(sys.argv[1:2] == ["query"])
    status = _run(sys.argv[1:])
    gc.freeze()
    return status


def _run(argv: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot spell is no error.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from sbsr.cli.arguments import parse  # NumPy loads here, where Ctrl-C is caught.

        options = vars(parse(argv))
        run = options.pop("run")
        with showing_log():
            status: int = run(**{name: expand_wildcards(value) for name, value in options.items()})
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
    except MemoryError:
        warn("the machine ran out of memory; free some and try again")
    except OSError as error:
        warn(f"{error.filename or 'output'}: {error.strerror or error}; check the path and the free space")
    return 1
