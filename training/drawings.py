"""The training material: human sketches, and line drawings of generated and CC0 models."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from sbsr.features.canvas import ink_of
from sbsr.inputs.meshes import Geometry, read_geometry
from sbsr.inputs.sketches import Sketch
from sbsr.render.depth import depth_maps
from sbsr.render.lines import Ink, lift, trace
from sbsr.render.surface import Surface, prepare
from sbsr.render.upright import CAMERAS, RANKED, Y_UP
from sbsr.render.views import unit
from sbsr.shapes.solids import Solid
from training.clutter import assembly
from training.shapes import FAMILIES, mechanical

MODELS_PER_FAMILY = 40
PARTS = ["bracket", "gear", "flange", "enclosure", "shaft", "plate"]
"""The other mechanical families are kept unseen, for the benchmark."""
MODEL_COUNTS = {"assemblies": 1400, "cc0": 560} | dict.fromkeys(PARTS, 260)
PAIRS = 6
FIXED_POINT = 64


@dataclass(frozen=True)
class Drawings:
    """Many drawings of one category, stored end to end."""

    points: NDArray[np.int16]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, inks: list[Ink]) -> "Drawings":
        points = np.rint(np.concatenate(inks) * FIXED_POINT).astype(np.int16)
        return cls(points, np.cumsum([0, *map(len, inks)]))

    def __len__(self) -> int:
        return len(self.ends) - 1

    def __getitem__(self, i: int) -> Ink:
        return self.points[self.ends[i] : self.ends[i + 1]] * np.float32(1 / FIXED_POINT)


@dataclass(frozen=True)
class Renderings:
    """For each model of a family, PAIRS views as an index keeps them and as many nearby, and its 3D lines."""

    indexed: Drawings
    nearby: Drawings
    upright: NDArray[np.bool_]
    wireframes: Drawings


def sketch_folders(data: Path) -> dict[str, Path]:
    return {
        f.name: f
        for part in ("train", "other-classes")
        for f in sorted((data / "sketches" / part).glob("*/"))
    }


def sketches(folder: Path) -> Drawings:
    return Drawings.of([ink_of(Sketch.from_file(path).pixels) for path in sorted(folder.glob("*.png"))])


def surfaces(family: str, data: Path, count: int | None = None) -> Iterator[Surface]:
    """Models of a family, stretched at random. Some are coarsened, as low-polygon models are."""
    rng = np.random.default_rng(zlib.crc32(family.encode()))
    make: Callable[[np.random.Generator], Solid | Geometry]
    if family == "cc0":
        files = sorted((data / "cc0").glob("*.glb"))
        make = lambda rng: read_geometry(files[rng.integers(len(files))])  # noqa: E731
    else:
        make = {**FAMILIES, **mechanical.FAMILIES, "assemblies": assembly}[family]
    for _ in range(count or MODEL_COUNTS.get(family, MODELS_PER_FAMILY)):
        model = make(rng)
        vertices = model.vertices * np.exp(rng.normal(0, 0.1, 3))
        limit = rng.integers(1200, 4000) if rng.random() < 0.2 else 10**5
        yield prepare(Geometry(vertices, np.ascontiguousarray(model.faces, np.int32)), limit)


def renderings(family: str, data: Path, cache: Path) -> Renderings:
    path = cache / f"{family}.npz"
    if not path.exists():
        rng = np.random.default_rng(zlib.crc32(family.encode()))
        indexed, nearby, upright, wireframes = zip(
            *(_render(s, rng) for s in surfaces(family, data)), strict=True
        )
        parts = [
            Drawings.of([ink for inks in part for ink in inks]) for part in (indexed, nearby, wireframes)
        ]
        arrays = [array for part in parts for array in (part.points, part.ends)]
        np.savez(path.with_suffix(".part.npz"), *arrays, np.concatenate(upright))
        path.with_suffix(".part.npz").replace(path)
    a = list(np.load(path).values())
    return Renderings(Drawings(*a[0:2]), Drawings(*a[2:4]), a[6], Drawings(*a[4:6]))


def _render(
    surface: Surface, rng: np.random.Generator
) -> tuple[list[Ink], list[Ink], NDArray[np.bool_], list[Ink]]:
    # The first three views lie along the axes; with slices, their lines make a wireframe.
    ups = np.where(rng.random(PAIRS) < 0.7, Y_UP, rng.integers(6, size=PAIRS))
    directions = RANKED[ups, rng.integers(4, RANKED.shape[1], size=PAIRS)]
    directions[:3] = np.arange(3) + 3 * (rng.random(3) < (0.5, 0.15, 0.4))
    indexed = CAMERAS[ups, directions]
    turns = Rotation.from_rotvec(
        unit(rng.normal(size=(PAIRS, 3)) * (1, 1, 0.2)) * rng.uniform(0.1, 0.45, (PAIRS, 1))
    )
    cameras = np.concatenate([indexed, turns.as_matrix() @ indexed])
    maps = list(depth_maps(surface, cameras))
    inks = [trace(view, rng.uniform(32, 50)) for view in maps]
    lines = [lift(inks[i], maps[i], cameras[i]) for i in range(4)]
    wireframe = [
        np.column_stack([110 * line, np.full(len(line), i)])
        for i, line in enumerate(lines + _slices(surface, rng))
    ]
    return inks[:PAIRS], inks[PAIRS:], indexed[:, 1, Y_UP] > 0.4, [np.concatenate(wireframe)]


def _slices(surface: Surface, rng: np.random.Generator) -> list[NDArray[np.float64]]:
    """Cross-sections, with which people build up a shape in the air."""
    mesh = trimesh.Trimesh(surface.vertices, surface.faces, process=False)
    slices = []
    for axis in rng.integers(3, size=3):
        segments = trimesh.intersections.mesh_plane(mesh, np.eye(3)[axis], rng.choice(mesh.vertices) * 0.9)
        steps = np.ceil(130 * np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)).astype(int)
        start, end = np.repeat(segments, steps, axis=0).swapaxes(0, 1)
        along = (np.arange(steps.sum()) - np.repeat(steps.cumsum() - steps, steps)) / np.repeat(steps, steps)
        slices.append(start + along[:, None] * (end - start))
    return slices
