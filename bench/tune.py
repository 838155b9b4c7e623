"""Tunes the weights of a recipe by coordinate ascent, with no new indexing.

    SBSR_DATA=... python -m bench.tune INDEX sketch.exact sketch.outline ... [--route R] [--every N]

INDEX holds the SHREC'13 models. A weight is a path in `index.info().recipe`: `example.shape` for `fast`, or
`weights.instant` and `fast.air.exact` for `semantic`. The first one picks the queries. The aim is
the mean of NN and FT on every other query and, for sketches, of how often a synthetic drawing finds the very
model first. The other half is only reported.
"""

import argparse
import copy
import os
from functools import reduce
from pathlib import Path

import numpy as np

from bench.drawings import drawing_of
from sbsr import Sketch, Sketch3D
from sbsr.evaluation import read_classes, score
from sbsr.evaluation.classes import model_key
from sbsr.inputs.meshes import read_geometry
from sbsr.methods import Candidates, Query, build_method
from sbsr.search.queries import choose_route
from sbsr.store.snapshot import latest

FACTORS = (0.5, 0.75, 1.5, 2)
LEAST_GAIN = 0.003
"""Smaller gains are one or two queries."""


class Trial:
    def __init__(self, snapshot, data, kind, route, every):
        (segment,) = snapshot.segments
        paths = [Path(record.path) for record in segment.records.decode()]
        listed = read_classes(data / "psb/shrec13.cla")
        self.method, self.route, self.starts = snapshot.method, route, segment.starts
        self.classes = np.array([listed[model_key(path.stem)] for path in paths])
        self.candidates = Candidates([segment.data], [np.ones(segment.counts.sum(), bool)])
        self.drawn, self.left_out = [], kind == "example"
        if kind == "example":
            rows = range(0, len(paths), every)
            self.queries = [
                (s[0], self.classes[row]) for row, s in zip(rows, segment.signatures(rows), strict=True)
            ]
        elif kind == "air":
            self.queries = [
                (Sketch3D.from_file(f), f.parent.name) for f in sorted(data.glob("air/vr/*/*.curves"))
            ]
        else:
            files = sorted(data.glob("sketches/validation/*/*.png"))[::every]
            self.queries = [(Sketch.from_file(file), file.parent.name) for file in files]
            rng, rows = np.random.default_rng(0), range(0, len(paths), 3 * every)
            self.drawn = [
                (Sketch.from_array(np.asarray(drawing_of(read_geometry(paths[row]), rng))), row)
                for row in rows
            ]

    def aim(self, recipe, half):
        method = choose_route(self.route, type(self.method)(recipe, self.method.assets))[1]

        def order(content):
            values = method.search(Query(content), self.candidates).values
            return np.argsort(-np.maximum.reduceat(values, self.starts), kind="stable")

        scores = score([self.classes[order(q)[self.left_out :]] == name for q, name in self.queries[half::2]])
        firsts = [order(drawing)[0] == row for drawing, row in self.drawn[half::2]]
        return np.mean([scores.nn, scores.ft] + ([np.mean(firsts)] if firsts else []))


def scaled(recipe, weight, factor):
    recipe, (*parents, name) = copy.deepcopy(recipe), weight.split(".")
    holder = reduce(dict.get, parents, recipe)
    holder[name] = round(holder[name] * factor, 3)
    return recipe


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("index", type=Path)
    parser.add_argument("weights", nargs="+")
    parser.add_argument("--route")
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    snapshot = latest(options.index.resolve(), build_method)
    kind = next((name for name in ("example", "air") if name in options.weights[0].split(".")), "sketch")
    trial = Trial(snapshot, Path(os.environ["SBSR_DATA"]), kind, options.route, options.every)
    recipe = dict(snapshot.method.recipe)
    best, improved = trial.aim(recipe, 0), True
    print(f"at the start: {best:.3f}, and {trial.aim(recipe, 1):.3f} on the other half", flush=True)
    while improved:
        improved = False
        for weight in options.weights:
            tried = [scaled(recipe, weight, factor) for factor in FACTORS]
            aims = [trial.aim(each, 0) for each in tried]
            if max(aims) >= best + LEAST_GAIN:
                recipe, best, improved = tried[np.argmax(aims)], max(aims), True
                print(f"{weight} = {reduce(dict.get, weight.split('.'), recipe)}: {best:.3f}", flush=True)
    print(f"at the end: {best:.3f}, and {trial.aim(recipe, 1):.3f} on the other half")


if __name__ == "__main__":
    main()
