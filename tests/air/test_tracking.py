import numpy as np
import pytest

from bench.air_tracking import CURVES, measure
from sbsr.inputs.air.tracking import HandTracker, Joint, track

TIMES = np.arange(60) / 30


def along_x(times=TIMES, speed=0.3):
    return [(time, Joint([speed * time, 0, 0])) for time in times]


@pytest.mark.parametrize("jumps", [True, False])
@pytest.mark.parametrize("curve", CURVES)
def test_smoothing_halves_the_error_and_keeps_corners(curve, jumps):
    raw, smoothed, corner_miss, length = measure(curve, 3, jumps, seed=1)
    assert smoothed < raw / 2
    assert corner_miss < 0.008
    assert length == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("glitch", [Joint([0, 0.3, 0]), Joint([np.nan] * 3), None])
def test_a_glitch_leaves_no_mark(glitch):
    frames = along_x()
    frames[30:32] = [(time, glitch) for time in TIMES[30:32]]
    (stroke,) = track(frames)
    assert np.abs(stroke[:, 1]).max() < 1e-6


def test_a_hand_that_stays_elsewhere_starts_a_new_stroke():
    first, second = track((time, Joint([0.3 * time, 0.5 * (time > 1), 0])) for time in TIMES)
    np.testing.assert_allclose([first[:, 1].max(), second[:, 1].min()], [0, 0.5], atol=1e-6)


def test_a_gap_or_a_restarted_clock_ends_the_stroke_but_a_slow_source_does_not():
    assert len(track(along_x(np.concatenate([TIMES, TIMES + 3])))) == 2
    assert len(track(along_x(np.concatenate([TIMES, TIMES])))) == 2
    assert len(track(along_x(np.arange(10.0)))) == 1


def test_an_inferred_joint_pulls_less():
    def pull(inferred):
        frames = along_x()
        frames[30:34] = [(time, Joint([0.3 * time, 0.01, 0], inferred)) for time in TIMES[30:34]]
        return track(frames)[0][:, 1].max()

    assert pull(True) < pull(False) / 2


def test_uneven_time_steps_are_used():
    tracker = HandTracker()
    for time, joint in along_x(np.random.default_rng(0).choice([1, 2, 3], 40).cumsum() / 30, speed=2):
        tracker.step(time, joint)
    np.testing.assert_allclose(tracker.position, joint.position, atol=1e-4)


def test_a_rest_leaves_no_clump():
    times = np.arange(210) / 30
    path = np.outer(np.interp(times, [0, 1, 6, 7], [0, 0.3, 0.3, 0.6]), [1, 0, 0])
    path += np.random.default_rng(0).normal(0, 0.0015, path.shape)
    (stroke,) = track(zip(times, map(Joint, path), strict=True))
    assert np.count_nonzero(np.abs(stroke[:, 0] - 0.3) < 0.005) <= 2
    assert track(zip(times[40:170], map(Joint, path[40:170]), strict=True)) == []
