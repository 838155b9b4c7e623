"""Makes the bridge of the method `semantic`. It embeds 13,000 pictures, and needs the extra `training`.

    python -m training.semantic DATA WORK [--output FILE]

The embeddings are kept in WORK. The bridge depends on the order of `fast`'s categories, not on its weights.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from sbsr.features.vectors import unit_rows
from sbsr.inputs.air import Sketch3D
from sbsr.inputs.meshes import Geometry
from sbsr.methods.fast import FastRecipe
from sbsr.methods.fast.encoder import Floats
from sbsr.methods.fast.mesh_views import MeshViews
from sbsr.methods.fast.recipe import MACHINE_PART
from sbsr.methods.fast.stroke_views import StrokeViews
from sbsr.methods.semantic import pictures
from sbsr.methods.semantic.bridge import MODALITIES, softmax
from sbsr.methods.semantic.pretrained import SIGLIP
from sbsr.methods.semantic.recipe import SemanticRecipe
from sbsr.render.lines import Ink
from sbsr.render.upright import Y_UP, Z_UP
from training import distortions
from training.material import Material, public_material, sketch_folders
from training.shapes import FAMILIES

RECIPE = SemanticRecipe(FastRecipe())
SKETCHES, DOODLES = 40, 20
"""Of each category. Doodles are cruder, and are used only for one that has no sketches."""
PENALTY = 0.1
"""On the discriminants' squares, as there are few sketches for 768 dimensions. Cross-validation chose it."""
SHARPNESS = 2.25
"""Multiplies their log-odds. The penalty leaves them too unsure, and anchors blur them further."""
SPELLINGS = {"car_sedan": "car", "tablelamp": "table lamp"}
PARTS = ["bracket", "flange", "gear", "shaft", "enclosure", "mounting plate", "pipe elbow", "pulley"]
"""What the network's category of machine parts stands for."""
DRAWN = ["a drawing.", "a sketch on paper.", "a child's drawing.", "a doodle."]
REAL = ["a photo of an object.", "a photo.", "a product photo.", "a 3d render."]


def spelt(category: str) -> str:
    return SPELLINGS.get(category, category).replace("_", " ").replace("-", " ")


def word_list() -> list[str]:
    lines = Path(__file__).with_name("semantic_words.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def drawings_of(material: Material, label: int) -> list[Ink]:
    if label in material.sketches:
        return material.sketches[label][:SKETCHES]
    doodles = material.doodles.get(label, [])[:DOODLES]
    return [distortions.along([stroke.astype(float) for stroke in doodle]) for doodle in doodles]


def embeddings(data: Path, work: Path, names: list[str], by_category: list[list[Ink]]) -> dict[str, Floats]:
    def texts(captions: list[str]) -> Floats:
        return np.concatenate([SIGLIP.texts([caption]) for caption in captions])

    def sketches(inks: list[Ink]) -> Floats:
        return SIGLIP.images(np.array([pictures.of_ink(ink, RECIPE.picture_side) for ink in inks]))

    def in_air(file: Path) -> Floats:
        return SIGLIP.images(pictures.of_strokes(StrokeViews(Sketch3D.from_file(file)), RECIPE.picture_side))

    def view(number: int, family: str) -> Floats:
        solid = FAMILIES[family](np.random.default_rng(number))
        mesh = MeshViews(
            Geometry(solid.vertices, np.ascontiguousarray(solid.faces, np.int32)), RECIPE.fast.rendering
        )
        mesh.frame = np.eye(3)
        return SIGLIP.images(pictures.of_mesh(mesh, Y_UP, Z_UP, RECIPE.picture_side)[number % 3, None])

    makers: dict[str, Callable[[], Floats]] = {
        "words": lambda: texts([RECIPE.bridge.prompt.format(word) for word in word_list()]),
        "categories": lambda: texts([RECIPE.bridge.prompt.format(spelt(name)) for name in names]),
        "captions": lambda: texts(DRAWN + REAL),
        "sketches": lambda: np.concatenate([sketches(drawn) for drawn in by_category if drawn]),
        "air": lambda: np.array([in_air(f) for f in sorted(data.glob("air/vr-unlabelled/*.curves"))]),
        "views": lambda: np.concatenate([view(*family) for family in enumerate(FAMILIES)]),
    }
    work.mkdir(parents=True, exist_ok=True)
    for name, make in makers.items():
        if not (work / f"{name}.npy").exists():
            np.save(work / f"{name}.npy", make())
    return {name: np.load(work / f"{name}.npy") for name in makers}


def discriminants(sketches: Floats, labels: NDArray[np.intp], named: Floats) -> tuple[Floats, Floats]:
    """Each category's mean sketch, and its weights by logistic regression. One without any has its name."""
    fitted = LogisticRegression(alpha=PENALTY, fit_intercept=False, class_weight="balanced").fit(
        sketches, labels
    )
    weights = named * np.linalg.norm(fitted.coef_, axis=1).mean()
    weights[fitted.classes_] = fitted.coef_
    return unit_rows((np.arange(len(named))[:, None] == labels) @ sketches), weights


def bridge(data: Path, work: Path, held_out: bool = False) -> dict[str, np.ndarray]:
    """If `held_out`, no name of a benchmark class is used, nor the listed word that is closest to it."""
    material = public_material(data)
    by_category = [drawings_of(material, label) for label in range(len(material.names))]
    found, names = embeddings(data, work, material.names, by_category), np.array(word_list())
    found["air"], found["skins"] = (
        part.reshape(-1, RECIPE.width) for part in np.split(found["air"], 2, axis=1)
    )
    centres = {name: found[name].mean(axis=0) for name in MODALITIES}
    words, categories = (unit_rows(found[name] - centres["words"]) for name in ("words", "categories"))
    categories[material.names.index(MACHINE_PART)] = unit_rows(words[np.isin(names, PARTS)].mean(axis=0))
    if held_out:
        benchmark = [name for name, folder in sketch_folders(data).items() if folder.parent.name == "train"]
        hidden = np.isin(material.names, benchmark)
        closest = (categories[hidden] @ words.T).argmax(axis=1)
        names, words = np.delete(names, closest), np.delete(words, closest, axis=0)
        categories[hidden] = 0
    labels = np.repeat(range(len(categories)), list(map(len, by_category)))
    drawn, looks = discriminants(unit_rows(found["sketches"] - centres["sketches"]), labels, categories)
    anchors = unit_rows(categories + softmax(40 * unit_rows(categories + drawn) @ words.T) @ words)
    realism = found["captions"][len(DRAWN) :].mean(axis=0) - found["captions"][: len(DRAWN)].mean(axis=0)
    arrays = {
        "bridge_words": words,
        "bridge_axes": np.array([*centres.values(), realism]),
        "bridge_looks": SHARPNESS / RECIPE.bridge.inverse_temperature * looks,
        "bridge_anchors": anchors,
    }
    listed = np.frombuffer("\n".join(names).encode(), np.uint8)
    return {name: array.astype(np.float16) for name, array in arrays.items()} | {"bridge_names": listed}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--output", type=Path, default=Path(__file__).parents[1] / "src/sbsr/assets/semantic.npz"
    )
    options = parser.parse_args()
    np.savez_compressed(options.output, **bridge(options.data, options.work))


if __name__ == "__main__":
    main()
