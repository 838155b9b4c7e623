"""Lines of text that several commands print."""

from pathlib import Path

from sbsr.cli.terminal import counted, say, warn
from sbsr.search import Hit, Index, Model


def model_line(model: Model) -> str:
    """Its path and member, and in brackets what else is known."""
    copies = counted(len(model.copies), "copy", "copies") if model.copies else ""
    notes = ", ".join(filter(None, [model.size_label, copies, *model.tags, "missing" * model.missing]))
    return (
        f"{model.path or model.id}"
        + f"  [{model.member}]" * bool(model.member)
        + f"  ({notes})" * bool(notes)
    )


def say_hits(hits: list[Hit]) -> None:
    for rank, hit in enumerate(hits, 1):
        say(f"{rank:3}  {hit.score:6.3f}  {model_line(hit)}")


def warn_if_outdated(path: Path, index: Index) -> None:
    if why := index.info().outdated:
        warn(f"{path}: `sbsr index INDEX --rebuild` would search better: {why}")
