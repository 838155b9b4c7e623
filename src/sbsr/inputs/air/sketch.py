"""The Sketch3D type."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sbsr.errors import SketchError, UsageError
from sbsr.inputs.air.dropouts import cloud_dropouts, stroke_dropouts
from sbsr.inputs.air.files import MAX_BYTES, read_drawing
from sbsr.inputs.air.polylines import Points, resample
from sbsr.inputs.sketch_files import naming, read_bytes

MAX_POINTS = 4_000_000
MAX_COORDINATE = 1e30


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Sketch3D:
    """A drawing in space, y or z up, in any unit. Each `from_...` method makes one, or raises SketchError."""

    points: Points
    """Every point, (n, 3), finite and read-only. They are never all the same."""
    strokes: tuple[Points, ...]
    """The same points as polylines, each of one point or more. A bare cloud has none."""

    def __repr__(self) -> str:
        return f"<Sketch3D of {len(self.points)} points in {len(self.strokes)} strokes>"

    @classmethod
    def from_strokes(cls, strokes: Iterable[ArrayLike]) -> Sketch3D:
        """Copy strokes, each an (n, 3) array. Empty ones and a tracker's dropouts are left out."""
        sketch = cls._of(list(map(as_points, strokes)))
        lengths = [len(stroke) for stroke in sketch.strokes]
        if not (dropped := stroke_dropouts(sketch.points, lengths)).any():
            return sketch
        masks = np.split(~dropped, np.cumsum(lengths[:-1], dtype=int))
        return cls._of([stroke[kept] for stroke, kept in zip(sketch.strokes, masks, strict=True)])

    @classmethod
    def _of(cls, strokes: list[Points]) -> Sketch3D:
        lines = [line for line in strokes if len(line)]
        points = _checked(np.concatenate(lines) if lines else np.empty((0, 3)))
        return cls(points, tuple(np.split(points, np.cumsum([len(line) for line in lines[:-1]], dtype=int))))

    @classmethod
    def from_points(cls, points: ArrayLike) -> Sketch3D:
        """Copy an (n, 3) cloud of points in no order. A tracker's dropouts are left out."""
        cloud = _checked(as_points(points).copy())
        return cls(_checked(cloud[~cloud_dropouts(cloud)]), ())

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Sketch3D:
        """Read `.curves`, `.tilt`, a table, a Kinect recording, or an OBJ, OFF or PLY without faces."""
        return cls.from_bytes(read_bytes(path, MAX_BYTES), name=os.fspath(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "sketch") -> Sketch3D:
        """Read the content of a file, such as an upload. Messages call it `name`."""
        with naming(name):
            drawing = read_drawing(data)
            return cls.from_strokes(drawing) if isinstance(drawing, list) else cls.from_points(drawing)

    @property
    def size(self) -> float:
        """The diagonal of the bounding box."""
        return float(np.linalg.norm(np.ptp(self.points, axis=0)))

    def turned(self, rotation: Points) -> Sketch3D:
        """The sketch with a 3 x 3 matrix applied to each point."""
        if self.strokes:
            return self._of([stroke @ rotation.T for stroke in self.strokes])
        return type(self)(_checked(self.points @ rotation.T), ())

    def resampled(self, spacing: float) -> Sketch3D:
        """The strokes with points at equal steps of arc length, at most `spacing`. A cloud stays as it is."""
        if not spacing > 0:
            raise UsageError(f"the spacing is {spacing}; give a positive distance")
        return self._of(resample(self.strokes, spacing)) if self.strokes else self


def as_points(values: ArrayLike) -> Points:
    try:
        points = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise SketchError("the points are not numbers in rows of three; give (n, 3) arrays") from error
    if points.size and points.shape[1:] != (3,):
        raise SketchError(f"the points have shape {points.shape}; give (n, 3) arrays of x, y and z")
    return points.reshape(-1, 3)


def _checked(points: Points) -> Points:
    if len(points) > MAX_POINTS:
        raise SketchError(f"the sketch has over {MAX_POINTS:,} points; thin them out")
    if not (np.abs(points) < MAX_COORDINATE).all():
        raise SketchError(f"a coordinate is not a number below {MAX_COORDINATE:g}; remove that point")
    if not len(points) or np.ptp(points.T.copy(), axis=1).max() < 1 / MAX_COORDINATE:
        raise SketchError("the sketch is blank or a single dot; draw something first")
    points.flags.writeable = False
    return points
