import numpy as np
import pytest

from sbsr.inputs.air import Sketch3D
from tests.air.test_files import PLY, text, tilt

ANGLES = np.linspace(0, 2 * np.pi, 40)[:, None]
RING = np.hstack([np.cos(ANGLES), 0 * ANGLES, np.sin(ANGLES)])
PLACE = np.array([0.25, 1.25, 1.5])
LAMP = [PLACE + stroke for stroke in (RING / 4, RING / 8 + (0, 0.25, 0), np.linspace(0, (0, -0.5, 0), 20))]
RNG = np.random.default_rng(0)
DROPOUTS = {
    "origin": np.zeros((1, 3)),
    "a long run": np.zeros((200, 3)),
    "wild": np.array([[3.0, -2, 7]]),
    "a shaky run": RNG.normal((0, 1, -2), 0.003, (10, 3)),
    "scattered": RNG.normal(0, 9, (4, 3)),
}


def with_rows(rows, at, strokes=LAMP):
    return [strokes[0], np.insert(strokes[1], at, rows, axis=0), *strokes[2:]]


def assert_kept(sketch, strokes=LAMP):
    np.testing.assert_allclose(sketch.points, np.concatenate(strokes), atol=1e-6)


@pytest.mark.parametrize("name", DROPOUTS)
@pytest.mark.parametrize("at", [0, 1, 17, 40])
def test_dropouts_are_left_out_and_the_stroke_goes_on(name, at):
    spoilt = with_rows(DROPOUTS[name], at)
    assert [len(stroke) for stroke in Sketch3D.from_strokes(spoilt).strokes] == [40, 40, 20]
    assert_kept(Sketch3D.from_strokes(spoilt))
    assert_kept(Sketch3D.from_strokes([*LAMP, DROPOUTS[name][:1]]))
    assert_kept(Sketch3D.from_points(np.concatenate(spoilt)))


def test_so_is_the_origin_inside_a_sketch():
    centred = [stroke - PLACE + (0.07, 0.1, 0.07) for stroke in LAMP]
    for at in (0, 17):
        assert_kept(Sketch3D.from_strokes(with_rows(np.zeros(3), at, centred)), centred)


def test_in_every_format():
    spoilt = with_rows(np.zeros((2, 3)), 17)
    points, ends = np.concatenate(spoilt), np.cumsum([len(stroke) for stroke in spoilt])
    files = [
        "".join(text([["v", len(stroke)], *stroke]) for stroke in spoilt),
        text([["stroke", "x", "y", "z"], *([n, *row] for n, stroke in enumerate(spoilt) for row in stroke)]),
        text([["t", "x", "y", "z"], *([n, *row] for n, row in enumerate(points))], ","),
        text(points),
        text([["OFF"], [len(points), 0, 0], *points]),
        PLY.format("ascii", "").replace("6", str(len(points))) + text(points),
        text(
            [
                *(["v", *row] for row in points),
                *(["l", *range(a + 1, b + 1)] for a, b in zip([0, *ends], ends, strict=False)),
            ]
        ),
    ]
    for content in [*map(str.encode, files), tilt(spoilt)]:
        assert_kept(Sketch3D.from_bytes(content))


@pytest.mark.parametrize("lost", [slice(0, 1), slice(20, 21), slice(20, 30)])
def test_in_a_recording_that_calls_the_origin_tracked(lost):
    joints = np.tile([0.0, 0.0, 2.0, 2.0], (60, 25, 1))
    joints[:, 7, 1] = np.linspace(0, 0.5, 60)
    joints[lost, 7, :3] = 0
    rows = [[333_333 * i, *frame.ravel()] for i, frame in enumerate(joints)]
    points = Sketch3D.from_bytes(text(rows, ",").encode()).points
    np.testing.assert_allclose(np.ptp(points, axis=0), (0, 0.5, 0), atol=0.04)


@pytest.mark.parametrize(
    "stroke",
    [
        np.linspace(PLACE, -PLACE, 101),
        np.linspace(0, PLACE, 60),
        np.linspace(0, 1, 12)[::-1, None] ** 0.5 * PLACE,
        PLACE + np.array([[0, 0, 0], [0, 1.5, 0]]),
        PLACE + np.array([[0, 0, 0], [0, -1, 0], [0.02, -1, 0], [0.02, 0, 0], [0, 0, 0]]),
        PLACE + np.array([[0.1, 0.1, 0.1]]),
    ],
    ids=["through the origin", "from it", "flung to it", "one long line", "a thin rectangle", "a dot"],
)
def test_what_was_drawn_stays(stroke):
    assert_kept(Sketch3D.from_strokes([*LAMP, stroke]), [*LAMP, stroke])


def test_so_do_a_line_from_the_origin_and_a_cloud_through_it():
    standing = [*(stroke - PLACE + (0, 0.4, 0) for stroke in LAMP[:2]), np.array([[0, 0, 0], [0, 0.4, 0]])]
    assert_kept(Sketch3D.from_strokes(standing), standing)
    through = [*LAMP, np.linspace(PLACE, 0, 30)]
    assert_kept(Sketch3D.from_points(np.concatenate(through)), through)


def test_peoples_strokes_lose_nothing(data):
    for path in data.glob("air/vr*/**/*.curves"):
        rows = [line for line in path.read_text().splitlines() if line.strip() and line[0] != "v"]
        assert len(Sketch3D.from_file(path).points) == len(rows)
