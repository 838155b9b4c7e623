"""The image-text model's embeddings of sketches and of generated models, to which the bridge is fitted."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch.utils.data import DataLoader

from sbsr.inputs.meshes import Geometry
from sbsr.methods.fast import FastRecipe
from sbsr.methods.fast.mesh_views import MeshViews
from sbsr.methods.semantic import pictures
from sbsr.methods.semantic.pretrained import SIGLIP
from sbsr.methods.semantic.recipe import SemanticRecipe
from sbsr.render.depth import without_opengl
from sbsr.render.upright import Y_UP, Z_UP
from sbsr.render.views import orbit
from training import distortions, drawings
from training.material import Material
from training.models import Source, rivals

RECIPE = SemanticRecipe(FastRecipe())
DOODLES = 30
"""Of each category."""
MODEL_GROUPS, GROUP = 1500, 6
SOURCES = [*[Source.GENERATED] * 4, Source.KIT, Source.PART]
VIEWS, DRAWINGS = 4, 4
"""Of each model."""
Labelled = tuple[NDArray[np.uint8], NDArray[np.int64]]
"""Pictures, and the labels of what they show."""
Arrays = dict[str, NDArray[Any]]


@dataclass
class _Jobs(Sequence[Labelled]):
    make: Callable[[int], Labelled]
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, number: int) -> Labelled:
        return self.make(number)


def sketch_embeddings(material: Material) -> Arrays:
    rows, labels = _embedded(_Jobs(partial(_sketches, material), len(material.names)))
    return {"embeddings": rows.astype(np.float16), "labels": labels}


def model_embeddings(material: Material) -> Arrays:
    """For each model, the mean over its shaded views and then each of its drawings."""
    rows, labels = _embedded(_Jobs(partial(_models, material), MODEL_GROUPS))
    views, drawn = np.split(rows.reshape(len(labels), VIEWS + DRAWINGS, -1), [VIEWS], axis=1)
    embeddings = np.concatenate([views.mean(axis=1, keepdims=True), drawn], axis=1)
    return {"embeddings": embeddings.astype(np.float16), "labels": labels}


def _embedded(jobs: _Jobs) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    loader = DataLoader(jobs, batch_size=None, num_workers=max((os.cpu_count() or 1) - 1, 1))
    done = [(SIGLIP.images(shown.numpy()), labels.numpy()) for shown, labels in loader if len(labels)]
    rows, labels = zip(*done, strict=True)
    return np.concatenate(rows), np.concatenate(labels)


def _sketches(material: Material, label: int) -> Labelled:
    doodles = material.doodles.get(label, [])[:DOODLES]
    inks = material.sketches.get(label, []) + [distortions.along([1.0 * s for s in each]) for each in doodles]
    return np.array([pictures.of_ink(ink, RECIPE.picture_side) for ink in inks]), np.full(len(inks), label)


def _models(material: Material, seed: int) -> Labelled:
    rng, side, shown = np.random.default_rng(seed), RECIPE.picture_side, []
    group = rivals(material, SOURCES[seed % len(SOURCES)], GROUP, rng)
    with without_opengl():
        for surface, _, _ in group:
            mesh = MeshViews(Geometry(surface.vertices, surface.faces), RECIPE.fast.rendering)
            mesh.frame = orbit(90 * rng.integers(4), 0)
            shown += list(pictures.of_mesh(mesh, Y_UP, Z_UP, side))
            cameras = [orbit(90 * rng.integers(4), 0), *orbit(rng.uniform(0, 360, 3), rng.uniform(5, 35, 3))]
            shown += [pictures.of_ink(drawings.by_hand(surface, c, material, rng), side) for c in cameras]
    return np.array(shown), np.array([rival.label for rival in group])
