"""The network as torch trains it, and its export to the package's 8-bit form."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from sbsr.features.network import compile_layers

LAYERS = [(32, 4, 2), (64, 3, 2), (64, 3, 1), (128, 3, 2), (128, 3, 1), (256, 3, 2), (256, 3, 1), (768, 1, 1)]
"""Channels, size and stride: 47 million multiply-adds."""
OUTPUTS = 288
"""128 for the kind of thing, 128 for its exact shape, one for being upright, and padding."""


class Block(nn.Module):
    def __init__(self, before: int, outputs: int, size: int, stride: int) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, size, size, before), stride
        # A matrix, as the Muon optimiser wants, in the order that the package's kernel reads.
        self.weight = nn.Parameter(torch.randn(outputs, size * size * before) / (size * before**0.5))
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight.view(self.shape).permute(0, 3, 1, 2)
        return self.norm(functional.conv2d(x, weight, None, self.stride, (self.shape[1] - 1) // 2)).relu_()


class Model(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        widths = [4, *(layer[0] for layer in LAYERS)]
        self.blocks = nn.Sequential(
            *(Block(before, *layer) for before, layer in zip(widths, LAYERS, strict=False))
        )
        self.head = nn.Linear(widths[-1], OUTPUTS)
        self.norm = nn.BatchNorm1d(OUTPUTS, affine=False)
        self.proxies = nn.Parameter(0.1 * torch.randn(classes, 128))

    def forward(self, roots: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            pooled = self.blocks(roots).mean((2, 3))
        return self.norm(self.head(functional.dropout(pooled.float(), 0.1, self.training)))

    @torch.no_grad()
    def export(self, mean: NDArray[Any], projection: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The shape outputs become the projection of the first 256, less their mean."""
        layers = [(*_folded(b.weight.view(b.shape), torch.zeros(()), b.norm), b.stride) for b in self.blocks]
        weight, bias = _folded(self.head.weight[:, None, None], self.head.bias, self.norm)
        weight[128:256], bias[128:256] = (
            np.tensordot(projection, weight[:256], 1),
            projection @ (bias[:256] - mean),
        )
        arrays = {
            f"net_{name}": array for name, array in compile_layers([*layers, (weight, bias, 1)]).items()
        }
        return arrays | {"prototypes": functional.normalize(self.proxies).numpy()}


def inputs(responses: NDArray[np.float32]) -> Tensor:
    return torch.from_numpy(responses).sqrt().to(torch.bfloat16, memory_format=torch.channels_last)


def _folded(weight: Tensor, bias: Tensor, norm: Any) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    scale, shift = (norm.weight, norm.bias) if norm.affine else (1, 0)
    gain = scale / (norm.running_var + norm.eps).sqrt()
    return (weight * gain[:, None, None, None]).numpy(), ((bias - norm.running_mean) * gain + shift).numpy()
