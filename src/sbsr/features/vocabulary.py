"""Visual words: the nearest one to each feature, and their weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.packing import pack_weights, unpack_weights
from sbsr.render.alignment import aligned

CODE, CENTRE_CODE, GROUP = 32, 16, 16
"""As in kernels.hpp."""
MARGIN = 0.015
"""Words within this of the best, in half the squared distance on the principal components, are measured."""
FULL_REACH = 9.0
"""Gave the same word as searching every group, for each of 500,000 features of sketches."""
NEVER = -(2**30)
"""The bias of padding."""

Coded = tuple[NDArray[np.int8], NDArray[np.int32], int]
"""Packed weights, their biases, and the margin within which a score counts as close to the best."""


class Vocabulary:
    """Finds nearest words, from the arrays that `compile_words` makes."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], reach: float = FULL_REACH) -> None:
        """Words are searched in groups: those whose centre's squared distance is within `reach` squared radii
        of the nearest centre's."""
        self.size = len(arrays["words"])
        self.kernel = kernels.Quantiser(
            aligned(arrays["words"]), aligned(arrays["basis"]), *_grouped(arrays, reach)
        )

    def nearest(self, features: NDArray[np.float32]) -> NDArray[np.int32]:
        words = np.empty(len(features), np.int32)
        self.kernel.quantise(features, words)
        return words

    def counts(self, features: NDArray[np.float32]) -> NDArray[np.intp]:
        return np.bincount(self.nearest(features), minlength=self.size)


@np.errstate(all="ignore")  # Damaged tables give wrong words, and nothing worse.
def _grouped(arrays: Mapping[str, NDArray[Any]], reach: float) -> tuple[Coded, Coded, NDArray[np.int32]]:
    """The tables of the groups' centres and of their members, and the word that each member is."""
    words, axes, count = arrays["words"], arrays["basis"][:-1], len(arrays["words"])
    weights, bias = unpack_weights(arrays["packed"])[:count].astype(np.float32), arrays["bias"][:count]
    if not 0 < count == len(weights) == len(bias):
        raise ValueError("the tables do not fit the words")
    gain = np.maximum(np.sqrt(np.vecdot(axes.T, axes.T)), np.float32(1e-9))
    points = weights * gain  # The words' principal components, times the unit of a score.
    first = (words - words.mean(axis=0)) @ axes[:, 0] / gain[0]
    unit = np.sqrt(points[:, 0] @ points[:, 0] / max(first @ first, 1e-20)) or 1
    order = np.empty(count, np.int32)
    kernels.group_points(points, order)
    ids = np.pad(order, (0, -count % GROUP), "edge")

    members = points[ids].reshape(-1, GROUP, CODE)
    means = members.mean(axis=1)
    radii = np.square(members - means[:, None]).sum(axis=(1, 2)) / (2 * GROUP * unit)  # Squared, as scores.
    centre_bias = (bias + 64 * weights.sum(axis=1))[ids].reshape(-1, GROUP).mean(axis=1) + radii
    centre_bias += np.square(means[:, CENTRE_CODE:]).sum(axis=1) / (2 * unit)
    centres = np.rint(means / gain) * (np.arange(CODE) < CENTRE_CODE)
    centre_bias -= 64 * centres.sum(axis=1)
    margin, padding = arrays["margin"].item(), -len(centres) % GROUP
    coded_centres = (
        pack_weights(np.pad(centres, ((0, padding), (0, 0)))),
        aligned(np.pad(centre_bias.astype(np.int32), (0, padding), constant_values=NEVER)),
        int(np.clip(np.nan_to_num(reach * radii.mean() + margin), 1, -NEVER // 2)),
    )
    return coded_centres, (pack_weights(weights[ids]), aligned(bias[ids]), margin), ids


def compile_words(words: NDArray[np.floating[Any]]) -> dict[str, NDArray[Any]]:
    """The words (count, length) with the 8-bit tables that shortlist them.

    About the words' mean, the nearest word w to a feature f has the largest f.w - |w|^2 / 2. The tables
    give that sum over the 32 principal components, with f coded as 64 + gain * component.
    """
    mean = words.mean(axis=0, dtype=np.float64)
    centred = words - mean
    axes = np.zeros((words.shape[1], CODE))
    principal = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :CODE]
    axes[:, : principal.shape[1]] = principal
    components = centred @ axes
    # Features spread a little wider than the words, which are their means.
    gain = 63 / (1.1 * np.abs(components).max(axis=0) + 0.1)
    unit = 127 / max(np.abs(components / gain).max(), 1e-4)
    weights = np.rint(components / gain * unit)
    bias = np.rint(-unit * (centred**2).sum(axis=1) / 2 - 64 * weights.sum(axis=1))
    padding = -len(words) % 32
    return {
        "words": np.ascontiguousarray(words, np.float32),
        "basis": np.vstack([axes * gain, 64 - mean @ axes * gain]).astype(np.float32),
        "packed": pack_weights(np.pad(weights, ((0, padding), (0, 0)))),
        "bias": np.pad(bias, (0, padding), constant_values=NEVER).astype(np.int32),
        "margin": np.array([MARGIN * unit + 1], np.int32),
    }


def inverse_frequencies(counts: NDArray[Any]) -> NDArray[np.float32]:
    """Each word's idf, 1 + ln(N / (1 + df)), from word counts (drawings, words)."""
    idf: NDArray[np.float64] = 1 + np.log(len(counts) / (1 + np.count_nonzero(counts, axis=0)))
    return idf.astype(np.float32)
