"""A drawing to its vectors: a category embedding, an instance embedding and perhaps a bag of words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.canvas import turning
from sbsr.features.galif import MAP, Descriptor
from sbsr.features.network import Network
from sbsr.features.vectors import unit_rows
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
    """The unit vector of sqrt(tf) x idf, which is empty if the recipe has no words."""


def network_of(assets: Arrays) -> Network:
    return Network({name.removeprefix("net_"): assets[name] for name in assets if name.startswith("net_")})


class Encoder:
    def __init__(self, recipe: FastRecipe, assets: Arrays) -> None:
        network, self._settings, self._length = network_of(assets), recipe.network, recipe.network.embedding
        self.prototypes = array(assets, "prototypes", np.float32, len(assets["prototypes"]), self._length)
        """A row for each category that the network knows. One shorter than 1 is chosen less readily."""
        if network.outputs <= 2 * self._length or not len(self.prototypes):
            raise ValueError("the network has too few outputs")
        self._outputs, self._words = network.outputs, recipe.words
        self._classifier = kernels.Prototypes(
            self.prototypes,
            self.prototypes.T.copy(),
            recipe.network.inverse_temperature,
            recipe.network.own_share,
        )
        quantiser, idf = None, np.empty(0, np.float32)
        if recipe.words:
            array(assets, "words", np.float32, 2 * recipe.words, recipe.gabor.length)
            quantiser, idf = Vocabulary(assets).kernel, array(assets, "idf", np.float32, recipe.words)
        bank = Descriptor(recipe.gabor).kernel
        self._kernel = kernels.Encoder(bank, network.kernel, self._length, quantiser, idf)

    def encode(self, pixels: NDArray[np.uint8]) -> tuple[Floats, Floats, Encoding]:
        """A sketch's unit category embedding, a row with its instance embedding, and what they come from.

        It is averaged with its mirror image, so that both find the same. A model's views then need not be.
        """
        length, end = self._length, 2 * self._length + self._words
        vectors = np.empty(end + self._outputs, np.float32)
        self._kernel.encode(pixels, vectors)
        return (
            vectors[:length],
            vectors[None, length : 2 * length],
            Encoding(vectors[end:], vectors[2 * length : end]),
        )

    def encode_once(self, ink: Ink) -> Encoding:
        """A drawing as it is, without its mirror image."""
        return self.embed(self.responses(ink))

    def responses(self, ink: Ink, turn: float = 0.0) -> Floats:
        responses = np.empty((4, MAP, MAP), np.float32)
        self._kernel.respond(ink, turning(turn), responses)
        return responses

    def embed(self, responses: Floats) -> Encoding:
        encoding = Encoding(np.empty(self._outputs, np.float32), np.empty(self._words, np.float32))
        self._kernel.embed(responses, *encoding)
        return encoding

    def instances(self, encodings: list[Encoding]) -> Floats:
        """A unit row for each drawing."""
        return unit_rows(np.array([each.outputs[self._length : 2 * self._length] for each in encodings]))

    def is_upright(self, encoding: Encoding, least_odds: float) -> bool:
        settings = self._settings
        return (
            settings.upright_scale * encoding.outputs.item(2 * self._length) + settings.upright_bias
            >= least_odds
        )

    def upright_odds(self, encodings: list[Encoding]) -> Floats:
        """The log-odds that each drawing is the right way up."""
        outputs = np.array([each.outputs[2 * self._length] for each in encodings])
        odds: Floats = self._settings.upright_scale * outputs + self._settings.upright_bias
        return odds

    def familiarity(self, encodings: list[Encoding]) -> Floats:
        """Each drawing's cosine with the nearest prototype."""
        cosines: Floats = np.vecdot(self._categories(encodings)[:, None], self.prototypes).max(axis=1)
        return cosines

    def pooling_weights(self, encodings: list[Encoding]) -> Floats:
        """How plainly each drawing shows an upright thing of a known category, from 0 to 1."""
        upright = (1 + np.tanh(self.upright_odds(encodings) / 2)) / 2
        probabilities = np.empty((len(encodings), len(self.prototypes)), np.float32)
        self._classifier.classify(self._categories(encodings), probabilities)
        weights: Floats = probabilities.max(axis=1) ** self._settings.certainty_power * upright
        return weights

    def category(self, encodings: list[Encoding], weights: Floats) -> Floats:
        """One embedding for all the drawings of a thing."""
        return self.attracted(self.pooled(encodings, weights))

    def pooled(self, encodings: list[Encoding], weights: Floats) -> Floats:
        return unit_rows(weights @ self._categories(encodings)).astype(np.float32)

    def attracted(self, category: Floats, prior: Floats | None = None) -> Floats:
        """A unit embedding, drawn towards the prototypes that it resembles and that any log-odds favour.

        It is shorter when those are many or none, so a doubtful category leaves the ranking to the instance.
        """
        moved = category.copy()
        self._classifier.attract(moved, prior)
        return moved

    def _categories(self, encodings: list[Encoding]) -> Floats:
        return unit_rows(np.array([each.outputs[: self._length] for each in encodings]))
