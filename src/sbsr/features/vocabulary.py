"""Visual words: the nearest one to each feature, and their weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.packing import pack_weights

CODE = 32
MARGIN = 0.015
"""Words within this of the best, in half the squared distance on the principal components, are measured."""


class Vocabulary:
    """Finds nearest words, from the arrays that `compile_words` makes."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.size = len(arrays["words"])
        self.kernel = kernels.Quantiser(
            arrays["words"], arrays["basis"], arrays["packed"], arrays["bias"], arrays["margin"].item()
        )

    def nearest(self, features: NDArray[np.float32]) -> NDArray[np.int32]:
        words = np.empty(len(features), np.int32)
        self.kernel.quantise(features, words)
        return words

    def counts(self, features: NDArray[np.float32]) -> NDArray[np.intp]:
        return np.bincount(self.nearest(features), minlength=self.size)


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
        "bias": np.pad(bias, (0, padding), constant_values=-(2**30)).astype(np.int32),
        "margin": np.array([MARGIN * unit + 1], np.int32),
    }


def inverse_frequencies(counts: NDArray[Any]) -> NDArray[np.float32]:
    """Each word's idf, 1 + ln(N / (1 + df)), from word counts (drawings, words)."""
    idf: NDArray[np.float64] = 1 + np.log(len(counts) / (1 + np.count_nonzero(counts, axis=0)))
    return idf.astype(np.float32)
