"""Sources of frames that need no device."""

import os
import time
from collections.abc import Iterable, Iterator

from numpy.typing import ArrayLike

from sbsr.errors import UsageError
from sbsr.inputs.air.files import read_recording
from sbsr.inputs.air.skeleton import Frame
from sbsr.inputs.air.tracking import Joint


def replay(path: str | os.PathLike[str], speed: float | None = None) -> Iterator[Frame]:
    """The frames of a Kinect recording: without waiting, or at `speed` times their own pace."""
    if speed is not None and not speed > 0:
        raise UsageError(f"the speed is {speed}; give a positive number, or None not to wait")
    frames = read_recording(path)
    return iter(frames) if speed is None else _paced(frames, speed)


def timed_points(points: Iterable[tuple[float, ArrayLike | None]]) -> Iterator[Frame]:
    """Frames from pairs of seconds and a position in metres (None if lost). It stands for either hand."""
    for seconds, position in points:
        joint = None if position is None else Joint(position)
        yield Frame(seconds, joint, joint)


def _paced(frames: list[Frame], speed: float) -> Iterator[Frame]:
    start = time.monotonic()
    for frame in frames:
        time.sleep(max(start + frame.time / speed - time.monotonic(), 0))
        yield frame
