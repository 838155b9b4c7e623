"""The line styles of Eitz et al. 2012, section 4.3, and one that adds creases to the contours."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.render.depth import DepthMap, depth_maps
from sbsr.render.lines import CONTOUR, CREASE_DEGREES, SILHOUETTE, Ink, trace
from sbsr.render.opencv import opencv
from sbsr.render.surface import Surface

type Style = Literal["creases", "contours", "silhouettes", "suggestive", "canny"]
STYLES = get_args(Style.__value__)
CANNY_SLOPES = (2.0, 4.0)
"""The thresholds that continue and start a line, in pixels of depth per pixel after smoothing."""
SLOPE_STEPS = 16
"""Of OpenCV's 16-bit gradients in a slope of 1."""


def styled_drawings(
    surface: Surface,
    cameras: NDArray[np.float64],
    style: Style,
    crease_degrees: float = CREASE_DEGREES,
    size: int = 240,
) -> Iterator[Ink]:
    """A drawing from each camera, in the pixels of a square picture that the model fills."""
    views = depth_maps(surface, cameras, size)
    match style:
        case "creases":
            return (trace(view, crease_degrees) for view in views)
        case "contours":
            return map(_contours, views)
        case "silhouettes":
            return (ink[ink[:, 3] == SILHOUETTE] for ink in map(_contours, views))
        case "canny":
            return map(_canny, views)
        case "suggestive":
            from sbsr.render.curvature import curvature
            from sbsr.render.suggestive import suggestive_ink

            bends = curvature(surface)
            return (
                np.concatenate([_contours(view), suggestive_ink(surface, bends, view, camera)])
                for view, camera in zip(views, cameras, strict=True)
            )
    raise UsageError(f"there is no line style {style!r}; choose one of {', '.join(STYLES)}")


def _contours(view: DepthMap) -> Ink:
    return trace(view, crease_degrees=180)


def _canny(view: DepthMap) -> Ink:
    cv2 = opencv("the line style canny")
    smooth = cv2.GaussianBlur(view.depth, (0, 0), 1)
    gain = SLOPE_STEPS * view.range / 8  # Sobel's kernel answers a slope of 1 with 8.
    dx, dy = (
        cv2.Sobel(smooth, cv2.CV_32F, *order, scale=gain).clip(-(2**14), 2**14).round().astype(np.int16)
        for order in ((1, 0), (0, 1))
    )
    edges = cv2.Canny(dx, dy, *(SLOPE_STEPS * slope for slope in CANNY_SLOPES), L2gradient=True)
    y, x = np.divmod(np.flatnonzero(edges > 0), len(edges))
    return np.column_stack([x, y, np.ones(len(x)), np.full(len(x), CONTOUR)]).astype(np.float32)
