"""The whole product on generated models, with nothing to download."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError, UsageError
from sbsr.gallery import draw_sheet
from sbsr.inputs.sketches import Sketch
from sbsr.search import Hit, Index
from sbsr.shapes.everyday import FAMILIES
from sbsr.shapes.solids import Solid

EACH = 5
"""Models of each family."""
CHAIR = [
    [(30, 55), (29, 8), (62, 6), (63, 53)],  # The back and its rails,
    [(30, 19), (62, 17)],
    [(30, 31), (62, 29)],
    [(30, 55), (63, 53), (78, 65), (42, 68), (30, 55)],  # the seat,
    [(30, 55), (30, 91)],  # and the legs.
    [(42, 68), (42, 104)],
    [(78, 65), (78, 101)],
    [(63, 71), (63, 88)],
]


@dataclass(frozen=True, slots=True)
class Demo:
    index: Path
    models: int
    hits: list[Hit]
    sheet: Path


def run(folder: str | os.PathLike[str], *, progress: bool = False) -> Demo:
    """Fill a new folder, or one from an earlier demo, with models, their index, a sketch and its results."""
    folder = Path(folder)
    location, sketch, sheet = folder / "demo.sbsr", folder / "chair.png", folder / "results.png"
    if location.exists():
        index = Index.open(location)
    elif folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder}: holds other files; give the demo a new folder")
    else:
        index = Index.create(location)
    with index:
        write_models(folder / "models")
        if failures := index.sync(folder / "models", progress=progress).failures:
            raise MeshError(str(failures[0]))
        Sketch.from_strokes(drawn_chair()).save(sketch)
        hits = index.search(sketch)
        draw_sheet(index, [(sketch.name, sketch, hits)]).save(sheet)
        return Demo(location, len(index), hits, sheet)


def write_models(folder: Path, each: int = EACH) -> None:
    """Write the same models every time, in a folder for each family."""
    for name, make in FAMILIES.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(1, each + 1):
            (folder / name / f"{name}-{number}.stl").write_bytes(_stl(make(np.random.default_rng(number))))


def drawn_chair() -> list[NDArray[np.float64]]:
    """`CHAIR` as an unsteady hand would draw it, on a page of about 110 units."""
    rng = np.random.default_rng(0)
    strokes = []
    for corners in CHAIR:
        along = np.linspace(0, len(corners) - 1, 12 * len(corners) - 11)
        line = np.stack([np.interp(along, range(len(corners)), axis) for axis in np.transpose(corners)], 1)
        strokes.append(line + 0.5 * np.sin(along[:, None] * rng.uniform(3, 6, 2) + rng.uniform(0, 6, 2)))
    return strokes


def _stl(solid: Solid) -> bytes:
    """Binary STL. Its normals are zero, which tells a reader to go by the winding."""
    facets = np.zeros(len(solid.faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    facets["corners"] = solid.vertices[solid.faces]
    return bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes()
