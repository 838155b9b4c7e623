"""Changes to a batch on the device, so that no replay of a drawing is exact."""

import torch
from torch import Tensor
from torch.nn import functional

from training.models import UNKNOWN
from training.replay import Batch
from training.stream import GAIN

TURNED, TURNED_WITHOUT_UP = 0.12, 0.6
"""The share of drawings that get a quarter turn while their indexed views do not."""
JITTER = 0.045
"""The standard deviation of each entry of an affine map's matrix."""


def inputs(roots: Tensor) -> Tensor:
    return roots.to(torch.float32, memory_format=torch.channels_last) / GAIN


def augmented(batch: Batch) -> Batch:
    """All rows may be mirrored, and all but the indexed views turned and stretched. Roots become inputs."""
    roots, pairs = batch.roots, batch.pairs

    def chosen(probability: Tensor | float, count: int) -> Tensor:
        return torch.rand(count, device=roots.device) < probability

    def where(rows: Tensor, changed: Tensor, same: Tensor) -> Tensor:
        return torch.where(rows[:, None, None, None], changed, same)

    roots = where(chosen(0.5, len(roots)), mirrored(roots), roots)
    drawn, upright = roots[pairs:], batch.upright[pairs:]
    turned = chosen(torch.where(upright == UNKNOWN, TURNED_WITHOUT_UP, TURNED) * (upright != 0), len(drawn))
    quarters = torch.randint(1, 4, turned.shape, device=roots.device) * turned
    drawn = where(quarters >= 2, drawn.flip(2, 3), drawn)
    drawn = inputs(where(quarters % 2 == 1, quarter_turned(drawn), drawn))
    noise = (
        JITTER * torch.randn(len(drawn), 2, 3, device=roots.device) * chosen(0.66, len(drawn))[:, None, None]
    )
    return batch._replace(
        roots=torch.cat([inputs(roots[:pairs]), _stretched(drawn, noise)]),
        upright=torch.cat([batch.upright[:pairs], upright * ~(turned & (upright == 1))]),
    )


def mirrored(roots: Tensor) -> Tensor:
    """Filter k of four becomes filter -k."""
    return roots.flip(1, 3).roll(1, 1)


def quarter_turned(roots: Tensor) -> Tensor:
    return roots.rot90(1, (2, 3)).roll(2, 1)


def _stretched(maps: Tensor, noise: Tensor) -> Tensor:
    """Under the identity plus `noise` (n, 2, 3). `affine_grid` would make a slow batched product."""
    side = maps.shape[-1]
    steps = (2 * torch.arange(side, device=maps.device) + 1) / side - 1
    along_x, along_y, shift = (torch.eye(2, 3, device=maps.device) + noise)[:, None, None].unbind(-1)
    grid = (along_x * steps[:, None] + shift) + along_y * steps[:, None, None]
    stretched = functional.grid_sample(maps, grid, align_corners=False)
    return stretched.contiguous(memory_format=torch.channels_last)
