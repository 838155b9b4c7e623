"""`fast` as the index sees it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sbsr.inputs.sketches import Sketch
from sbsr.methods.candidates import Candidates
from sbsr.methods.contract import Description, Method, Query, Scores, Signature
from sbsr.methods.fast.cameras import CameraTable, shipped_cameras
from sbsr.methods.fast.encoder import Encoder, Floats, unit_rows
from sbsr.methods.fast.recipe import FastRecipe
from sbsr.methods.fast.scoring import QueryVectors, Scorer
from sbsr.methods.fast.signature import Fields
from sbsr.methods.stored import Arrays, checking, parse_recipe, shipped_arrays
from sbsr.render.views import View

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry
    from sbsr.methods.fast.mesh_views import MeshViews
    from sbsr.methods.fast.stroke_views import StrokeViews

ONE_VIEW, NO_PROPORTIONS = np.ones(1, np.float32), np.empty(0, np.float32)


class Fast(Method[Arrays]):
    name = "fast"
    capabilities = frozenset({"sketch", "sketch3d", "example"})
    segment_rows = 4096  # About 128 MB.

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("recipe and weights"):
            self.settings = settings = parse_recipe(FastRecipe, recipe)
            self.encoder = Encoder(settings, assets)
            self._table = CameraTable(assets, settings.rendering.views)
        self.fields = Fields(settings)
        self.layout = self.fields.layout
        self.scorer = Scorer(self.fields, settings.matching, self._table)

    @classmethod
    def shipped(cls) -> Self:
        return cls.from_assets(shipped_arrays("fast"))

    @classmethod
    def from_assets(cls, assets: Arrays, recipe: FastRecipe | None = None) -> Self:
        """With other weights, such as those that `python -m training` writes, or other settings."""
        return cls(asdict(recipe or FastRecipe()), {**shipped_cameras(), **assets})

    def describe(self, model: Geometry | Sketch3D) -> Description:
        return self.describe_views(self.views_of(model))

    def views_of(self, model: Geometry | Sketch3D) -> MeshViews | StrokeViews:
        from sbsr.inputs.meshes import Geometry
        from sbsr.methods.fast.mesh_views import MeshViews
        from sbsr.methods.fast.stroke_views import StrokeViews

        return (
            MeshViews(model, self.settings.rendering) if isinstance(model, Geometry) else StrokeViews(model)
        )

    def describe_views(self, views: MeshViews | StrokeViews) -> Description:
        from sbsr.methods.fast.view_selection import select_views

        encoder, fields = self.encoder, self.fields
        poses, encodings, portrait = select_views(views, encoder, self._table, self.settings.rendering.views)
        instances = encoder.instances(encodings)
        summary = np.concatenate([encoder.category(encodings), unit_rows(instances.sum(axis=0))])
        signature = {
            fields.summary.name: fields.summary.encode(summary),
            fields.instances.name: fields.instances.encode(instances),
            fields.bags.name: fields.bags.encode(np.array([encoding.words for encoding in encodings])),
            "frame": views.frame.astype(np.float32),
            "poses": poses,
            "proportions": views.proportions,
        }
        return Description(signature, views.thumbnail(portrait))

    def search(self, query: Query, candidates: Candidates[Arrays]) -> Scores | None:
        vectors = self.encode_query(query.content)
        return Scores(
            self.scorer.score(vectors, candidates).total, partial(self.scorer.views, vectors, candidates)
        )

    def natural_view(self, signature: Signature) -> View:
        up, direction = signature["poses"][self.settings.example_views[0]].tolist()
        cameras = self._table.cameras
        return View.from_camera(cameras[up % len(cameras), direction % cameras.shape[1]] @ signature["frame"])

    def category_of(self, signature: Signature) -> Floats:
        return self.fields.summary.decode(signature["summary"])[0, : self.settings.network.embedding]

    def encode_query(self, content: Any) -> QueryVectors:
        """For a 2D sketch, a 3D sketch or a signature."""
        encoder, fields, settings = self.encoder, self.fields, self.settings
        if isinstance(content, Sketch):
            category, instances, words = encoder.encode(content.pixels)
            return QueryVectors(category, instances, ONE_VIEW, words, NO_PROPORTIONS, settings.sketch)
        if isinstance(content, Mapping):
            views = list(settings.example_views)
            return QueryVectors(
                self.category_of(content),
                unit_rows(fields.instances.decode(content[fields.instances.name][views])),
                np.full(len(views), 1 / len(views), np.float32),
                fields.bags.decode(content[fields.bags.name][views[0]]),
                content["proportions"],
                settings.example,
            )
        from sbsr.methods.fast.stroke_views import StrokeViews

        strokes = StrokeViews(content)
        drawings, shares = strokes.query_drawings()
        encodings = list(map(encoder.encode_once, drawings))
        category, instances = encoder.category(encodings, shares), encoder.instances(encodings)
        return QueryVectors(category, instances, shares, encodings[0].words, strokes.spreads, settings.air)
