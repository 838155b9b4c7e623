"""The quality and the cost of `semantic`.

    SBSR_DATA=... python -m bench.semantic WORK_FOLDER [PART ...]

The parts are routes, text, air, instance, together, kinds, described, upended, unnamed and cost. Indexes
are built in WORK_FOLDER and reused; upended and unnamed each need one of their own. Run cost on an idle
machine.
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from bench.drawings import drawing_of
from bench.quality import Z_UP, Benchmark, turned
from bench.speed import medians, race, seconds
from bench.yardstick import Yardstick
from sbsr import Index, Sketch
from sbsr.methods.fast import Fast
from sbsr.methods.semantic import Semantic
from sbsr.methods.semantic.pretrained import SIGLIP, WEIGHTS
from sbsr.methods.semantic.siglip import ImageTower
from training.semantic import bridge, spelt

KINDS = {
    "aircraft": "airplane helicopter",
    "animal": "dog dolphin fish horse pig rabbit sea_turtle shark snake",
    "bird": "duck standing_bird",
    "boat": "sailboat ship",
    "building": "barn castle church house skyscraper",
    "furniture": "bed bench cabinet chair couch table",
    "insect": "ant bee butterfly",
    "plant": "bush flower_with_stem palm_tree potted_plant tree",
    "tool": "axe hammer screwdriver shovel",
    "vehicle": "car_sedan motorbike pickup_truck race_car suv truck",
}


class SemanticBenchmark(Benchmark):
    def __init__(self, data, work):
        super().__init__(data, work, Semantic.shipped())
        self.data = data

    def both_routes(self, title, index):
        labels = [path.parent.name for path in self.sketches]
        for route in ("full", "instant"):
            self.report(
                f"{title}, {route}", index.search_many(self.sketches, len(index), route=route), labels
            )

    def routes(self):
        self.both_routes("sketches", self.plain)

    def text(self):
        index, names = self.plain, sorted({path.parent.name for path in self.sketches})
        self.report("class names", [index.search(text=spelt(name), k=len(index)) for name in names], names)

    def air(self):
        index = self.plain
        for name in ("tablelamp", "shoe"):
            files = sorted(self.data.glob(f"air/vr/{name}/*.curves"))
            self.report(f"in the air, {name}", index.search_many(files, len(index)), [name] * len(files))

    def instance(self):
        for route in ("full", "instant"):
            self.found(f"one model, {route}", self.plain, self.models, route=route)

    def together(self):
        """A drawing of every third model, with its class's name and with another's."""
        index, rng, rows = self.plain, np.random.default_rng(2), []
        for number in range(0, len(self.files), 3):
            drawing, own = drawing_of(self.models[number], rng), self.classes[number]
            other = rng.choice(sorted(set(self.classes) - {own}))
            questions = (None, own), (drawing, own), (drawing, other)
            alone, both, crossed = (int(index.search(q, 1, text=spelt(name))[0].id) for q, name in questions)
            rows.append([alone == number, both == number, self.classes[crossed] == other])
        print(
            "the very model first: by name {:.3f}, by name and drawing {:.3f};".format(*np.mean(rows, axis=0))
        )
        print(f"with another class's name, that class first: {np.mean(rows, axis=0)[2]:.3f}")

    def kinds(self):
        """Sketches with a broad name for their class, which should not disturb them, and with a
        neighbouring class's name, which should overrule them.
        """
        index = self.plain
        chosen = [
            (path, name)
            for path in self.sketches
            for name in KINDS
            if path.parent.name in KINDS[name].split()
        ]
        for title, worded in {"narrow kinds": False, "with a broad name": True}.items():
            rankings = [
                index.search(path, len(index), text=name if worded else None) for path, name in chosen
            ]
            self.report(title, rankings, [path.parent.name for path, _ in chosen])
        rng = np.random.default_rng(0)
        others = [rng.choice(sorted(set(KINDS[name].split()) - {path.parent.name})) for path, name in chosen]
        rankings = [
            index.search(path, len(index), text=spelt(other))
            for (path, _), other in zip(chosen, others, strict=True)
        ]
        self.report("another of that kind", rankings, others)
        # The benchmark's "floor lamps" are nearly all street lamps. These sketches were trained on.
        lamps = sorted(self.data.glob("sketches/other-classes/streetlight/*.png"))[-20:]
        for text in None, "lamp":
            rankings = index.search_many(lamps, len(index), text=text)
            self.report(f"street lamps, text {text}", rankings, ["floor_lamp"] * len(lamps))

    def described(self):
        for route in ("full", "instant"):
            self.cameras(f"cameras, {route}", route=route)

    def upended(self):
        self.both_routes("Z-up", self.index("z-up", lambda: [turned(model, Z_UP) for model in self.models]))

    def unnamed(self):
        method = Semantic.extending(Fast.shipped(), SIGLIP, bridge(self.data, self.work / "embeddings", True))
        index = Benchmark(self.data, self.work, method).index("unnamed", lambda: self.models)
        self.both_routes("no class names", index)

    def cost(self):
        index, yardstick = self.plain, Yardstick(self.data / "sketches/validation", 1254)
        pictures = [np.rint(255 - 255 * ink).astype(np.uint8) for ink in yardstick.inks]
        with threadpool_limits(1):
            instant = partial(index.search, k=20, route="instant")
            race({"yardstick query": (yardstick.query, yardstick.inks), "instant query": (instant, pictures)})
        torch.set_num_threads(2)
        shown = np.array(
            Sketch(pictures[0]).to_image().convert("RGB").resize([self.method.settings.picture_side] * 2)
        )[None]
        tower = ImageTower(SIGLIP.folder() / WEIGHTS, exact=True)
        times = medians({"pass": (tower, [shown] * 10), "full query": (index.search, pictures[:10])})
        files = self.files[::4]
        with tempfile.TemporaryDirectory() as folder, Index.create(folder, "semantic") as fresh:
            times["indexing a model"] = 1e3 * seconds(fresh.add, files) / len(files)
        for name, taken in times.items():
            print(f"{name:28} {taken:7.1f} ms {taken / times['pass']:6.2f} passes")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "parts",
        nargs="*",
        default=["routes", "text", "air", "instance", "together", "kinds", "described", "upended", "unnamed"],
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    benchmark = SemanticBenchmark(Path(os.environ["SBSR_DATA"]), options.work)
    benchmark.method.download()
    for part in options.parts:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
