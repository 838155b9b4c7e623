"""Depth maps, from OpenGL on a hardware GPU and from the native rasteriser anywhere else."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.render.alignment import aligned_empty
from sbsr.render.depth_map import BORDER, DEPTH_SPAN, LEAST_EXTENT, WIRE_SETBACK, DepthMap

if TYPE_CHECKING:
    from sbsr.render.opengl import Device
    from sbsr.render.surface import Surface

__all__ = ["DEPTH_SPAN", "DepthMap", "depth_maps", "needs_probe", "renderer", "without_opengl"]

RENDERERS = ("auto", "native", "opengl")
GPU_FILES = ("dri/renderD*", "nvidiactl", "dxg")
"""In /dev on Linux: a GPU with an open driver, with NVIDIA's, and under WSL."""

_opengl_allowed = ContextVar("opengl_allowed", default=True)


def depth_maps(surface: Surface, cameras: NDArray[np.float64], size: int = 240) -> Iterator[DepthMap]:
    """Orthographic depth from each camera (n, 3, 3), with the model filling the picture."""
    device = _device()
    return device.depth_maps(surface, cameras, size) if device else _rasterised(surface, cameras, size)


def renderer() -> str:
    """What draws meshes, for people to read. Where `needs_probe()`, this opens an OpenGL context."""
    device = _device()
    return f"OpenGL on {device.name}" if device else "native rasteriser"


def needs_probe() -> bool:
    """Whether OpenGL will be tried. Loading it takes longer than describing a model, even to find no GPU."""
    choice = _choice()
    return _opengl_allowed.get() and (choice == "opengl" or (choice == "auto" and _may_have_gpu()))


@contextmanager
def without_opengl() -> Iterator[None]:
    """Use the native rasteriser in this thread, whose OpenGL context may belong to the host program."""
    token = _opengl_allowed.set(False)
    try:
        yield
    finally:
        _opengl_allowed.reset(token)


def _choice() -> str:
    choice = os.environ.get("SBSR_RENDERER", "").strip().lower() or "auto"
    if choice not in RENDERERS:
        raise UsageError(f"SBSR_RENDERER is {choice!r}; set it to one of {', '.join(RENDERERS)}")
    return choice


@cache
def _may_have_gpu() -> bool:
    return sys.platform != "linux" or any(any(Path("/dev").glob(pattern)) for pattern in GPU_FILES)


def _device() -> Device | None:
    if not needs_probe():
        return None
    from sbsr.render import opengl

    return opengl.any_device() if _choice() == "opengl" else opengl.hardware_device()


def _rasterised(surface: Surface, cameras: NDArray[np.float64], size: int) -> Iterator[DepthMap]:
    for camera in np.ascontiguousarray(cameras, np.float32):
        depth = aligned_empty((size, size))
        scale, *centre = surface.rasteriser.draw(
            camera, BORDER, LEAST_EXTENT, DEPTH_SPAN, WIRE_SETBACK, depth
        )
        yield DepthMap(depth, scale, np.array(centre))
