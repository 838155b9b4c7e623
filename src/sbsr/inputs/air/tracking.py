"""From a tracked hand's noisy positions to strokes. Times are in seconds and positions in metres.

The motion model is constant velocity, driven by white acceleration. Its state is (x, y, z, vx, vy, vz).
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.inputs.air.polylines import Points, without_clumps

JITTER = 0.002
"""The standard deviation of a tracked Kinect v2 hand on each axis."""
INFERRED_JITTER = 0.008
LIVE_AGILITY = 0.3
"""The spectral density of the acceleration, in m^2/s^3, with which the live filter keeps up with a wave."""
CALM_AGILITY = 0.003
"""The least that the smoother allows, where the path turns out to be straight and steady."""
JUMP = 0.06
"""A position this far from the prediction, beyond the prediction's own doubt, is not the hand."""
MAX_JUMPS = 3
"""After this many jumps in a row, it is the track that was wrong."""
MAX_GAP = 0.3
"""Without a position for this long, or four frames of a slow source, the stroke ends."""
MIN_STEP = 0.005
SMOOTHING_ROUNDS = 3

_POSITION = np.eye(3, 6)


class Joint(NamedTuple):
    position: ArrayLike
    inferred: bool = False
    """The sensor could not see the joint and guessed where it is."""


class Sample(NamedTuple):
    time: float
    position: Points
    variance: float


class HandTracker:
    """Follows one hand with a Kalman filter, and turns what it did with the pen down into strokes."""

    def __init__(self) -> None:
        self.finished: list[Points] = []
        """Smoothed strokes that `take` has not yet handed over."""
        self.trail: list[Points] = []
        """The stroke being drawn, as the live filter has it."""
        self._samples: list[Sample] = []
        self._filter = _kalman_filter()
        self._frame_time = self._seen_time = -math.inf
        self._interval = math.inf
        self._jumps = 0
        self._found = False

    @property
    def position(self) -> Points | None:
        """Where the hand is, or None while it is lost."""
        return self._filter.x[:3].copy() if self._found else None

    def step(self, time: float, joint: Joint | None, *, drawing: bool = True) -> None:
        """Take in one frame. `joint` is None where the hand was not tracked."""
        elapsed = time - self._frame_time
        if elapsed == 0 or not math.isfinite(time):
            return
        if elapsed < 0 or time - self._seen_time > max(MAX_GAP, 4 * self._interval):
            self._lose()
        self._frame_time, self._interval = time, abs(elapsed)
        if joint is None:
            return
        variance = (INFERRED_JITTER if joint.inferred else JITTER) ** 2
        sample = Sample(time, np.array(joint.position, np.float64).reshape(3), variance)
        if not math.isfinite(sample.position.sum()) or (self._found and not self._follow(sample)):
            return
        if not self._found:
            _start(self._filter, sample)
        self._found, self._seen_time, self._jumps = True, time, 0
        if drawing:
            self._samples.append(sample)
            if not self.trail or math.dist(self.trail[-1], self._filter.x[:3]) >= MIN_STEP:
                self.trail.append(self._filter.x[:3].copy())

    def lift(self) -> None:
        """End the stroke and smooth it. A glimpse of a hand, or one that only rested, leaves no stroke."""
        if len(self._samples) > 2 and len(stroke := without_clumps(smooth(self._samples), MIN_STEP)) > 1:
            self.finished.append(stroke)
        self._samples, self.trail = [], []

    def take(self) -> list[Points]:
        """Hand over the finished strokes."""
        strokes, self.finished = self.finished, []
        return strokes

    def _follow(self, sample: Sample) -> bool:
        """Move the filter on to a sample. False if that is a jump to be ignored."""
        kalman = self._filter
        state, covariance = kalman.x, kalman.P
        transition, noise = _motion(sample.time - self._seen_time)
        kalman.predict(F=transition, Q=LIVE_AGILITY * noise)
        if math.dist(sample.position, kalman.x[:3]) < JUMP + 2 * math.sqrt(kalman.P[0, 0] + sample.variance):
            kalman.update(sample.position, R=sample.variance)
            return True
        kalman.x, kalman.P = state, covariance
        self._jumps += 1
        if self._jumps >= MAX_JUMPS:
            self._lose()
        return not self._found

    def _lose(self) -> None:
        self.lift()
        self._found = False


def track(frames: Iterable[tuple[float, Joint | None]]) -> list[Points]:
    """The strokes of a hand that drew throughout."""
    tracker = HandTracker()
    for time, joint in frames:
        tracker.step(time, joint)
    tracker.lift()
    return tracker.take()


def smooth(samples: Sequence[Sample]) -> Points:
    """A position for each sample, by a Rauch-Tung-Striebel smoother that is reweighted a few times.

    Each round trusts a sample less the further it lay from the last round's path, as Student's t noise
    asks, and allows more acceleration where that path turned. So lines come out straight and corners sharp.
    """
    times, positions, stated = (np.array(column) for column in zip(*samples, strict=True))
    steps = np.diff(times, prepend=2 * times[0] - times[1])
    transitions, noises = _motion(steps)
    variances, agility = stated, np.full(len(samples), LIVE_AGILITY / 3)
    kalman = _kalman_filter()
    for _ in range(SMOOTHING_ROUNDS):
        _start(kalman, samples[0]._replace(variance=1.0))  # The first sample is still to be weighed.
        process = agility[:, None, None] * noises
        means, covariances, _, _ = kalman.batch_filter(positions, transitions, process, Rs=variances)
        states = kalman.rts_smoother(means, covariances, transitions, process)[0]
        misses = ((positions - states[:, :3]) ** 2).sum(axis=1)
        variances = (3 * stated + 2 * misses) / 6
        turns = (np.diff(states[:, 3:], axis=0, prepend=states[:1, 3:]) ** 2).sum(axis=1)
        agility = CALM_AGILITY + turns / (3 * steps)
    path: Points = states[:, :3]
    return path


_ONE, _SPEED = np.eye(6), np.eye(6, k=3)
_NOISE = np.kron([[[0, 0], [0, 1]], [[0, 1 / 2], [1 / 2, 0]], [[1 / 3, 0], [0, 0]]], np.eye(3))


def _motion(elapsed: float | NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The transition matrix over each time step, and its process noise at unit spectral density."""
    dt = np.asarray(elapsed)[..., None, None]
    return _ONE + dt * _SPEED, dt * (_NOISE[0] + dt * (_NOISE[1] + dt * _NOISE[2]))


def _kalman_filter() -> Any:
    from filterpy.kalman import KalmanFilter  # It brings SciPy's statistics along: most of a second.

    kalman = KalmanFilter(dim_x=6, dim_z=3)
    kalman.H = _POSITION
    return kalman


def _start(kalman: Any, sample: Sample) -> None:
    """At the sample, moving at an unknown speed of the order of 1 m/s."""
    kalman.x = np.concatenate([sample.position, np.zeros(3)])
    kalman.P = np.diag(np.repeat([sample.variance, 1.0], 3))
