"""Shaded pictures of a model, for people to look at."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from sbsr.render.depth import DepthMap, depth_maps
from sbsr.render.lines import trace
from sbsr.render.surface import prepare
from sbsr.render.views import View, unit

if TYPE_CHECKING:
    from sbsr.inputs.meshes import Geometry

LIGHT = unit([-0.4, 0.55, 0.73]).astype(np.float32)
SHADOW, HIGHLIGHT = np.array([44, 56, 82]), np.array([222, 231, 244])
PALETTE = np.linspace(SHADOW, HIGHLIGHT, 256).astype(np.uint8).tobytes()


def shade(view: DepthMap) -> Image.Image:
    """A depth map as lit clay with its lines darkened: RGBA, transparent around the model."""
    depth = view.depth
    dy, dx = (slope * np.float32(view.range) for slope in np.gradient(depth))
    facing = (LIGHT[0] * dx - LIGHT[1] * dy + LIGHT[2]) / np.sqrt(1 + dx * dx + dy * dy)
    tone = (150 + 105 * facing * np.abs(facing)).astype(np.uint8)
    x, y = trace(view)[:, :2].T.round().astype(np.intp)
    tone[y, x] //= 2
    picture = Image.fromarray(tone)
    picture.putpalette(PALETTE)
    picture = picture.convert("RGB")
    picture.putalpha(Image.fromarray((depth < 1).view(np.uint8) * np.uint8(255)))
    return picture


def shaded(geometry: Geometry, view: View, size: int = 256) -> Image.Image:
    """A square RGBA picture of a model from a view."""
    (large,) = depth_maps(prepare(geometry), view.camera()[None], 2 * size)
    return shade(large).reduce(2)


def thumbnail(view: DepthMap) -> bytes:
    """A WebP picture of half the depth map's size."""
    file = io.BytesIO()
    shade(view).reduce(2).save(file, "WEBP", quality=70, alpha_quality=40, method=0)
    return file.getvalue()
