"""Every feature through the API, the command line and the web, on small and large inputs.

    SBSR_DATA=... python -m bench.interfaces WORK [--only PATTERN]

WORK keeps the inputs, about 4 GB, for later runs. Each index that you put in WORK/others gets its own rows.
API calls are timed on an open index with warm workers, and commands as whole processes.
"""

import argparse
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import httpx2
import numpy as np
import trimesh
from PIL import Image

from bench import scale
from bench.sketch_forms import photo
from bench.speed import seconds
from sbsr import Index, Sketch
from sbsr.cores import usable_cores
from sbsr.demo import drawn_chair
from sbsr.evaluation import evaluate
from sbsr.gallery import draw_sheet
from sbsr.indexing import workers
from sbsr.methods import build_method
from sbsr.store.snapshot import latest
from tests.meshes.samples import stl
from tests.pad.driving import server

ENOUGH_SECONDS = 0.5
SIZES = (10, 1254, 100_000)
TRIANGLES = (12, 20_000, 500_000, 10_000_000)
STROKES = [stroke.round(2).tolist() for stroke in drawn_chair()]
COLUMNS = (
    "task",
    "baseline",
    "ms",
    "API ms",
    "/ baseline",
    "CLI ms",
    "/ (`import numpy` + API)",
    "web ms",
    "/ API",
)


class Row(NamedTuple):
    task: str
    baseline_name: str
    baseline: Callable
    api: Callable
    cli: Callable | None = None
    web: Callable | None = None


def milliseconds(function):
    """The median, after one call to warm up."""
    function()
    times = []
    while sum(times) < ENOUGH_SECONDS:
        times.append(seconds(function))
    return 1e3 * np.median(times)


def write_stl(path, triangles):
    if triangles == 12:
        return path.write_bytes(stl())
    rings = max(1, triangles // 500_000)
    side = round((triangles / rings / 2) ** 0.5)
    ring = trimesh.creation.torus(40, 15, major_sections=side, minor_sections=side).triangles
    with path.open("wb") as file:
        file.write(stl(ring[:0], count=triangles))
        file.writelines(stl(ring + np.array([0, 0, 20 * number]))[84:] for number in range(rings))


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.name)


def make_inputs(work, data):
    """Write whichever of the inputs is missing."""
    models, drawing = sorted((data / "shrec13-models").iterdir()), Sketch.from_strokes(STROKES)
    lines = "".join(f'<polyline points="{" ".join(map(str, np.ravel(stroke)))}"/>' for stroke in STROKES)
    svg = f'<svg viewBox="0 0 110 110" fill="none" stroke="black">{lines}</svg>'
    makers = {
        "10.sbsr": lambda path: Index.create(path).add(models[::126]),
        "1254.sbsr": lambda path: Index.create(path).add(data / "shrec13-models"),
        "100000.sbsr": lambda path: scale.build(latest(work / "1254.sbsr", build_method), path, 100_000),
        "256.png": lambda path: drawing.to_image().resize((256, 256)).save(path),
        "1024.png": lambda path: drawing.to_image().resize((1024, 1024)).convert("RGBA").save(path),
        "12M.png": lambda path: drawing.to_image().resize((4000, 3000)).convert("RGB").save(path),
        "12M.jpg": lambda path: path.write_bytes(
            photo(drawing.pixels, np.random.default_rng(0), (4000, 3000))
        ),
        "chair.svg": lambda path: path.write_text(svg),
        "chair.json": lambda path: path.write_text(json.dumps(STROKES)),
        "50": lambda path: (path.mkdir(), [shutil.copy(model, path) for model in models[::25][:50]]),
        "50.zip": lambda path: write_zip(path, sorted((work / "50").iterdir())),
    } | {f"{count}.stl": partial(write_stl, triangles=count) for count in TRIANGLES}
    work.mkdir(parents=True, exist_ok=True)
    for name, make in makers.items():
        if not (work / name).exists():
            print(f"making {name}", file=sys.stderr)
            make(work / name)


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def command(*arguments):
    return partial(python, "-m", "sbsr", *arguments)


