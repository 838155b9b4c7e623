"""A mesh in its own frame, drawn from any side."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sbsr.features.proportions import proportions
from sbsr.methods.fast.recipe import Rendering
from sbsr.render.depth import DepthMap, depth_maps
from sbsr.render.frame import find_frame
from sbsr.render.lines import Ink, trace
from sbsr.render.surface import prepare
from sbsr.render.upright import AXES

if TYPE_CHECKING:
    from sbsr.inputs.meshes import Geometry

Cameras = NDArray[np.float64]
SAMPLES = 4096
"""Of the surface, for its frame and proportions: about 85 for each bin of a histogram."""


class MeshViews:
    def __init__(self, geometry: Geometry, rendering: Rendering) -> None:
        self._rendering = rendering
        self._surface = prepare(geometry, whole_faces=rendering.whole_faces)
        samples = self._surface.sample(SAMPLES)
        self.frame = find_frame(*samples)
        self.proportions = proportions(*samples)
        self.samples = samples[0] @ self.frame.T.astype(np.float32)
        """Points on the surface, in the frame."""
        self.scanned = geometry.reconstructed
        self.up = None if geometry.up is None else int((AXES @ self.frame @ geometry.up).argmax())
        """The frame's axis that is nearest to the up that the file states, if it states one."""

    def drawings(self, cameras: Cameras) -> list[Ink]:
        """From cameras in the model's frame."""
        views = depth_maps(self._surface, cameras @ self.frame, self._rendering.size)
        return [trace(view, self._rendering.crease_degrees) for view in views]

    def depths(self, cameras: Cameras, size: int) -> list[DepthMap]:
        return list(depth_maps(self._surface, cameras @ self.frame, size))

    def thumbnail(self, camera: Cameras) -> bytes:
        from sbsr.render.pictures import thumbnail

        return thumbnail(*self.depths(camera[None], self._rendering.size))
