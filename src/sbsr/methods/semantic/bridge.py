"""Bringing views, drawings, photos and text into one space, in which a dot product compares their meanings.

The image-text model keeps each modality in a region of its own. So each is mean-centred, and then expanded
with a list of everyday objects: the mean of its nearest words is added to it.

Large products avoid `@`: it would wake the BLAS threads, whose spinning then halves the speed of torch's.
"""

from typing import NamedTuple

import numpy as np

from sbsr.features.vectors import unit_rows
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.semantic.recipe import BridgeSettings
from sbsr.methods.stored import Arrays, array

MODALITIES = ("views", "sketches", "air", "skins", "words")
"""In the order of their means among the assets."""


def softmax(odds: Floats) -> Floats:
    weights: Floats = np.exp(odds - odds.max(axis=-1, keepdims=True))
    probabilities: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return probabilities


class Reading(NamedTuple):
    """What a query is taken to show."""

    meaning: Floats
    kinds: Floats | None = None
    """How much of each category's anchor is in the meaning, if it was made from those."""


class Bridge:
    """An embedding is a unit row from the image-text model, and a category is one from the small network."""

    def __init__(self, settings: BridgeSettings, width: int, assets: Arrays, prototypes: Floats) -> None:
        def rows(name: str, count: int) -> Floats:
            return array(assets, name, np.float32, count, width)

        self._settings, self._prototypes = settings, prototypes
        names = bytes(assets["bridge_names"]).decode().splitlines()
        self._places = {name: place for place, name in enumerate(names)}
        self._words = rows("bridge_words", len(names))
        *means, self._realism = rows("bridge_axes", len(MODALITIES) + 1)
        self._means = dict(zip(MODALITIES, means, strict=True))
        # For each of the network's prototypes: how its drawings look, and what they mean.
        self._discriminants = rows("bridge_looks", len(prototypes))
        self.anchors = rows("bridge_anchors", len(prototypes))

    def look(self, embeddings: Floats, modality: str) -> Floats:
        """One mean-centred unit vector for some pictures. Those that are most like some word count most."""
        rows = unit_rows(embeddings - self._means[modality])
        best = np.vecdot(rows[:, None], self._words).max(axis=1)
        return unit_rows(softmax(self._settings.pooling_inverse_temperature * best) @ rows)

    def of_model(self, pooled: Floats, category: Floats) -> Floats:
        """The unit vector that an index keeps, from the look of a model's views."""
        settings = self._settings
        kinds = self._kinds(self.anchors, pooled, settings.shape_inverse_temperature * category)
        words, anchors = unit_rows(self._nearest_words(pooled)), np.einsum("c,ck", kinds, self.anchors)
        return unit_rows(pooled + settings.word_share * words + settings.anchor_share * anchors)

    def look_of_strokes(self, embeddings: Floats) -> Floats:
        """For projections of strokes in the air, followed by the same with a skin."""
        bare, skinned = np.split(embeddings, 2)
        return unit_rows(self.look(bare, "air") + self.look(skinned, "skins"))

    def of_category(self, category: Floats) -> Reading:
        """The instant route."""
        kinds = softmax(self._settings.instant_inverse_temperature * (self._prototypes @ category))
        return Reading(kinds @ self.anchors, kinds)

    def of_photo(self, embedding: Floats) -> Floats:
        own = unit_rows(embedding - (self._means["views"] + self._means["sketches"]) / 2)
        return self._nearest_words(own) + own

    def of_text(self, embedding: Floats) -> Floats:
        """For text that was put into the prompt."""
        return unit_rows(embedding - self._means["words"])

    def of_listed(self, text: str) -> Floats | None:
        place = self._places.get(text.lower())
        return None if place is None else self._words[place]

    def narrowness(self, meaning: Floats) -> float:
        """1 for the name of one category, and about 0.3 for a word as broad as "animal"."""
        return float(np.vecdot(self.anchors, unit_rows(meaning)).max()) ** 2

    def is_photo(self, embedding: Floats) -> bool:
        """Whether it is closer to captions of photos than to captions of drawings."""
        return bool(embedding @ self._realism > 0)

    def of_drawn(self, own: Floats, category: Floats) -> Reading:
        """From a sketch's look. It is shorter when it is in doubt."""
        settings = self._settings
        kinds = self._kinds(self._discriminants, own, settings.category_inverse_temperature * category)
        kinds *= 1 - settings.listed_share
        rest = settings.listed_share * self._nearest_words(own) + settings.own_share * own
        return Reading(np.einsum("c,ck", kinds, self.anchors) + rest, kinds)

    def _kinds(self, looks: Floats, look: Floats, category: Floats) -> Floats:
        """The probability of each category, by how it looks and by the small network's weighted embedding."""
        return softmax(
            self._settings.inverse_temperature * np.vecdot(looks, look) + self._prototypes @ category
        )

    def _nearest_words(self, vector: Floats) -> Floats:
        probabilities = softmax(self._settings.inverse_temperature * np.vecdot(self._words, vector))
        mean: Floats = np.einsum("w,wk", probabilities, self._words)
        return mean
