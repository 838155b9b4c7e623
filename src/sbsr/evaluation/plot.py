"""The precision-recall plot."""

import os
from collections.abc import Mapping

from numpy.typing import ArrayLike

from sbsr.errors import UsageError
from sbsr.evaluation.metrics import RECALLS


def plot_precision_recall(curves: Mapping[str, ArrayLike], path: str | os.PathLike[str]) -> None:
    """Draw labelled curves of precision at `RECALLS`, in the format that the suffix of `path` names."""
    from matplotlib.figure import Figure  # Not pyplot, which would choose a back end for the whole process.

    figure = Figure(figsize=(6, 5), dpi=150, layout="constrained")
    axes = figure.subplots()
    lines = [
        axes.plot(RECALLS, curve, marker="o", markersize=3, clip_on=False)[0] for curve in curves.values()
    ]
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Recall", ylabel="Precision")
    axes.grid(alpha=0.3)
    # No font has the surrogates that stand for a file name's undecodable bytes.
    labels = [label.encode(errors="backslashreplace").decode() for label in curves]
    for text in figure.legend(
        lines, labels, frameon=False, loc="outside lower center", ncols=min(3, len(lines))
    ).get_texts():
        text.set_parse_math(False)
    try:
        figure.savefig(path)
    except ValueError as error:
        raise UsageError(f"{path}: not a format for a plot; end the name in .png, .svg or .pdf") from error
