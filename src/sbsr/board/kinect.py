"""A live Kinect v2, through the pykinect2024 fork of PyKinect2. It needs Windows and the Kinect runtime."""

import math
import time
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.errors import DependencyError
from sbsr.inputs.air.polylines import Points
from sbsr.inputs.air.skeleton import (
    HEAD,
    JOINTS,
    LEFT_HAND,
    RIGHT_HAND,
    SPINE,
    TICKS_PER_SECOND,
    Frame,
    as_joint,
)
from sbsr.inputs.air.sketch import as_points

POLL_SECONDS = 0.004
PATIENCE = 3.0
"""For this many seconds after losing someone, only a newcomer at about the same place is taken for them."""
SAME_PLACE = 0.5


class Kinect:
    """Frames of one person's hands, with the colour camera's pictures if `colour` is set.

    Iterating raises DependencyError if the sensor sends nothing for `timeout` seconds, and ends on `close`.
    """

    def __init__(self, *, colour: bool = True, timeout: float = 10.0) -> None:
        self._api, runtime = _library()
        sources = self._api.FrameSourceTypes_Body | (self._api.FrameSourceTypes_Color if colour else 0)
        try:
            self._runtime = runtime.PyKinectRuntime(sources)
        except (OSError, ValueError, self._api.COMError) as error:
            raise DependencyError(f"the Kinect did not open ({error}); plug it into a USB 3 port") from error
        self._timeout = timeout
        self._open = True

    def __iter__(self) -> Iterator[Frame]:
        follower, arrived, stamp = Follower(), time.monotonic(), None
        while self._open:
            # The library's has_new_body_frame compares wall-clock times, whose coarse ticks can hide a frame.
            latest = self._runtime.get_last_body_frame()
            if latest is not None and latest.relative_time != stamp:
                stamp = latest.relative_time
                yield self._frame(stamp / TICKS_PER_SECOND, latest.bodies, follower)
                arrived = time.monotonic()
            elif time.monotonic() - arrived > self._timeout:
                raise DependencyError(
                    f"the Kinect sent nothing for {self._timeout:g} s; check its power and its USB 3 cable"
                )
            else:
                time.sleep(POLL_SECONDS)

    def to_picture(self, points: ArrayLike) -> NDArray[np.float64]:
        """The colour picture's column and row for each of (n, 3) points, to draw strokes over it."""
        joints = (self._api._Joint(Position=tuple(point)) for point in as_points(points))
        pixels = map(self._runtime.body_joint_to_color_space, joints)
        return np.array([(pixel.x, pixel.y) for pixel in pixels]).reshape(-1, 2)

    def close(self) -> None:
        self._open = False
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _frame(self, seconds: float, bodies: Any, follower: Follower) -> Frame:
        skeletons = {body.tracking_id: _skeleton(body) for body in bodies if body.is_tracked}
        left = right = picture = None
        if (skeleton := follower.choose(seconds, skeletons)) is not None:
            left, right = (as_joint(hand[:3], hand[3]) for hand in skeleton[[LEFT_HAND, RIGHT_HAND]])
        if self._runtime.has_new_color_frame():
            size = self._runtime.color_frame_desc
            picture = self._runtime.get_last_color_frame().reshape(size.Height, size.Width, 4)[..., 2::-1]
        return Frame(seconds, left, right, picture)


class Follower:
    """Keeps to one person: at first the nearest, and then the same one.

    The sensor gives a new id to someone whom it finds again, so a newcomer may be the person who was lost.
    Anyone seen beside that person cannot be, and takes over only by raising a hand above the head.
    """

    def __init__(self) -> None:
        self._id: int | None = None
        self._seen = -math.inf
        self._place = np.zeros(3)
        self._bystanders: set[int] = set()

    def choose(self, seconds: float, skeletons: Mapping[int, Points]) -> Points | None:
        """Of the skeletons in view, by id and each (joints, 4), the one to follow."""
        if self._id not in skeletons:
            gaps = {key: math.dist(skeleton[SPINE, :3], self._place) for key, skeleton in skeletons.items()}
            given_up = seconds - self._seen > PATIENCE
            candidates = [
                key
                for key, skeleton in skeletons.items()
                if (given_up and _hand_raised(skeleton))
                or (key not in self._bystanders and (given_up or gaps[key] < SAME_PLACE))
            ]
            if not candidates:
                return None
            self._id = min(candidates, key=gaps.__getitem__)
        assert self._id is not None
        followed = skeletons[self._id]
        self._seen, self._place, self._bystanders = seconds, followed[SPINE, :3], set(skeletons) - {self._id}
        return followed


def _hand_raised(skeleton: Points) -> bool:
    return bool(skeleton[[LEFT_HAND, RIGHT_HAND], 1].max() > skeleton[HEAD, 1])


def _skeleton(body: Any) -> Points:
    return np.array(
        [(j.Position.x, j.Position.y, j.Position.z, j.TrackingState) for j in body.joints[:JOINTS]]
    )


def _library() -> tuple[Any, Any]:
    try:
        from pykinect2024 import PyKinect2024, PyKinectRuntime
    except (ImportError, SyntaxError, OSError) as error:  # Its source declares a Windows-only encoding.
        raise DependencyError(
            'a live Kinect needs Windows, the Kinect for Windows Runtime 2 and pip install ".[kinect]" '
            f"in a clone of sbsr ({error})"
        ) from error
    # The library uses numpy.object, which is gone, inside `except: pass`: no skeleton would ever arrive.
    # Only its own view of NumPy is mended.
    PyKinectRuntime.numpy = SimpleNamespace(
        object=object, ndarray=np.ndarray, copy=np.copy, ctypeslib=np.ctypeslib
    )
    return PyKinect2024, PyKinectRuntime
