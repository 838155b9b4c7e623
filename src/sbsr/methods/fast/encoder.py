"""A drawing to its three vectors: what kind of thing it shows, its exact shape, and its words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import draw
from sbsr.features.galif import Descriptor, GalifSettings, mirrored
from sbsr.features.network import Network
from sbsr.features.vocabulary import Vocabulary
from sbsr.methods.contract import Arrays
from sbsr.methods.stored import array
from sbsr.render.lines import Ink

Floats = NDArray[np.float32]
SETTINGS = GalifSettings(grid=16)
EMBEDDING, WORDS = 128, 512
"""The vocabulary has twice as many words: word w + WORDS is the mirror image of w, and counts as w."""


class Look(NamedTuple):
    """What the network makes of one drawing."""

    responses: Floats
    outputs: Floats

    @property
    def upright(self) -> float:
        """The log-odds that the drawing is the right way up."""
        return float(self.outputs[2 * EMBEDDING])

    @property
    def certainty(self) -> float:
        """How plainly it shows some kind of thing: the length of that embedding."""
        kind = self.outputs[:EMBEDDING]
        return float(kind @ kind) ** 0.5


class Vectors(NamedTuple):
    """Unit rows, one for each drawing."""

    kind: Floats
    shape: Floats
    words: Floats


def unit_rows(rows: Floats) -> Floats:
    scaled: Floats = rows / np.sqrt(np.vecdot(rows, rows) + np.float32(1e-20))[..., None]
    return scaled


class Encoder:
    def __init__(self, assets: Arrays) -> None:
        self._descriptor = Descriptor(SETTINGS)
        self._network = Network({name[4:]: assets[name] for name in assets if name.startswith("net_")})
        array(assets, "words", np.float32, 2 * WORDS, SETTINGS.length)
        self._vocabulary = Vocabulary(assets)
        self._idf = array(assets, "idf", np.float32, WORDS)
        if self._network.outputs <= 2 * EMBEDDING:
            raise ValueError("the network has too few outputs")

    def look(self, ink: Ink, turn: float = 0.0) -> Look:
        responses = self._descriptor.responses(draw(ink, turn))
        return Look(responses, self._network(responses))

    def look_both_ways(self, ink: Ink) -> Look:
        """Averaged with the mirror image, so that a drawing and its mirror image find the same."""
        responses, outputs = self.look(ink)
        return Look(responses, (outputs + self._network(mirrored(responses))) / 2)

    def vectors(self, looks: list[Look]) -> Vectors:
        embeddings = unit_rows(
            np.array([look.outputs[: 2 * EMBEDDING] for look in looks]).reshape(-1, 2, EMBEDDING)
        )
        counts = np.array(
            [self._vocabulary.counts(self._descriptor.features(look.responses)) for look in looks], np.float32
        )
        words = unit_rows(np.sqrt(counts[:, :WORDS] + counts[:, WORDS:]) * self._idf)
        return Vectors(embeddings[:, 0], embeddings[:, 1], words)

    def pooled(self, looks: list[Look]) -> Floats:
        """One unit vector of kind and one of shape, end to end, for all the views of a thing."""
        outputs = np.array([look.outputs[: 2 * EMBEDDING] for look in looks])
        return unit_rows(outputs.sum(axis=0).reshape(2, EMBEDDING)).ravel()
