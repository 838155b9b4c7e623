"""Section 7.1: every descriptor and every shipped method, each through an index on disk and `evaluate`."""

from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path
from typing import Any
from zlib import crc32

from sbsr.errors import MeshError
from sbsr.evaluation import Evaluation, evaluate
from sbsr.methods import METHODS, method_class
from sbsr.methods.contract import Method
from sbsr.methods.galif import Galif, GalifRecipe
from sbsr.methods.galif.recipe import DESCRIPTORS
from sbsr.research.dataset import Dataset, fingerprint
from sbsr.research.tables import table
from sbsr.search import Index

SHIPPED = {f"shipped-{name}": name for name in METHODS if name != "shape-histogram"}
"""Those that take flat drawings."""
SYSTEMS = [*DESCRIPTORS, *SHIPPED]
PUBLISHED = {
    "BF-fGALIF, the 2012 method": (0.176, 0.101, "", "", "", ""),
    "CDMR, the best of the 2013 contest": (0.279, 0.203, "", "", "", ""),
    "DCHML 2018, trained on labelled sketches and models": (0.730, 0.715, "", "", "", 0.744),
}
"""On the SHREC'13 sketch track: its 2,700 test sketches against all 1,258 models."""


def evaluate_system(
    system: str, dataset: Dataset, recipe: GalifRecipe, folder: Path, progress: bool = False
) -> Evaluation:
    """One of SYSTEMS. Its index is kept under `folder`, and a later run finishes or reuses it."""
    method: Method[Any] | None = None
    if system in SHIPPED:
        method = method_class(SHIPPED[system]).shipped()
        identity: object = method.recipe, [crc32(array.tobytes()) for array in method.assets.values()]
    else:
        same = type(recipe.descriptor) is DESCRIPTORS[system]
        identity = recipe = recipe if same else recipe.changed(descriptor=system)
    path = folder / "indexes" / f"{system}-{fingerprint(list(dataset.models), identity)}.sbsr"
    if not (path / "manifest").exists():
        Index.create(path, method or Galif.trained_on(dataset.model_paths, recipe)).close()
    with Index.open(path) as index:
        if failures := index.add(dataset.model_paths, progress=progress).failures:
            raise MeshError(str(failures[0]))
        return evaluate(index, dataset.sketch_folder, dataset.classes_file, progress=progress)


def comparison_table(results: Mapping[str, Evaluation]) -> str:
    measured = [[name, *astuple(result.scores)] for name, result in results.items()]
    published = [[f"published: {name}", *scores] for name, scores in PUBLISHED.items()]
    return table(["system", "NN", "FT", "ST", "E", "DCG", "mAP"], [*measured, *published])
