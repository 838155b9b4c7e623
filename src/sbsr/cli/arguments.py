"""The parser. A command is a module with `configure` and `run`, whose docstring is its help."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

import sbsr
from sbsr.cli import demo, duplicates, evaluate, index, info, listing, query, remove, serve
from sbsr.cli.terminal import legible

COMMANDS = {
    "demo": demo,
    "index": index,
    "query": query,
    "list": listing,
    "duplicates": duplicates,
    "remove": remove,
    "eval": evaluate,
    "info": info,
    "serve": serve,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"sbsr: {legible(message)}; see '{self.prog} --help'\n")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """The options of a command, and as `run` the function that takes them."""
    parser = _Parser(prog="sbsr", description="Find 3D models from a sketch.", epilog="Start with: sbsr demo")
    parser.add_argument("--version", action="version", version=f"sbsr {sbsr.__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True, dest="command")
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.run.__doc__, description=command.run.__doc__)
        command.configure(subparser.add_argument)
    options = parser.parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    name = vars(options).pop("command")
    # A command may also have `complaint(options)`, for arguments that make no sense together.
    if complaint := getattr(COMMANDS[name], "complaint", lambda _: None)(options):
        subparsers.choices[name].error(complaint)
    options.run = COMMANDS[name].run
    return options
