"""How well models are found through clutter, and what looking for it costs clean collections.

    SBSR_DATA=... python -m bench.clutter WORK_FOLDER [--held-out] [KIND ... | clean | large]

Each kind of clutter is put around the same SHREC'13 models, whose copies are indexed among 300 others.
Tune on the even models and the styles in TUNING. --held-out takes the odd ones and HELD_OUT.
Needs manifold3d.
"""

import argparse
import os
import shutil
import time
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import trimesh

from bench import clutter_styles as styles
from sbsr import Index
from sbsr.evaluation import read_classes
from sbsr.evaluation.classes import model_key
from sbsr.indexing.analysis import analyse
from sbsr.inputs.meshes import Geometry, read_geometry
from sbsr.methods import build_method
from sbsr.methods.fast import Fast
from sbsr.store.records import Record
from sbsr.store.segment import Entry
from sbsr.store.writer import writing
from sbsr.subject import subjects

MODELS, OTHERS = 108, 300
COLLECTIONS = {
    "SHREC'13": "shrec13-models/*",
    "maker": "maker/models/**/*.stl",
    "dungeon": "dungeon/gltf/*.gl*",
    "kits": "kits/**/*.ply",
}


class Benchmark:
    def __init__(self, data, work, held_out):
        self.work = work / ("held-out" if held_out else "tuning")
        self.styles = styles.HELD_OUT if held_out else styles.TUNING
        files = sorted((data / "shrec13-models").iterdir())
        halves = [list(np.random.default_rng(0).permutation(files[start::2])) for start in (0, 1)]
        self.files, others = halves[held_out], halves[not held_out][:OTHERS]
        self.classes = read_classes(data / "psb/shrec13.cla")
        self.sketches = sorted(data.glob("sketches/validation/*/*.png"))
        self.others = self.work / "others.sbsr"
        if not self.others.exists():
            self.work.mkdir(parents=True, exist_ok=True)
            Index.create(self.others).add(others)
        self.clean = cache(self._clean)

    def index(self, name, files):
        path = self.work / f"{name}.sbsr"
        shutil.rmtree(path, ignore_errors=True)
        index = Index.open(shutil.copytree(self.others, path))
        index.add(files)
        return index

    def _clean(self, watertight):
        """The models, an index of them as they are, and their sketches' top-20 rate in it."""
        usable = (file for file in self.files if not watertight or styles.is_watertight(read_geometry(file)))
        files = list(islice(usable, MODELS))
        index = self.index(f"clean-{watertight}", files)
        return files, index, self.top_20(index, files)

    def top_20(self, index, files):
        """How often a model is among the first 20 hits of a sketch of its class."""
        found = []
        for sketch in self.sketches:
            if wanted := [
                file.stem for file in files if self.classes[model_key(file.stem)] == sketch.parent.name
            ]:
                hits = {Path(hit.path).stem for hit in index.search(sketch, k=20)}
                found += [stem in hits for stem in wanted]
        return np.mean(found)

    def measure(self, kind):
        files, clean_index, clean_rate = self.clean(kind.startswith("fused"))
        rng, copies, sized = np.random.default_rng(1), [], []
        (self.work / kind).mkdir(exist_ok=True)
        chosen = [self.styles[kind][number % len(self.styles[kind])] for number in range(len(files))]
        for file, style in zip(files, chosen, strict=True):
            copy, model = styles.cluttered(read_geometry(file), style, rng)
            copies.append(self.work / kind / f"{file.stem}.stl")
            trimesh.Trimesh(copy.vertices, copy.faces, process=False).export(copies[-1])
            sides = np.ptp(model.vertices, axis=0)
            error = np.ptp(subjects(copy)[0].vertices, axis=0) - sides
            sized.append(np.abs(error).max() < 0.1 * sides.max())
        index = self.index(kind, copies)
        first = finds_first(index, files)
        print(
            f"{kind:15} {len(files)} models  found first {first.mean():.2f}",
            f" finds the clean one {finds_first(clean_index, copies).mean():.2f}"
            if "supports" in kind
            else "",
            f" sketches keep {self.top_20(index, files) / clean_rate:.2f}  right size {np.mean(sized):.2f} ",
            *(f"{style.__name__} {first[np.equal(chosen, style)].mean():.2f}" for style in self.styles[kind]),
            flush=True,
        )


