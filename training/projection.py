"""The last step of training: the mix of the network's outputs that best tells one model from another."""

import numpy as np
import torch
from numpy.typing import NDArray

from training.batches import VIEW_PAIRS, Batches
from training.model import Model, inputs

BATCHES = 50
RIDGE = 0.05


@torch.no_grad()
def shape_projection(model: Model, batches: Batches) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean of the 256 embedding outputs, and a matrix (128, 256) to apply after subtracting it.

    It whitens the differences between two drawings of one view, then keeps the principal components, so
    that what a change of hand or viewpoint disturbs counts least.
    """
    model.eval()
    outputs = [model(inputs(batches[step].responses[: 2 * VIEW_PAIRS])) for step in range(BATCHES)]
    indexed, nearby = np.concatenate(
        [o[:, :256].double().numpy().reshape(2, -1, 256) for o in outputs], axis=1
    )
    spreads, axes = np.linalg.eigh(np.cov((indexed - nearby).T))
    whitening = axes / np.sqrt(spreads + RIDGE * spreads.mean())
    principal = np.linalg.eigh(np.cov((indexed @ whitening).T))[1][:, -128:]
    # A rotation spreads the variance evenly, which suits coding every number with the same seven bits.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(128, 128)))[0]
    return indexed.mean(axis=0), (whitening @ principal @ rotation).T
