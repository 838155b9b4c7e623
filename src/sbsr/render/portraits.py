"""Views in which people recognise a model: upright and from above."""

import numpy as np
from numpy.typing import ArrayLike

from sbsr.render.views import View, cameras, unit

HEADING, ELEVATION = np.radians([30, 20])
"""A three-quarter view, which shows the front, one side and the top."""
NATURAL_ELEVATIONS = np.radians([10, 60])
"""Below these a box looks flat, and above them a standing thing is hard to tell."""
STEEP = np.radians(50)
"""Stands in for a view from straight above or below. A flat part's outline is still plain from here."""


def three_quarters(up: ArrayLike | None = None) -> View:
    """Y is up by default. The front is +Z, or -Y if Z is up."""
    up = unit((0, 1, 0) if up is None else up)
    front = np.array([0, 0, 1] if abs(up[2]) < 0.7 else [0, -1, 0])
    return _raised(up, front, HEADING, ELEVATION)


def upright_towards(view: View, up: ArrayLike) -> View:
    """The view itself if it is natural, and otherwise an upright one from above on the same side."""
    up, direction = unit(up), np.array(view.direction)
    elevation = np.arcsin(np.clip(direction @ up, -1, 1))
    low, high = NATURAL_ELEVATIONS
    if abs(elevation) > np.radians(80):  # Keep the picture's top at the far side.
        return _raised(up, -np.array(view.up), HEADING / 2, STEEP)
    if abs(elevation) < low:
        return _raised(up, direction, HEADING, ELEVATION)
    return _raised(up, direction, 0, min(abs(elevation), high))


def _raised(up: ArrayLike, front: ArrayLike, heading: float, elevation: float) -> View:
    right = unit(np.cross(np.asarray(up), np.asarray(front)))
    level = np.cos(heading) * np.cross(right, np.asarray(up)) + np.sin(heading) * right
    return View.from_camera(cameras(np.cos(elevation) * level + np.sin(elevation) * np.asarray(up), up))
