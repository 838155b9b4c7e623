"""`sbsr remove`"""

import argparse
from pathlib import Path

from sbsr.cli.options import Option, index_argument, path
from sbsr.cli.terminal import counted, say, warn
from sbsr.errors import UsageError
from sbsr.search import Index


def configure(option: Option) -> None:
    index_argument(option)
    option("ids", metavar="ID", nargs="*", help="a model's id, as `sbsr list --json` shows it")
    option("--folder", metavar="F", type=path, action="append", help="the models under this folder")
    option("--missing", action="store_true", help="the models whose files are missing")


def complaint(options: argparse.Namespace) -> str | None:
    return None if options.ids or options.folder or options.missing else "give ids, --folder or --missing"


def run(index: Path, ids: list[str], folder: list[Path] | None, missing: bool) -> int:
    """Drop models from an index. Their files are not touched."""
    opened = Index.open(index)
    roots = opened.roots()
    removed = opened.remove(ids or None, folder=folder, missing=missing)
    left = opened.roots()
    if folder and not (removed or missing or left != roots):
        raise UsageError(f"{folder[0]}: the index has no models there; `sbsr list` shows what it has")
    say(f"{index}: {counted(len(opened), 'model')} ({len(removed):,} removed)")
    files = (model.path for model in removed if model.path and not model.missing)
    if any(not left.keys().isdisjoint(file.parents) for file in files):
        warn("the next scan will add them again; `sbsr index --exclude PATTERN` keeps files out")
    return 0
