"""Groups of rival models to draw: generated things, printable parts and game kits."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sbsr.inputs.meshes import Geometry, read_geometry
from sbsr.methods.fast.recipe import MACHINE_PART
from sbsr.render.surface import Surface, prepare
from sbsr.shapes.solids import Solid
from training import hand
from training.clutter import assembly
from training.material import Material
from training.parts import part
from training.shapes import FAMILIES, mechanical

Generator = np.random.Generator
Maker = Callable[[Generator], Solid | Geometry]
PARTS = ["bracket", "gear", "flange", "enclosure", "shaft", "plate"]
"""The other mechanical families are kept unseen, for the benchmark."""
UNKNOWN = -1


class Source(IntEnum):
    KIT = 0
    GENERATED = 1
    PART = 2
    SKETCH = 3


class Rival(NamedTuple):
    surface: Surface
    label: int
    number: int
    """The same for one model, and otherwise different."""


def rivals(material: Material, source: Source, count: int, rng: Generator) -> list[Rival]:
    """Models that are mostly of one kind, and so hard to tell apart."""
    numbers, labels = rng.integers(2**32, 2**62, size=count), [UNKNOWN] * count
    models: list[Solid | Geometry]
    if source == Source.KIT and material.models:
        labels = rng.choice(list(material.models), count).tolist()
        models = [material.models[label][rng.integers(len(material.models[label]))] for label in labels]
        numbers = np.array(list(map(id, models)))
    elif source == Source.KIT:
        nearby = rng.choice(rng.choice([2, 10]) * count, count, replace=False)
        numbers = (rng.integers(len(material.kits)) + nearby) % len(material.kits)
        models = [_kit(material.kits[number]) for number in numbers]
    elif source == Source.PART:
        makers = part, assembly, mechanical.FAMILIES[rng.choice(PARTS)]
        make = makers[rng.choice(3, p=[0.6, 0.15, 0.25])]
        models = [make(rng) for _ in range(count)]
        if make is not assembly:
            labels = [material.names.index(MACHINE_PART)] * count
    else:  # Half of the groups mix kinds, which brings more of them to a batch.
        names = np.resize(rng.choice(material.families, rng.choice([1, count])), count).tolist()
        models, labels = [FAMILIES[name](rng) for name in names], list(map(material.names.index, names))
    strength = 1.5 if source == Source.GENERATED else 0.3
    return [
        Rival(varied(model, rng.uniform(0, strength), rng), label, int(number))
        for model, label, number in zip(models, labels, numbers, strict=True)
    ]


def varied(model: Solid | Geometry, strength: float, rng: Generator) -> Surface:
    """A model with other proportions. Some are bent, or coarsened as low-polygon models are."""
    vertices = hand.reproportioned(np.asarray(model.vertices, np.float32), strength, rng)
    if rng.random() < 0.3 * (strength - 0.3):
        vertices = hand.bent(vertices, rng)
    limit = rng.integers(600, 4000) if rng.random() < 0.25 else 10**5
    return prepare(Geometry(vertices, np.ascontiguousarray(model.faces, np.int32)), limit, 4000)


@cache
def _kit(path: Path) -> Geometry:
    return read_geometry(path)
