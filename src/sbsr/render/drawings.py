"""Line drawings of meshes, as pictures."""

from __future__ import annotations

import os
from collections.abc import Iterable
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageFilter

from sbsr.errors import UsageError
from sbsr.inputs.meshes import Geometry, read_geometry
from sbsr.render.depth import without_opengl
from sbsr.render.lines import Ink
from sbsr.render.styles import Style, styled_drawings
from sbsr.render.surface import prepare
from sbsr.render.views import View, orbit

if TYPE_CHECKING:
    from trimesh import Scene, Trimesh

SIZES = range(32, 2049)


def draw_lines(
    mesh: str | os.PathLike[str] | Trimesh | Scene | Geometry,
    views: Iterable[View | tuple[float, float]] = ((30, 20),),
    style: Style = "creases",
    size: int = 512,
) -> list[Image.Image]:
    """A square picture, black on white, for each view.

    A view is a `View`, such as a hit's, or the azimuth and elevation in degrees about a Y-up model.
    """
    if not isinstance(size, Integral) or size not in SIZES:
        raise UsageError(f"size is {size!r}; give a whole number of pixels from {SIZES[0]} to {SIZES[-1]:,}")
    try:
        with np.errstate(invalid="raise"):
            cameras = np.array([view.camera() if isinstance(view, View) else orbit(*view) for view in views])
            np.asarray_chkfinite(cameras)
    except (TypeError, ValueError, FloatingPointError) as error:
        raise UsageError(
            "cannot make cameras of the views; give a list of (azimuth, elevation) pairs, "
            "or of Views whose up differs from their direction"
        ) from error
    if isinstance(mesh, str | os.PathLike):
        mesh = read_geometry(mesh)
    surface = prepare(mesh if isinstance(mesh, Geometry) else Geometry.from_trimesh(mesh))
    # Lines are traced at twice the size, so that reducing them leaves smooth edges.
    with without_opengl():
        drawings = styled_drawings(surface, cameras, style, size=2 * size)
        return [_picture(ink, 2 * size).reduce(2) for ink in drawings]


def _picture(ink: Ink, size: int) -> Image.Image:
    pixels = np.full((size, size), 255, np.uint8)
    x, y = (ink[:, :2].T + 0.5).astype(np.intp)
    pixels[y, x] = 0
    return Image.fromarray(pixels).filter(ImageFilter.MinFilter(3))