def decoding(*paths):
    return "Pillow's decode", lambda: [Image.open(path).load() for path in paths]


def reading(*paths):
    def read():
        block = bytearray(2**20)
        for path in paths:
            for file in path.iterdir() if path.is_dir() else [path]:
                with file.open("rb", buffering=0) as stream:
                    while stream.readinto(block):
                        pass

    return "reading the files", read


class Site:
    """One index behind all three interfaces. Its server starts at the first request."""

    def __init__(self, path, stack):
        self.path, self.index = path, Index.open(path)
        self.http = cache(
            lambda: httpx2.Client(base_url=stack.enter_context(server(path))[0], timeout=60, trust_env=False)
        )

    def post(self, **body):
        return self.http().post("api/search", json=body).raise_for_status().json()["hits"]

    def upload(self, path):
        options = {"params": {"name": path.name}, "content": path.read_bytes()}
        self.http().post("api/search/file", **options).raise_for_status()

    def get(self, address):
        self.http().get(address).raise_for_status()

    def file_row(self, task, path, baseline):
        web = partial(self.upload, path) if path.stat().st_size < 2**27 else None
        return Row(task, *baseline, partial(self.index.search, path), command("query", self.path, path), web)

    def text_row(self, task, baseline):
        texts = (f"a chair {number} cm tall" for number in itertools.count())  # A repeated one is remembered.
        cli = command("query", self.path, "--text", "a tall chair")
        return Row(
            task,
            *baseline,
            lambda: self.index.search(text=next(texts)),
            cli,
            lambda: self.post(text=next(texts)),
        )


def search_rows(sites, work, data):
    site, small = sites[1254], work / "256.png"
    index = site.index
    plain = "searching with a `Sketch`", partial(index.search, Sketch.from_strokes(STROKES))
    for name, other in sites.items():
        models = f"{name:,} models" if isinstance(name, int) else f"`{other.index.info().method}`"
        yield other.file_row(f"256 px PNG, {models}", small, decoding(small))
        if other.index.info().method == "semantic":
            yield other.text_row(f"text, {models}", plain)
    pictures = {
        "1024.png": "1,024 px RGBA PNG",
        "12M.png": "12-megapixel PNG",
        "12M.jpg": "12-megapixel photo",
    }
    for name, task in pictures.items():
        yield site.file_row(task, work / name, decoding(work / name))
    yield site.file_row("SVG", work / "chair.svg", plain)
    yield Row(
        "strokes",
        *plain,
        lambda: index.search(Sketch.from_strokes(STROKES)),
        command("query", site.path, work / "chair.json"),
        partial(site.post, strokes=STROKES),
    )
    yield site.file_row("3D sketch, VR", min(data.glob("air/vr/*/*.curves")), plain)
    yield site.file_row("3D sketch, Tilt Brush", data / "air/tilt/Blue_Tit.tilt", plain)
    yield site.file_row("3D sketch, Kinect", data / "air/kinect-v2/Ges03_drawlines.csv", plain)
    model = next(iter(index))
    yield Row("indexed model", *plain, partial(index.search, model), None, partial(site.post, like=model.id))
    for count in TRIANGLES:
        mesh = work / f"{count}.stl"
        yield site.file_row(f"example mesh, {count:,} triangles", mesh, reading(mesh))


