"""The paper's findings on its parameters, each as a series of changes to one recipe."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sbsr.features.weighting import WEIGHTINGS
from sbsr.methods.galif import GalifRecipe
from sbsr.render.styles import STYLES
from sbsr.research.tables import table
from sbsr.research.trials import Trial, Trials

CLAIMS: dict[str, list[dict[str, Any]]] = {
    "lines": [{"lines": style} for style in STYLES],
    "views": [{"views": count} for count in (7, 22, 52, 102, 202)],
    "best-views": [{"views": 7}, {"views": 22}, {"views": 102, "selection": "best"}],
    "words": [{"words": count} for count in (100, 250, 1000, 2500, 5000)],
    "orientations": [{"orientations": count} for count in (1, 2, 4, 8, 16)],
    "cells": [{"cells": count} for count in (1, 2, 4, 8)],
    "weighting": [{"weighting": name} for name in WEIGHTINGS],
    "partial": [{"ink_kept": share} for share in (1.0, 0.75, 0.5)],
}


def claim_table(name: str, trials: Trials, recipe: GalifRecipe) -> str:
    header = ["setting", "views kept", "NN", "FT", "mAP", "change in mAP"]
    return table(header, _rows(CLAIMS[name], trials, recipe))


def _rows(series: list[dict[str, Any]], trials: Trials, recipe: GalifRecipe) -> Iterator[list[object]]:
    for changes in series:
        settings = dict(changes)
        ink_kept = settings.pop("ink_kept", 1.0)
        trial = trials.run(recipe.changed(**settings), ink_kept)
        scores, label = trial.scores, ", ".join(f"{name}={value}" for name, value in changes.items())
        yield [
            label,
            f"{trial.views:.3g}",
            scores.nn,
            scores.ft,
            scores.map,
            _change(trial, trials.run(recipe)),
        ]


def _change(trial: Trial, base: Trial) -> str:
    """With its standard error, from the differences sketch by sketch."""
    changes = (trial.measures - base.measures)[:, -1]
    return f"{changes.mean():+.3f} ± {changes.std() / np.sqrt(len(changes)):.3f}" if changes.any() else ""
