"""Which way is up in a 3D sketch: y, as VR systems have it, or z, as CAD programs and Blender do.

The weights give log-odds. `python -m bench.air_up` fits them to synthetic sketches of game kits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.air import Sketch3D
from sbsr.methods.fast.encoder import Encoder, Encoding
from sbsr.methods.fast.stroke_views import StrokeViews

Y_ODDS = 0.5
"""Most 3D sketches have y up."""
UPRIGHT, RECOGNISED = 1.18, 0.41
"""For the network's log-odds that the drawings are upright, and for its confidence in their category."""
COMPACT = 4.64
"""For the log of the bounding box's volume, which grows when the sketch is turned about the wrong axis."""
STANDING = 3.17
"""For the width of what touches the ground, as a share of the whole width."""
GROUND = 0.06
"""Points this near the bottom touch it. Like each length here, it is a share of the longest side."""
LEAST_SIDE = 0.05
"""Added to each side of the box, so that a flat sketch has a volume."""
FLAT, LYING_ODDS = 0.12, -4.0
"""A flat drawing is made upright in front of one, so a height of less than this counts against an axis."""


class Upright(NamedTuple):
    views: StrokeViews
    encodings: list[Encoding]
    shares: NDArray[np.float32]
    """Of the query's drawings."""


def stand_up(sketch: Sketch3D, encoder: Encoder) -> Upright:
    """The sketch's views under the likelier up axis, which is their `up`."""
    y, z = both_ways(sketch, encoder)
    weights = np.array([UPRIGHT, RECOGNISED, COMPACT, STANDING, LYING_ODDS])
    return y if weights @ (evidence(y, encoder) - evidence(z, encoder)) + Y_ODDS >= 0 else z


def both_ways(sketch: Sketch3D, encoder: Encoder) -> list[Upright]:
    """With y up, and with z."""
    choices, drawn = [], StrokeViews(sketch)
    for views in (drawn, drawn.with_up("z")):
        drawings, shares = views.query_drawings()
        choices.append(Upright(views, list(map(encoder.encode_once, drawings)), shares))
    return choices


def evidence(choice: Upright, encoder: Encoder) -> NDArray[np.float64]:
    """What each of the weights is for, in their order."""
    views, encodings, shares = choice
    seen = shares @ encoder.upright_odds(encodings), shares @ encoder.pooling_weights(encodings)
    points = views.samples
    sides = np.ptp(points.T.copy(), axis=1)
    ground = points[points[:, 1] < points[:, 1].min() + GROUND]
    standing = min(_plan_area(ground) / (_plan_area(points) + 1e-3), 2) ** 0.5
    lying = max(1 - sides[1] / FLAT, 0)
    return np.array([*seen, -np.log(sides + LEAST_SIDE).sum(), standing, lying])


def _plan_area(points: NDArray[np.float32]) -> float:
    """The product of the standard deviations along the plan's principal axes."""
    return float(max(np.linalg.det(np.cov(points[:, ::2].T, bias=True)), 0) ** 0.5)
