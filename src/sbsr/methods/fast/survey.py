"""Looking a model over: its frame, which way is up, and the views worth keeping."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.fast.encoder import Encoder, Look
from sbsr.methods.fast.subjects import MeshSubject, StrokeSubject
from sbsr.render.lines import Ink
from sbsr.render.upright import AXES, CAMERAS, RANKED, VIEWS, Y_UP, Z_UP

USUAL_UPS = [Y_UP, Z_UP]
"""Where a model is square to its file's axes, both are kept whatever the guess."""
SIDES = 4


class Survey(NamedTuple):
    poses: NDArray[np.uint8]
    """(VIEWS, 2): the up axis and the direction of each view, which select its camera from CAMERAS."""
    looks: list[Look]
    thumbnail: bytes


def survey(subject: MeshSubject | StrokeSubject, encoder: Encoder) -> Survey:
    """Ask the network which of the six axes looks most like up from the sides, then view it from around."""
    drawn: dict[int, tuple[NDArray[np.float64], Ink]] = {}

    def render(poses: list[tuple[int, int]]) -> None:
        """Each direction is rendered once, and its lines are turned for any other up."""
        fresh = {direction: up for up, direction in reversed(poses) if direction not in drawn}
        cameras = CAMERAS[list(fresh.values()), list(fresh)]
        drawn.update(zip(fresh, zip(cameras, subject.drawings(cameras), strict=True), strict=True))

    @cache
    def look(up: int, direction: int, kept: bool) -> Look:
        camera, ink = drawn[direction]
        turn = math.atan2(*camera[:2] @ CAMERAS[up, direction, 1])
        return encoder.look(ink, turn) if kept else encoder.glance(ink, turn)

    usual = USUAL_UPS if (subject.frame == np.eye(3)).all() else []
    sides = [(up, direction) for up in range(len(AXES)) for direction in RANKED[up, :SIDES].tolist()]
    render(sides)
    odds = np.reshape([look(up, side, up in usual).upright for up, side in sides], (-1, SIDES)).mean(axis=1)
    odds[usual] += 2
    if isinstance(subject, StrokeSubject):
        odds[Y_UP] = np.inf
    ups = {int(odds.argmax()), *usual} if usual else set(odds.argsort()[-2:].tolist())
    likeliest = sorted(ups, key=lambda up: -odds[up])
    poses = [(up, direction) for up in likeliest for direction in RANKED[up, : VIEWS // len(ups)].tolist()]
    render(poses)
    looks = [look(*pose, True) for pose in poses]
    clearest = SIDES + int(encoder.clarities(looks[SIDES : 3 * SIDES]).argmax())
    return Survey(np.array(poses, np.uint8), looks, subject.thumbnail(CAMERAS[poses[clearest]]))
