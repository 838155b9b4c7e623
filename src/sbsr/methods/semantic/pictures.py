"""What the image-text model is shown: square RGB pictures of drawings, models and photos."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import draw
from sbsr.inputs.sketches.planes import erode
from sbsr.render.lines import Ink
from sbsr.render.upright import AXES
from sbsr.render.views import orbit

if TYPE_CHECKING:
    from PIL.Image import Image

    from sbsr.inputs.sketches.photograph import Photo
    from sbsr.methods.fast.mesh_views import MeshViews
    from sbsr.methods.fast.stroke_views import StrokeViews

Pictures = NDArray[np.uint8]
PHOTO_SIDE = 224
"""The size that the model was trained at."""
SUPERSAMPLING = 1.8
"""A depth map has hard edges, so it is drawn this much larger and then reduced."""
FILL = 0.88
"""A product photo leaves about this margin."""
QUARTERS = orbit([35, 215, 125], 20)
"""Three-quarter views from three corners, so that one shows the front whichever way the model faces."""
AIR_CAMERAS = orbit([0, 90, 35, 125], [5, 5, 20, 20])
"""The front and the side, in which strokes overlap least, and two three-quarter views."""


def of_ink(ink: Ink, side: int) -> Pictures:
    from PIL import Image

    return _framed(Image.fromarray(((1 - draw(ink).clip(0, 1)) * 255).astype(np.uint8)), side)


def of_strokes(strokes: StrokeViews, side: int) -> Pictures:
    """From each camera as they are, and then from each with a skin."""
    return np.array([of_ink(ink, side) for ink in strokes.drawings(AIR_CAMERAS) + strokes.skins(AIR_CAMERAS)])


def of_mesh(mesh: MeshViews, likeliest: int, runner_up: int, side: int) -> Pictures:
    """Grey clay on white: three views with one of AXES up, and one with another."""
    from PIL import Image

    from sbsr.render.pictures import shade

    cameras = np.concatenate([QUARTERS @ _standing(likeliest), QUARTERS[:1] @ _standing(runner_up)])
    views = []
    for clay in map(shade, mesh.depths(cameras, round(SUPERSAMPLING * side))):
        page = Image.new("L", clay.size, 255)
        page.paste(clay.convert("L"), mask=clay.getchannel("A"))
        views.append(_framed(page, side))
    return np.array(views)


def of_photo(photo: Photo) -> Pictures:
    """Squeezed square, as the model was trained."""
    from PIL.Image import Resampling

    return np.asarray(photo.to_image().resize((PHOTO_SIDE, PHOTO_SIDE), Resampling.BILINEAR))


def is_line_art(photo: Photo) -> bool:
    """Whether it is only thin marks on a flat ground, which saves asking the model."""
    grey = photo.pixels[..., 1]
    marked = np.abs(grey.astype(np.int16) - np.bincount(grey.ravel()).argmax()) > 6
    thick = erode(marked, max(grey.shape) // 100 + 1)
    return bool(marked.mean() < 0.4 and np.count_nonzero(thick) <= np.count_nonzero(marked) / 10)


def _standing(up: int) -> NDArray[np.float64]:
    """The rotation that takes that axis to Y."""
    right = AXES[(up + 2) % 3]
    return np.array([right, AXES[up], np.cross(right, AXES[up])])


def _framed(grey: Image, side: int) -> Pictures:
    from PIL import Image

    marks = grey.crop(grey.point(lambda level: level < 250).getbbox())
    width, height = (max(1, round(length * FILL * side / max(marks.size))) for length in marks.size)
    page = Image.new("RGB", (side, side), "white")
    page.paste(
        marks.resize((width, height), Image.Resampling.BICUBIC), ((side - width) // 2, (side - height) // 2)
    )
    return np.asarray(page)
