"""Perceptually best views (Eitz et al. 2012, section 4.2): three measures of each view, rated by an SVM."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.render.depth import DepthMap, depth_maps
from sbsr.render.lines import SILHOUETTE, trace
from sbsr.render.surface import Surface

Floats = NDArray[np.float64]
SIZE = 96
"""Of the depth maps that are measured."""
DEPTH_BINS = 16


def measures(views: Iterable[DepthMap]) -> Floats:
    """For each view of one model: silhouette length, projected area and depth smoothness.

    Each is a share of its largest value among the views, so that a sword is rated as a house is.
    """
    rows = np.array([_measure(view) for view in views])
    shares: Floats = rows / np.maximum(rows.max(axis=0), 1e-12)
    return shares


def _measure(view: DepthMap) -> tuple[ArrayLike, ...]:
    ink, depths = trace(view, crease_degrees=180), view.depth[view.depth < 1]
    # Secord et al.'s depth distribution: one minus the chance that two pixels lie equally deep.
    shares = np.bincount((depths * DEPTH_BINS).astype(np.intp)) / max(len(depths), 1)
    return (
        ink[ink[:, 3] == SILHOUETTE, 2].sum() / view.scale,
        len(depths) / view.scale**2,
        1 - shares @ shares,
    )


def probabilities(rows: Floats, svm: Mapping[str, NDArray[Any]]) -> Floats:
    """That each view is a best one: an RBF machine's decision value, through Platt's sigmoid.

    The measures' scaling and gamma are folded into `svm_scale`, and the sigmoid's slope into the weights.
    """
    squares = np.square((rows[:, None] - svm["svm_vectors"]) * svm["svm_scale"]).sum(axis=2)
    probability: Floats = 1 / (1 + np.exp(-(np.exp(-squares) @ svm["svm_weights"] + svm["svm_bias"])))
    return probability


def peaks(directions: Floats, scores: Floats) -> NDArray[np.intp]:
    """The local maxima above 0.5 over the sphere's triangulation, best first. The highest is always one."""
    from scipy.spatial import ConvexHull

    triangles = ConvexHull(directions).simplices
    around = np.zeros(len(scores))
    np.maximum.at(around, triangles, scores[triangles].max(axis=1, keepdims=True))
    found = np.flatnonzero((scores >= around) & (scores > 0.5) | (scores == scores.max()))
    return found[np.argsort(-scores[found], kind="stable")]


def best_views(surface: Surface, cameras: Floats, svm: Mapping[str, NDArray[Any]]) -> NDArray[np.intp]:
    """Which of some evenly spread cameras people are likely to draw from, the likeliest first."""
    return peaks(cameras[:, 2], probabilities(measures(depth_maps(surface, cameras, SIZE)), svm))
