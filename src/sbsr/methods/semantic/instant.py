"""The instant route of `semantic`: the small network alone, on the same segments, with no torch."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sbsr.inputs.sketches import Sketch
from sbsr.methods.candidates import Candidates, Positions
from sbsr.methods.contract import Description, Method, Query, Scores, Signature
from sbsr.methods.extensions import Embedder
from sbsr.methods.fast import Fast
from sbsr.methods.fast.codes import Field
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.fast.scoring import QueryVectors
from sbsr.methods.semantic.bridge import Bridge, Reading
from sbsr.methods.semantic.recipe import SemanticRecipe
from sbsr.methods.semantic.scoring import diffused, fused, towards_present, uncrowded
from sbsr.methods.stored import Arrays, checking, parse_recipe

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry


class Meaning(NamedTuple):
    """Of a query."""

    reading: Reading
    weight: float
    look: Floats | None = None
    """The image-text model's own embedding of a 2D sketch."""


class Instant(Method[Arrays], Embedder):
    """It only searches. The full route builds on its parts."""

    name = "semantic"
    capabilities = Fast.capabilities

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("recipe and word list"):
            self.settings = settings = parse_recipe(SemanticRecipe, recipe)
            self.fast = Fast(recipe["fast"], assets)
            self.bridge = Bridge(settings.bridge, settings.width, assets, self.fast.encoder.prototypes)
        self.meaning = Field("meaning", 1, settings.width, settings.code)
        self.look = Field("look", 1, settings.width, settings.code) if settings.weights.look else None
        self.embedding_length = settings.width + self.fast.embedding_length

    def describe(self, model: Geometry | Sketch3D) -> Description:
        """For an example model, which then has no meaning of its own."""
        return self.fast.describe(model)

    def signature(self, model: Geometry | Sketch3D) -> Signature:
        return self.fast.signature(model)

    def search(self, query: Query, candidates: Candidates[Arrays]) -> Scores | None:
        if query.content is None:
            listed = self.bridge.of_listed(query.text or "")
            return (
                self.fast.search(query, candidates) if listed is None else self.by_meaning(listed, candidates)
            )
        said, vectors = self._of_text(query.text), self.fast.encode_query(query.content, candidates)
        return self.with_meaning(
            query.content, vectors, self.meaning_of(query.content, vectors), said, candidates
        )

    def embed_models(self, data: Arrays, rows: Positions) -> Floats:
        meanings = self.meaning.decode(data[self.meaning.name][rows, 0])
        return np.hstack([meanings, self.settings.fast_share * self.fast.embed_models(data, rows)])

    def embed_query(self, query: Query) -> Floats | None:
        said = self._of_text(query.text)
        if query.content is None:
            return None if said is None else self.joined(said, None, None)
        vectors = self.fast.encode_query(query.content)
        meaning = self.meaning_of(query.content, vectors).reading.meaning if said is None else said
        return self.joined(meaning, query.content, vectors)

    def up_direction(self, signature: Signature) -> tuple[float, float, float]:
        return self.fast.up_direction(signature)

    def joined(self, meaning: Floats, content: object, vectors: QueryVectors | None) -> Floats:
        """A query's single vector."""
        if vectors is None:
            return np.pad(meaning, (0, self.fast.embedding_length))
        return np.concatenate([meaning, self.settings.fast_share * self.fast.embed_content(content, vectors)])

    def meaning_of(self, content: object, vectors: QueryVectors) -> Meaning:
        """An example's own meaning if it has one, or else that of the query's category."""
        weights = self.settings.weights
        if isinstance(content, Mapping) and self.meaning.name in content:
            return Meaning(Reading(self.meaning.decode(content[self.meaning.name][0])), weights.example)
        return Meaning(self.bridge.of_category(vectors.category), weights.instant)

    def by_meaning(self, meaning: Floats, candidates: Candidates[Arrays]) -> Scores:
        """For text or a photo alone."""
        cosines, length = self.meaning.cosines(meaning, candidates), float(np.linalg.norm(meaning))
        return Scores(cosines, None, lambda at: self.settings.confidences.text(cosines[at] / length))

    def with_meaning(
        self,
        content: object,
        vectors: QueryVectors,
        meant: Meaning,
        said: Floats | None,
        candidates: Candidates[Arrays],
        diffuse: bool = False,
    ) -> Scores:
        """`fast`'s score and the weighted cosine with the query's meaning, within what any words allow."""
        scorer, settings, (reading, weight, look) = self.fast.scorer, self.settings, meant

        def reranked(cosines: Floats) -> Floats:
            if diffuse:
                cosines = diffused(
                    cosines, candidates, self.meaning, self.fast.fields.summary, settings.diffusion
                )
            return uncrowded(cosines, settings.crowding)

        likely = towards_present(reading, self.bridge.anchors, candidates, self.meaning, settings.presence)
        meanings = reranked(self.meaning.cosines(weight * likely, candidates))
        misfit = by_words = None
        if (
            said is not None
            and (spoken := self.meaning.cosines(said, candidates)).max() >= settings.least_text
        ):
            fits = reranked(spoken)
            shortfalls = settings.fitting * self.bridge.narrowness(said) * fits.max() - fits
            by_words = partial(self._text_confidences, spoken)
            if shortfalls[meanings.argmax()] > 0:
                return self._overruled(vectors, fits, by_words, candidates)
            misfit = -2 * settings.weights.text * shortfalls.clip(0)
        if isinstance(content, Sketch):
            evidence = scorer.score(vectors, candidates, misfit)
            if self.look and look is not None:
                evidence.total[:] += self.look.cosines(settings.weights.look * look, candidates)
            scores = fused(meanings, weight, evidence, settings.weights.traced, settings.fusion)
        else:
            evidence = scorer.score(vectors, candidates, meanings if misfit is None else meanings + misfit)
            scores = evidence.total
        length = float(reading.meaning @ reading.meaning) ** 0.5
        example = isinstance(content, Mapping)

        def confidences(at: Positions) -> Floats:
            # Without the prior, by which any library would seem to hold what was drawn.
            cosines = self.meaning.cosines(reading.meaning / length, candidates, at)
            return settings.confidences.of_hits(example, length, cosines, evidence.likeness[at])

        return Scores(scores, partial(scorer.views, vectors, candidates), by_words or confidences)

    def _overruled(
        self,
        vectors: QueryVectors,
        fits: Floats,
        confidences: Callable[[Positions], Floats],
        candidates: Candidates[Arrays],
    ) -> Scores:
        """For words that contradict the query: they give the category, and it only the instance."""
        settings, scorer = self.settings, self.fast.scorer
        blend = replace(vectors.blend, neighbours=0)
        vectors = vectors._replace(category=np.zeros_like(vectors.category), expected=None, blend=blend)
        scores = scorer.score(vectors, candidates, settings.weights.text * fits).total
        return Scores(scores, partial(scorer.views, vectors, candidates), confidences)

    def _text_confidences(self, cosines: Floats, at: Positions) -> Floats:
        return self.settings.confidences.text(cosines[at])

    def _of_text(self, text: str | None) -> Floats | None:
        """The meaning of a listed word, or else of a category that the small network knows."""
        listed = self.bridge.of_listed(text) if text else None
        if text and listed is None and (named := self.fast.categories.named(text)):
            return self.bridge.of_category(named.embedding).meaning
        return listed
