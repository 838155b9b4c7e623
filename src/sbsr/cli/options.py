"""Options and types of argument that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

Option: TypeAlias = Callable[..., argparse.Action]
"""A parser's `add_argument`."""


def index_argument(option: Option) -> None:
    option("index", metavar="INDEX", type=path, help="the index: a folder")


def json_option(option: Option) -> None:
    option("--json", action="store_true", help="print JSON")


def path(text: str) -> Path:
    if not text:  # An unset shell variable, which Path would take for the current folder.
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text)


def whole(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high:,}")
        return int(text)

    return number
