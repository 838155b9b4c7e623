"""A 2D sketch to its query vectors, under each quarter turn at which it may be upright.

A photo may be sideways, and a machine part has no up, so its drawing may be any way round.
"""

import numpy as np

from sbsr.features.canvas import ink_of
from sbsr.features.galif import mirrored, quarter_turned
from sbsr.inputs.sketches import Sketch
from sbsr.methods.fast.census import Census
from sbsr.methods.fast.encoder import Encoder, Encoding, Floats
from sbsr.methods.fast.recipe import FastRecipe, Turns
from sbsr.methods.fast.scoring import AS_DRAWN, QueryVectors

ONE_VIEW, NO_PROPORTIONS = np.ones(1, np.float32), np.empty(0, np.float32)


def encode_sketch(sketch: Sketch, encoder: Encoder, recipe: FastRecipe, census: Census) -> QueryVectors:
    own, instances, likeliest = encoder.encode(sketch.pixels)
    shares, quarters, blend = ONE_VIEW, AS_DRAWN, recipe.sketch
    if census.of_parts or not encoder.is_upright(likeliest, recipe.turns.sure):
        kept, encodings, odds = _turns(sketch, likeliest, encoder, recipe.turns, census.of_parts)
        own, instances = encoder.pooled(encodings, np.exp(odds)), encoder.instances(encodings)
        shares = np.exp(recipe.turns.among_parts * odds if census.of_parts else odds)
        shares, quarters, likeliest = shares / shares.sum(), np.array(kept, np.int32), encodings[0]
    if census.familiarity < 1:
        recognised = recipe.familiarity.sketch(encoder.familiarity([likeliest]).item())
        blend = recipe.unfamiliar.towards(blend, max(census.familiarity, recognised))
    category = encoder.attracted(own)
    expected = None if census.prior is None else encoder.attracted(own, census.prior)
    return QueryVectors(
        category, instances, shares, likeliest.words, NO_PROPORTIONS, blend, None, quarters, expected
    )


def _turns(
    sketch: Sketch, drawn: Encoding, encoder: Encoder, settings: Turns, every: bool
) -> tuple[list[int], list[Encoding], Floats]:
    """The quarter turns to search with, the likeliest first, their encodings, and log-odds against that."""
    responses = encoder.responses(ink_of(sketch.pixels))
    turned = [quarter_turned(responses, quarters) for quarters in range(4)]
    encodings = [drawn, *map(encoder.embed, turned[1:])]
    kept = [0, 1, 2, 3] if every else _likely(_log_odds(encodings, encoder, settings), settings)
    for quarters in filter(None, kept):  # These too are averaged with their mirror images.
        outputs = encodings[quarters].outputs
        outputs[:] = (outputs + encoder.embed(mirrored(turned[quarters])).outputs) / 2
    odds = _log_odds(encodings, encoder, settings)
    kept.sort(key=lambda quarters: -odds[quarters])
    return kept, [encodings[quarters] for quarters in kept], odds[kept] - odds[kept[0]]


def _log_odds(encodings: list[Encoding], encoder: Encoder, settings: Turns) -> Floats:
    """That each of the four turns is the upright one."""
    odds = settings.upright * encoder.upright_odds(encodings)
    odds += settings.recognised * encoder.familiarity(encodings)
    odds[0] += settings.as_drawn
    return odds


def _likely(odds: Floats, settings: Turns) -> list[int]:
    return [quarters for quarters, each in enumerate(odds) if not each < odds.max() - settings.hopeless]
