"""The small convolutional network that embeds Gabor responses, run in 8 bits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.packing import pack_weights
from sbsr.render.alignment import aligned

Floats = NDArray[np.float32]


class Network:
    """Runs the arrays that `compile_layers` makes."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        layers = [
            (aligned(arrays[f"weights{i}"]), arrays[f"scale{i}"], arrays[f"bias{i}"], size, stride)
            for i, (size, stride) in enumerate(arrays["layers"].tolist())
        ]
        self.kernel = kernels.Layers(layers)
        self.outputs = len(layers[-1][0])

    def __call__(self, responses: Floats) -> Floats:
        outputs = np.empty(self.outputs, np.float32)
        self.kernel.embed(responses, outputs)
        return outputs


def compile_layers(layers: Sequence[tuple[Floats, Floats, int]]) -> dict[str, NDArray[Any]]:
    """Round each layer's (weights, bias, stride) to 8 bits, with a scale for each output channel.

    Weights are (outputs, size, size, inputs), with a multiple of 32 outputs. The first layer takes the
    square roots of four response maps, and the last is 1 x 1 and takes the mean over the map.
    """
    arrays: dict[str, NDArray[Any]] = {
        "layers": np.array([(weights.shape[1], stride) for weights, _, stride in layers], np.int32)
    }
    for i, (weights, bias, _) in enumerate(layers):
        rows = weights.reshape(len(weights), -1)
        scale = np.maximum(np.abs(rows).max(axis=1), 1e-12) / 127
        arrays |= {
            f"weights{i}": pack_weights(np.rint(rows / scale[:, None])),
            f"scale{i}": scale.astype(np.float32),
            f"bias{i}": bias.astype(np.float32),
        }
    return arrays
