"""Options and types of argument that several commands share."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

type Option = Callable[..., argparse.Action]
"""A parser's `add_argument`."""


def index_argument(option: Option) -> None:
    option("index", metavar="INDEX", type=path, help="the index: a folder")


def json_option(option: Option) -> None:
    option("--json", action="store_true", help="print JSON")


def path(text: str) -> Path:
    if not text:  # An unset shell variable, which Path would take for the current folder.
        raise argparse.ArgumentTypeError("the path is empty")
    # cmd.exe and PowerShell leave `~` to the program, and so does every shell after `--option=`.
    return Path(text if os.path.lexists(text) else os.path.expanduser(text))  # noqa: PTH111


def expand_wildcards(value: object) -> object:
    """Do for a list of paths what Windows's shells leave to the program. Other values stay as they are."""
    if sys.platform != "win32" or not isinstance(value, list):
        return value
    return [match for item in value for match in (_matches(item) if isinstance(item, Path) else [item])]


def _matches(pattern: Path) -> list[Path]:
    """Brackets are common in names, and no wildcard on Windows. A pattern without a match stays."""
    from glob import glob

    found = glob(str(pattern).replace("[", "[[]"), recursive=True) if {*"*?"} & {*str(pattern)} else []  # noqa: PTH207
    return sorted(map(Path, found)) or [pattern]


def whole(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high:,}")
        return int(text)

    return number
