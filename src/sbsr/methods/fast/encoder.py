"""A drawing to its three vectors: what kind of thing it shows, its exact shape, and its words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.canvas import turning
from sbsr.features.galif import Descriptor, GalifSettings
from sbsr.features.network import Network
from sbsr.features.vocabulary import Vocabulary
from sbsr.methods.contract import Arrays
from sbsr.methods.stored import array
from sbsr.render.lines import Ink

Floats = NDArray[np.float32]
SETTINGS = GalifSettings(grid=16)
EMBEDDING, WORDS = 128, 512
"""The vocabulary has twice as many words: word w + WORDS is the mirror image of w, and counts as w."""
SHARPNESS, OWN_SHARE = 26, 0.25


class Look(NamedTuple):
    """What the network makes of one drawing."""

    outputs: Floats
    words: Floats
    """The unit vector of sqrt(tf) x idf."""

    @property
    def upright(self) -> float:
        """The log-odds that the drawing is the right way up."""
        return 3 * float(self.outputs[2 * EMBEDDING]) + 2


def unit_rows(rows: Floats) -> Floats:
    scaled: Floats = rows / np.sqrt(np.vecdot(rows, rows) + np.float32(1e-20))[..., None]
    return scaled


class Encoder:
    def __init__(self, assets: Arrays) -> None:
        network = Network({name[4:]: assets[name] for name in assets if name.startswith("net_")})
        array(assets, "words", np.float32, 2 * WORDS, SETTINGS.length)
        self._stages = Descriptor(SETTINGS).kernel, network.kernel, Vocabulary(assets).kernel
        self._outputs = network.outputs
        self._idf = array(assets, "idf", np.float32, WORDS)
        self._prototypes = array(assets, "prototypes", np.float32, len(assets["prototypes"]), EMBEDDING)
        if network.outputs <= 2 * EMBEDDING:
            raise ValueError("the network has too few outputs")

    def look(self, ink: Ink, turn: float = 0.0) -> Look:
        """Averaged with the mirror image, so that a drawing and its mirror image find the same."""
        outputs, words = np.empty((2, self._outputs), np.float32), np.empty(WORDS, np.float32)
        kernels.look(*self._stages, ink, turning(turn), outputs, self._idf, words)
        return Look((outputs[0] + outputs[1]) / 2, words)

    def glance(self, ink: Ink, turn: float = 0.0) -> Look:
        """In half the time: without the mirror image, and without words."""
        outputs, words = np.empty((1, self._outputs), np.float32), np.zeros(WORDS, np.float32)
        kernels.look(*self._stages, ink, turning(turn), outputs, self._idf, words[:0])
        return Look(outputs[0], words)

    def shapes(self, looks: list[Look]) -> Floats:
        """A unit row for each drawing."""
        return unit_rows(np.array([look.outputs[EMBEDDING : 2 * EMBEDDING] for look in looks]))

    def clarities(self, looks: list[Look]) -> Floats:
        """How plainly each drawing shows an upright thing of a known kind, from 0 to 1."""
        upright = (1 + np.tanh(np.array([look.upright for look in looks], np.float32) / 2)) / 2
        clarities: Floats = self._chances(_kinds(looks)).max(axis=1) ** 2 * upright
        return clarities

    def kind(self, looks: list[Look], shares: Floats | float = 1) -> Floats:
        """One vector for all the drawings of a thing, drawn towards the known kinds that it resembles.

        It is shorter when those are many or none, so a doubtful kind leaves the ranking to the shape.
        """
        kinds = _kinds(looks)
        kind = kinds[0] if len(looks) == 1 else unit_rows((shares * self.clarities(looks)) @ kinds)
        drawn: Floats = OWN_SHARE * kind + (1 - OWN_SHARE) * (self._chances(kind) @ self._prototypes)
        return drawn

    def _chances(self, kinds: Floats) -> Floats:
        odds = np.exp(SHARPNESS * (kinds @ self._prototypes.T))
        chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return chances


def _kinds(looks: list[Look]) -> Floats:
    return unit_rows(np.array([look.outputs[:EMBEDDING] for look in looks]))