def finds_first(index, queries):
    return np.array([Path(index.search(query, k=1)[0].path).stem == query.stem for query in queries])


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def clean_cost(data, work):
    """CPU time in `subjects` and for further hypotheses, against the rest of indexing a model."""
    method = Fast.shipped()
    analyse(method, Geometry(*styles.ball(1, 0)))
    for name, pattern in COLLECTIONS.items():
        files = sorted(data.glob(pattern))
        files = files[:: len(files) // 600 + 1] if name == "kits" else files
        total, finding, further, changed, entries, wholes = 0, 0, 0, 0, {}, {}
        for file in files:
            geometry, reading = timed(read_geometry, file)
            hypotheses, seconds = timed(subjects, geometry)
            analysis, analysing = timed(analyse, method, geometry)
            total, finding = total + reading + analysing, finding + seconds
            further += sum(timed(method.describe, other)[1] for other in hypotheses[1:])
            changed += hypotheses[0] is not geometry
            entries[file.stem] = wholes[file.stem] = analysis.entry
            if hypotheses != [geometry]:
                signature, thumbnail = method.describe(geometry)
                wholes[file.stem] = Entry((signature,), thumbnail)
        rest = total - finding - further
        print(
            f"{name:9} {len(files)} models, {1e3 * rest / len(files):.0f} ms each:",
            f"subjects +{finding / rest:.1%}, further hypotheses +{further / rest:.1%},",
            f"the first differs for {changed / len(files):.1%}",
            flush=True,
        )
        if name == "SHREC'13":
            print(
                "  NN of whole files",
                *(sketch_nn(data, work, each) for each in (wholes, entries)),
                "of subjects",
            )


def sketch_nn(data, work, entries):
    path, classes = work / "clean.sbsr", read_classes(data / "psb/shrec13.cla")
    shutil.rmtree(path, ignore_errors=True)
    index = Index.create(path)
    with writing(path, build_method) as writer:
        for name, entry in entries.items():
            writer.put(Record(name), entry)
    index.refresh()
    sketches = sorted(data.glob("sketches/validation/*/*.png"))
    firsts = (index.search(sketch, k=1)[0].id for sketch in sketches)
    found = [classes[model_key(id)] for id in firsts]
    return f"{np.mean(np.equal(found, [sketch.parent.name for sketch in sketches])):.4f}"


def large_cost():
    for detail in (7, 8, 9):
        ball = styles.standing(styles.ball(0.5, 0, detail))
        rng = np.random.default_rng(0)
        for name, parts in (("clean", (ball, [])), ("supported", styles.resin_pillars(ball, rng))):
            whole = styles.joined([parts[0], *parts[1]])
            corners = whole.vertices.astype(np.float32)[whole.faces].reshape(-1, 3)
            soup = Geometry(corners, np.arange(len(corners)).reshape(-1, 3))
            seconds = timed(subjects, soup)[1]
            print(f"{name:10} {len(soup.faces):10,} triangles  {seconds:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("parts", nargs="*")
    arguments = parser.parse_intermixed_args()
    data, parts = Path(os.environ["SBSR_DATA"]), arguments.parts or [*styles.TUNING, "clean", "large"]
    if kinds := [part for part in parts if part in styles.TUNING]:
        benchmark = Benchmark(data, arguments.work, arguments.held_out)
        for kind in kinds:
            benchmark.measure(kind)
    if "clean" in parts:
        clean_cost(data, arguments.work)
    if "large" in parts:
        large_cost()
