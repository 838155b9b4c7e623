"""Trains the visual words of `galif` and of `fast`."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import draw
from sbsr.features.galif import Descriptor
from sbsr.features.kmeans import kmeans
from sbsr.features.vocabulary import Vocabulary, compile_words, inverse_frequencies
from sbsr.inputs.meshes import read_geometry
from sbsr.methods.fast import FastRecipe
from sbsr.methods.galif import Galif
from sbsr.render.lines import Ink, line_drawings
from sbsr.render.surface import Surface
from sbsr.render.views import cameras, orbit
from training.clutter import assembly
from training.material import sketches
from training.models import Maker, varied
from training.shapes import FAMILIES

RECIPE = FastRecipe(words=512)


def surfaces(family: str, data: Path, count: int) -> Iterator[Surface]:
    """Models of a family, or "assemblies", or "cc0"."""
    rng, files = np.random.default_rng(zlib.crc32(family.encode())), sorted((data / "cc0").glob("*.glb"))
    makers: dict[str, Maker] = {**FAMILIES, "assemblies": assembly}
    makers["cc0"] = lambda rng: read_geometry(files[rng.integers(len(files))])
    return (varied(makers[family](rng), 0.3, rng) for _ in range(count))


def random_views(data: Path) -> list[Ink]:
    """About 4,000 line drawings of generated and CC0 models, from any side and turned anyhow."""
    rng = np.random.default_rng(0)
    return [
        ink
        for family in [*FAMILIES, "assemblies", "cc0"]
        for surface in surfaces(family, data, 2 if family in FAMILIES else 100)
        for ink in line_drawings(surface, cameras(*rng.normal(size=(2, 6, 3))))
    ]


def galif_assets(data: Path) -> dict[str, NDArray[Any]]:
    return dict(Galif.trained(random_views(data)).assets)


def fast_words(data: Path) -> dict[str, NDArray[Any]]:
    """Words in mirrored pairs, with the idf of each pair, from categories outside the benchmark."""
    drawings, rng = [], np.random.default_rng(0)
    for folder in sorted((data / "sketches/other-classes").glob("*/")):
        drawings += sketches(sorted(folder.glob("*.png"))[:4])
        for surface in surfaces(folder.name, data, 5 if folder.name in FAMILIES else 0):
            drawings += line_drawings(surface, orbit(rng.uniform(0, 360, 3), rng.uniform(0, 45, 3)))
    descriptor = Descriptor(RECIPE.gabor)
    each = [descriptor.features(descriptor.responses(draw(ink))) for ink in drawings]
    features = np.concatenate(each)
    # Clustering one of each feature and its mirror image covers half the space; the mirrors cover the rest.
    differences = features - _mirrored(features)
    side = differences @ np.linalg.eigh(differences.T @ differences)[1][:, -1]
    words = kmeans(np.where(side[:, None] > 0, features, _mirrored(features)), RECIPE.words)
    assets = compile_words(np.concatenate([words, _mirrored(words)]))
    counts = np.array(list(map(Vocabulary(assets).counts, each)))
    return assets | {"idf": inverse_frequencies(counts[:, : RECIPE.words] + counts[:, RECIPE.words :])}


def _mirrored(features: NDArray[np.float32]) -> NDArray[np.float32]:
    return features.reshape(-1, 4, 4, 4)[:, ::-1, :, [0, 3, 2, 1]].reshape(features.shape)
