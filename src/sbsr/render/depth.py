"""Depth maps from headless OpenGL. A context belongs to one thread, so each thread gets its own."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import DependencyError
from sbsr.render.surface import Surface

if TYPE_CHECKING:
    import moderngl

BORDER = 7
"""Empty pixels around the model."""
DEPTH_SPAN = 2.5
"""The distance between depths 0 and 1. A surface lies within the unit sphere."""
WIRE_SETBACK = 2.0
"""Wires are drawn this many pixels behind their faces, so that they show only where the faces are missed."""

VERTEX_SHADER = """
#version 330 core
uniform mat4 to_clip;
in vec3 position;
void main() { gl_Position = vec4(position, 1) * to_clip; }
"""
FRAGMENT_SHADER = """
#version 330 core
void main() {}
"""


class DepthMap(NamedTuple):
    depth: NDArray[np.float32]
    """Rows run from the top. Larger is farther, and 1 is the background."""
    scale: float
    """Pixels in one unit of the surface."""
    centre: NDArray[np.float64]
    """The camera's x and y at the middle of the picture."""

    @property
    def range(self) -> float:
        """Pixels in one unit of depth."""
        return DEPTH_SPAN * self.scale


class _Device(threading.local):
    def __init__(self) -> None:
        self.context: moderngl.Context | None = None
        self.targets: dict[int, Any] = {}

    def open(self) -> moderngl.Context:
        if self.context is None:
            import moderngl

            backend: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
            try:
                self.context = moderngl.create_context(330, standalone=True, **backend)
            except Exception as error:  # moderngl raises no narrower type
                raise DependencyError(
                    f"drawing meshes needs OpenGL 3.3 ({error}); install Mesa: on Debian or Ubuntu, "
                    "`apt install libegl1 libgl1 libgl1-mesa-dri`"
                ) from error
            self.context.enable(moderngl.DEPTH_TEST)
            self.program: Any = self.context.program(VERTEX_SHADER, FRAGMENT_SHADER)
        return self.context

    def target(self, size: int) -> Any:
        if size not in self.targets:
            context = self.open()
            self.targets[size] = context.framebuffer(depth_attachment=context.depth_texture((size, size)))
        return self.targets[size]


_device = _Device()


def depth_maps(surface: Surface, cameras: NDArray[np.float64], size: int = 240) -> Iterator[DepthMap]:
    """Orthographic depth from each camera (n, 3, 3), with the model filling the picture."""
    context, target = _device.open(), _device.target(size)
    columns = np.ascontiguousarray(surface.vertices.T)
    with ExitStack() as stack:

        def held(resource: Any) -> Any:
            stack.callback(resource.release)
            return resource

        content = [(held(context.buffer(surface.vertices)), "3f", "position")]
        passes = [
            (
                held(
                    context.vertex_array(_device.program, content, held(context.buffer(corners)), mode=mode)
                ),
                setback,
            )
            for corners, mode, setback in (
                (surface.faces, context.TRIANGLES, 0.0),
                (surface.wires, context.LINES, WIRE_SETBACK),
            )
            if len(corners)
        ]
        for camera in cameras:
            projected = camera[:2].astype(np.float32) @ columns
            low, high = projected.min(axis=1), projected.max(axis=1)
            scale = (size - 2 * BORDER) / max(float((high - low).max()), 0.02)
            centre = (low + high).astype(np.float64) / 2
            # Y is flipped so that OpenGL's bottom-up rows come back from the top.
            factors = np.array([2 * scale / size, -2 * scale / size, -2 / DEPTH_SPAN])
            to_clip = np.eye(4, dtype=np.float32)
            to_clip[:3, :3], to_clip[:2, 3] = factors[:, None] * camera, -factors[:2] * centre
            target.use()
            target.clear()
            for primitives, setback in passes:
                to_clip[2, 3] = 2 * setback / (scale * DEPTH_SPAN)
                _device.program["to_clip"].write(to_clip)
                primitives.render()
            depth = np.empty((size, size), np.float32)
            target.depth_attachment.read_into(depth)
            yield DepthMap(depth, scale, centre)
