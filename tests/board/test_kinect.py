import sys
from importlib.util import find_spec

import numpy as np
import pytest

from sbsr.board import Board
from sbsr.board.kinect import Follower, Kinect
from sbsr.errors import DependencyError
from tests.board.driver import HEIGHT, WIDTH, person, windows


@pytest.fixture
def sensor(monkeypatch):
    if not find_spec("pykinect2024"):
        pytest.skip('needs the real library: pip install ".[kinect]"')
    with windows(monkeypatch) as sensor:
        yield sensor


def play(sensor, kinect, scenes):
    frames = iter(kinect)
    for number, people in enumerate(scenes):
        sensor.show(100 + number / 30, people)
        yield next(frames)


@pytest.mark.filterwarnings("ignore:In the future `np.object`")
def test_the_library_by_itself_delivers_no_skeleton(sensor):
    from pykinect2024 import PyKinect2024, PyKinectRuntime

    with PyKinectRuntime.PyKinectRuntime(PyKinect2024.FrameSourceTypes_Body) as runtime:
        sensor.show(1, {5: person()})
        assert runtime.get_last_body_frame() is None


def test_hands_time_and_colour_arrive(sensor):
    bgra = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8)
    with Kinect() as kinect:
        assert sensor.is_open
        sensor.show(12.5, {5: person(state=1)}, bgra)
        frame = next(frames := iter(kinect))
        np.testing.assert_allclose(kinect.to_picture([[0.5, 0.25, 2]]), [[6, 2]])
    assert frame.time == 12.5
    np.testing.assert_allclose(
        [frame.left.position, frame.right.position], [[-0.25, 0, 2], [0.2, 0, 1.7]], 1e-6
    )
    assert (frame.left.inferred, frame.right.inferred) == (False, True)
    np.testing.assert_array_equal(frame.picture, bgra[..., [2, 1, 0]])
    assert not sensor.is_open
    assert list(frames) == []
    assert "object" not in vars(np)


def test_a_drawing_survives_a_passer_by_and_lost_tracking(sensor):
    def drawer(step):
        return person(right=(0.01 * step, 0, -0.3))

    passer = person(x=-0.3, z=1.8, right=(0, 0.4, 0))
    scenes = [{1: drawer(step)} for step in range(10)]
    scenes += [{2: passer, 1: drawer(step)} for step in range(10, 20)]
    scenes += [{2: passer}] * 15 + [{2: passer, 9: drawer(step)} for step in range(35, 50)]
    board = Board(lambda sketch, k: [])
    board.command("start")
    with Kinect(colour=False) as kinect:
        board.follow(play(sensor, kinect, scenes))
    ends = [stroke[[0, -1]] for stroke in board.sketch().strokes]
    np.testing.assert_allclose(
        ends, [[[x, 0, 1.7] for x in xs] for xs in ([0, 0.19], [0.35, 0.49])], atol=0.005
    )


def test_a_silent_sensor_is_reported(sensor):
    with Kinect(timeout=0.02) as kinect, pytest.raises(DependencyError, match="sent nothing"):
        next(iter(kinect))


def test_the_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pykinect2024", None)
    with pytest.raises(DependencyError, match=r"\.\[kinect\]"):
        Kinect()


def test_who_takes_over():
    follower, near, far, waving = Follower(), person(z=1.5), person(z=3), person(z=3, right=(0, 0.8, 0))
    assert follower.choose(0, {1: far, 2: near}) is near
    assert follower.choose(1, {1: waving, 2: near}) is near
    assert follower.choose(2, {1: far, 3: far}) is None
    assert follower.choose(9, {1: far}) is None
    assert follower.choose(9, {1: waving}) is waving
    assert follower.choose(20, {4: near}) is near
