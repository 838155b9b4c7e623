"""The part that a user's words play in a search. Names and tags reach a score here, and nowhere else."""

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.contract import Scores
from sbsr.search.catalogue import Catalogue, model_name
from sbsr.text.names import NameIndex, NameMatches

Floats = NDArray[np.float32]
CLEAR = 0.7
"""A model that covers this much of the words matches clearly, as with a plural or a typo."""
FAINT = 0.4
"""Below this a match is a coincidence, as "dot" is for "dog", and leaves a drawing's results alone."""
MEANING = 0.7
"""The most that an unnamed model can score for words, so that a clear name leads."""
BOTH = 0.02
"""Of the lesser of a name's score and a meaning's, which breaks ties of the greater."""


def match_names(text: str, catalogue: Catalogue) -> NameMatches | None:
    """For every row."""
    if NameIndex not in catalogue.cache:
        catalogue.cache[NameIndex] = _name_index(catalogue)
    names: NameIndex = catalogue.cache[NameIndex]
    return names.match(text)


def narrowed(coverage: Floats) -> NDArray[np.bool_]:
    """Those that match clearly, and about as well as the best."""
    return coverage >= max(CLEAR, 0.9 * float(coverage.max(initial=0)))


def lifted(scores: Scores, coverage: Floats) -> Scores:
    """A query's scores with clear matches first, in the query's own order, and partial ones raised."""
    values, first = scores.values, narrowed(coverage)
    finite = values[np.isfinite(values)]
    if not len(finite):
        return scores
    # In the method's own units: at most as far as from a typical model to the best one.
    lead, span = finite.max() - finite.mean(), np.ptp(finite)
    partial = lead * ((coverage - FAINT) / (CLEAR - FAINT)).clip(0, 1)
    values = (values + np.where(first, span + lead + 1, partial)).astype(np.float32)
    if (own := scores.confidences) is None:
        return scores._replace(values=values)
    return Scores(
        values, scores.views, lambda places: np.maximum(own(places), coverage[places] * first[places])
    )


def for_text_alone(names: NameMatches, meanings: Floats) -> Scores:
    """From each model's name, and the confidence that it is what the words mean."""
    meant = MEANING * meanings
    values = np.maximum(names.scores, meant) + BOTH * np.minimum(names.scores, meant)
    return Scores(values, None, lambda places: np.maximum(names.coverage[places], meanings[places]))


def _name_index(catalogue: Catalogue) -> NameIndex:
    """A model's context has the indexed folder's own name, and no folder above that."""
    names, contexts = [], []
    cells = map(catalogue.cells, ("id", "member", "depth", "tags"))
    for path, id, member, depth, tags in zip(catalogue.paths, *cells, strict=True):
        folders, _, name = model_name(id, path, member, depth, above=1).rpartition("/")
        stem, _, suffix = name.rpartition(".")
        if not (stem and suffix.isalnum() and len(suffix) <= 4 and not suffix.isdigit()):
            stem, suffix = name, ""
        names.append(stem)
        contexts.append(f"{folders} {suffix} {' '.join(map(str, tags or ()))}")
    return NameIndex(names, contexts)
