"""Fine-tunes trained weights on a user's labelled sketches and models, while the rest stays as it was."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from sbsr.errors import UsageError
from sbsr.evaluation.classes import folder_classes, spelling
from sbsr.inputs.meshes import MESH_SUFFIXES, Geometry, read_geometry, walk
from sbsr.inputs.sketches import SKETCH_SUFFIXES
from sbsr.methods.fast import Fast
from sbsr.render.views import cameras
from training.augmentation import augmented, inputs
from training.devices import best_device
from training.losses import LENGTH, category_cosines, category_losses
from training.material import Material, sketches
from training.model import Model
from training.network import Schedule, sample
from training.replay import Replay, records
from training.stream import ROWS, Facts, Stream

FINE_TUNING = Schedule(steps=300, batch=192, reuse=2)
RATE = 3e-4
HOLDING = 4.0
"""The weight of keeping the outputs as they were, beside 1 for the user's labels."""


def own_material(folder: Path, start: Fast) -> Material:
    """From a folder for each category, with its sketches and perhaps some of its models."""
    listing = walk(folder, SKETCH_SUFFIXES | MESH_SUFFIXES)
    for item in listing.unreadable:
        raise UsageError(f"{item.path}: {item.cause}")
    files = sorted(Path(file.path) for file in listing.files)
    material = Material(list(start.category_names), {})
    labels = {spelling(name): label for label, name in enumerate(material.names)}
    for file, name in zip(files, folder_classes(files), strict=True):
        if file.parent.samefile(folder):
            raise UsageError(f"{file}: has no category; put it in a folder named for what it shows")
        label = labels.setdefault(spelling(name), len(material.names))
        if label == len(material.names):
            material.names.append(" ".join(name.split()))
        if file.suffix.lower() in SKETCH_SUFFIXES:
            material.sketches.setdefault(label, []).extend(sketches([file]))
        else:
            material.models.setdefault(label, []).append(_standing(read_geometry(file), start))
    if not material.sketches:
        raise UsageError(
            f"{folder}: holds no sketches; give a folder with a folder of them for each category"
        )
    return material


def fine_tuned(start: Fast, material: Material, schedule: Schedule) -> dict[str, NDArray[Any]]:
    """Assets for `Fast`."""
    torch.manual_seed(0)
    device, stream, steps = best_device(), Stream(material), schedule.steps
    model = Model.from_exported(start.assets, len(material.names)).to(device)
    _place_new_categories(model, stream, len(start.category_names))
    before = deepcopy(model).requires_grad_(False)
    own = torch.tensor([*material.sketches, *material.models], device=device)
    optimiser = torch.optim.Adam(model.parameters(), RATE)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, steps + 1, pct_start=0.1, cycle_momentum=False
    )
    fresh = schedule.batch / (schedule.reuse * ROWS)
    replay = Replay(records(stream, 0, device), int(steps * fresh) + 1, len(material.names), None)
    for step in trange(steps, desc="Fine-tuning", disable=None):
        while replay.seen < step * fresh:
            replay.refresh()
        batch = augmented(sample(replay, schedule))
        outputs, taught = model(batch.roots), torch.isin(batch.labels, own)
        learning = category_losses(category_cosines(outputs, model.proxies), batch.labels) * taught
        (learning + HOLDING * _drift(outputs, before(batch.roots), taught)).mean().backward()
        optimiser.step()
        optimiser.zero_grad()
        rates.step()
    # Holding outputs is not enough, as the only sketches by people that it sees are the user's. This undoes
    # half of the forgetting, and keeps most of what is learnt.
    model.average_with(before)
    unchanged = np.zeros(2 * LENGTH), np.eye(2 * LENGTH)[LENGTH:]
    return {**start.assets, **model.cpu().export(*unchanged, material.names)}


def _drift(outputs: Tensor, before: Tensor, taught: Tensor) -> Tensor:
    """How far each row's outputs have moved, but for the category of a row that is being taught one."""
    category, instance = (
        1 - functional.cosine_similarity(outputs[:, at : at + LENGTH], before[:, at : at + LENGTH])
        for at in (0, LENGTH)
    )
    return category * ~taught + instance + (outputs - before)[:, 2 * LENGTH].square() / 4


@torch.no_grad()
def _place_new_categories(model: Model, stream: Stream, known: int) -> None:
    """Each starts at the mean of its first sketches."""
    for label, inks in stream.material.sketches.items():
        if label >= known:
            roots = torch.from_numpy(stream.encode(inks[:64], [Facts(label, 1, 0)]).roots)
            embeddings = model(inputs(roots.to(model.proxies.device)))[:, :LENGTH]
            model.proxies[label] = functional.normalize(functional.normalize(embeddings).sum(0), dim=0)


def _standing(geometry: Geometry, method: Fast) -> Geometry:
    """In its frame, with Y along the up that an index would guess."""
    signature = method.signature(geometry)
    up = np.array(method.up_direction(signature))
    front = signature["frame"][np.abs(signature["frame"] @ up).argmin()]
    centred = geometry.vertices - geometry.vertices.mean(axis=0, dtype=np.float64)
    return Geometry((centred / np.abs(centred).max()) @ cameras(front, up).T, geometry.faces)
