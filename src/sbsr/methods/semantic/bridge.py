"""Bringing views, drawings, photos and text into one space, in which a dot product compares their kinds.

The image-text model keeps each of these in a region of its own. So each loses its region's centre, and is
then read through a list of everyday objects: the mean of the words that it resembles is added to it.

Large products avoid `@`: it would wake the BLAS threads, whose spinning then halves the speed of torch's.
"""

import numpy as np

from sbsr.methods.contract import Arrays
from sbsr.methods.fast.encoder import EMBEDDING, Floats, unit_rows
from sbsr.methods.stored import array

WIDTH = 768
REGIONS = ("views", "sketches", "air", "skins", "words")
PROMPT = "a 3d model of a {}."
SHARPNESS = 30
"""Turns cosines in the image-text model's space into log-odds."""
KIND_SHARPNESS, KIND_SHARPNESS_ALONE = 10, 12
"""The same for the small network's kinds: beside the image-text model, and without it."""
CLARITY = 10
"""How strongly the views that look most like some word outweigh the others."""
READ_SHARE, OWN_SHARE = 0.4, 0.2


def softmax(odds: Floats) -> Floats:
    weights = np.exp(odds - odds.max(axis=-1, keepdims=True))
    chances: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return chances


class Bridge:
    """Embeddings are the image-text model's unit rows, and a kind is the small network's."""

    def __init__(self, assets: Arrays) -> None:
        def rows(name: str, count: int) -> Floats:
            return array(assets, name, np.float32, count, WIDTH)

        names = bytes(assets["bridge_names"]).decode().splitlines()
        self._places = {name: place for place, name in enumerate(names)}
        self._words = rows("bridge_words", len(names))
        *centres, self._realism = rows("bridge_axes", len(REGIONS) + 1)
        self._centres = dict(zip(REGIONS, centres, strict=True))
        kinds = len(assets["prototypes"])
        self._prototypes = array(assets, "prototypes", np.float32, kinds, EMBEDDING)
        # For each of the network's prototypes: how its drawings look, and what they mean.
        self._looks, self._anchors = rows("bridge_looks", kinds), rows("bridge_anchors", kinds)

    def of_views(self, embeddings: Floats) -> Floats:
        """The unit vector that an index keeps of a model."""
        pooled = self._pooled(embeddings, "views")
        return unit_rows(pooled + READ_SHARE * unit_rows(self._read(pooled)))

    def of_sketch(self, embeddings: Floats, kind: Floats) -> Floats:
        return self._of_drawn(self._pooled(embeddings, "sketches"), kind)

    def of_strokes(self, embeddings: Floats, kind: Floats) -> Floats:
        """For projections of strokes in the air, followed by the same with a skin."""
        bare, skinned = np.split(embeddings, 2)
        return self._of_drawn(unit_rows(self._pooled(bare, "air") + self._pooled(skinned, "skins")), kind)

    def of_kind(self, kind: Floats) -> Floats:
        """The instant route."""
        meaning: Floats = softmax(KIND_SHARPNESS_ALONE * (self._prototypes @ kind)) @ self._anchors
        return meaning

    def of_photo(self, embedding: Floats) -> Floats:
        own = unit_rows(embedding - (self._centres["views"] + self._centres["sketches"]) / 2)
        return self._read(own) + own

    def of_text(self, embedding: Floats) -> Floats:
        """For text that was put into PROMPT."""
        return unit_rows(embedding - self._centres["words"])

    def of_listed(self, text: str) -> Floats | None:
        place = self._places.get(text.lower())
        return None if place is None else self._words[place]

    def is_photo(self, embedding: Floats) -> bool:
        """Whether it is closer to captions of photos than to captions of drawings."""
        return bool(embedding @ self._realism > 0)

    def _of_drawn(self, own: Floats, kind: Floats) -> Floats:
        """It is shorter when it is in doubt."""
        chances = softmax(KIND_SHARPNESS * (self._prototypes @ kind) + SHARPNESS * (self._looks @ own))
        meaning: Floats = (chances @ self._anchors + self._read(own)) / 2 + OWN_SHARE * own
        return meaning

    def _pooled(self, embeddings: Floats, region: str) -> Floats:
        rows = unit_rows(embeddings - self._centres[region])
        return unit_rows(softmax(CLARITY * np.vecdot(rows[:, None], self._words).max(axis=1)) @ rows)

    def _read(self, vector: Floats) -> Floats:
        chances = softmax(SHARPNESS * np.vecdot(self._words, vector))
        read: Floats = np.einsum("w,wk", chances, self._words)
        return read
