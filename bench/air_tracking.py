"""How well hand tracking recovers known curves from noise modelled on Kinect v2 recordings.

python -m bench.air_tracking
"""

import numpy as np

from sbsr.inputs.air.polylines import arc_lengths, resample
from sbsr.inputs.air.tracking import Joint, track

RATE = 30
SQUARE = np.array([[0, 0, 0], [0.4, 0, 0], [0.4, 0.4, 0], [0, 0.4, 0], [0, 0, 0]])
ZIGZAG = np.array([[0, 0, 0], [0.15, 0.35, 0.1], [0.3, 0, 0], [0.45, 0.35, -0.1], [0.6, 0, 0]])


def polyline(corners, easing):
    """A second for each side: with a person's minimum-jerk speed, or at full speed into each corner."""

    def position(times):
        side = np.minimum(times.astype(int), len(corners) - 2)
        s = (times - side)[:, None]
        return corners[side] + np.diff(corners, axis=0)[side] * (
            s**3 * (10 - 15 * s + 6 * s**2) if easing else s
        )

    return position


def circle(times):
    return 0.25 * np.stack([np.cos(1.5 * times), np.sin(1.5 * times), 0 * times], axis=1)


def helix(times):
    return np.stack([0.15 * np.cos(np.pi * times), 0.1 * times, 0.15 * np.sin(np.pi * times)], axis=1)


CURVES = {
    "circle": (circle, []),
    "helix": (helix, []),
    "square": (polyline(SQUARE, easing=True), SQUARE[1:-1]),
    "zigzag": (polyline(ZIGZAG, easing=True), ZIGZAG[1:-1]),
    "square at constant speed": (polyline(SQUARE, easing=False), SQUARE[1:-1]),
}


def observe(curve, rng, jumps=True):
    """Four seconds of (time, Joint). The noise follows the hands of seven Kinect v2 recordings.

    Their jitter has a median of 0.9 mm and a 99th percentile of 14 mm on each axis; it is about three times
    as large in the 15% of frames that are inferred, which come in runs; 1% of frames jump, and 1% drop.
    """
    times = np.arange(4 * RATE + 1) / RATE
    times = times[rng.random(len(times)) > 0.013]
    inferred = np.repeat(rng.random(len(times)) < 0.15, 6)[: len(times)]
    spread = 0.0012 * np.where(inferred, 3, 1) / np.sqrt(rng.chisquare(2, len(times)) / 2)
    noise = rng.normal(size=(len(times), 3)) * np.minimum(spread, 0.02)[:, None]
    if jumps:
        leaps = rng.normal(size=noise.shape)
        leaps *= rng.uniform(0.1, 0.25, (len(times), 1)) / np.linalg.norm(leaps, axis=1, keepdims=True)
        noise += leaps * (rng.random((len(times), 1)) < 0.01)
    joints = map(Joint, curve(times) + noise, inferred, strict=True)
    return list(zip(times, joints, strict=True))


def distances(points, targets):
    return np.linalg.norm(np.asarray(points)[:, None] - targets, axis=2).min(axis=1)


def measure(name, trials, jumps=True, seed=0):
    """RMS distance from the curve before and after, mean miss of its corners, and length drawn over true."""
    curve, corners = CURVES[name]
    (truth,) = resample([curve(np.linspace(0, 4, 401))], 0.0005)
    rng = np.random.default_rng(seed)
    raw, smoothed, missed, lengths = [], [], [], []
    for _ in range(trials):
        frames = observe(curve, rng, jumps)
        strokes = track(frames)
        raw.extend(distances([joint.position for _, joint in frames], truth))
        smoothed.extend(distances(np.concatenate(strokes), truth))
        missed.extend(distances(corners, np.concatenate(resample(strokes, 0.0005))) if len(corners) else [0])
        lengths.append(sum(arc_lengths(stroke)[-1] for stroke in strokes) / arc_lengths(truth)[-1])
    return (
        np.sqrt(np.mean(np.square(raw))),
        np.sqrt(np.mean(np.square(smoothed))),
        np.mean(missed),
        np.mean(lengths),
    )


def main():
    for jumps in (True, False):
        print("with jumps" if jumps else "jitter alone")
        for name in CURVES:
            raw, smoothed, missed, length = measure(name, 20, jumps)
            print(
                f"  {name:26} RMS {1e3 * raw:4.1f} -> {1e3 * smoothed:3.1f} mm"
                f"  corners missed by {1e3 * missed:3.1f} mm  length x {length:.2f}"
            )


if __name__ == "__main__":
    main()
