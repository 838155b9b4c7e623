"""Flat pictures of 3D sketches."""

import io

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.air import Sketch3D
from sbsr.inputs.sketches import Sketch
from sbsr.render.views import orbit

MAX_DOTS = 5000


def wireframe(sketch: Sketch3D, camera: NDArray[np.float64]) -> Sketch:
    """The strokes as a camera sees them, or the points of a cloud as dots."""
    strokes = sketch.strokes or sketch.points[:: 1 + len(sketch.points) // MAX_DOTS, None]
    to_page = camera[:2].T * (1, -1)
    return Sketch.from_strokes([stroke @ to_page for stroke in strokes])


def sketch_thumbnail(sketch: Sketch3D) -> bytes:
    """A small WebP picture, from the side that models' thumbnails show."""
    file = io.BytesIO()
    wireframe(sketch, orbit(30, 20)).to_image().reduce(2).save(file, "WEBP", quality=70, method=0)
    return file.getvalue()
