"""The method `shape-histogram`: Li et al. 2015, a spiderweb histogram of a 3D outline or a 3D sketch."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError, UsageError
from sbsr.inputs.air import Sketch3D
from sbsr.inputs.meshes import Geometry
from sbsr.methods.candidates import Candidates, Positions
from sbsr.methods.confidence import Calibration
from sbsr.methods.contract import Description, Method, Query, Scores, Signature
from sbsr.methods.extensions import Embedder
from sbsr.methods.stored import Arrays, array, checking

Floats = NDArray[np.float32]
CONFIDENCE = Calibration(0.95, 60.0)
"""From the score, for example models and the default recipe."""


@dataclass(frozen=True)
class HistogramRecipe:
    """By default the paper's spiderweb. One sector gives its shell model, and one shell its sector model."""

    shells: int = 20
    sectors: int = 6
    spacing: float = 0.02
    """The least distance between points after thinning, in radii of the bounding sphere."""

    def __post_init__(self) -> None:
        whole = isinstance(self.shells, int) and isinstance(self.sectors, int)
        if not (whole and 0 < self.shells <= 1000 and self.sectors in (1, 6) and 0.002 <= self.spacing <= 1):
            raise UsageError("give 1 to 1,000 shells, 1 or 6 sectors, and a spacing from 0.002 to 1")


class ShapeHistogram(Method[Floats], Embedder):
    """Ranks by the Euclidean distance d between histograms. The score is 1 - d / sqrt(2), from 0 to 1."""

    name = "shape-histogram"
    capabilities = frozenset({"sketch3d", "example", "embedding"})

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("settings"):
            self.settings = HistogramRecipe(**recipe)
        self.embedding_length = self.settings.shells * self.settings.sectors

    @classmethod
    def shipped(cls) -> Self:
        return cls.from_recipe(HistogramRecipe())

    @classmethod
    def from_recipe(cls, recipe: HistogramRecipe) -> Self:
        return cls(asdict(recipe), {})

    def describe(self, model: Geometry | Sketch3D) -> Description:
        from sbsr.render.outline import outline
        from sbsr.render.surface import prepare
        from sbsr.render.thumbnails import model_thumbnail

        if isinstance(model, Sketch3D):
            return Description(self._sketch_signature(model))
        surface = prepare(model)
        if not len(points := outline(surface)):
            raise MeshError("it shows no outline from any side; check that its faces have an area")
        return Description(self._signature(points), model_thumbnail(model, surface))

    def pack(self, signatures: Sequence[Signature]) -> Arrays:
        return {"histograms": np.stack([signature["histogram"] for signature in signatures])}

    def load(self, arrays: Arrays, rows: int) -> Floats:
        with checking("histograms"):
            return array(arrays, "histograms", np.float32, rows, self.embedding_length)

    def unpack(self, data: Floats, rows: Sequence[int]) -> list[Signature]:
        return [{"histogram": np.array(data[row])} for row in rows]

    def search(self, query: Query, candidates: Candidates[Floats]) -> Scores:
        wanted = self.embed_query(query)
        squares = [np.square(segment - wanted).sum(axis=1) for segment in candidates.segments]
        scores = 1 - np.sqrt(candidates.select(squares) / 2)
        return Scores(scores, None, lambda at: CONFIDENCE(scores[at]))

    def embed_models(self, data: Floats, rows: Positions) -> Floats:
        return data[rows]

    def embed_query(self, query: Query) -> Floats:
        content = (
            self._sketch_signature(query.content) if isinstance(query.content, Sketch3D) else query.content
        )
        assert isinstance(content, Mapping)
        return content["histogram"]

    def _sketch_signature(self, sketch: Sketch3D) -> Signature:
        # Steps of a third of the spacing leave thinning the same choice however fast the hand moved.
        radius = np.linalg.norm(sketch.points - sketch.points.mean(axis=0), axis=1).max()
        return self._signature(sketch.resampled(radius * self.settings.spacing / 3).points)

    def _signature(self, points: NDArray[np.float64]) -> Signature:
        from sbsr.features.spiderweb import shape_histogram

        settings = self.settings
        return {"histogram": shape_histogram(points, settings.shells, settings.sectors, settings.spacing)}
