"""The instant route of `semantic`: the small network alone, on the same segments, with no torch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sbsr.inputs.sketches import Sketch
from sbsr.methods.candidates import Candidates
from sbsr.methods.contract import Description, Method, Query, Scores
from sbsr.methods.fast import Fast
from sbsr.methods.fast.codes import Field
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.fast.scoring import QueryVectors
from sbsr.methods.semantic.bridge import Bridge
from sbsr.methods.semantic.recipe import SemanticRecipe
from sbsr.methods.semantic.scoring import fused
from sbsr.methods.stored import Arrays, checking, parse_recipe

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry


class Instant(Method[Arrays]):
    """It only searches. The full route builds on its parts."""

    name = "semantic"
    capabilities = frozenset({"sketch", "sketch3d", "example", "text"})

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("recipe and word list"):
            self.settings = settings = parse_recipe(SemanticRecipe, recipe)
            self.fast = Fast(recipe["fast"], assets)
            self.bridge = Bridge(settings.bridge, settings.width, assets, self.fast.encoder.prototypes)
        self.meaning = Field("meaning", 1, settings.width, settings.code)

    def describe(self, model: Geometry | Sketch3D) -> Description:
        """For an example model, which then has no meaning of its own."""
        return self.fast.describe(model)

    def search(self, query: Query, candidates: Candidates[Arrays]) -> Scores | None:
        listed = self.bridge.of_listed(query.text) if query.text else None
        if query.content is None:
            return None if listed is None else Scores(self.meaning.cosines(listed, candidates))
        vectors, weights = self.fast.encode_query(query.content), self.settings.weights
        if listed is not None:
            return self.with_text(
                vectors, self.meaning.cosines(weights.text * listed, candidates), candidates
            )
        meanings = self.meaning.cosines(self.weighted_meaning(query.content, vectors), candidates)
        sketched = weights.instant if isinstance(query.content, Sketch) else None
        return self.with_meanings(vectors, meanings, candidates, sketched)

    def weighted_meaning(self, content: object, vectors: QueryVectors) -> Floats:
        """An example's own meaning if it has one, and otherwise that of the query's category."""
        weights = self.settings.weights
        if isinstance(content, Mapping) and self.meaning.name in content:
            return weights.example * self.meaning.decode(content[self.meaning.name][0])
        return weights.instant * self.bridge.of_category(vectors.category)

    def with_text(self, vectors: QueryVectors, meanings: Floats, candidates: Candidates[Arrays]) -> Scores:
        """The words give the category, which leaves only the instance to the query."""
        blend = replace(vectors.blend, neighbours=0)
        vectors = vectors._replace(category=np.zeros_like(vectors.category), blend=blend)
        return self.with_meanings(vectors, meanings, candidates, None)

    def with_meanings(
        self, vectors: QueryVectors, meanings: Floats, candidates: Candidates[Arrays], sketched: float | None
    ) -> Scores:
        """Add `fast`'s score to weighted meanings. For a 2D sketch, `sketched` is their weight."""
        scorer, settings = self.fast.scorer, self.settings
        if sketched is None:
            scores = scorer.score(vectors, candidates, meanings).total
        else:
            evidence = scorer.score(vectors, candidates)
            scores = fused(meanings, sketched, evidence, settings.weights.traced, settings.fusion)
        return Scores(scores, partial(scorer.views, vectors, candidates))
