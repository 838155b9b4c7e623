"""The command line of the experiments."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from sbsr.cli import INTERRUPTED
from sbsr.cli.terminal import warn
from sbsr.errors import DependencyError, Error
from sbsr.evaluation import Scores, plot_precision_recall
from sbsr.methods.galif import GalifRecipe
from sbsr.research.claims import CLAIMS, claim_table
from sbsr.research.comparison import SYSTEMS, comparison_table, evaluate_system
from sbsr.research.dataset import Dataset
from sbsr.research.sweep import Axis, plot_heat_map, sweep
from sbsr.research.tables import table
from sbsr.research.trials import Trials


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        recipe = GalifRecipe().changed(**dict(options.set))
        dataset = Dataset.read(options.data, options.sketches, options.per_class)
        print(dataset, end="\n\n", flush=True)
        options.run(options, dataset, recipe)
    except (Error, OSError) as error:
        warn(error)
        return 1
    except KeyboardInterrupt:
        warn("interrupted; the same command will resume")
        return INTERRUPTED
    return 0


def _compare(options: Namespace, dataset: Dataset, recipe: GalifRecipe) -> None:
    results = {}
    for system in options.only:
        try:
            results[system] = evaluate_system(system, dataset, recipe, options.work, sys.stderr.isatty())
        except DependencyError as error:
            warn(f"{system} is left out: {error}")
    print(text := comparison_table(results))
    (options.work / "comparison.md").write_text(f"{dataset}\n\n{text}", encoding="utf-8")
    curves = {system: result.precision for system, result in results.items()}
    plot_precision_recall(curves, options.work / "precision-recall.png")


def _claims(options: Namespace, dataset: Dataset, recipe: GalifRecipe) -> None:
    trials = Trials(dataset, options.work)
    for name in options.only:
        print(claim_table(name, trials, recipe), flush=True)


def _sweep(options: Namespace, dataset: Dataset, recipe: GalifRecipe) -> None:
    rows, columns, measure = options.rows, options.columns, options.measure
    scores = sweep(Trials(dataset, options.work), recipe, rows, columns, measure, sys.stderr.isatty())
    header = [rows.setting, *(f"{columns.setting}={value}" for value in columns.values)]
    print(
        table(header, ([str(value), *row] for value, row in zip(rows.values, scores.tolist(), strict=True)))
    )
    path = options.work / f"{rows.setting}-{columns.setting}.png"
    plot_heat_map(scores, rows, columns, f"{measure}: {dataset}", path)


def _parser() -> ArgumentParser:
    shared = ArgumentParser(add_help=False)
    option = shared.add_argument
    option("data", type=Path, help="the folder of benchmark data")
    option("work", type=Path, help="a folder for the plots, and for saved work that later runs reuse")
    option("--sketches", default="validation", metavar="SPLIT", help="a folder under DATA/sketches")
    option("--per-class", type=int, metavar="N", help="use up to N models of each class")
    option("--set", type=_setting, nargs="+", default=[], metavar="NAME=VALUE", help="change the recipe")

    parser = ArgumentParser(
        prog="python -m sbsr.research", description="The experiments of Eitz et al. 2012."
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("compare", parents=[shared], help="the table and plot of every system")
    command.add_argument("--only", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    command.set_defaults(run=_compare)
    command = commands.add_parser("claims", parents=[shared], help="a table for each of the paper's findings")
    command.add_argument("--only", nargs="+", choices=CLAIMS, default=CLAIMS)
    command.set_defaults(run=_claims)
    command = commands.add_parser("sweep", parents=[shared], help="the heat map of two settings")
    for axis in ("rows", "columns"):
        command.add_argument(axis, type=_axis, help="NAME=VALUE,VALUE,...")
    command.add_argument("--measure", choices=[field.name for field in fields(Scores)], default="nn")
    command.set_defaults(run=_sweep)
    return parser


def _axis(text: str) -> Axis:
    name, equals, values = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} has no value; write it like cells=4")
    return Axis(name, [_value(value) for value in values.split(",")])


def _setting(text: str) -> tuple[str, Any]:
    name, values = _axis(text)
    if len(values) > 1:
        raise ArgumentTypeError(f"{text!r} has several values; give one")
    return name, values[0]


def _value(text: str) -> int | float | str:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text


if __name__ == "__main__":
    sys.exit(main())
