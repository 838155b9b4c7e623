"""`sbsr eval`"""

from __future__ import annotations

import math
import sys
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING

from sbsr.cli.options import Option, index_argument, json_option, path
from sbsr.cli.terminal import counted, say, say_json, warn
from sbsr.search import Index

if TYPE_CHECKING:
    from sbsr.evaluation import Evaluation


def configure(option: Option) -> None:
    index_argument(option)
    option("queries", metavar="QUERY_FOLDER", type=path, help="queries in folders named for their classes")
    option("--classes", metavar="FILE.cla", type=path, help="the models' classes (default: their folders)")
    option("--per-class", action="store_true", help="add a row for each class")
    option("--plot", metavar="PICTURE", type=path, help="draw the precision-recall curve")
    json_option(option)


def run(
    index: Path, queries: Path, classes: Path | None, per_class: bool, json: bool, plot: Path | None
) -> int:
    """Score an index on queries of known classes."""
    from sbsr.evaluation import RECALLS, evaluate, plot_precision_recall

    opened = Index.open(index)
    result = evaluate(opened, queries, classes, progress=sys.stderr.isatty())
    for failure in result.failures:
        warn(failure)
    for names, what in (
        (result.unmatched, "queries not scored, since no other model has their class"),
        (result.unclassified, "indexed models not ranked, since they have no class"),
        (result.absent, f"models of {classes} not in the index"),
    ):
        if names:
            warn(f"{what}: {len(names):,} ({', '.join(names[:4])}{', ...' * (len(names) > 4)})")
    if json:
        precision = [None if math.isnan(value) else value for value in result.precision]
        say_json(asdict(result) | {"precision": precision, "recall": RECALLS.tolist()})
    else:
        _say_scores(result, per_class)
    if plot:
        plot_precision_recall({f"{index.name} ({opened.info().method})": result.precision}, plot)
    return int(bool(result.failures))


def _say_scores(result: Evaluation, per_class: bool) -> None:
    rows = [(name, row.queries, row.scores) for name, row in result.classes.items() if per_class]
    rows += [
        ("mean of classes", result.queries, result.macro),
        ("all queries", result.queries, result.scores),
    ]
    width = max(len(name) for name, _, _ in rows)
    left_out = len(result.unmatched) + len(result.failures)
    say(
        f"{counted(result.queries, 'query', 'queries')} in {counted(len(result.classes), 'class', 'classes')}"
        f" against {counted(result.models, 'model')}" + (f"; {left_out:,} left out" if left_out else "")
    )
    say(f"{'':{width}}  queries" + "".join(f"{name:>7}" for name in ("NN", "FT", "ST", "E", "DCG", "mAP")))
    for name, queries, scores in rows:
        say(f"{name:{width}}  {queries:7}" + "".join(f"{value:7.3f}" for value in astuple(scores)))
