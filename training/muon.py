"""The Muon optimiser: momentum, made nearly orthogonal by Newton-Schulz iterations.

A test holds it to torch's own. That always iterates in bfloat16, which on a CPU without instructions for it
takes twice as long as the rest of a small step.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from training.devices import fast_dtype

MOMENTUM, ITERATIONS = 0.95, 5
QUINTIC = 3.4445, -4.775, 2.0315
"""The usual coefficients, which bring singular values near 1 in few iterations."""
ADAM_RMS = 0.2
"""Updates are scaled to the size that AdamW's typically have, so that the same rates suit both."""


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            state = self.state[matrix]
            if not state:
                state["momentum"] = torch.zeros_like(matrix)
            update = matrix.grad.lerp(state["momentum"].lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.add_(_orthogonal(update), alpha=-group["lr"] * ADAM_RMS * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = QUINTIC
    x = (matrix / matrix.norm().clamp(min=1e-7)).to(fast_dtype(matrix.device))
    for _ in range(ITERATIONS):
        gram = x @ x.T
        x = x.addmm(gram.addmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x
