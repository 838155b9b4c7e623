"""Trains the network, resuming from its checkpoint."""

from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from training.batches import UNKNOWN, VIEW_PAIRS, Batch, Batches
from training.model import Model, inputs
from training.projection import shape_projection

WARM_UP = 100


def train(batches: Batches, steps: int, checkpoint: Path) -> dict[str, NDArray[Any]]:
    torch.manual_seed(0)
    model = Model(len(batches.names))
    matrices = [layer.weight for layer in [*model.blocks[1:], model.head]]
    rest = [p for p in model.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, 4e-3, weight_decay=0.2, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, 3e-3, weight_decay=0.02),
    ]
    first = 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint)
        for part, state in zip([model, *optimisers], states, strict=True):
            part.load_state_dict(state)
    forward = torch.compile(model)
    running = torch.zeros(4)
    for step in range(first + 1, steps + 1):
        batch = batches[step]
        losses = _losses(forward(inputs(batch.responses)), model.proxies, batch)
        losses.sum().backward()
        pace = min(step / WARM_UP, 1 - (step - 1) / steps)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * pace
            optimiser.step()
            optimiser.zero_grad()
        running += losses.detach()
        if step % 200 == 0 or step == steps:
            print(step, "class, shape, upright and redundancy losses", (running / 200).tolist(), flush=True)
            running.zero_()
            torch.save(
                [step, *(part.state_dict() for part in [model, *optimisers])], checkpoint.with_suffix(".part")
            )
            checkpoint.with_suffix(".part").replace(checkpoint)
    return model.export(*shape_projection(model, batches))


def _losses(outputs: Tensor, proxies: Tensor, batch: Batch) -> Tensor:
    classes, upright, models = map(torch.from_numpy, batch[1:])
    logits = 16 * functional.normalize(outputs[:, :128]) @ functional.normalize(proxies).T
    kind = functional.cross_entropy(logits, classes, ignore_index=UNKNOWN, label_smoothing=0.1)

    shapes = outputs[:, 128:256]
    # Without this penalty the shape embedding shrinks to about 25 dimensions.
    redundancy = (shapes.T @ shapes / len(shapes)).fill_diagonal_(0).square().sum() / 128
    indexed, nearby = functional.normalize(shapes[: 2 * VIEW_PAIRS]).chunk(2)
    same_model = (models[:, None] == models).fill_diagonal_(False)
    logits = (16 * nearby @ indexed.T).masked_fill(same_model, -torch.inf)
    shape = functional.cross_entropy(torch.cat([logits, logits.T]), torch.arange(VIEW_PAIRS).repeat(2))

    known = upright != UNKNOWN
    up = functional.binary_cross_entropy_with_logits(3 * outputs[known, 256] + 2, upright[known].float())
    return torch.stack([kind, shape, 1.5 * up, 0.1 * redundancy])
