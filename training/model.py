"""The network as torch trains it, and its export to the package's 8-bit form."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from sbsr.features.network import compile_layers
from sbsr.features.packing import unpack_weights
from sbsr.methods.fast.recipe import MACHINE_PART
from training.devices import mixed_precision

Layers = list[tuple[int, int, int]]
LAYERS = [(32, 4, 2), (64, 3, 2), (64, 3, 1), (128, 3, 2), (128, 3, 1), (256, 3, 2), (256, 3, 1), (768, 1, 1)]
"""Channels, size and stride: 47 million multiply-adds."""
OUTPUTS = 288
"""128 for the kind of thing, 128 for its exact shape, one for being upright, and padding."""
PART_LENGTH = 0.75
"""Of the prototype of machine parts. At 1 it claims a sixth of the benchmark's models, such as plain houses.
At 0.5 parts fall into arbitrary categories, which hides the very part that was drawn."""


class Block(nn.Module):
    def __init__(self, before: int, outputs: int, size: int, stride: int) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, size, size, before), stride
        # A matrix, as the Muon optimiser wants, in the order that the package's kernel reads.
        self.weight = nn.Parameter(torch.randn(outputs, size * size * before) / (size * before**0.5))
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.convolved(x)).relu_()

    def convolved(self, x: Tensor) -> Tensor:
        weight = self.weight.view(self.shape).permute(0, 3, 1, 2)
        return functional.conv2d(x, weight, None, self.stride, (self.shape[1] - 1) // 2)


class Model(nn.Module):
    def __init__(self, classes: int, layers: Layers = LAYERS) -> None:
        super().__init__()
        widths = [4, *(layer[0] for layer in layers)]
        self.blocks = nn.Sequential(
            *(Block(before, *layer) for before, layer in zip(widths, layers, strict=False))
        )
        self.head = nn.Linear(widths[-1], OUTPUTS)
        self.norm = nn.BatchNorm1d(OUTPUTS, affine=False)
        self.proxies = nn.Parameter(0.1 * torch.randn(classes, 128))

    @classmethod
    @torch.no_grad()
    def from_exported(cls, arrays: Mapping[str, NDArray[Any]], classes: int) -> Model:
        """One that computes what the package does, in evaluation mode. Any further classes are random.

        Each filter is a unit vector, with its length in the norm's gain, so one learning rate suits all.
        """
        shapes = arrays["net_layers"].tolist()
        model = cls(classes, [(len(arrays[f"net_bias{i}"]), *shape) for i, shape in enumerate(shapes[:-1])])
        for i, layer in enumerate([*model.blocks, model.head]):
            rows = torch.tensor(unpack_weights(arrays[f"net_weights{i}"]) * arrays[f"net_scale{i}"][:, None])
            bias, lengths = torch.tensor(arrays[f"net_bias{i}"]), rows.norm(dim=1).clamp(min=1e-12)
            if layer is model.head:
                layer.weight[:], layer.bias[:] = rows, bias
            else:
                layer.weight[:], layer.norm.weight[:], layer.norm.bias[:] = (
                    rows / lengths[:, None],
                    lengths,
                    bias,
                )
        model.proxies[: len(arrays["prototypes"])] = torch.tensor(arrays["prototypes"])
        return model.eval()

    @torch.no_grad()
    def restore_norms(self, roots: Tensor) -> None:
        """After `from_exported`, lets the blocks compute the same with a batch's statistics, for training."""
        self.eval()
        for block in self.blocks:
            sums, norm = block.convolved(roots), block.norm
            roots = block(roots)
            norm.running_var[:], norm.running_mean[:] = torch.var_mean(sums, (0, 2, 3))
            norm.bias += norm.weight * norm.running_mean
            norm.weight *= norm.running_var.sqrt()
        self.head.weight[:] = functional.normalize(self.head.weight)  # Its norm has no gain to keep.
        self.train()

    @torch.no_grad()
    def average_with(self, start: Model) -> None:
        """Moves each weight halfway back to where its training began."""
        for weight, first in zip(self.parameters(), start.parameters(), strict=True):
            weight.lerp_(first, 0.5)

    @torch.no_grad()
    def normalise(self) -> None:
        """Makes each filter and proxy a unit vector, which changes nothing in training mode."""
        for rows in self.proxies, self.head.weight, *(block.weight for block in self.blocks):
            rows[:] = functional.normalize(rows)

    def forward(self, roots: Tensor) -> Tensor:
        with mixed_precision(roots.device):
            pooled = self.blocks(roots).mean((2, 3))
        return self.norm(self.head(functional.dropout(pooled.float(), 0.1, self.training)))

    @torch.no_grad()
    def export(
        self, mean: NDArray[Any], projection: NDArray[Any], names: list[str]
    ) -> dict[str, NDArray[Any]]:
        """The instance outputs become the projection of the first 256, less their mean."""
        layers = [(*_folded(b.weight.view(b.shape), torch.zeros(()), b.norm), b.stride) for b in self.blocks]
        weight, bias = _folded(self.head.weight[:, None, None], self.head.bias, self.norm)
        weight[128:256], bias[128:256] = (
            np.tensordot(projection, weight[:256], 1),
            projection @ (bias[:256] - mean),
        )
        arrays = {
            f"net_{name}": array for name, array in compile_layers([*layers, (weight, bias, 1)]).items()
        }
        lengths = np.float32([PART_LENGTH if name == MACHINE_PART else 1 for name in names])
        return arrays | {
            "prototypes": functional.normalize(self.proxies).numpy() * lengths[:, None],
            "category_names": np.frombuffer("\n".join(names).encode(), np.uint8),
        }


def _folded(weight: Tensor, bias: Tensor, norm: Any) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    scale, shift = (norm.weight, norm.bias) if norm.affine else (1, 0)
    gain = scale / (norm.running_var + norm.eps).sqrt()
    return (weight * gain[:, None, None, None]).numpy(), ((bias - norm.running_mean) * gain + shift).numpy()
