"""The latency of a tracking step, and of 3D sketch queries on 1,254 shape histograms."""

import itertools

import numpy as np
import pytest

from bench.air_tracking import circle, observe
from sbsr import Sketch3D
from sbsr.inputs.air.tracking import HandTracker, Joint, track
from sbsr.methods import Candidates, Query
from sbsr.methods.histogram import ShapeHistogram


@pytest.fixture(scope="module")
def strokes():
    """60 random walks of 12 points: about the size of a VR sketch."""
    rng = np.random.default_rng(0)
    return rng.normal(0, 0.03, (60, 12, 3)).cumsum(axis=1) + rng.normal(0, 0.1, (60, 1, 3))


def test_tracking_step(benchmark):
    times = np.arange(126) / 30  # One turn of the circle.
    joints, clock, tracker = (
        itertools.cycle(map(Joint, circle(times))),
        itertools.count(0, 1 / 30),
        HandTracker(),
    )
    benchmark(lambda: tracker.step(next(clock), next(joints)))


def test_tracking_and_smoothing_four_seconds(benchmark):
    benchmark(track, observe(circle, np.random.default_rng(0)))


def test_reading_curves(benchmark, strokes):
    lines = [
        line for stroke in strokes for line in ["v 12", *(f"{x:.8f} {y:.8f} {z:.8f}" for x, y, z in stroke)]
    ]
    benchmark(Sketch3D.from_bytes, "\n".join(lines).encode())


def test_shape_histogram_query(benchmark, strokes):
    table, everyone = np.random.default_rng(0).dirichlet(np.ones(120), 1254), np.ones(1254, bool)
    candidates = Candidates([table.astype(np.float32)], [everyone])
    method, sketch = ShapeHistogram.shipped(), Sketch3D.from_strokes(strokes)
    method.search(Query(sketch), candidates)  # Loads the kernels.
    benchmark(method.search, Query(sketch), candidates)
