"""What the network learns from: its categories, people's sketches and doodles, and the game kits."""

import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import ink_of
from sbsr.inputs.meshes import Geometry
from sbsr.inputs.sketches import Sketch
from sbsr.methods.fast.recipe import MACHINE_PART
from sbsr.render.lines import Ink
from training.shapes import FAMILIES

Strokes = list[NDArray[np.uint8]]
"""Each is (n, 2), within 0 to 255."""
SAME = {
    "bear": "bear_animal",
    "birthday_cake": "cake",
    "car": "car_sedan",
    "ceiling_fan": "fan",
    "coffee_cup": "teacup",
    "computer": "computer_monitor",
    "cruise_ship": "ship",
    "dresser": "cabinet",
    "flower": "flower_with_stem",
    "headphones": "head_phones",
    "house_plant": "potted_plant",
    "ice_cream": "ice_cream_cone",
    "light_bulb": "lightbulb",
    "pants": "trousers",
    "rollerskates": "rollerblades",
    "school_bus": "bus",
    "smiley_face": "face",
    "sock": "socks",
    "speedboat": "speed_boat",
    "television": "tv",
    "tennis_racquet": "tennis_racket",
    "the_eiffel_tower": "eiffel_tower",
    "wine_glass": "wineglass",
    "wristwatch": "wrist_watch",
}
"""Our names for some of Quick, Draw!'s categories."""
LEFT_OUT = """aircraft_carrier animal_migration beach beard bird blueberry camouflage circle elbow garden
goatee hexagon hospital hurricane jail knee line mouse ocean octagon passport police_car pond pool postcard
rain river spreadsheet square squiggle stitches the_great_wall_of_china the_mona_lisa toe triangle yoga
zigzag"""
"""Those of its categories that are no object, or too close to another."""


@dataclass
class Material:
    names: list[str]
    """Of the categories. A label is a place in this list."""
    sketches: dict[int, list[Ink]]
    doodles: dict[int, list[Strokes]] = field(default_factory=dict)
    kits: list[Path] = field(default_factory=list)
    """Unlabelled models with Y up, in an order that keeps similar ones together."""
    models: dict[int, list[Geometry]] = field(default_factory=dict)
    """Labelled models with Y up, which take the kits' place."""

    @property
    def families(self) -> list[str]:
        """The categories whose models can be generated."""
        return [name for name in self.names if name in FAMILIES]


def public_material(data: Path, held_out: bool = False) -> Material:
    """With `held_out` it has nothing of the benchmark's 90 categories, nor the kits, which hold many."""
    folders = sketch_folders(data)
    hidden = {name for name, folder in folders.items() if held_out and folder.parent.name == "train"}
    drawn = {name: sorted(folder.glob("*.png")) for name, folder in folders.items() if name not in hidden}
    with ProcessPoolExecutor() as pool:
        material = Material([*drawn, MACHINE_PART], dict(enumerate(pool.map(sketches, drawn.values()))))
    spellings = {name.replace("-", "_"): name for name in folders}
    for file in sorted((data / "quickdraw").glob("*.ndjson")):
        name = file.stem.lower().replace(" ", "_").replace("-", "_")
        name = SAME.get(name, name)
        name = spellings.get(name, name)
        if name in hidden or name in LEFT_OUT.split():
            continue
        if name not in material.names:
            material.names.append(name)
        material.doodles.setdefault(material.names.index(name), []).extend(
            [np.array(stroke, np.uint8).T for stroke in json.loads(line)["drawing"]]
            for line in file.read_text().splitlines()
        )
    if not held_out:
        material.kits = sorted((data / "kits").rglob("*.ply"))
    return material


def sketch_folders(data: Path) -> dict[str, Path]:
    return {
        folder.name: folder
        for part in ("train", "other-classes")
        for folder in sorted((data / "sketches" / part).glob("*/"))
    }


def sketches(files: list[Path]) -> list[Ink]:
    return [ink_of(Sketch.from_file(file).pixels).copy() for file in files]
