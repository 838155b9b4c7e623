"""Line drawings of strokes in the air, as if a skin were stretched over them."""

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.sketches.planes import regions
from sbsr.render.depth import DepthMap
from sbsr.render.lines import Ink, trace

SIDE, BORDER = 128, 10
REACH = 2
"""Strokes that meet when grown by this many pixels are taken to touch."""
FAINT = 0.12


def skinned(points: NDArray[np.floating], camera: NDArray[np.floating]) -> Ink:
    """The outline of dense 3D points from a camera, with the strokes inside it drawn faintly.

    People build a surface in the air from a net of strokes, hidden ones included, which a rendering of the
    same thing would not show.
    """
    plane = camera[:2] @ points.T
    plane -= plane.min(axis=1, keepdims=True)
    x, y = (plane * (SIDE - 2 * BORDER - 1) / max(plane.max(), 1e-30) + BORDER + 0.5).astype(np.intp)
    inked = np.zeros((SIDE, SIDE), bool)
    inked[-1 - y, x] = True
    body = ~_grown(regions(~_grown(inked, REACH)) == 1, REACH)  # The first region is the surround.
    outline = trace(DepthMap(np.where(body, np.float32(0.5), np.float32(1)), 1, np.zeros(2)), 180)
    y, x = np.nonzero(inked & ~_grown(~body, 1))
    inside = np.column_stack([x, y, np.full(len(x), FAINT), np.ones(len(x))])
    return np.concatenate([outline, inside], dtype=np.float32)


def _grown(mask: NDArray[np.bool_], pixels: int) -> NDArray[np.bool_]:
    """Dilation by a square, many times faster than SciPy's. Rows wrap, which the border makes harmless."""
    flat = mask.flatten()
    for step in (1, SIDE) * pixels:
        flat[step:] |= flat[:-step]
        flat[:-step] |= flat[step:]
    return flat.reshape(mask.shape)
