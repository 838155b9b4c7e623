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
    from sbsr.methods.fast.subjects import MeshSubject, StrokeSubject

Pictures = NDArray[np.uint8]
SIDE, PHOTO_SIDE, RENDERED = 160, 224, 288
FILL = 0.88
QUARTERS = orbit([35, 215, 125], 20)
AIR_CAMERAS = orbit([0, 90, 35, 125], [5, 5, 20, 20])


def of_ink(ink: Ink) -> Pictures:
    from PIL import Image

    return _framed(Image.fromarray(((1 - draw(ink).clip(0, 1)) * 255).astype(np.uint8)))


def of_strokes(subject: StrokeSubject) -> Pictures:
    """From each camera as they are, and then from each with a skin."""
    return np.array(list(map(of_ink, subject.drawings(AIR_CAMERAS) + subject.skins(AIR_CAMERAS))))


def of_mesh(subject: MeshSubject, likeliest: int, runner_up: int) -> Pictures:
    """Grey clay on white: three views with one of AXES up, and one with another."""
    from PIL import Image

    from sbsr.render.pictures import shade

    cameras = np.concatenate([QUARTERS @ _standing(likeliest), QUARTERS[:1] @ _standing(runner_up)])
    views = []
    for clay in map(shade, subject.depths(cameras, RENDERED)):
        page = Image.new("L", clay.size, 255)
        page.paste(clay.convert("L"), mask=clay.getchannel("A"))
        views.append(_framed(page))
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


def _framed(grey: Image) -> Pictures:
    from PIL import Image

    marks = grey.crop(grey.point(lambda level: level < 250).getbbox())
    width, height = (max(1, round(length * FILL * SIDE / max(marks.size))) for length in marks.size)
    page = Image.new("RGB", (SIDE, SIDE), "white")
    page.paste(
        marks.resize((width, height), Image.Resampling.BICUBIC), ((SIDE - width) // 2, (SIDE - height) // 2)
    )
    return np.asarray(page)
