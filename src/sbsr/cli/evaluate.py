"""`sbsr eval`"""

from __future__ import annotations

import math
import sys
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sbsr.cli.options import Option, index_argument, json_option, path
from sbsr.cli.terminal import counted, say, say_json, warn
from sbsr.search import Index

if TYPE_CHECKING:
    from argparse import Namespace

    from sbsr.evaluation import Evaluation, PairEvaluation
    from sbsr.search.queries import Route


def configure(option: Option) -> None:
    index_argument(option)
    # With "*", argparse would take the folders as absent wherever an option comes before them.
    folders = option(
        "queries", metavar="QUERY_FOLDER", nargs="+", type=path, help="queries, in class folders"
    )
    folders.required = False
    option("--classes", metavar="FILE.cla", type=path, help="the models' classes (default: their folders)")
    option("--pairs", metavar="FILE", type=path, help="a CSV or TSV table of queries and their wanted models")
    option("--route", choices=["full", "instant"], help="semantic: with or without the image-text model")
    option("--per-class", action="store_true", help="add a row for each class")
    option("--plot", metavar="PICTURE", type=path, help="draw the precision-recall curve")
    option("--scores", metavar="FILE.npy", type=path, help="save the scores: a row a query, a column a model")
    json_option(option)


def complaint(options: Namespace) -> str | None:
    if not options.queries and not options.pairs:
        return "give a QUERY_FOLDER or --pairs FILE"
    if options.pairs and (options.classes or options.per_class or options.plot):
        return "--pairs has no classes, so it goes with none of --classes, --per-class and --plot"
    if options.scores and options.scores.suffix.lower() != ".npy":
        return "the name after --scores must end in .npy"
    for output in filter(None, (options.scores, options.plot)):  # Before a run that may take an hour.
        if not output.parent.is_dir():
            return f"{output.parent} is not a folder"
    return None


def run(
    index: Path,
    queries: list[Path] | None,
    classes: Path | None,
    pairs: Path | None,
    route: Route | None,
    per_class: bool,
    plot: Path | None,
    scores: Path | None,
    json: bool,
) -> int:
    """Score an index on queries of known classes or models."""
    from sbsr.evaluation import Evaluation, evaluate, evaluate_pairs, plot_precision_recall

    opened, folders, progress = Index.open(index), queries or [], sys.stderr.isatty()
    result: Evaluation | PairEvaluation
    if pairs:
        result = evaluate_pairs(opened, pairs, folders, route=route, matrix=bool(scores), progress=progress)
    else:
        result = evaluate(opened, folders, classes, route=route, matrix=bool(scores), progress=progress)
    for failure in result.failures:
        warn(failure)
    if isinstance(result, Evaluation):
        _warn_of_omissions(result, classes)
    if json:
        say_json(_as_json(result))
    elif isinstance(result, Evaluation):
        _say_scores(result, per_class)
    else:
        _say_pair_scores(result)
    if scores and result.matrix:
        result.matrix.save(scores)
    if plot and isinstance(result, Evaluation):
        plot_precision_recall({f"{index.name} ({opened.info().method})": result.precision}, plot)
    return int(bool(result.failures))


def _warn_of_omissions(result: Evaluation, classes: Path | None) -> None:
    for names, what in (
        (result.unmatched, "queries not scored, since no other model has their class"),
        (result.unclassified, "indexed models not ranked, since they have no class"),
        (result.absent, f"models of {classes} not in the index"),
    ):
        if names:
            warn(f"{what}: {len(names):,} ({', '.join(names[:4])}{', ...' * (len(names) > 4)})")


def _as_json(result: Evaluation | PairEvaluation) -> dict[str, Any]:
    from sbsr.evaluation import RECALLS

    values = asdict(replace(result, matrix=None))
    if "precision" in values:
        precision = [None if math.isnan(value) else value for value in values["precision"]]
        values |= {"precision": precision, "recall": RECALLS.tolist()}
    return values | {
        "matrix": result.matrix and {"rows": result.matrix.rows, "columns": result.matrix.columns}
    }


def _say_pair_scores(result: PairEvaluation) -> None:
    left_out = f"; {len(result.failures):,} left out" if result.failures else ""
    say(f"{counted(result.queries, 'query', 'queries')} against {counted(result.models, 'model')}{left_out}")
    say("".join(f"{name:>8}" for name in ("top-1", "top-5", "top-10", "MRR")))
    say("".join(f"{value:8.3f}" for value in (result.top1, result.top5, result.top10, result.mrr)))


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
