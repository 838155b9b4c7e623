"""How well scans of the benchmark's models are found, beside the meshes that they were made from.

    SBSR_DATA=... python -m bench.clouds FOLDER [--models 120] [--others 300] [--seed 0]

FOLDER keeps the scans, their index and `thumbnails.png`. The models scanned have odd numbers. The
reconstruction was developed on those with even numbers, and on other simulations than `bench.scans`.
"""

import argparse
import io
import os
from pathlib import Path

import numpy as np
from PIL import Image

from bench import scans
from sbsr import Index, Sketch
from sbsr.evaluation import read_classes
from sbsr.inputs.meshes import read_geometry

POINTS, NOISE = (3000, 200_000), (0.0005, 0.01)
"""Both are drawn evenly on a log scale. Noise is a standard deviation, as a share of the longest side."""


def make_scans(files, folder, seed):
    """For each mesh: its scan's file, kind, number of points and noise."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        rng, kind = np.random.default_rng([seed, number]), scans.KINDS[number % len(scans.KINDS)]
        count, noise = (np.exp(rng.uniform(*np.log(bounds))) for bounds in (POINTS, NOISE))
        suffix = rng.choice([".ply", ".splat"] if kind is scans.splats else [".ply", ".xyz", ".obj", ".csv"])
        if not (path := folder / f"scan-{file.stem}{suffix}").exists():
            scans.write(path, kind(read_geometry(file), int(count), noise, rng))
        yield path, kind.__name__, count, noise


def save_thumbnails(index, ids, path, columns=12):
    pictures = [Image.open(io.BytesIO(index.thumbnail(id))).convert("RGBA") for id in ids]
    side = pictures[0].width
    sheet = Image.new("RGB", (columns * side, -(-len(ids) // columns) * side), "white")
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (number % columns * side, number // columns * side), picture)
    sheet.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", type=int, default=120)
    parser.add_argument("--others", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options, data = parser.parse_args(), Path(os.environ["SBSR_DATA"])
    files = sorted(data.glob("shrec13-models/*.off"))
    files = [files[place] for place in np.random.default_rng(options.seed).permutation(len(files))]
    chosen = [file for file in files if int(file.stem[1:]) % 2][: options.models]
    rest = [file for file in files if file not in chosen][: options.others]
    paths, kinds, counts, noises = map(
        np.array, zip(*make_scans(chosen, options.folder, options.seed), strict=True)
    )

    place = options.folder / "index.sbsr"
    index = Index.open(place) if place.exists() else Index.create(place)
    if failures := index.add([*chosen, *rest, *paths]).failures:
        raise SystemExit(f"not indexed: {failures}")
    by_name = {model.path.name: model.id for model in index}
    meshes, others, clouds = ([by_name[file.name] for file in group] for group in (chosen, rest, paths))
    save_thumbnails(index, clouds, options.folder / "thumbnails.png")
    listed = read_classes(data / "psb/shrec13.cla")
    classes = {
        id: listed[file.stem[1:]]
        for id, file in zip(meshes + others + clouds, chosen + rest + chosen, strict=True)
    }

    def first(queries, among):
        return [index.search(index[id], k=1, ids=among + others, exclude=[id])[0].id for id in queries]

    found, finds = np.equal(first(meshes, clouds), clouds), np.equal(first(clouds, meshes), meshes)
    rates, folders = [], {classes[id]: data / "sketches/validation" / classes[id] for id in meshes}
    sketches = {name: list(map(Sketch.from_file, folder.glob("*.png"))) for name, folder in folders.items()}
    for ids in (meshes, clouds):
        pages = {name: index.search_many(drawn, k=20, ids=ids + others) for name, drawn in sketches.items()}
        rates.append(
            np.array([np.mean([id in [hit.id for hit in page] for page in pages[classes[id]]]) for id in ids])
        )

    print(f"{'':22} scans  mesh finds scan  scan finds mesh  top-20 rate kept")
    groups = {kind: kinds == kind for kind in dict.fromkeys(kinds)}
    groups |= {"under 10,000 points": counts < 10_000, "noise over 0.5%": noises > 0.005, "all": counts > 0}
    for name, some in groups.items():
        kept = rates[1][some].sum() / rates[0][some].sum()
        print(f"{name:22} {some.sum():5} {found[some].mean():16.2f} {finds[some].mean():16.2f} {kept:17.2f}")
    print(f"top-20 rate: {rates[0].mean():.3f} for the meshes, {rates[1].mean():.3f} for the scans")
    for name, ids in (("meshes", meshes), ("scans", clouds)):
        right = [classes[hit] == classes[id] for hit, id in zip(first(others, ids), others, strict=True)]
        print(f"NN of the other models, among themselves and the {name}: {np.mean(right):.3f}")


if __name__ == "__main__":
    main()
