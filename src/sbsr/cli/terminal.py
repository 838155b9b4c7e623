"""Printing. Results go to standard output, and all else to standard error."""

import json
import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def legible(text: object) -> str:
    """Text on one line, with escapes for whatever would steer a terminal and for undecodable bytes."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(line: object = "") -> None:
    print(legible(line))


def say_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        say(f"{name:{width}}  {value}")


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=os.fspath, allow_nan=False))


def warn(message: object) -> None:
    print(f"sbsr: {legible(message)}", file=sys.stderr)


@contextmanager
def showing_log() -> Iterator[None]:
    """Print the library's warnings as the command's own."""
    handler = _Warnings(logging.WARNING)
    logging.getLogger("sbsr").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("sbsr").removeHandler(handler)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def quoted(path: os.PathLike[str]) -> str:
    """A path as this system's shells take it, for a command that the user may copy."""
    text = os.fspath(path)
    if sys.platform == "win32":
        return text if re.fullmatch(r"[\w.:\\/-]+", text) else f'"{text}"'
    import shlex

    return shlex.quote(text)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
