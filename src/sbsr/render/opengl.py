"""Depth maps from headless OpenGL. A context belongs to one thread, so each thread gets its own."""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import DependencyError
from sbsr.render.depth_map import BORDER, DEPTH_SPAN, LEAST_EXTENT, WIRE_SETBACK, DepthMap

if TYPE_CHECKING:
    from sbsr.render.surface import Surface

EGL_DEVICES = 16
"""The most that are tried. moderngl cannot count them, and one that does not exist fails at once."""
SOFTWARE = re.compile("llvmpipe|softpipe|swrast|swiftshader|software|basic render|gdi generic", re.IGNORECASE)
"""In the names of renderers that run on the processor, where the native rasteriser is faster."""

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


class Device:
    def __init__(self, context: Any) -> None:
        self.name: str = context.info["GL_RENDERER"]
        self._context = context
        context.enable(context.DEPTH_TEST)
        self._program = context.program(VERTEX_SHADER, FRAGMENT_SHADER)

    def depth_maps(self, surface: Surface, cameras: NDArray[np.float64], size: int) -> Iterator[DepthMap]:
        context, columns = self._context, np.ascontiguousarray(surface.vertices.T)
        with ExitStack() as stack:

            def held(resource: Any) -> Any:
                stack.callback(resource.release)
                return resource

            target = held(context.framebuffer(depth_attachment=held(context.depth_texture((size, size)))))
            content = [(held(context.buffer(surface.vertices)), "3f", "position")]
            passes = [
                (
                    held(context.vertex_array(self._program, content, held(context.buffer(ids)), mode=mode)),
                    back,
                )
                for ids, mode, back in (
                    (surface.faces, context.TRIANGLES, 0.0),
                    (surface.wires, context.LINES, WIRE_SETBACK),
                )
                if len(ids)
            ]
            for camera in cameras:
                projected = camera[:2].astype(np.float32) @ columns
                low, high = projected.min(axis=1), projected.max(axis=1)
                scale = (size - 2 * BORDER) / max(float((high - low).max()), LEAST_EXTENT)
                centre = (low + high).astype(np.float64) / 2
                # Y is flipped so that OpenGL's bottom-up rows come back from the top.
                factors = np.array([2 * scale / size, -2 * scale / size, -2 / DEPTH_SPAN])
                to_clip = np.eye(4, dtype=np.float32)
                to_clip[:3, :3], to_clip[:2, 3] = factors[:, None] * camera, -factors[:2] * centre
                target.use()
                target.clear()
                for primitives, setback in passes:
                    to_clip[2, 3] = 2 * setback / (scale * DEPTH_SPAN)
                    self._program["to_clip"].write(to_clip)
                    primitives.render()
                depth = np.empty((size, size), np.float32)
                target.depth_attachment.read_into(depth)
                yield DepthMap(depth, scale, centre)


class _Opened(threading.local):
    """This thread's devices, by whether software would do, and why the first that was tried failed."""

    def __init__(self) -> None:
        self.devices: dict[bool, Device | None] = {}
        self.failure = ""


_opened = _Opened()


def hardware_device() -> Device | None:
    """The first GPU that works, if any does."""
    return _open(software=False)


def any_device() -> Device:
    """A GPU, or else a software renderer."""
    if device := hardware_device() or _open(software=True):
        return device
    advice = "install the graphics driver"
    if sys.platform == "linux":
        advice += " or Mesa (on Debian or Ubuntu, `apt install libegl1 libgl1 libgl1-mesa-dri`)"
    raise DependencyError(
        f"SBSR_RENDERER is 'opengl', but OpenGL 3.3 did not start ({_opened.failure}); unset it, or {advice}"
    )


def _open(software: bool) -> Device | None:
    if software not in _opened.devices:
        egl = [{"backend": "egl", "device_index": index} for index in range(EGL_DEVICES)]
        attempts = (_attempt(options, software) for options in (egl if sys.platform == "linux" else [{}]))
        _opened.devices[software] = next(filter(None, attempts), None)
    return _opened.devices[software]


def _attempt(options: dict[str, Any], software: bool) -> Device | None:
    context = None
    try:
        import moderngl

        context = moderngl.create_context(330, standalone=True, **options)
        if software or not SOFTWARE.search(context.info["GL_RENDERER"]):
            return Device(context)
    except Exception as error:  # moderngl raises no narrower type
        _opened.failure = _opened.failure or str(error)
    if context:
        context.release()
    return None
