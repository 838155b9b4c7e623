"""Choosing a model's views: which way is up, and from where it is then seen."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.fast.cameras import CameraTable
from sbsr.methods.fast.encoder import Encoder, Encoding
from sbsr.methods.fast.mesh_views import MeshViews
from sbsr.methods.fast.stroke_views import StrokeViews
from sbsr.render.lines import Ink
from sbsr.render.upright import AXES, Y_UP, Z_UP

USUAL_UPS = [Y_UP, Z_UP]
"""Where a model is square to its file's axes, both are kept whatever the guess."""
USUAL_ODDS = 2.0
"""The prior log-odds of those two: nearly every file has one of them up."""
SIDES = 4
"""The level views, which come first among the ranked directions."""


class Selection(NamedTuple):
    poses: NDArray[np.uint8]
    """(views, 2): the up axis and the direction of each view, which select its camera from the table."""
    encodings: list[Encoding]
    thumbnail: bytes


def select_views(
    model: MeshViews | StrokeViews, encoder: Encoder, table: CameraTable, views: int
) -> Selection:
    """Ask the network which of the six axes looks most like up from the sides, then view it from around."""
    drawn: dict[int, tuple[NDArray[np.float64], Ink]] = {}

    def render(poses: list[tuple[int, int]]) -> None:
        """Each direction is rendered once, and its lines are turned for any other up."""
        fresh = {direction: up for up, direction in reversed(poses) if direction not in drawn}
        cameras = table.cameras[list(fresh.values()), list(fresh)]
        drawn.update(zip(fresh, zip(cameras, model.drawings(cameras), strict=True), strict=True))

    @cache
    def encode(up: int, direction: int, kept: bool) -> Encoding:
        camera, ink = drawn[direction]
        turn = math.atan2(*camera[:2] @ table.cameras[up, direction, 1])
        return encoder.encode(ink, turn) if kept else encoder.encode_once(ink, turn)

    usual = USUAL_UPS if (model.frame == np.eye(3)).all() else []
    sides = [(up, direction) for up in range(len(AXES)) for direction in table.ranked[up, :SIDES].tolist()]
    render(sides)
    odds = encoder.upright_odds([encode(up, side, up in usual) for up, side in sides])
    odds = odds.reshape(-1, SIDES).mean(axis=1)
    odds[usual] += USUAL_ODDS
    if isinstance(model, StrokeViews):
        odds[Y_UP] = np.inf
    ups = {int(odds.argmax()), *usual} if usual else set(odds.argsort()[-2:].tolist())
    likeliest = sorted(ups, key=lambda up: -odds[up])
    poses = [
        (up, direction) for up in likeliest for direction in table.ranked[up, : views // len(ups)].tolist()
    ]
    render(poses)
    encodings = [encode(*pose, True) for pose in poses]
    clearest = SIDES + int(encoder.pooling_weights(encodings[SIDES : 3 * SIDES]).argmax())
    return Selection(np.array(poses, np.uint8), encodings, model.thumbnail(table.cameras[poses[clearest]]))
