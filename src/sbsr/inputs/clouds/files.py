"""From a file of points to a surface."""

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError, SketchError
from sbsr.inputs.clouds import formats
from sbsr.inputs.clouds.cuts import check_obj_ends
from sbsr.inputs.meshes.geometry import Geometry, Vertices
from sbsr.inputs.meshes.sources import Source
from sbsr.inputs.tables import TABLE_SUFFIXES

CLOUD_SUFFIXES = TABLE_SUFFIXES | {".pts", ".splat"}
"""Formats that hold only points. An OBJ, OFF or PLY may do so too."""
MIN_POINTS = 2000
"""Fewer points leave gaps of over a tenth of a model's size, and are searched with as a 3D sketch."""
SURELY_SCANNED = 250_000
"""No one draws this many points without strokes."""
SAMPLED_POINTS = 400_000
"""A larger cloud is sampled while it is read, so that memory does not grow with the file."""


def read_cloud(source: Source, vertices: Vertices | None = None) -> Geometry:
    """The surface of the scan in a file, whose `vertices` may have been read already.

    Raises MeshError, without the file's name, if the points are too few or lie along strokes.
    """
    from sbsr.inputs.clouds.reconstruction import reconstruct

    points = _read(source, vertices)
    if not _is_scan(source, points):
        raise MeshError(
            f"has no faces, and its {len(points):,} points cover no surface; export it as a surface mesh"
        )
    return Geometry(*reconstruct(points), reconstructed=True)


def holds_scan(source: Source) -> bool:
    """Whether a file without faces or lines holds a scan, as against a 3D sketch's points."""
    try:
        count = formats.estimate_count(source)
        if formats.holds_splats(source) or count > SURELY_SCANNED:
            return True
        return count > MIN_POINTS / 2 and _is_scan(source, _read(source))
    except MeshError, SketchError, ValueError:  # The sketch's reader names the line.
        return False


def _is_scan(source: Source, points: NDArray[np.float64]) -> bool:
    from sbsr.inputs.clouds.dimension import lies_along_strokes

    if formats.holds_splats(source) or source.suffix == ".pts" or len(points) > SURELY_SCANNED:
        return len(points) > MIN_POINTS / 20
    return len(points) >= MIN_POINTS and not lies_along_strokes(points)


def _read(source: Source, vertices: Vertices | None = None) -> NDArray[np.float64]:
    """The finite points in the file's order: all, or a random sample of over `SAMPLED_POINTS`."""
    if source.suffix == ".obj":
        check_obj_ends(source)
    rng, share = np.random.default_rng(0), 1.0
    kept: list[formats.Points] = [np.empty((0, 3))]
    try:
        for batch in formats.batches(source) if vertices is None else [vertices]:
            batch = batch[rng.random(len(batch)) < share]
            # Depth cameras write NaN or the origin for each pixel that they could not measure.
            kept.append(batch[(np.abs(batch) < 1e30).all(axis=1) & batch.any(axis=1)])
            while sum(map(len, kept)) > 2 * SAMPLED_POINTS:
                kept, share = [part[rng.random(len(part)) < 0.5] for part in kept], share / 2
    except SketchError as error:
        raise MeshError(str(error)) from error
    return np.concatenate(kept, dtype=np.float64)
