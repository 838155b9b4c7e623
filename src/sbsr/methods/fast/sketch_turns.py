"""A 2D sketch to its query vectors, under each quarter turn at which it may be upright.

A photo may be sideways, and a machine part has no up, so its drawing may be any way round.
"""

import numpy as np

from sbsr.features.canvas import ink_of
from sbsr.features.galif import mirrored, quarter_turned
from sbsr.inputs.sketches import Sketch
from sbsr.methods.fast.encoder import Encoder, Encoding, Floats
from sbsr.methods.fast.recipe import FastRecipe, Turns
from sbsr.methods.fast.scoring import QueryVectors

ONE_VIEW, NO_PROPORTIONS = np.ones(1, np.float32), np.empty(0, np.float32)
EVERY_TURN = np.full(4, 1 / 4, np.float32)


def encode_sketch(sketch: Sketch, encoder: Encoder, recipe: FastRecipe, any_turn: bool) -> QueryVectors:
    """With `any_turn`, all four are matched alike, and their odds only weigh the category."""
    category, instances, drawn = encoder.encode(sketch.pixels)
    if not any_turn and encoder.is_upright(drawn, recipe.turns.sure):
        return QueryVectors(category, instances, ONE_VIEW, drawn.words, NO_PROPORTIONS, recipe.sketch)
    responses = encoder.responses(ink_of(sketch.pixels))
    turned = [quarter_turned(responses, quarters) for quarters in range(4)]
    encodings = [drawn, *map(encoder.embed, turned[1:])]
    kept = [0, 1, 2, 3] if any_turn else _likely(_log_odds(encodings, encoder, recipe.turns), recipe.turns)
    for quarters in filter(None, kept):  # These too are averaged with their mirror images.
        outputs = encodings[quarters].outputs
        outputs[:] = (outputs + encoder.embed(mirrored(turned[quarters])).outputs) / 2
    odds = _log_odds(encodings, encoder, recipe.turns)
    kept.sort(key=lambda quarters: -odds[quarters])
    shares, encodings = np.exp(odds[kept] - odds[kept[0]]), [encodings[quarters] for quarters in kept]
    return QueryVectors(
        encoder.category(encodings, shares),
        encoder.instances(encodings),
        EVERY_TURN if any_turn else shares / shares.sum(),
        encodings[0].words,
        NO_PROPORTIONS,
        recipe.sketch,
        quarters=np.array(kept, np.int32),
    )


def _log_odds(encodings: list[Encoding], encoder: Encoder, settings: Turns) -> Floats:
    """That each of the four turns is the upright one."""
    odds = encoder.upright_odds(encodings) + settings.recognised * encoder.familiarity(encodings)
    odds[0] += settings.as_drawn
    return odds


def _likely(odds: Floats, settings: Turns) -> list[int]:
    return [quarters for quarters, each in enumerate(odds) if not each < odds.max() - settings.hopeless]
