"""`fast` as the index sees it."""

from __future__ import annotations

import os
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import StoreError, UsageError
from sbsr.features.vectors import unit_rows
from sbsr.inputs.sketches import Sketch
from sbsr.methods.candidates import Candidates, Positions
from sbsr.methods.contract import Description, Method, Query, Scores, Signature
from sbsr.methods.extensions import Embedder
from sbsr.methods.fast.cameras import CameraTable, shipped_cameras
from sbsr.methods.fast.census import Census, take_census
from sbsr.methods.fast.encoder import Encoder, Floats
from sbsr.methods.fast.recipe import MACHINE_PART, FastRecipe
from sbsr.methods.fast.scoring import QueryVectors, Scorer
from sbsr.methods.fast.signature import Fields
from sbsr.methods.fast.sketch_turns import encode_sketch
from sbsr.methods.stored import Arrays, checking, parse_recipe, shipped_arrays

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry
    from sbsr.methods.fast.categories import Categories, Named
    from sbsr.methods.fast.mesh_views import MeshViews
    from sbsr.methods.fast.stroke_views import StrokeViews

NO_NAMES = np.empty(0, np.uint8)
OWN_WEIGHTS = "own_weights"
"""An asset that marks the weights as a user's."""


class Fast(Method[Arrays], Embedder):
    name = "fast"
    capabilities = frozenset({"sketch", "sketch3d", "example", "text", "embedding"})
    revision = 4
    segment_rows = 4096  # About 25 MB.

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("recipe and weights"):
            self.settings = settings = parse_recipe(FastRecipe, recipe)
            self.encoder = Encoder(settings, assets)
            self._table = CameraTable(assets, settings.rendering.views)
        self.fields = Fields(settings)
        self.embedding_length = self.fields.summary.length
        self.layout = self.fields.layout
        self.scorer = Scorer(self.fields, settings.matching, self._table)

    @classmethod
    def shipped(cls) -> Self:
        return cls.from_assets(shipped_arrays("fast"))

    @classmethod
    def from_assets(cls, assets: Arrays, recipe: FastRecipe | None = None) -> Self:
        """With other weights, such as those that `python -m training` writes, or other settings."""
        return cls(asdict(recipe or FastRecipe()), {**shipped_cameras(), **assets})

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        """With the weights that `python -m training` wrote there. A rebuild of its index keeps them."""
        try:
            with np.load(path) as arrays:
                return cls.from_assets({**arrays, OWN_WEIGHTS: np.ones(1, np.uint8)})
        except (OSError, EOFError, ValueError, TypeError, BadZipFile, zlib.error, StoreError) as error:
            cause = getattr(error, "strerror", None) or "holds no weights for fast"
            raise UsageError(f"{path}: {cause}; give the fast.npz that `python -m training` wrote") from error

    def renewed(self) -> Self:
        return self if OWN_WEIGHTS in self.assets else self.shipped()

    def describe(self, model: Geometry | Sketch3D) -> Description:
        return self.describe_views(self.views_of(model))

    def signature(self, model: Geometry | Sketch3D) -> Signature:
        if type(self).describe is not Fast.describe:  # A subclass describes its queries as its models.
            return super().signature(model)
        return self.describe_views(self.views_of(model), pictured=False).signature

    def views_of(self, model: Geometry | Sketch3D) -> MeshViews | StrokeViews:
        from sbsr.inputs.meshes import Geometry
        from sbsr.methods.fast.mesh_views import MeshViews
        from sbsr.methods.fast.stroke_up import stand_up

        if isinstance(model, Geometry):
            return MeshViews(model, self.settings.rendering)
        return stand_up(model, self.encoder).views

    def describe_views(self, views: MeshViews | StrokeViews, pictured: bool = True) -> Description:
        from sbsr.methods.fast.view_selection import select_views

        encoder, fields = self.encoder, self.fields
        poses, encodings, portrait = select_views(views, encoder, self._table, self.settings.rendering.views)
        instances = encoder.instances(encodings)
        summary = np.concatenate(
            [
                encoder.category(encodings, encoder.pooling_weights(encodings)),
                unit_rows(instances.sum(axis=0)),
            ]
        )
        signature: Signature = {
            fields.summary.name: fields.summary.encode(summary),
            fields.instances.name: fields.instances.encode(instances),
            fields.bags.name: fields.bags.encode(np.array([encoding.words for encoding in encodings])),
            "frame": views.frame.astype(np.float32),
            "poses": poses,
            "proportions": views.proportions,
            **fields.occupancy.describe(views.samples, views.scanned),
        }
        return Description(signature, views.thumbnail(portrait) if pictured else None)

    def search(self, query: Query, candidates: Candidates[Arrays]) -> Scores | None:
        settings, named = self.settings, self.categories.named(query.text) if query.text else None
        if query.content is None:
            if named is None:
                return None
            meanings = self._category_cosines(named.embedding, candidates)
            # Words that it does not know may ask for something else, as in "cat food scoop".
            return Scores(
                meanings, None, lambda at: named.share**0.5 * settings.confidences.text(meanings[at])
            )
        vectors = self.encode_query(query.content, candidates)
        evidence = self.scorer.score(vectors, candidates, named and self._prior(named, candidates))
        length = float(vectors.category @ vectors.category) ** 0.5
        example = isinstance(query.content, Mapping)

        def confidences(at: Positions) -> Floats:
            cosines = self._category_cosines(vectors.category / max(length, 1e-10), candidates, at)
            return settings.confidences.of_hits(example, length, cosines, evidence.likeness[at])

        return Scores(evidence.total, partial(self.scorer.views, vectors, candidates), confidences)

    def embed_models(self, data: Arrays, rows: Positions) -> Floats:
        return self._embed_summaries(data[self.fields.summary.name][rows, 0])

    def embed_query(self, query: Query) -> Floats | None:
        named = self.categories.named(query.text) if query.text else None
        text = None if named is None else self.fields.summary.padded(named.embedding)
        if query.content is None:
            return text
        vector = self.embed_content(query.content, self.encode_query(query.content))
        return vector if text is None else vector + self.settings.text_weight * text

    def embed_content(self, content: object, vectors: QueryVectors) -> Floats:
        if isinstance(content, Mapping):
            return self._embed_summaries(content[self.fields.summary.name][0])
        instance = unit_rows(vectors.shares @ vectors.instances)
        return np.concatenate([vectors.category, self.settings.instance_share * instance])

    def up_direction(self, signature: Signature) -> tuple[float, float, float]:
        axis = int(signature["poses"][0, 0])
        x, y, z = (signature["frame"][axis % 3] * (1 if axis < 3 else -1)).tolist()
        return x, y, z

    def category_of(self, signature: Signature) -> Floats:
        return self.fields.summary.decode(signature["summary"])[0, : self.settings.network.embedding]

    def encode_query(self, content: Any, candidates: Candidates[Arrays] | None = None) -> QueryVectors:
        """For a 2D sketch, a 3D sketch or a signature, to search those candidates with."""
        encoder, fields, settings = self.encoder, self.fields, self.settings
        if isinstance(content, Sketch):
            census = Census() if candidates is None else self._census(candidates)
            return encode_sketch(content, encoder, settings, census)
        if isinstance(content, Mapping):
            views = list(settings.example_views)
            return QueryVectors(
                self.category_of(content),
                unit_rows(fields.instances.decode(content[fields.instances.name][views])),
                np.full(len(views), 1 / len(views), np.float32),
                fields.bags.decode(content[fields.bags.name][views[0]]),
                content["proportions"],
                settings.example,
                content,
            )
        from sbsr.methods.fast.stroke_up import stand_up

        strokes, encodings, shares = stand_up(content, encoder)
        category = encoder.category(encodings, shares * encoder.pooling_weights(encodings))
        instances = encoder.instances(encodings)
        return QueryVectors(category, instances, shares, encodings[0].words, strokes.spreads, settings.air)

    def _embed_summaries(self, codes: NDArray[np.uint8]) -> Floats:
        vectors = self.fields.summary.decode(codes)
        vectors[..., self.settings.network.embedding :] *= self.settings.instance_share
        return vectors

    def _census(self, candidates: Candidates[Arrays]) -> Census:
        def census() -> Census:
            names = self.category_names
            part = names.index(MACHINE_PART) if MACHINE_PART in names else None
            return take_census(candidates, self.fields.summary, self.encoder.prototypes, part, self.settings)

        return candidates.cached((self, Census), census)

    def _prior(self, named: Named, candidates: Candidates[Arrays]) -> Floats | None:
        """For a name beside a query. The query chooses among its kinds, as a street lamp among lamps."""
        fits: Floats = np.array([self._category_cosines(kind, candidates) for kind in named.members]).max(0)
        # A name counts in full with one more word, and hardly at all within a long description.
        weight = self.settings.text_weight * min(2 * named.share, 1) ** 2
        return weight * fits if fits.max() >= self.settings.least_text else None

    def _category_cosines(
        self, category: Floats, candidates: Candidates[Arrays], at: Positions | None = None
    ) -> Floats:
        return self.fields.summary.cosines(self.fields.summary.padded(category), candidates, at)

    @property
    def category_names(self) -> list[str]:
        names: list[str] = (
            self.assets.get("category_names", NO_NAMES).tobytes().decode(errors="replace").splitlines()
        )
        return names[: len(self.encoder.prototypes)]

    @cached_property
    def categories(self) -> Categories:
        from sbsr.methods.fast.categories import Categories

        return Categories(self.category_names, self.encoder.prototypes)
