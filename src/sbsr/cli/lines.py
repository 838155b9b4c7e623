"""Lines of text that several commands print."""

from pathlib import Path

from sbsr.cli.terminal import say, warn
from sbsr.search import Hit, Index


def say_hits(hits: list[Hit]) -> None:
    for rank, hit in enumerate(hits, 1):
        member = f"  [{hit.member}]" if hit.member else ""
        say(f"{rank:3}  {hit.score:6.3f}  {hit.path or hit.id}{member}")


def warn_if_outdated(path: Path, index: Index) -> None:
    if why := index.info().outdated:
        warn(f"{path}: `sbsr index INDEX --rebuild` would search better: {why}")
