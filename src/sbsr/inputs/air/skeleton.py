"""Kinect v2 skeletons, and their recordings: a time in 100 ns, then x, y, z and a state for 25 joints."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.errors import SketchError
from sbsr.inputs.air.polylines import Points, arc_lengths
from sbsr.inputs.air.tracking import Joint, track
from sbsr.inputs.tables.rows import Row, read_numbers

JOINTS = 25
SPINE, HEAD, LEFT_HAND, RIGHT_HAND = 1, 3, 7, 11
NOT_TRACKED, INFERRED, TRACKED = range(3)
TICKS_PER_SECOND = 10_000_000
MAX_FRAMES = 54_000
"""Half an hour."""


class Frame(NamedTuple):
    """What a source saw at one time, in seconds. A hand that is not tracked is None."""

    time: float
    left: Joint | None
    right: Joint | None
    picture: NDArray[np.uint8] | None = None
    """The colour camera's RGB image, where there is a new one."""


def as_joint(position: ArrayLike, state: float) -> Joint | None:
    return None if state == NOT_TRACKED else Joint(position, inferred=bool(state == INFERRED))


def is_recording(body: list[Row]) -> bool:
    return len(body[0].cells) > 4 * JOINTS and sum(map(bool, body[0].cells)) > 3 * JOINTS


def read_frames(body: list[Row]) -> list[Frame]:
    if len(body) > MAX_FRAMES:
        raise SketchError(f"the recording has over {MAX_FRAMES:,} frames; cut the drawing out of it")
    start = next(column for column, cell in enumerate(body[0].cells) if cell)
    columns = [0, *(1 + 4 * joint + part for joint in (LEFT_HAND, RIGHT_HAND) for part in range(4))]
    table = read_numbers(body, [start + column for column in columns])
    times, hands = (table[:, 0] - table[0, 0]) / TICKS_PER_SECOND, table[:, 1:].reshape(-1, 2, 4)
    if not np.isin(hands[..., 3], (NOT_TRACKED, INFERRED, TRACKED)).all():
        raise SketchError("a tracking state is not 0, 1 or 2; give a time, then x, y, z and state per joint")
    if len(times) > 1 and not 1e-3 < np.median(np.diff(times)) < 1:
        raise SketchError("its times do not rise as a camera's do; give them in units of 100 ns, unrounded")
    return [
        Frame(time, as_joint(left[:3], left[3]), as_joint(right[:3], right[3]))
        for time, (left, right) in zip(times.tolist(), hands, strict=True)
    ]


def drawn_strokes(frames: list[Frame]) -> list[Points]:
    """The strokes of the hand that travelled further."""
    left = track((frame.time, frame.left) for frame in frames)
    right = track((frame.time, frame.right) for frame in frames)
    return max(right, left, key=lambda strokes: sum(arc_lengths(stroke)[-1] for stroke in strokes))
