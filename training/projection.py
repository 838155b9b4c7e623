"""The last step of training: the mix of the network's outputs that best tells one model from another."""

import numpy as np
import torch
from numpy.typing import NDArray

from training.augmentation import inputs
from training.model import Model
from training.replay import Replay

RUNS = 50
"""Of rivals in a batch. There is a batch for every two records, up to BATCHES."""
BATCHES = 100
RIDGE = 0.05


@torch.no_grad()
def instance_projection(model: Model, replay: Replay) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean of the 256 embedding outputs, and a matrix (128, 256) to apply after subtracting it.

    It whitens the differences between two drawings of one view, then keeps the principal components, so
    that what a change of hand or viewpoint disturbs counts least.
    """
    model.eval()
    outputs = [model(inputs(replay.batch(RUNS, 0).roots)) for _ in range(min(replay.seen // 2 + 1, BATCHES))]
    indexed, nearby = np.concatenate(
        [o[:, :256].double().cpu().numpy().reshape(2, -1, 256) for o in outputs], axis=1
    )
    spreads, axes = np.linalg.eigh(np.cov((indexed - nearby).T))
    whitening = axes / np.sqrt(spreads + RIDGE * spreads.mean())
    principal = np.linalg.eigh(np.cov((indexed @ whitening).T))[1][:, -128:]
    # A rotation spreads the variance evenly, which suits coding every number with the same seven bits.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(128, 128)))[0]
    return indexed.mean(axis=0), (whitening @ principal @ rotation).T
