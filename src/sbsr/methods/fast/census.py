"""What a search's candidates are, as far as the network can tell. A sketch is read in that light."""

from typing import NamedTuple

import numpy as np

from sbsr.features.vectors import unit_rows
from sbsr.methods.candidates import Candidates
from sbsr.methods.fast.codes import Field, Floats
from sbsr.methods.fast.recipe import FastRecipe
from sbsr.methods.stored import Arrays

MOST_FOR_PRIOR = 7500
"""Models. A prior compares each with every prototype, which for more would delay a first search by 10 ms."""


class Census(NamedTuple):
    of_parts: bool = False
    """Whether they are mostly machine parts, which have no up."""
    familiarity: float = 1.0
    """1 if the network knows their kinds, and 0 if it does not."""
    prior: Floats | None = None
    """Log-odds for each category: people look for what their library holds."""


def take_census(
    candidates: Candidates[Arrays], summary: Field, prototypes: Floats, part: int | None, recipe: FastRecipe
) -> Census:
    """`part` is the row of the prototype of machine parts."""
    settings, directions = recipe.familiarity, unit_rows(prototypes)
    compared = directions if settings.prior and len(candidates) <= MOST_FOR_PRIOR else directions[:0]
    lengths, presences = np.empty(len(candidates), np.float32), np.empty(len(compared), np.float32)
    summary.column(candidates).survey(candidates.places, compared, lengths, presences)
    familiarity = settings.library(float((lengths >= settings.known_length).mean()))
    prior = familiarity * settings.prior * (presences - presences.max()) if len(compared) else None
    if part is None:
        return Census(False, familiarity, prior)
    parts = summary.cosines(summary.padded(directions[part]), candidates) >= recipe.turns.part_cosine
    return Census(bool(parts.mean() > recipe.turns.parts), familiarity, prior)
