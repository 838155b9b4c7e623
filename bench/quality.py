"""The quality of a method on the benchmark data.

    SBSR_DATA=... python -m bench.quality WORK_FOLDER [--method fast] [--weights FILE] [PART ...]

Indexes are built in WORK_FOLDER and reused.
The parts are sketch, styles, turned, example, instance, mechanical, cameras, maker and air.
"""

import argparse
import os
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from bench.drawings import STYLES, drawing_of, part_of
from sbsr import Index, Sketch, load_mesh
from sbsr.evaluation import read_classes, score
from sbsr.evaluation.classes import model_key
from sbsr.inputs.meshes import Geometry, read_geometry
from sbsr.methods import method_class
from sbsr.methods.fast import Fast
from training.shapes import mechanical

Z_UP = Rotation.from_euler("x", 90, degrees=True)


def turned(geometry, rotation):
    return Geometry(rotation.apply(np.array(geometry.vertices, float)), geometry.faces)


class Benchmark:
    def __init__(self, data, work, method):
        self.data, self.work, self.method = data, work, method
        self.files = sorted((data / "shrec13-models").iterdir())
        self.sketches = sorted(data.glob("sketches/validation/*/*.png"))
        listed = read_classes(data / "psb/shrec13.cla")
        self.classes = np.array([listed[model_key(file.stem)] for file in self.files])

    @cached_property
    def models(self):
        return [read_geometry(file) for file in self.files]

    def index(self, name, models):
        """An index whose ids are positions in the list that `models()` gives."""
        path = self.work / f"{name}.sbsr"
        index = Index.open(path) if path.exists() else Index.create(path, self.method)
        if not len(index):
            report = index.add({str(n): (model.vertices, model.faces) for n, model in enumerate(models())})
            assert not report.failures
        return index

    def library(self, name):
        """An index of a folder, as a user would make it."""
        path = self.work / f"{name}.sbsr"
        index = Index.open(path) if path.exists() else Index.create(path, self.method)
        index.add(self.data / name / "models")
        return index

    @property
    def plain(self):
        return self.index("plain", lambda: self.models)

    def report(self, title, rankings, labels):
        relevance = (
            self.classes[[[int(hit.id) for hit in hits] for hits in rankings]] == np.array(labels)[:, None]
        )
        halves = " / ".join(f"{score(relevance[half::2]).nn:.3f}" for half in (0, 1))
        scores = score(relevance)
        print(
            f"{title:24} NN {scores.nn:.3f} ({halves})  FT {scores.ft:.3f}  mAP {scores.map:.3f}", flush=True
        )

    def sketched(self, title, index, style="as drawn"):
        rng = np.random.default_rng(0)
        queries = [STYLES[style](Image.open(path).convert("L"), rng) for path in self.sketches]
        self.report(
            title, index.search_many(queries, len(index)), [path.parent.name for path in self.sketches]
        )

    def sketch(self):
        self.sketched("as drawn", self.plain)

    def styles(self):
        for style in STYLES:
            self.sketched(style, self.plain, style)

    def turned(self):
        self.sketched(
            "models Z-up", self.index("z-up", lambda: [turned(model, Z_UP) for model in self.models])
        )
        turns = Rotation.random(len(self.files), 0)
        self.sketched(
            "models turned at random",
            self.index("random", lambda: list(map(turned, self.models, turns, strict=True))),
        )

    def example(self):
        index = self.plain
        self.report("by example", [index.search(m, len(index), exclude=m.id) for m in index], self.classes)
        rng, firsts = np.random.default_rng(0), []
        for number in range(0, len(self.files), 6):
            mesh = load_mesh(self.files[number]).subdivide()
            mesh.vertices = Rotation.random(None, rng).apply(np.array(mesh.vertices)) * 25.4 + (100, -3, 8)
            firsts.append(index.search(mesh, 1)[0].id == str(number))
        print(f"a moved, scaled, turned and subdivided copy: first {np.mean(firsts):.3f} of {len(firsts)}")

    def found(self, title, index, models, **options):
        rng = np.random.default_rng(1)
        whole = [drawing_of(model, rng) for model in models]
        for name, queries in {
            "whole": whole,
            "60% of the ink": [part_of(d, 0.6, rng) for d in whole],
        }.items():
            right = np.array(
                [
                    [hit.id == str(n) for hit in hits]
                    for n, hits in enumerate(index.search_many(queries, **options))
                ]
            )
            print(
                f"{title}, {name}: first {right[:, 0].mean():.3f}, top ten {right.any(axis=1).mean():.3f}",
                flush=True,
            )

    def instance(self):
        self.found("one model of 1,254", self.plain, self.models)

    def mechanical(self):
        makers = list(mechanical.FAMILIES.values())
        solids = [makers[i % len(makers)](np.random.default_rng(i)) for i in range(1000)]
        parts = [Geometry(solid.vertices, solid.faces.astype(np.int32)) for solid in solids]
        self.found("one part of 1,000", self.index("mechanical", lambda: parts), parts)

    def ranked(self, title, index, questions, **options):
        """Each question is a query, its text, and parts of a path, any of which marks a wanted model."""
        ranks = [
            next(
                rank
                for rank, hit in enumerate(index.search(query, len(index), text=text, **options), 1)
                if any(part in hit.path.as_posix() for part in wanted)
            )
            for query, text, wanted in questions
        ]
        shares = [np.mean(np.array(ranks) <= k) for k in (1, 5, 10)]
        print("{} ({}): first {:.3f}, top five {:.3f}, top ten {:.3f}".format(title, len(ranks), *shares))

    def cameras(self, title="cameras", **options):
        index, files = self.library("cameras"), sorted(self.data.glob("cameras/sketches/*.png"))
        said = [(self.data / f"cameras/descriptions/{file.stem}.txt").read_text() for file in files]
        for name, texts in {title: [None] * len(files), f"{title}, described": said}.items():
            questions = [(file, text, [file.stem]) for file, text in zip(files, texts, strict=True)]
            self.ranked(name, index, questions, **options)

    def maker(self):
        index, folder = self.library("maker"), self.data / "maker/drawings"
        rows = [line.split("\t") for line in (folder / "intended.tsv").read_text().splitlines()[1:]]
        drawn = [(Sketch.from_file(folder / name).pixels, wanted) for name, *wanted in rows]
        for title, turns in {"maker, as drawn": 1, "maker, at four turns": 4}.items():
            self.ranked(title, index, [(np.rot90(p, n), None, w) for p, w in drawn for n in range(turns)])

    def air(self):
        index, files = self.plain, sorted(self.data.glob("air/vr/*/*.curves"))
        self.report("in the air", index.search_many(files, len(index)), [file.parent.name for file in files])


PARTS = ["styles", "turned", "example", "instance", "mechanical", "cameras", "maker", "air"]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--method", default="fast")
    parser.add_argument("--weights", help="assets for fast, as `python -m training` writes them")
    options = parser.parse_intermixed_args()
    method = Fast.from_file(options.weights) if options.weights else method_class(options.method).shipped()
    options.work.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(Path(os.environ["SBSR_DATA"]), options.work, method)
    for part in options.parts:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
