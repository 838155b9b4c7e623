"""Which views of a model a recipe keeps, and their line drawings."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.inputs.meshes import MESH_SUFFIXES, Geometry, read_models, walk
from sbsr.methods.galif.recipe import GalifRecipe
from sbsr.methods.stored import Arrays, array, shipped_arrays
from sbsr.render.best_views import best_views
from sbsr.render.depth import without_opengl
from sbsr.render.lines import Ink
from sbsr.render.styles import styled_drawings
from sbsr.render.surface import Surface, prepare
from sbsr.render.views import uniform_cameras

MOST_BEST_VIEWS = 24
"""A model has about nine best views. Every model takes this many slots, so it is only well above that."""
TRAINING_FILES = 500
"""At the default 4,000 drawings each gives eight. More files would only add reading time."""
_cameras = lru_cache(maxsize=8)(uniform_cameras)


class Viewer:
    def __init__(self, recipe: GalifRecipe, assets: Arrays) -> None:
        self._recipe, self._assets = recipe, assets
        self.cameras = array(assets, "cameras", np.float64, recipe.views, 3, 3)
        self.selects = recipe.selection == "best"
        self.slots = min(recipe.views, MOST_BEST_VIEWS) if self.selects else recipe.views
        """The most views that a model keeps."""

    def poses(self, surface: Surface) -> NDArray[np.intp]:
        """The numbers of the cameras that are kept."""
        if self.selects:
            return best_views(surface, self.cameras, self._assets)[: self.slots]
        return np.arange(self.slots)

    def drawings(self, surface: Surface, poses: NDArray[np.intp]) -> Iterator[Ink]:
        return styled_drawings(surface, self.cameras[poses], self._recipe.lines, self._recipe.crease_degrees)


def viewer_assets(recipe: GalifRecipe) -> dict[str, NDArray[Any]]:
    svm = shipped_arrays("best_views") if recipe.selection == "best" else {}
    return svm | {"cameras": _cameras(recipe.views, recipe.seed).copy()}


@without_opengl()  # This runs in the caller's process.
def sample_drawings(sources: list[str | os.PathLike[str]], recipe: GalifRecipe) -> list[Ink]:
    """Random views of random models from some files and folders, passing over what cannot be read."""
    viewer, rng = Viewer(recipe, viewer_assets(recipe)), np.random.default_rng(recipe.seed)
    files = [file.path for source in sources for file in walk(source, MESH_SUFFIXES).files]
    files = [files[number] for number in rng.permutation(len(files))[:TRAINING_FILES]]
    drawings: list[Ink] = []
    for done, file in enumerate(files):
        # A file gets its share of what is still wanted. A container's models take theirs in turn.
        goal = len(drawings) - (len(drawings) - recipe.training_drawings) // (len(files) - done)
        for _, model in read_models(file):
            if len(drawings) < goal and isinstance(model, Geometry):
                surface = prepare(model)
                poses = rng.permutation(viewer.poses(surface))[: goal - len(drawings)]
                drawings.extend(viewer.drawings(surface, poses))
            if len(drawings) == goal:
                break
    if not drawings:
        where = os.fspath(sources[0]) if sources else "the list of models"
        raise UsageError(f"{where}: holds no mesh that can be read; give a folder of models")
    return drawings
