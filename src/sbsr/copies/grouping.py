"""Groups of copies and revisions. Each member is compared with its group's first, so none chain."""

from collections.abc import Callable, Iterable
from typing import TypeGuard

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
_Relations = Callable[[Iterable[Pair]], dict[Pair, Relation | None]]

# Distances between keys. Rounding parts copies by less than the first radius. The later ones sort out
# models that are alike but not equal, such as labels with other lettering.
_EQUAL = (3e-4, 2e-5, 2e-6)
_ROUNDS = 6  # of tries at a revision: enough for a model to try each of its shortlisted neighbours


def find_groups(keys: Keys, compare: Compare) -> Groups:
    """Group models by their row in `keys`. Other things being equal, a group's first is its earliest."""
    groups = _equal_surfaces(keys, compare)
    known: dict[Pair, Relation | None] = {}

    def relations(pairs: Iterable[Pair]) -> dict[Pair, Relation | None]:
        pairs = list(pairs)
        new = sorted(set(pairs) - known.keys())
        known.update(zip(new, compare(new, True), strict=True))
        return {pair: known[pair] for pair in pairs}

    # Thorough comparisons are slow, and a large collection has many parts that are merely similar.
    if len(groups) > 1:
        _join_copies(groups, shortlists.like_shapes(keys, sorted(groups), 2000 + len(keys) // 100), relations)
    if len(groups) > 1:
        budget = 4000 + len(keys) // 100
        _add_revisions(groups, shortlists.like_parts(keys, sorted(groups), 4 * budget), relations, budget)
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


def _join_copies(groups: Groups, pairs: list[Pair], relations: _Relations) -> None:
    """Join the groups that are one shape in two meshes.

    Those of equal size go first. In a family of like parts, links at other sizes could lead them apart.
    """
    found = relations((b, a) if len(groups[b]) > len(groups[a]) else (a, b) for a, b in pairs)
    scales = {pair: relation.scale for pair, relation in found.items() if _is_copy(relation)}
    _join_linked(groups, [pair for pair in scales if scales[pair] == 1], relations)
    _join_linked(groups, [(a, b) for a, b in scales if a in groups and b in groups], relations)


def _join_linked(groups: Groups, pairs: list[Pair], relations: _Relations) -> None:
    """Join each group to the largest that it is linked to, if all its members are copies of that first."""
    links = np.array(pairs, np.intp).reshape(-1, 2)
    graph = coo_array((np.ones(len(links)), links.T), (max(groups) + 1,) * 2)
    _, labels = connected_components(graph, directed=False)
    firsts: dict[int, int] = {}
    linked = sorted(set(links.ravel().tolist()), key=lambda model: (-len(groups[model]), model))
    joins = [
        (first, model) for model in linked if (first := firsts.setdefault(labels[model], model)) != model
    ]
    found = relations((first, model) for first, other in joins for model in [other, *groups[other]])
    for first, other in joins:
        joining = {
            model: relation for model in [other, *groups[other]] if _is_copy(relation := found[first, model])
        }
        if len(joining) > len(groups[other]):
            groups[first] |= joining
            del groups[other]


def _is_copy(relation: Relation | None) -> TypeGuard[Relation]:
    return relation is not None and relation.kind != "revised"


def _add_revisions(groups: Groups, pairs: list[Pair], relations: _Relations, budget: int) -> None:
    """Let lone models join the likest group that they are related to, in at most `budget` comparisons.

    A model that has copies stays with them. In another group they would all be "revised", and nothing would
    say that they are the same.
    """
    for _ in range(_ROUNDS):
        # In a round, a model tries to join one other, or others try to join it.
        tries: dict[int, int] = {}
        firsts, deferred = set(), []
        for first, other in pairs:
            if len(tries) == budget or first not in groups or other not in groups:
                continue
            if groups[other] or other in firsts:
                first, other = other, first
            if groups[other] or other in firsts or other in tries or first in tries:
                deferred.append((first, other))
            else:
                tries[other] = first
                firsts.add(first)
        for (first, other), relation in relations((first, other) for other, first in tries.items()).items():
            if relation:
                groups[first][other] = relation
                del groups[other]
        pairs, budget = deferred, budget - len(tries)
