"""`semantic` as the index sees it, with its full route."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sbsr.features.canvas import ink_of
from sbsr.features.vectors import unit_rows
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.methods.candidates import Candidates, Positions
from sbsr.methods.contract import Description, Method, Query, Scores, Signature
from sbsr.methods.extensions import Downloading, Embedder, PhotoDetector, Routed
from sbsr.methods.fast import Fast
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.fast.scoring import QueryVectors
from sbsr.methods.semantic import pictures
from sbsr.methods.semantic.instant import Instant, Meaning
from sbsr.methods.semantic.pretrained import SIGLIP, Pretrained, installed, require
from sbsr.methods.semantic.recipe import SemanticRecipe
from sbsr.methods.stored import Arrays, shipped_arrays

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry
    from sbsr.methods.fast.stroke_views import StrokeViews

TEXT_BESIDE_PHOTO = 2
"""A photo's meaning has about twice the length of a text's, so this makes them equal."""


class Semantic(Method[Arrays], Embedder, Routed, PhotoDetector, Downloading):
    """A `Fast` and an image-text model."""

    name = "semantic"
    capabilities = Instant.capabilities | {"photo"}
    revision = 4
    segment_rows = Fast.segment_rows

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        self._instant = instant = Instant(recipe, assets)
        self.settings, self.fast = instant.settings, instant.fast
        self._model, self._bridge = instant.settings.model, instant.bridge
        self._fields = [field for field in (instant.meaning, instant.look) if field]
        self.embedding_length = instant.embedding_length
        self.layout = {**self.fast.fields.layout, **{k: v for f in self._fields for k, v in f.layout.items()}}

    @classmethod
    def shipped(cls, folder: str | os.PathLike[str] | None = None) -> Self:
        """The index will load the image-text model from `folder`, if one is given, and download nothing."""
        model = replace(SIGLIP, name=str(Path(folder).absolute())) if folder else SIGLIP
        return cls.extending(Fast.shipped(), model, shipped_arrays("semantic"))

    @classmethod
    def extending(cls, fast: Fast, model: Pretrained, bridge: Arrays) -> Self:
        """With another bridge, such as one that `python -m training.semantic` writes."""
        widened = {name: a.astype(np.float32) if a.dtype == np.float16 else a for name, a in bridge.items()}
        # The meanings tell the kind better, so the network's category gains nothing from its contrast.
        settings = replace(fast.settings, sketch=replace(fast.settings.sketch, category=1.0, contrast=0.0))
        return cls(asdict(SemanticRecipe(settings, model)), {**fast.assets, **widened})

    def renewed(self) -> Self:
        """It still loads the image-text model from the same place."""
        return self.extending(Fast.shipped(), self._model, shipped_arrays("semantic"))

    def download(self) -> None:
        self._model.folder()

    def route(self, name: str | None) -> tuple[str, Method[Any]]:
        if name == "full":
            require()
        name = name or ("full" if installed() else "instant")
        return name, self if name == "full" else self._instant

    def is_photo(self, picture: Photo) -> bool:
        return not pictures.is_line_art(picture) and self._bridge.is_photo(_embed_photo(self._model, picture))

    def up_direction(self, signature: Signature) -> tuple[float, float, float]:
        return self.fast.up_direction(signature)

    def describe(self, model: Geometry | Sketch3D) -> Description:
        from sbsr.methods.fast.stroke_views import StrokeViews

        views = self.fast.views_of(model)
        signature, thumbnail = self.fast.describe_views(views)
        category = self.fast.category_of(signature)
        if isinstance(views, StrokeViews):
            look = self._look_of_strokes(views)
            meaning = unit_rows(self._bridge.of_drawn(look, category).meaning)
        else:
            likeliest, runner_up, *_ = dict.fromkeys(signature["poses"][:, 0].tolist())
            shown = pictures.of_mesh(views, likeliest, runner_up, self.settings.picture_side)
            look = self._bridge.look(self._model.images(shown), "views")
            meaning = self._bridge.of_model(look, category)
        vectors = {"meaning": meaning, "look": look}
        return Description(
            {**signature, **{f.name: f.encode(vectors[f.name]) for f in self._fields}}, thumbnail
        )

    def search(self, query: Query, candidates: Candidates[Arrays]) -> Scores | None:
        content, instant = query.content, self._instant
        if content is None or isinstance(content, Photo):
            return instant.by_meaning(self._of_photo_or_text(content, query.text), candidates)
        vectors, drawn = self.fast.encode_query(content, candidates), not isinstance(content, Mapping)
        said = self._of_text(query.text) if query.text else None
        return instant.with_meaning(
            content, vectors, self._meaning_of(content, vectors), said, candidates, drawn
        )

    def embed_models(self, data: Arrays, rows: Positions) -> Floats:
        return self._instant.embed_models(data, rows)

    def embed_query(self, query: Query) -> Floats:
        content = query.content
        if content is None or isinstance(content, Photo):
            return self._instant.joined(self._of_photo_or_text(content, query.text), None, None)
        vectors = self.fast.encode_query(content)
        if query.text:
            return self._instant.joined(self._of_text(query.text), content, vectors)
        return self._instant.joined(self._meaning_of(content, vectors).reading.meaning, content, vectors)

    def _meaning_of(self, content: Sketch | Sketch3D | Signature, vectors: QueryVectors) -> Meaning:
        if isinstance(content, Mapping):
            return self._instant.meaning_of(content, vectors)
        bridge, weights = self._bridge, self.settings.weights
        if isinstance(content, Sketch):
            # If `fast` would turn it, the model sees both, and the more recognisable counts most.
            drawn = pictures.of_ink(ink_of(content.pixels), self.settings.picture_side)
            shown = [np.rot90(drawn, quarters) for quarters in sorted({0, int(vectors.quarters[0])})]
            look = bridge.look(self._model.images(np.array(shown)), "sketches")
            return Meaning(bridge.of_drawn(look, vectors.category), weights.sketches, look)
        from sbsr.methods.fast.stroke_up import stand_up

        look = self._look_of_strokes(stand_up(content, self.fast.encoder).views)
        return Meaning(bridge.of_drawn(look, vectors.category), weights.air)

    def _of_photo_or_text(self, photo: Photo | None, text: str | None) -> Floats:
        if photo is None:
            return self._of_text(text or "")
        seen = self._bridge.of_photo(_embed_photo(self._model, photo))
        return seen + TEXT_BESIDE_PHOTO * self._of_text(text) if text else seen

    def _look_of_strokes(self, views: StrokeViews) -> Floats:
        embeddings = self._model.images(pictures.of_strokes(views, self.settings.picture_side))
        return self._bridge.look_of_strokes(embeddings)

    def _of_text(self, text: str) -> Floats:
        if (listed := self._bridge.of_listed(text)) is not None:
            return listed
        return self._bridge.of_text(_embed_text(self._model, self.settings.bridge.prompt.replace("{}", text)))


@lru_cache(maxsize=8)  # A picture is embedded to tell whether it is a photo, and again to search with it.
def _embed_photo(model: Pretrained, photo: Photo) -> Floats:
    embedding: Floats = model.images(pictures.of_photo(photo)[None])[0]
    return embedding


@lru_cache(maxsize=256)  # The pad sends the same text with every stroke.
def _embed_text(model: Pretrained, sentence: str) -> Floats:
    embedding: Floats = model.texts([sentence])[0]
    return embedding
