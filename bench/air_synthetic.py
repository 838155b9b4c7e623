"""Synthetic 3D sketches of the benchmark's models, and how well an index answers them and people's.

    SBSR_DATA=... python -m bench.air_synthetic INDEX [--per-class 3] [--seed 0] [--cache FOLDER]

INDEX holds `shrec13-models`. Each sketch's own model is left out of its results. The synthetic
sketches' figure is the mean of their classes.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from sbsr import Index, Sketch3D
from sbsr.evaluation import read_classes
from sbsr.evaluation.classes import model_key
from sbsr.features.spiderweb import thin
from sbsr.inputs.air.polylines import resample
from sbsr.inputs.meshes import read_geometry
from sbsr.methods.fast.stroke_views import UPRIGHT
from sbsr.render.depth import depth_maps
from sbsr.render.lines import CREASE, lift, trace
from sbsr.render.surface import prepare
from sbsr.render.views import cameras, orbit

STEP = 0.025
"""Between a stroke's points. Like every length here, it is in radii of the model's bounding sphere."""
APART = 0.06
"""Nobody draws a second line this close to the first."""


def synthetic_sketch(geometry, seed=0):
    """A few dozen warped, shaky strokes along a model's feature lines: upright as it is, at any heading."""
    rng = np.random.default_rng(seed)
    lines = telling(link(feature_points(prepare(geometry), rng)), rng.integers(24, 49))
    strokes = [by_hand(line, rng) for line in lines]
    # Misjudged proportions, and a drift over the whole drawing.
    stretch, waves, phases = np.exp(rng.normal(0, 0.1, 3)), rng.normal(0, 1.5, (3, 6)), rng.uniform(0, 7, 6)
    sway = rng.normal(0, 0.02, (6, 3))
    pose = Rotation.from_euler("xzy", [*rng.normal(0, 3, 2), rng.uniform(0, 360)], degrees=True)
    return Sketch3D.from_strokes(pose.apply(s * stretch + np.sin(s @ waves + phases) @ sway) for s in strokes)


def feature_points(surface, rng):
    """Contours from about the front, side and top and from behind those, and creases from all round."""
    axes = Rotation.from_rotvec(rng.normal(0, 5, 3), degrees=True).as_matrix()
    square_on = cameras(np.concatenate([axes, -axes]), axes[[1, 2, 1] * 2])
    views = np.concatenate([square_on, orbit([45, 135, 225, 315], [30, -30, 30, -30])])
    points = []
    for number, (view, camera) in enumerate(zip(depth_maps(surface, views, 160), views, strict=True)):
        ink = trace(view)
        points.append(lift(ink if number < len(square_on) else ink[ink[:, 3] == CREASE], view, camera))
    points = np.concatenate(points)
    return points[thin(points, STEP)]


def link(points):
    """Walk from point to point, as straight as possible, until each belongs to a line."""
    distances, neighbours = KDTree(points).query(points, 12, distance_upper_bound=3.2 * STEP)
    free = np.append(np.ones(len(points), bool), False)  # A missing neighbour has the number len(points).

    def walk(path):
        while len(near := np.flatnonzero(free[neighbours[path[-1]]])):
            options, gaps = neighbours[path[-1], near], distances[path[-1], near]
            heading = points[path[-1]] - points[path[max(len(path) - 4, 0)]]
            ahead = (points[options] - points[path[-1]]) @ heading / (gaps * np.linalg.norm(heading) + 1e-12)
            costs = gaps * (1 + 4 * (1 - ahead)) + (len(path) > 1) * (ahead < 0.35)
            if costs.min() >= 1:
                break
            path.append(options[costs.argmin()])
            free[path[-1]] = False
        return path

    lines = []
    for start in range(len(points)):
        if free[start]:
            free[start] = False
            lines.append(points[walk(walk([start])[::-1])])
    return [line for line in lines if len(line) > 3] or [points]


def telling(lines, count):
    """Up to `count` lines, each time the one with the most points away from those already drawn."""
    points = np.concatenate(lines)
    owners = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    bare, chosen = np.ones(len(points)), []
    while len(chosen) < count and (gains := np.bincount(owners, bare)).max() > 2:
        chosen.append(lines[gains.argmax()])
        bare[KDTree(chosen[-1]).query(points, distance_upper_bound=APART)[0] < APART] = 0
    return chosen or lines


