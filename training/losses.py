"""What the network learns from a batch: its categories, its instances and which way is up."""

import torch
from torch import Tensor
from torch.nn import functional

from sbsr.methods.fast.recipe import NetworkSettings
from training.models import UNKNOWN
from training.replay import Batch

SETTINGS = NetworkSettings()
LENGTH = SETTINGS.embedding
NAMES = ("category", "teacher", "instance", "redundancy", "upright")
INVERSE_TEMPERATURE = 16
SOFTENING = 2
"""The teacher's log-odds are divided by this, which brings out its second guesses."""
SOFT_INVERSE_TEMPERATURE = 12
"""With it, the softened teacher asks for about the same cosines as the smoothed labels."""
BESIDE_TEACHER = 0.3
"""The weight of a label where there is a teacher, which knows better what a distorted drawing still shows."""
CATEGORY, TEACHER = 1.3, 3.0
"""Beside 1 for the instance. A teacher has only about a third of the rows, and its softened gradients are
smaller. Without one, the labels count twice, which gives the kind the same share of the whole."""
REDUNDANCY = 0.1
"""Without this penalty the instance embedding shrinks to about 25 dimensions."""


def category_cosines(outputs: Tensor, proxies: Tensor) -> Tensor:
    return functional.normalize(outputs[:, :LENGTH]) @ functional.normalize(proxies).T


def category_losses(cosines: Tensor, labels: Tensor) -> Tensor:
    """For each row, and 0 for one without a label."""
    return functional.cross_entropy(
        INVERSE_TEMPERATURE * cosines, labels, ignore_index=UNKNOWN, reduction="none", label_smoothing=0.1
    )


def losses(outputs: Tensor, proxies: Tensor, batch: Batch) -> Tensor:
    """In the order of NAMES, and weighted."""
    cosines, soft = category_cosines(outputs, proxies), batch.taught.any(dim=1)
    category = category_losses(cosines, batch.labels)
    teacher = functional.cross_entropy(
        SOFT_INVERSE_TEMPERATURE * cosines, (batch.taught / SOFTENING).softmax(1), reduction="none"
    )
    instances = outputs[:, LENGTH : 2 * LENGTH]
    redundancy = (instances.T @ instances / len(instances)).fill_diagonal_(0).square().sum() / LENGTH
    return torch.stack(
        [
            CATEGORY * (category * torch.where(soft, BESIDE_TEACHER, torch.where(soft.any(), 1, 2))).mean(),
            TEACHER * (teacher * soft).mean(),
            _contrastive(instances[: 2 * batch.pairs], batch.numbers[: batch.pairs]),
            REDUNDANCY * redundancy,
            _upright(outputs[:, 2 * LENGTH], batch.upright),
        ]
    )


def _contrastive(instances: Tensor, numbers: Tensor) -> Tensor:
    """Each drawing must pick its view from all those of other models, and each view its drawing."""
    indexed, drawn = functional.normalize(instances).chunk(2)
    same_model = (numbers[:, None] == numbers).fill_diagonal_(False)
    odds = (INVERSE_TEMPERATURE * drawn @ indexed.T).masked_fill(same_model, -torch.inf)
    return -(odds.log_softmax(0).diagonal() + odds.log_softmax(1).diagonal()).mean() / 2


def _upright(outputs: Tensor, upright: Tensor) -> Tensor:
    """Both answers weigh the same, so log-odds of 0 mean no evidence, which is right for what has no up."""
    odds = SETTINGS.upright_scale * outputs + SETTINGS.upright_bias
    yes, no, neither = ((upright == value).float() for value in (1, 0, UNKNOWN))
    balance = yes.sum() / no.sum().clamp(min=1)
    for_yes, for_no = yes + neither / 2, balance * no + neither / 2
    total = for_yes * functional.softplus(-odds) + for_no * functional.softplus(odds)
    return total.sum() / (for_yes + for_no).sum()
