"""The options that choose among models, for `query` and `list`."""

import argparse
import re
from typing import Any

from sbsr.cli.options import Option, path

_NUMBER = r"\s*(\d+\.?\d*|\.\d+)?\s*(?:mm)?\s*"
NEAR = 0.1
"""A size given as one number may be off by this share, as a remembered one is."""


def filter_options(option: Option) -> None:
    size = "the longest side in mm: 30-60, 30- or 0-60; 45 means within 10%%"
    option("--size", metavar="LOW-HIGH", type=_size, help=size)
    option("--fits", metavar="AxBxC", type=_box, help="a box that the model fits in, as 220x220x250")
    option("--tag", dest="tags", metavar="TAG", action="append", help="a tag that it has; may be repeated")
    folder = "a folder on the disk, or one that ids show; may be repeated"
    option("--folder", type=path, action="append", help=folder)
    copies = "fold copies into one (default, but not with --json)"
    option("--group", action=argparse.BooleanOptionalAction, help=copies)


def filters_of(options: dict[str, Any], json: bool) -> dict[str, Any]:
    """Those options as arguments of `Index.search` and `Index.models`."""
    return options | {"group": not json if options["group"] is None else options["group"]}


def _size(text: str) -> tuple[float | None, float | None]:
    if (one := re.fullmatch(_NUMBER, text)) and one[1]:
        return float(one[1]) * (1 - NEAR), float(one[1]) * (1 + NEAR)
    if (ends := re.fullmatch(f"{_NUMBER}[-\u2013]{_NUMBER}", text)) and any(ends.groups()):
        low, high = (float(end) if end else None for end in ends.groups())
        if low is None or high is None or low <= high:
            return low, high
    raise argparse.ArgumentTypeError(f"{text!r} is not a range of millimetres, such as 30-60")


def _box(text: str) -> tuple[float, ...]:
    sides = re.fullmatch("[xX*\u00d7]".join([_NUMBER] * 3), text)
    if not sides or not all(side and float(side) for side in sides.groups()):
        raise argparse.ArgumentTypeError(f"{text!r} is not three sides in millimetres, such as 220x220x250")
    return tuple(map(float, sides.groups()))
