"""Choosing a model's views: which way is up, and from where it is then seen."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.features.galif import quarter_turned
from sbsr.methods.fast.cameras import CameraTable
from sbsr.methods.fast.encoder import Encoder, Encoding, Floats
from sbsr.methods.fast.mesh_views import MeshViews
from sbsr.methods.fast.stroke_views import StrokeViews
from sbsr.render.upright import AXES, Y_UP, Z_UP

USUAL_UPS = [Y_UP, Z_UP]
"""Where a model is square to its file's axes and the file states no up, both are kept whatever the guess."""
USUAL_ODDS = 2.0
"""The prior log-odds of those two: nearly every file has one of them up."""
SIDES = 4
"""The level views, which come first among the ranked directions."""
HOPELESS = 2.5
"""An axis that trails by these log-odds after two sides is given up. It would win for one model in 1,000."""

Pose = tuple[int, int]
"""The up axis and the direction, which select a camera from the table."""


class Selection(NamedTuple):
    poses: NDArray[np.uint8]
    """(views, 2)"""
    encodings: list[Encoding]
    portrait: NDArray[np.float64]
    """The camera of the raised view that shows the model most plainly."""


class _Views:
    """Encodes each pose once. Each direction is rendered once, and its lines are turned for any other up."""

    def __init__(self, model: MeshViews | StrokeViews, encoder: Encoder, table: CameraTable) -> None:
        self._model, self._encoder, self._table = model, encoder, table
        self._drawn: dict[int, tuple[NDArray[np.float64], Floats]] = {}
        self._unturned: dict[int, Floats] = {}
        self._encoded: dict[Pose, Encoding] = {}

    def poses(self, ups: Iterable[int], count: int) -> list[Pose]:
        return [(up, direction) for up in ups for direction in self._table.ranked[up, :count].tolist()]

    def encode(self, poses: list[Pose]) -> list[Encoding]:
        if fresh := {direction: up for up, direction in reversed(poses) if direction not in self._drawn}:
            cameras = self._table.cameras[list(fresh.values()), list(fresh)]
            drawings = zip(cameras, self._model.drawings(cameras), strict=True)
            self._drawn.update(zip(fresh, drawings, strict=True))
        for pose in poses:
            if pose not in self._encoded:
                self._encoded[pose] = self._encoder.embed(self._responses(*pose))
        return [self._encoded[pose] for pose in poses]

    def upright_odds(self, ups: list[int], sides: int) -> Floats:
        odds = self._encoder.upright_odds(self.encode(self.poses(ups, sides)))
        means: Floats = odds.reshape(-1, sides).mean(axis=1)
        return means

    def _responses(self, up: int, direction: int) -> Floats:
        """A quarter turn of a drawing only moves its responses about, so those need no filtering."""
        camera, ink = self._drawn[direction]
        turn = math.atan2(*camera[:2] @ self._table.cameras[up, direction, 1])
        quarters = round(turn / (math.pi / 2))
        if abs(turn - quarters * math.pi / 2) > 1e-6:
            return self._encoder.responses(ink, turn)
        if direction not in self._unturned:
            self._unturned[direction] = self._encoder.responses(ink)
        return quarter_turned(self._unturned[direction], quarters)


def select_views(
    model: MeshViews | StrokeViews, encoder: Encoder, table: CameraTable, count: int
) -> Selection:
    """Ask the network which of the six axes looks most like up from the sides, then view it from around."""
    views = _Views(model, encoder, table)
    stated = Y_UP if isinstance(model, StrokeViews) else model.up
    ups = _likeliest_ups(views, stated, square=bool((model.frame == np.eye(3)).all()))
    poses = views.poses(ups, count // len(ups))
    encodings = views.encode(poses)
    clearest = SIDES + int(encoder.pooling_weights(encodings[SIDES : 3 * SIDES]).argmax())
    return Selection(np.array(poses, np.uint8), encodings, table.cameras[poses[clearest]])


def _likeliest_ups(views: _Views, stated: int | None, square: bool) -> list[int]:
    """Two or three axes, the likeliest first. A stated one comes before the network's best guess."""
    prior, kept = np.zeros(len(AXES)), USUAL_UPS if square else []
    prior[kept] = USUAL_ODDS
    if stated is not None:
        prior[stated], kept = np.inf, [stated]
    guesses = 1 if len(kept) == 2 else 2
    odds = prior + views.upright_odds(list(range(len(AXES))), SIDES // 2)
    if kept:
        odds[kept] = prior[kept] + views.upright_odds(kept, SIDES)
    left = sorted({*kept, *np.flatnonzero(odds >= np.sort(odds)[-guesses] - HOPELESS).tolist()})
    odds[left] = prior[left] + views.upright_odds(left, SIDES)
    left.sort(key=lambda up: -odds[up])
    return [up for place, up in enumerate(left) if place < guesses or up in kept]