def batch_rows(site, work, data, scratch):
    index, small, sheet = site.index, work / "256.png", scratch / "sheet.png"
    sketches = sorted(data.glob("sketches/validation/*/*.png"))[::9]
    angles = np.random.default_rng(0)

    def together(function, items):
        with ThreadPoolExecutor(2 * usable_cores()) as pool:
            list(pool.map(function, items))

    def fresh_pictures():
        """In a new view each time, since the server keeps what it has drawn."""
        turn = angles.uniform(0, 2 * np.pi)
        view = f"view={np.sin(turn)},0,{np.cos(turn)},0,1,0"
        together(
            site.get, [re.sub(r"view=[^&]*", view, hit["picture"]) for hit in site.post(strokes=STROKES)]
        )

    yield Row(
        f"batch of {len(sketches)} PNGs",
        "a loop",
        lambda: [index.search(sketch) for sketch in sketches],
        partial(index.search_many, sketches),
        command("query", site.path, *sketches),
        partial(together, site.upload, sketches),
    )
    yield Row(
        "search and picture 10 hits",
        *reading(*(hit.path for hit in index.search(small))),
        lambda: draw_sheet(index, [("chair", small, index.search(small))]).save(sheet),
        command("query", site.path, small, "--sheet", sheet),
        fresh_pictures,
    )
    queries, classes = data / "sketches/validation/chair", data / "psb/shrec13.cla"
    yield Row(
        "evaluate 10 sketches",
        "a loop of searches",
        lambda: [index.search(sketch) for sketch in queries.iterdir()],
        partial(evaluate, index, queries, classes),
        command("eval", site.path, queries, "--classes", classes),
    )


def upkeep_rows(sites, work, data, scratch):
    new = (scratch / f"{number}.sbsr" for number in itertools.count())
    sources = {"50": "50 SHREC'13 meshes", "50.zip": "the same in a zip"}
    for name, what in (sources | {f"{count}.stl": f"{count:,} triangles" for count in TRIANGLES}).items():
        yield Row(
            f"new index of {what}",
            *reading(work / name),
            lambda name=name: Index.create(next(new)).add(work / name),
            lambda name=name: command("index", next(new), work / name)(),
        )
    models, site = data / "shrec13-models", sites[1254]
    yield Row(
        "rescan 1,254 files",
        "`stat` of the files",
        lambda: [entry.stat() for entry in os.scandir(models)],
        partial(site.index.sync, models),
        command("index", site.path, models),
    )
    for size in SIZES:
        site, box = sites[size], work / "12.stl"
        opening = partial(Index.open, site.path)
        yield Row(
            f"add and remove a box, {size:,} models",
            "searching with the box",
            partial(site.index.search, box),
            lambda index=site.index, box=box: (index.add(box), index.remove(box.name)),
        )
        yield Row(f"open, {size:,} models", *reading(*site.path.glob("*.assets")), opening)
        verifying = site.index.verify, command("info", site.path)
        yield Row(f"info and verify, {size:,} models", *reading(site.path), *verifying)


def measure(row, start_up):
    baseline, api = milliseconds(row.baseline), milliseconds(row.api)
    cells = [row.task, row.baseline_name, number(baseline), number(api), number(api / baseline)]
    for function, floor in (row.cli, start_up + api), (row.web, api):
        cells += [number(took := milliseconds(function)), number(took / floor)] if function else ["", ""]
    return cells


def number(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("--only", default="", help="the tasks that match this regular expression")
    options = parser.parse_args()
    work, data = options.work, Path(os.environ["SBSR_DATA"])
    make_inputs(work, data)
    start_up = milliseconds(partial(python, "-c", "import numpy"))
    print(
        f"`import numpy` takes {start_up:.0f} ms. Searches are on 1,254 models unless a row says otherwise.\n"
    )
    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=work)))
        stack.callback(workers.dismiss)
        sites = {size: Site(work / f"{size}.sbsr", stack) for size in SIZES}
        sites |= {path.name: Site(path, stack) for path in sorted(work.glob("others/*"))}
        for row in itertools.chain(
            search_rows(sites, work, data),
            batch_rows(sites[1254], work, data, scratch),
            upkeep_rows(sites, work, data, scratch),
        ):
            if re.search(options.only, row.task):
                print_row(measure(row, start_up))


if __name__ == "__main__":
    main()
