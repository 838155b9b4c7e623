"""How well copies of generated parts are found and named, and near misses kept apart.

    python -m bench.copies_quality [--parts 1000]

Each part gets two planted copies of different sorts, and four near misses, all turned at random. All are
then grouped as one collection. The near misses are also compared with their part directly, so that none is
kept apart merely by being left off a shortlist.
"""

import argparse
import time
from collections import Counter
from functools import lru_cache

import numpy as np

from sbsr.copies.comparison import compare
from sbsr.copies.grouping import find_groups
from sbsr.copies.keys import copy_key
from sbsr.copies.shape import Shape
from sbsr.copies.table import KeyTable
from tests.copies import parts
from tests.copies.parts import drilled, geometry, moved, printed, stretched, subdivided

SORTS = ["moved", "subdivided", "6 digits", "4 decimals", "remeshed", "scaled", "mirrored"]
FAMILIES = parts.FAMILIES + [parts.bracket] * 5


def copy_of(sort, family, seed, part, rng):
    """The copy, and the kind that it should be called."""
    if sort == "scaled":
        return moved(part, rng, rng.choice([0.1, 0.98, 1.005, 2, 25.4])), "scaled"
    if sort == "mirrored":
        return moved(part, rng, mirror=True), "same" if family in parts.SYMMETRIC else "mirrored"
    if sort == "remeshed":
        part = geometry(family(np.random.default_rng(seed), int(rng.choice([24, 50, 64]))))
    part = moved(subdivided(part, rng) if sort == "subdivided" else part, rng)
    form = {"6 digits": "%.6g", "4 decimals": "%.4f"}.get(sort)
    return printed(part, form) if form else part, "same"


def collection(count, first_seed):
    """The models, each with (its part's position, its sort, its right kind or None)."""
    models, truths = [], []
    for seed in range(first_seed, first_seed + count):
        family, rng = FAMILIES[seed % len(FAMILIES)], np.random.default_rng([seed, 1])
        solid = family(np.random.default_rng(seed))
        origin, part = len(models), geometry(solid)
        made = [("part", part, "same")]
        made += [(sort, *copy_of(sort, family, seed, part, rng)) for sort in rng.choice(SORTS, 2, False)]
        misses = {
            "3% longer": stretched(solid, rng),
            "3% longer, remeshed": stretched(family(np.random.default_rng(seed), 50), rng),
            "hole": drilled(solid, rng, rng.choice([0.001, 0.005, 0.02])),
            "blind hole": drilled(solid, rng, rng.choice([0.001, 0.005, 0.02]), blind=True),
        }
        made += [(sort, moved(geometry(miss), rng), None) for sort, miss in misses.items()]
        models += [model for _, model, _ in made]
        truths += [(origin, str(sort), kind) for sort, _, kind in made]
    return models, truths


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    models, truths = collection(arguments.parts, arguments.seed)
    keys = np.array([copy_key(model) for model in models])
    shape = lru_cache(2000)(lambda model: Shape(models[model]))
    start = time.process_time()
    groups = find_groups(
        keys, lambda pairs, thorough: [compare(shape(a), shape(b), thorough=thorough) for a, b in pairs]
    )
    print(f"{len(models)} models grouped in {time.process_time() - start:.1f} CPU s")
    places = {first: (first, "same") for first in groups}
    places |= {model: (first, each.kind) for first in groups for model, each in groups[first].items()}
    table, counts = KeyTable(keys), {}
    for model, (origin, sort, kind) in enumerate(truths):
        if model == origin:
            continue
        (ours, own), (theirs, base) = places.get(model, (model, None)), places.get(origin, (origin, None))
        # Kinds are relative to the group's first, which may be the planted copy.
        found = own if base == "same" else base if own == "same" else "other"
        if ours != theirs:
            found = None
        elif kind and found == "other":
            found = compare(shape(origin), shape(model)).kind if "revised" not in (own, base) else "revised"
        count = counts.setdefault(
            "mirrored, no hand" if (sort, kind) == ("mirrored", "same") else sort, Counter()
        )
        count["models"] += 1
        count["folded"] += model in table.copies(origin)
        if kind:
            count["rightly named"] += found == kind
        else:
            direct = compare(shape(origin), shape(model))
            count["called a copy"] += found not in (None, "revised", "other")
            count["called a copy, directly"] += bool(direct and direct.kind != "revised")
            count["revised"] += found == "revised"
            count["revised, directly"] += bool(direct and direct.kind == "revised")
        if (found != kind) if kind else (direct and direct.kind != "revised"):
            seed = arguments.seed + origin // 7
            print("  wrong:", seed, FAMILIES[seed % len(FAMILIES)].__name__, sort, kind, found)
    for sort, count in sorted(counts.items(), key=lambda item: ("revised" in item[1], item[0])):
        print(f"{sort:20}", ", ".join(f"{name} {number}" for name, number in count.items()))
    strangers = [(first, m) for first in groups for m in groups[first] if truths[m][0] != truths[first][0]]
    print("members made from another part:", dict(Counter(groups[a][b].kind for a, b in strangers)))
    print("largest group:", 1 + max(map(len, groups.values())))


if __name__ == "__main__":
    main()
