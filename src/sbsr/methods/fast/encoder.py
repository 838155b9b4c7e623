"""A drawing to its three vectors: a category embedding, an instance embedding and a bag of visual words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.canvas import turning
from sbsr.features.galif import Descriptor
from sbsr.features.network import Network
from sbsr.features.vocabulary import Vocabulary
from sbsr.methods.fast.recipe import FastRecipe
from sbsr.methods.stored import Arrays, array
from sbsr.render.lines import Ink

Floats = NDArray[np.float32]


class Encoding(NamedTuple):
    """Of one drawing."""

    outputs: Floats
    """The network's."""
    words: Floats
    """The unit vector of sqrt(tf) x idf."""


def unit_rows(rows: Floats) -> Floats:
    scaled: Floats = rows / np.sqrt(np.vecdot(rows, rows) + np.float32(1e-20))[..., None]
    return scaled


def network_of(assets: Arrays) -> Network:
    return Network({name.removeprefix("net_"): assets[name] for name in assets if name.startswith("net_")})


class Encoder:
    def __init__(self, recipe: FastRecipe, assets: Arrays) -> None:
        network, self._settings, self._length = network_of(assets), recipe.network, recipe.network.embedding
        array(assets, "words", np.float32, 2 * recipe.words, recipe.gabor.length)
        self._stages = Descriptor(recipe.gabor).kernel, network.kernel, Vocabulary(assets).kernel
        self._outputs = network.outputs
        self._idf = array(assets, "idf", np.float32, recipe.words)
        self.prototypes = array(assets, "prototypes", np.float32, len(assets["prototypes"]), self._length)
        """A unit row for each category that the network knows."""
        if network.outputs <= 2 * self._length or not len(self.prototypes):
            raise ValueError("the network has too few outputs")

    def encode(self, ink: Ink, turn: float = 0.0) -> Encoding:
        """Averaged with the mirror image, so that a drawing and its mirror image find the same."""
        outputs, words = np.empty((2, self._outputs), np.float32), np.empty_like(self._idf)
        kernels.look(*self._stages, ink, turning(turn), outputs, self._idf, words)
        return Encoding((outputs[0] + outputs[1]) / 2, words)

    def encode_once(self, ink: Ink, turn: float = 0.0) -> Encoding:
        """In half the time: without the mirror image, and without words."""
        outputs, words = np.empty((1, self._outputs), np.float32), np.zeros_like(self._idf)
        kernels.look(*self._stages, ink, turning(turn), outputs, self._idf, words[:0])
        return Encoding(outputs[0], words)

    def instances(self, encodings: list[Encoding]) -> Floats:
        """A unit row for each drawing."""
        return unit_rows(np.array([each.outputs[self._length : 2 * self._length] for each in encodings]))

    def upright_odds(self, encodings: list[Encoding]) -> Floats:
        """The log-odds that each drawing is the right way up."""
        outputs = np.array([each.outputs[2 * self._length] for each in encodings])
        odds: Floats = self._settings.upright_scale * outputs + self._settings.upright_bias
        return odds

    def pooling_weights(self, encodings: list[Encoding]) -> Floats:
        """How plainly each drawing shows an upright thing of a known category, from 0 to 1."""
        upright = (1 + np.tanh(self.upright_odds(encodings) / 2)) / 2
        weights: Floats = self._probabilities(self._categories(encodings)).max(axis=1) ** 2 * upright
        return weights

    def category(self, encodings: list[Encoding], shares: Floats | float = 1) -> Floats:
        """One embedding for all the drawings of a thing, drawn towards the prototypes that it resembles.

        It is shorter when those are many or none, so a doubtful category leaves the ranking to the instance.
        """
        rows, own = self._categories(encodings), self._settings.own_share
        pooled = rows[0] if len(rows) == 1 else unit_rows((shares * self.pooling_weights(encodings)) @ rows)
        drawn: Floats = own * pooled + (1 - own) * (self._probabilities(pooled) @ self.prototypes)
        return drawn

    def _categories(self, encodings: list[Encoding]) -> Floats:
        return unit_rows(np.array([each.outputs[: self._length] for each in encodings]))

    def _probabilities(self, categories: Floats) -> Floats:
        odds = np.exp(self._settings.inverse_temperature * (categories @ self.prototypes.T))
        probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return probabilities
