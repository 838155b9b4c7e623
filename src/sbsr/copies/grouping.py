"""Groups of copies and revisions. Each member is compared with its group's first, so none chain."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sbsr.copies import shortlists
from sbsr.copies.comparison import Relation
from sbsr.copies.shortlists import Pair
from sbsr.copies.table import Keys

Compare = Callable[[list[Pair], bool], Iterable[Relation | None]]
"""Given pairs (first, other) and whether to be thorough, `comparison.compare` of each."""
Groups = dict[int, dict[int, Relation]]
"""Each group's first model, and how each other member is related to it."""

# Distances between keys. Rounding parts copies by less than the first radius. The later ones sort out
# models that are alike but not equal, such as labels with other lettering.
_EQUAL = (3e-4, 2e-5, 2e-6)


def find_groups(keys: Keys, compare: Compare) -> Groups:
    """Group models by their row in `keys`. Other things being equal, a group's first is its earliest."""
    groups = _equal_surfaces(keys, compare)
    known: dict[Pair, Relation | None] = {}

    def learn(pairs: Iterable[Pair]) -> None:
        new = sorted({pair for pair in pairs if pair not in known})
        known.update(zip(new, compare(new, True), strict=True))

    def ranked(pair: Pair) -> Pair:
        a, b = pair
        return (b, a) if len(groups[b]) > len(groups[a]) else pair

    # A thorough comparison is slow, and a large collection has many parts that are merely similar.
    budget = 2000 + len(keys) // 50
    if len(groups) > 1:
        learn(map(ranked, shortlists.like_shapes(keys, sorted(groups), budget)))
        joins = _joins(groups, [pair for pair, relation in known.items() if _is_copy(relation)], len(keys))
        learn((first, model) for first, other in joins for model in [other, *groups[other]])
        for first, other in joins:
            relations = {model: known[first, model] for model in [other, *groups[other]]}
            if all(map(_is_copy, relations.values())):
                groups[first] |= {model: relation for model, relation in relations.items() if relation}
                del groups[other]
    if len(groups) > 1:
        likest = map(ranked, shortlists.like_parts(keys, sorted(groups), budget))
        pairs = [(first, other) for first, other in likest if not groups[other]]
        learn(pairs)
        _add_revisions(groups, [(*pair, relation) for pair in pairs if (relation := known[pair])])
    return {first: members for first, members in groups.items() if members}


def _equal_surfaces(keys: Keys, compare: Compare) -> Groups:
    """Every model, in groups of those that are equal to within rounding, but for scale and hand."""
    groups: Groups = {model: {} for model in range(len(keys))}
    waiting = list(groups)
    for radius in _EQUAL:
        if len(waiting) < 2:
            break
        pairs = []
        for cluster in shortlists.clusters(keys, waiting, radius):
            first = shortlists.most_typical(keys, cluster)
            pairs += [(first, other) for other in cluster if other != first]
        waiting = []
        for (first, other), relation in zip(pairs, compare(pairs, False), strict=True):
            if relation:
                groups[first][other] = relation
                del groups[other]
            else:
                waiting.append(other)
        waiting.sort()
    return groups


def _is_copy(relation: Relation | None) -> bool:
    return relation is not None and relation.kind != "revised"


def _joins(groups: Groups, copies: list[Pair], count: int) -> list[Pair]:
    """(first, other) for each group that copies link to a larger or earlier one, which is `first`."""
    ends = np.array(copies, np.intp).reshape(-1, 2).T
    _, labels = connected_components(coo_array((np.ones(len(copies)), ends), (count, count)), directed=False)
    firsts: dict[int, int] = {}
    linked = sorted(set(ends.ravel().tolist()), key=lambda model: (-len(groups[model]), model))
    return [(first, model) for model in linked if (first := firsts.setdefault(labels[model], model)) != model]


def _add_revisions(groups: Groups, revisions: list[tuple[int, int, Relation]]) -> None:
    """Let each lone model join the first group that it is related to.

    A model that has copies stays with them. In another group they would all be "revised", and nothing would
    say that they are the same.
    """
    for first, other, relation in revisions:
        if first not in groups or other not in groups:
            continue
        if not groups[other]:
            groups[first][other] = relation
            del groups[other]
        elif not groups[first]:
            groups[other][first] = Relation(relation.kind, 1 / relation.scale, relation.turn.T)
            del groups[first]
