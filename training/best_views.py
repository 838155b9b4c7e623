"""Trains the SVM that rates views, on model-labelled best and worst views of generated and CC0 models.

A model's best view is the upright one that human sketches of its category match most under `galif`, and
its worst is the one that they match least.

python -m training.best_views DATA src/sbsr/assets/best_views.npz
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.svm import SVC

from sbsr.features.canvas import ink_of
from sbsr.inputs.meshes import read_geometry
from sbsr.inputs.sketches import Sketch
from sbsr.methods.galif import Galif
from sbsr.render.best_views import SIZE, measures
from sbsr.render.depth import depth_maps
from sbsr.render.lines import Ink, line_drawings
from sbsr.render.surface import Surface, prepare
from sbsr.render.views import cameras, uniform_directions
from training.material import sketch_folders
from training.shapes import FAMILIES
from training.vocabularies import surfaces

Floats = NDArray[np.float64]
DIRECTIONS, SKETCHES = 52, 20
GRID = {"C": [0.1, 1, 10, 100], "gamma": [0.01, 0.03, 0.1, 0.3, 1, 3]}


def labelled_views(data: Path) -> tuple[Floats, NDArray[np.str_]]:
    """The measures (models, 2, 3) of each model's worst and best view, and each model's category."""
    galif, upright = Galif.shipped(), cameras(uniform_directions(DIRECTIONS), (0, 1, 0))

    def vector(ink: Ink) -> Floats:
        weighted = np.sqrt(galif.word_counts(ink), dtype=np.float64) * galif.assets["idf"]
        return weighted / max(np.linalg.norm(weighted), 1e-9)

    pairs, categories = [], []
    for name, folder in sketch_folders(data).items():
        if models := list(_models(name, data)):
            files = sorted(folder.glob("*.png"))[:SKETCHES]
            typical = np.mean([vector(ink_of(Sketch.from_file(file).pixels)) for file in files], axis=0)
            for surface in models:
                matches = np.array([vector(ink) @ typical for ink in line_drawings(surface, upright)])
                pairs.append(
                    measures(depth_maps(surface, upright, SIZE))[[matches.argmin(), matches.argmax()]]
                )
                categories.append(name)
    return np.array(pairs), np.array(categories)


def _models(name: str, data: Path) -> Iterator[Surface]:
    if name in FAMILIES:
        yield from surfaces(name, data, 1)
    if (file := data / "cc0" / f"{name.replace('-', '_')}.glb").exists():
        yield prepare(read_geometry(file))


def fit(pairs: Floats, categories: NDArray[np.str_]) -> tuple[dict[str, NDArray[Any]], GridSearchCV]:
    """The arrays that `probabilities` reads. Five folds, which share no category, choose C and gamma."""
    rows, labels = pairs.reshape(-1, 3), np.tile([0, 1], len(pairs))
    spread = rows.std(axis=0)
    folds = list(GroupKFold(5).split(rows, labels, categories.repeat(2)))
    search = GridSearchCV(SVC(), GRID, cv=folds).fit(rows / spread, labels)
    svm = search.best_estimator_
    held_out = cross_val_predict(svm, rows / spread, labels, cv=folds, method="decision_function")
    sigmoid = LogisticRegression().fit(held_out[:, None], labels)
    slope = sigmoid.coef_.item()
    arrays = {
        "svm_vectors": rows[svm.support_],
        "svm_scale": svm.gamma**0.5 / spread,
        "svm_weights": slope * svm.dual_coef_[0],
        "svm_bias": slope * svm.intercept_ + sigmoid.intercept_,
    }
    return arrays, search


if __name__ == "__main__":
    pairs, categories = labelled_views(Path(sys.argv[1]))
    arrays, search = fit(pairs, categories)
    np.savez(sys.argv[2], **arrays)
    print(f"{len(pairs)} models, {search.best_params_}, cross-validated accuracy {search.best_score_:.3f}")
