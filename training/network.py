"""Trains the teacher and then the network, resuming each from its checkpoint."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.optim.swa_utils import update_bn

from sbsr.methods.stored import Arrays
from training.augmentation import augmented
from training.devices import best_device
from training.losses import NAMES, losses
from training.material import Material
from training.model import Model
from training.muon import Muon
from training.projection import instance_projection
from training.replay import Batch, Replay, records
from training.stream import RIVALS, ROWS, Stream
from training.teacher import Teacher

WARM_UP = 100
RATE, CONTINUING_RATE, DECAY = 4e-3, 1.5e-3, 0.2
"""Trained weights get a lower rate, so that a short run does not first undo what they know."""
REPORTS = 20
NORM_BATCH, NORM_BATCHES = 1200, 8
"""Drawings from which the norms' statistics are estimated again."""
WORTH_COMPILING = 500
"""Steps. Compiling takes about a minute."""
TEACHER_SEEDS = 10**9
"""The first seed of the teacher's records, so that it labels none that it has learnt from."""


@dataclass(frozen=True)
class Schedule:
    steps: int = 20_000
    batch: int = 3072
    """Drawings in a step."""
    people: float = 1 / 3
    """The share of those that are people's sketches and doodles. The rest are pairs."""
    reuse: float = 16
    """How often a drawing is used, on average. Drawing one takes far longer than a GPU's step with it."""
    teacher_steps: int = 1200
    teacher_batch: int = 512


class Learner:
    def __init__(self, model: Model, rate: float) -> None:
        self.model = model
        matrices = [layer.weight for layer in [*model.blocks[1:], model.head]]
        rest = [p for p in model.parameters() if all(p is not matrix for matrix in matrices)]
        self.optimisers = [
            Muon(matrices, rate, DECAY),
            torch.optim.AdamW(rest, 0.75 * rate, weight_decay=DECAY / 10, fused=True),
        ]

    def descend(self, loss: Tensor, pace: float) -> None:
        """One step, at that share of the learning rate."""
        loss.backward()
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * pace
            optimiser.step()
            optimiser.zero_grad()


def pace(step: int, steps: int) -> float:
    return min((step + 1) / WARM_UP, 1 - step / steps)


def sample(replay: Replay, schedule: Schedule) -> Batch:
    singles = round(schedule.people * schedule.batch)
    return replay.batch(max((schedule.batch - singles) // (2 * RIVALS), 1), singles)


def teacher_for(material: Material, schedule: Schedule, checkpoint: Path, folder: Path) -> Teacher:
    device = best_device()
    teacher = Teacher(len(material.names), folder).to(device)
    if checkpoint.exists():
        teacher.load_state_dict(torch.load(checkpoint, device))
    else:
        torch.manual_seed(0)
        source = records(Stream(material), TEACHER_SEEDS, device)
        teacher.fit(source, schedule.teacher_steps, schedule.teacher_batch)
        _save(teacher.state_dict(), checkpoint)
    return teacher.frozen()


def train(
    material: Material,
    teacher: Teacher | None,
    schedule: Schedule,
    checkpoint: Path,
    start: Arrays | None = None,
) -> dict[str, NDArray[Any]]:
    """From random weights, or from those of `start`, whose categories must be the first of these."""
    torch.manual_seed(0)
    device, steps = best_device(), schedule.steps
    model = Model.from_exported(start, len(material.names)) if start else Model(len(material.names))
    learner, first = Learner(model.to(device), CONTINUING_RATE if start else RATE), 0
    parts = [model, *learner.optimisers]
    if checkpoint.exists():
        first, *states = torch.load(checkpoint, device)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    fresh = schedule.batch / (schedule.reuse * ROWS)  # Records for each step.
    seed = zlib.crc32(start["prototypes"].tobytes()) if start else 0  # Not the drawings that made `start`.
    source = records(Stream(material), seed + int(first * fresh), device)
    replay = Replay(source, int(steps * fresh) + 1, len(material.names), teacher)
    running = torch.zeros(len(NAMES), device=device)
    forward = torch.compile(model.train()) if steps >= WORTH_COMPILING else model.train()
    for step in range(first, steps):
        while replay.seen < min(step - first + WARM_UP, steps) * fresh:
            replay.refresh()
        if start and step == 0:
            model.restore_norms(_norm_batch(replay, schedule))
        batch = augmented(sample(replay, schedule))
        each = losses(forward(batch.roots), model.proxies, batch)
        learner.descend(each.sum(), pace(step, steps))
        running.lerp_(each.detach(), 0.05)
        if (steps - step - 1) % max(steps // REPORTS, 1) == 0:
            print(step + 1, *(f"{n} {v:.3f}" for n, v in zip(NAMES, running, strict=True)), flush=True)
            _save([step + 1, *(part.state_dict() for part in parts)], checkpoint)
    while replay.seen < min(steps * fresh, 200):  # A run that was already done has none to project with.
        replay.refresh()
    if start:
        average(model, start, [_norm_batch(replay, schedule) for _ in range(NORM_BATCHES)])
    projection = instance_projection(model, replay)
    return model.cpu().export(*projection, material.names)


def _norm_batch(replay: Replay, schedule: Schedule) -> Tensor:
    return augmented(sample(replay, replace(schedule, batch=NORM_BATCH))).roots


@torch.no_grad()
def average(model: Model, start: Arrays, batches: list[Tensor]) -> None:
    """A short run ends with noise of its own, so the mean of its first and last weights beats either."""
    known = len(start["prototypes"])
    begun = Model.from_exported(start, len(model.proxies)).to(model.proxies.device)
    begun.restore_norms(batches[0])
    begun.proxies[known:] = model.proxies[known:]
    for each in begun, model:
        each.normalise()
    model.average_with(begun)
    update_bn(batches, model)


def _save(state: object, checkpoint: Path) -> None:
    torch.save(state, checkpoint.with_suffix(".part"))
    checkpoint.with_suffix(".part").replace(checkpoint)
