"""The parameter search of section 6.1: two settings over a grid, with the others fixed."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.methods.galif import GalifRecipe
from sbsr.research.trials import Trials


class Axis(NamedTuple):
    setting: str
    values: Sequence[Any]


def sweep(
    trials: Trials,
    recipe: GalifRecipe,
    rows: Axis,
    columns: Axis,
    measure: str = "nn",
    progress: bool = False,
) -> NDArray[np.float64]:
    """A field of `Scores` for each pair of values. Every recipe is checked before the first is tried."""
    from tqdm import tqdm

    if rows.setting == columns.setting:
        raise UsageError(f"both axes vary {rows.setting}; give two different settings")
    recipes = [
        recipe.changed(**{rows.setting: row, columns.setting: column})
        for row, column in product(rows.values, columns.values)
    ]
    scores = [
        getattr(trials.run(one).scores, measure) for one in tqdm(recipes, unit="trial", disable=not progress)
    ]
    return np.reshape(scores, (len(rows.values), len(columns.values)))


def plot_heat_map(scores: NDArray[np.float64], rows: Axis, columns: Axis, title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(scores, aspect="auto", origin="lower"))
    for (row, column), score in np.ndenumerate(scores):
        colour = "black" if score > (scores.min() + scores.max()) / 2 else "white"
        axes.text(column, row, f"{score:.3f}", color=colour, ha="center", va="center")
    axes.set_yticks(range(len(rows.values)), map(str, rows.values))
    axes.set_xticks(range(len(columns.values)), map(str, columns.values))
    axes.set(ylabel=rows.setting, xlabel=columns.setting, title=title)
    figure.savefig(path)