def by_hand(line, rng):
    """The line rounded off, begun and ended a little early or late, misplaced, and with a tremor."""
    line = gaussian_filter1d(resample([line], STEP)[0], 1.2, axis=0, mode="nearest")
    line[[0, -1]] += (line[[0, -1]] - line[[1, -2]]) * rng.uniform(0, 3, (2, 1))
    wander = gaussian_filter1d(rng.normal(0, 0.04, line.shape), 6, axis=0)
    return line + rng.normal(0, 0.01, 3) + wander + rng.normal(0, 0.0015, line.shape)


def model_classes(index, data):
    """The class of each indexed model, by id."""
    listed = read_classes(data / "psb/shrec13.cla")
    return {model.id: listed.get(model_key(model.path.stem)) for model in index}


def synthetic_queries(index, classes, cache, per_class=3, seed=0):
    """(model, sketch) for a few models of each class. Sketches are kept in `cache` as .curves files."""
    members = defaultdict(list)
    for model in sorted(index, key=lambda model: model.path.name):
        members[classes[model.id]].append(model)
    for label in sorted(filter(None, members)):
        for place in np.random.default_rng([seed, *label.encode()]).permutation(len(members[label]))[
            :per_class
        ]:
            model = members[label][place]
            path = Path(cache) / label / f"{model.path.stem}-{seed}.curves"
            if not path.exists():
                sketch = synthetic_sketch(read_geometry(model.path), [seed, *model.path.stem.encode()])
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("w") as file:
                    for stroke in sketch.strokes:
                        np.savetxt(file, stroke, "%.4f", header=f"v {len(stroke)}", comments="")
            yield model, Sketch3D.from_file(path)


def with_rows(sketch, rows, rng):
    """The sketch with more rows somewhere in one stroke."""
    strokes = list(sketch.strokes)
    number = rng.integers(len(strokes))
    strokes[number] = np.insert(strokes[number], rng.integers(len(strokes[number]) + 1), rows, axis=0)
    return Sketch3D.from_strokes(strokes)


FORMS = {
    "as drawn": lambda sketch, rng: sketch,
    "z up": lambda sketch, rng: sketch.turned(UPRIGHT["z"].T),
    "a dropout": lambda sketch, rng: with_rows(sketch, np.zeros((1, 3)), rng),
    "a run": lambda sketch, rng: with_rows(sketch, np.zeros((20, 3)), rng),
    "wild jumps": lambda sketch, rng: with_rows(sketch, rng.normal(0, 5 * sketch.size, (3, 3)), rng),
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("index")
    parser.add_argument("--per-class", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", help="a folder in which to keep the sketches for later runs")
    options = parser.parse_args()
    data, index = Path(os.environ["SBSR_DATA"]), Index.open(options.index)
    classes = model_classes(index, data)
    with tempfile.TemporaryDirectory() as scratch:
        made = synthetic_queries(index, classes, options.cache or scratch, options.per_class, options.seed)
        queries = {"synthetic": [(sketch, classes[model.id], [model.id]) for model, sketch in made]}
    for name, folder in {"VR lamps": "tablelamp", "VR shoes": "shoe", "VR, all": "*"}.items():
        paths = sorted(data.glob(f"air/vr/{folder}/*.curves"))
        queries[name] = [(Sketch3D.from_file(path), path.parent.name, None) for path in paths]
    print(f"{'NN':10} sketches" + "".join(f"{name:>12}" for name in FORMS))
    for name, group in queries.items():
        row, rng = [], np.random.default_rng(options.seed)
        for form in FORMS.values():
            right = defaultdict(list)
            for sketch, label, own in group:
                (hit,) = index.search(form(sketch, rng), k=1, exclude=own)
                right[label if own else ""].append(classes[hit.id] == label)
            row.append(np.mean([np.mean(hits) for hits in right.values()]))
        print(f"{name:10} {len(group):8}" + "".join(f"{value:12.3f}" for value in row))


if __name__ == "__main__":
    main()
