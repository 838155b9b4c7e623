"""`semantic` as the index sees it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sbsr.errors import UsageError
from sbsr.features.canvas import ink_of
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.photograph import Photo
from sbsr.methods.contract import Arrays, Description, Match, Query, Question, Route, Shelf
from sbsr.methods.fast import Fast
from sbsr.methods.fast.encoder import EMBEDDING, Floats, unit_rows
from sbsr.methods.fast.scoring import Probe, matches, score, shortlist_size
from sbsr.methods.fast.signature import SUMMARY
from sbsr.methods.ranking import Lineup, ranked
from sbsr.methods.semantic import pictures
from sbsr.methods.semantic.bridge import PROMPT, WIDTH, Bridge
from sbsr.methods.semantic.pretrained import SIGLIP, Pretrained, installed, require
from sbsr.methods.semantic.scoring import MEANING, cosines, diffused, with_shapes
from sbsr.methods.stored import checking, shipped_arrays

if TYPE_CHECKING:
    from sbsr.methods.fast.subjects import MeshSubject, StrokeSubject

WEIGHTS = {"sketches": 10.0, "air": 10.0, "example": 4.0, "instant": 2.0, "text": 12.0, "traced": 20.0}
"""Of each query's meaning, and of a traced outline, beside a weight of 1 for `fast`'s score."""
MAX_TEXT = 1000


class Semantic(Fast):
    name = "semantic"
    layout = Fast.layout | {MEANING.name: (np.uint8, (1, WIDTH))}

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("recipe and word list"):
            self._model = Pretrained(**recipe["model"])
            self._weights = {name: float(recipe["meaning"][name]) for name in WEIGHTS}
            self._bridge = Bridge(assets)

    @classmethod
    def shipped(cls, folder: str | os.PathLike[str] | None = None) -> Self:
        """The index will load the image-text model from `folder`, if one is given, and download nothing."""
        model = replace(SIGLIP, name=str(Path(folder).absolute())) if folder else SIGLIP
        return cls.extending(Fast.shipped(), model, shipped_arrays("semantic"))

    @classmethod
    def extending(cls, fast: Fast, model: Pretrained, bridge: Arrays) -> Self:
        """With another bridge, such as one that `python -m training.semantic` writes."""
        widened = {name: a.astype(np.float32) if a.dtype == np.float16 else a for name, a in bridge.items()}
        return cls({**fast.recipe, "model": asdict(model), "meaning": WEIGHTS}, {**fast.assets, **widened})

    def prepare(self) -> None:
        self._model.folder()

    def choose_route(self, wanted: Route | None) -> Route:
        if wanted == "full":
            require()
        return wanted or ("full" if installed() else "instant")

    def for_examples(self, route: Route | None) -> Fast:
        return self if route == "full" else self._plain

    def shows_object(self, photo: Photo) -> bool:
        return not pictures.is_line_art(photo) and self._bridge.is_photo(_seen(self._model, photo))

    def rank(self, query: Query, shelves: Sequence[Shelf[Arrays]], k: int) -> list[Match]:
        return self.answer(Question(query, None, self.choose_route(None)), shelves, k)

    def answer(self, question: Question, shelves: Sequence[Shelf[Arrays]], k: int) -> list[Match]:
        query, text, route = question
        probe = None if query is None or isinstance(query, Photo) else self.probe(query)
        meaning = self._meaning(question, probe)
        if not (lineup := Lineup(shelves)):
            return []
        scores = cosines(meaning, lineup)
        if route == "full" and probe is not None and not isinstance(query, Mapping):
            scores = diffused(scores, lineup)
        if probe is None:
            return lineup.matches(scores, ranked(scores, k))
        if text:  # The words say what kind of thing it is, which leaves only the shape to the query.
            probe = probe._replace(kind=np.zeros_like(probe.kind), blend=probe.blend._replace(neighbours=0))
        shortlisted = shortlist_size(len(lineup))
        if isinstance(query, Sketch) and not text:
            weight = self._weights["sketches" if route == "full" else "instant"]
            scores = with_shapes(scores, weight, score(probe, lineup, shortlisted), self._weights["traced"])
        else:
            scores = score(probe, lineup, shortlisted, scores).total
        return matches(probe, lineup, scores, k)

    def _describe(self, subject: MeshSubject | StrokeSubject) -> Description:
        from sbsr.methods.fast.subjects import StrokeSubject

        signature, thumbnail = super()._describe(subject)
        if isinstance(subject, StrokeSubject):
            kind = SUMMARY.decode(signature["summary"])[0, :EMBEDDING]
            embeddings = self._model.images(pictures.of_strokes(subject))
            meaning = unit_rows(self._bridge.of_strokes(embeddings, kind))
        else:
            likeliest, runner_up, *_ = dict.fromkeys(signature["poses"][:, 0].tolist())
            meaning = self._bridge.of_views(
                self._model.images(pictures.of_mesh(subject, likeliest, runner_up))
            )
        return Description({**signature, MEANING.name: MEANING.encode(meaning)}, thumbnail)

    def _meaning(self, question: Question, probe: Probe | None) -> Floats:
        """What kind of thing is wanted, with its weight."""
        query, text, route = question
        weights = self._weights
        if isinstance(query, Photo):
            if route != "full":
                require()
                raise UsageError("a photo needs the full route; leave the route out")
            seen = self._bridge.of_photo(_seen(self._model, query))
            return seen if text is None else seen + 2 * self._of_text(text, route)
        if text is not None:
            return self._of_text(text, route) * (1 if probe is None else weights["text"])
        assert query is not None and probe is not None
        if isinstance(query, Mapping) and MEANING.name in query:
            return weights["example"] * MEANING.decode(query[MEANING.name][0])
        if route != "full" or isinstance(query, Mapping):
            return weights["instant"] * self._bridge.of_kind(probe.kind)
        if isinstance(query, Sketch):
            seen = self._model.images(pictures.of_ink(ink_of(query.pixels))[None])
            return weights["sketches"] * self._bridge.of_sketch(seen, probe.kind)
        from sbsr.methods.fast.subjects import StrokeSubject

        seen = self._model.images(pictures.of_strokes(StrokeSubject(query)))
        return weights["air"] * self._bridge.of_strokes(seen, probe.kind)

    def _of_text(self, text: str, route: Route | None) -> Floats:
        if len(text) > MAX_TEXT:
            raise UsageError(f"the text has over {MAX_TEXT:,} characters; name the thing in a few words")
        if (listed := self._bridge.of_listed(text)) is not None:
            return listed
        if route != "full":
            require()
            raise UsageError(f"{text!r} is not among the instant route's words; leave the route out")
        return self._bridge.of_text(_heard(self._model, text))

    @cached_property
    def _plain(self) -> Fast:
        return Fast(self.recipe, self.assets)


@lru_cache(maxsize=8)
def _seen(model: Pretrained, photo: Photo) -> Floats:
    embedding: Floats = model.images(pictures.of_photo(photo)[None])[0]
    return embedding


@lru_cache(maxsize=256)
def _heard(model: Pretrained, text: str) -> Floats:
    embedding: Floats = model.texts([PROMPT.format(text)])[0]
    return embedding
