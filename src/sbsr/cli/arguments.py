"""The six commands and their options."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

import sbsr
from sbsr.cli import commands
from sbsr.cli.terminal import legible
from sbsr.methods import DEFAULT_METHOD, METHODS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"sbsr: {legible(message)}; see '{self.prog} --help'\n")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """The options of a command, and as `run` the function that takes them."""
    parser = _Parser(prog="sbsr", description="Find 3D models from a sketch.", epilog="Start with: sbsr demo")
    parser.add_argument("--version", action="version", version=f"sbsr {sbsr.__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, run: Callable[..., int]) -> Callable[..., argparse.Action]:
        subparser = subparsers.add_parser(name, help=run.__doc__, description=run.__doc__)
        subparser.set_defaults(run=run)
        if name != "demo":
            subparser.add_argument("index", metavar="INDEX", type=_path, help="the index: a folder")
        if name in ("query", "eval", "info"):
            subparser.add_argument("--json", action="store_true", help="print JSON")
        return subparser.add_argument

    option = command("demo", commands.run_demo)
    option("folder", metavar="FOLDER", nargs="?", type=_path, default="sbsr-demo", help="default: sbsr-demo")

    option = command("index", commands.run_index)
    option("paths", metavar="PATH", nargs="+", type=_path, help="a folder, a mesh, a zip or a 3D sketch")
    option("--method", choices=METHODS, help=f"for a new index (default: {DEFAULT_METHOD})")
    option("--scheduler", metavar="ADDRESS", help="index on the Dask cluster at tcp://HOST:PORT")

    option = command("query", commands.run_query)
    kinds = "a picture, an SVG, a 3D sketch or a mesh; none is needed with --text"
    # With nargs="*", argparse would refuse queries that follow an option.
    option("queries", metavar="QUERY", nargs="+", default=[], type=_path, help=kinds).required = False
    option("--text", help="semantic: the kind of thing, in words; alone or with each query")
    option("--photo", action="store_true", help="semantic: the pictures show real objects (default: guess)")
    option("--route", choices=["full", "instant"], help="semantic: with or without the image-text model")
    option("-k", metavar="N", type=_whole(1, 10**9), default=10, help="hits for each query (default: 10)")
    option("--folder", type=_path, help="return only models under this folder")
    option("--sheet", metavar="PICTURE", type=_path, help="draw each query beside its hits")
    option("--save-sketch", metavar="PICTURE", type=_path, help="save the drawing as it was cleaned")

    option = command("eval", commands.run_eval)
    option("queries", metavar="QUERY_FOLDER", type=_path, help="queries in folders named for their classes")
    option("--classes", metavar="FILE.cla", type=_path, help="the models' classes (default: their folders)")
    option("--per-class", action="store_true", help="add a row for each class")
    option("--plot", metavar="PICTURE", type=_path, help="draw the precision-recall curve")

    command("info", commands.run_info)

    option = command("serve", commands.run_serve)
    option(
        "--port", metavar="N", type=_whole(0, 65535), default=8765, help="default: 8765; 0 picks a free one"
    )
    option("--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a token")
    option("--kinect", action="store_true", help="let the 3D board use this computer's Kinect v2")

    options = parser.parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    if options.run is commands.run_query and not options.queries and not options.text:
        subparsers.choices["query"].error("give a QUERY, --text, or both")
    return options


def _path(text: str) -> Path:
    if not text:  # An unset shell variable, which Path would take for the current folder.
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text)


def _whole(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high:,}")
        return int(text)

    return number
