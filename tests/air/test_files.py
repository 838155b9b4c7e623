import io
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from sbsr.errors import SketchError, UsageError
from sbsr.inputs.air import Sketch3D, files, holds_sketch

STROKES = [
    np.array([[0.5, 1.25, -2], [-1.5, 0.75, 3], [2, -0.125, 1.5]]),
    np.array([[-0.25, 2, 0.5], [1, -1.75, -0.5], [0.375, 0.25, 0.125]]),
]
POINTS = np.concatenate(STROKES)
ROWS = [list(point) for point in POINTS]
NUMBERS, TIMES = [0, 0, 0, 1, 1, 1], [0.0, 0.03, 0.06, 1.5, 1.53, 1.56]
PLY = "ply\nformat {} 1.0\nelement vertex 6\n"
PLY += "property float x\nproperty float y\nproperty float z\n{}end_header\n"
EDGES = "element edge 4\nproperty int vertex1\nproperty int vertex2\n"
SEGMENTS = [[0, 1], [1, 2], [3, 4], [4, 5]]


def text(rows, separator=" ", decimal="."):
    def cell(value):
        written = value if isinstance(value, str) else f"{value:.12g}".replace(".", decimal)
        return f'"{written}"' if separator in written and written[0] != "#" else written

    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


def read(content):
    return Sketch3D.from_bytes(content.encode() if isinstance(content, str) else content, "drawn.file")


def assert_strokes(sketch, strokes=STROKES):
    assert [stroke.tolist() for stroke in sketch.strokes] == [stroke.tolist() for stroke in strokes]


def tilt(strokes):
    """With a stroke flag, a stroke blob, and pressure and time on each point."""
    body = struct.pack("<4I2sI", 0xC576A5CD, 5, 0, 2, b"..", len(strokes))
    for stroke in strokes:
        body += struct.pack("<24x4I3sI", 0x10001, 3, 0, 3, b"...", len(stroke))
        body += np.pad(stroke * (1, 1, -1), [(0, 0), (0, 6)]).astype("<f4").tobytes()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("data.sketch", body)
    return b"tilT" + struct.pack("<HH8x", 16, 1) + archive.getvalue()


STROKE_FORMS = {
    "curves": [["v", 3], *ROWS[:3], ["v", 3], *ROWS[3:]],
    "obj": [*(["v", *row] for row in ROWS), ["l", 1, 2, 3], ["l", -3, -2, -1]],
    "obj segments": [*(["v", *row] for row in ROWS), *(["l", a + 1, b + 1] for a, b in SEGMENTS)],
    "stroke first": [[n, *row] for n, row in zip(NUMBERS, ROWS, strict=True)],
    "stroke last": [[*row, n] for n, row in zip(NUMBERS, ROWS, strict=True)],
    "time first": [[t, *row] for t, row in zip(TIMES, ROWS, strict=True)],
    "time and stroke": [[i, *row, n] for i, (n, row) in enumerate(zip(NUMBERS, ROWS, strict=True))],
    "named": [
        ["Pos Z (m)", "pressure", "strokeId", "pos_x", "Y", "Time"],
        *([z, 1, "ab"[n], x, y, "12:00:01"] for n, (x, y, z) in zip(NUMBERS, ROWS, strict=True)),
    ],
}
CLOUD_FORMS = {
    "xyz": ROWS,
    "dated": [["Drawn", 2024, 1, 2], *ROWS],
    "commented header": [["# z", "y", "x"], *(row[::-1] for row in ROWS)],
    "header": [["x", "y", "z"], *ROWS],
    "colours": [[*row, 255, 0, 0] for row in ROWS],
    "off": [["OFF"], [6, 0, 0], *ROWS],
    "obj": [["v", *row] for row in ROWS],
}
DIALECTS = [(" ", "."), (",", "."), ("\t", "."), (";", ","), ("\t", ","), (" ", ","), (",", ","), ("|", ".")]


@pytest.mark.parametrize("dialect", DIALECTS, ids=repr)
@pytest.mark.parametrize("title", ["", "\ufeffLamp, take 2\n\n", "# drawn 2024 01 02\n"], ids=repr)
def test_text_forms_in_any_dialect(dialect, title):
    for rows in STROKE_FORMS.values():
        assert_strokes(read(title + text(rows, *dialect).replace("\n", "\r\n")))
    for rows in CLOUD_FORMS.values():
        cloud = read(title + text(rows, *dialect))
        assert (cloud.strokes, cloud.points.tolist()) == ((), POINTS.tolist())


@pytest.mark.parametrize(("form", "order"), [("binary_little_endian", "<"), ("binary_big_endian", ">")])
def test_ply(form, order):
    vertices, edges = POINTS.astype(order + "f4").tobytes(), np.array(SEGMENTS, order + "i4").tobytes()
    assert_strokes(read(PLY.format(form, EDGES).encode() + vertices + edges))
    assert_strokes(read(PLY.format("ascii", EDGES) + text(ROWS + SEGMENTS)))
    no_faces = "element face 0\nproperty list uchar int vertex_indices\n"
    assert read(PLY.format(form, no_faces).encode() + vertices).points.tolist() == POINTS.tolist()


def test_a_spreadsheets_unicode_text():
    assert_strokes(read(text(STROKE_FORMS["named"], "\t").encode("utf-16")))


def test_segments_join_up_to_junctions_and_into_loops():
    vertices = text(["v", *row] for row in ROWS)
    assert sorted(map(len, read(vertices + "l 1 2\nl 3 2\nl 3 4\nl 3 5\n").strokes)) == [2, 2, 3]
    (loop,) = read(vertices + "l 1 2\nl 2 3\nl 3 1\n").strokes
    assert (len(loop), loop[0].tolist()) == (4, loop[-1].tolist())


def test_tilt():
    assert_strokes(read(tilt(STROKES)))


def test_a_recording_gives_the_hand_that_moved():
    joints = np.tile([0.0, 0.0, 2.0, 2.0], (30, 25, 1))
    joints[:, 7, 1] = np.linspace(0, 0.5, 30)
    rows = [[89_810_293_609 + 333_333 * i, *frame.ravel(), ""] for i, frame in enumerate(joints)]
    (stroke,) = read(text(rows, ",")).strokes
    np.testing.assert_allclose(stroke[[0, -1]], [[0, 0, 2], [0, 0.5, 2]], atol=0.003)
    assert_strokes(read(text([["Take 1"], ["time", "X", "Y", "Z"], *rows], ";", ",")), [stroke])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no row holds three numbers"),
        (PLY.format("ascii", "") + "1 2 3\n4 five 6\n" + "7 8 9\n" * 4, "line 9 has 'five'"),
        ("1,n/a,3\n4,5,6\n", "line 1 has 'n/a'"),
        ("1,2,3\n#N/A,5,6\n7,8,9\n", "line 2 has '#N/A'"),
        ("time,x,y\n0,1,2\n1,3,5\n", "no column z"),
        (text([["89,810,293,609", *[0, 0, 2, 2] * 25]] * 3, ","), "line 1 has '89,810,293,609'"),
        ("1 2 3\n4 5\n", "line 2 has 2 values"),
        ("1 2 3\n4 nan 6\n", "line 2 has 'nan'"),
        ("1 2 3\n4 five 6\n", "line 2 has 'five'"),
        ("0.5;2;3\n1,234;5;6\n", "thousands"),
        ("1,5,2,5,3,5\n-4,25,0,5,1,75\n", "split at decimal commas"),
        ("0.1 5 3 0.2\n0.2 1 8 0.4\n0.3 4 1 0.9\n", "unclear which columns"),
        ("1 2 3\n1 2 3\n", "single dot"),
        ("v 3\n1 2 3\n4 5 6\n", "announces 3 points, but 2 follow"),
        ("v 0 0 0\nv 1 0 0\nl 1 3\n", "not among its 2"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "mesh"),
        ("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", "mesh"),
        ("OFF\n99999999999 0 0\n0 0 0\n", "cut short"),
        (PLY.format("binary_little_endian", "") + "short", "not a whole PLY"),
        (tilt(STROKES)[:-30], "not a whole Open Brush"),
        (text([[8.98e10, *[0, 0, 2, 2] * 25]] * 3), "times do not rise"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_named_with_its_cause(content, cause):
    with pytest.raises(SketchError, match=rf"^drawn\.file: .*{cause}"):
        read(content)


def test_damaged_files_raise_only_sketch_errors():
    rng = np.random.default_rng(0)
    samples = [text(rows).encode() for rows in [*STROKE_FORMS.values(), *CLOUD_FORMS.values()]]
    samples += [tilt(STROKES), (PLY.format("ascii", EDGES) + text(ROWS + SEGMENTS)).encode()]
    for sample in samples * 60:
        damaged = bytearray(sample[: rng.integers(len(sample) // 2, 2 * len(sample))])
        for place in rng.integers(len(damaged), size=2):
            damaged[place] = rng.choice(list(b'\0\xff\n -9,;"ev#'))
        try:
            assert np.isfinite(read(bytes(damaged)).points).all()
        except SketchError as error:
            assert "\n" not in str(error)


def test_limits_and_missing_files(tmp_path):
    with pytest.raises(SketchError, match=r"gone\.xyz: No such file"):
        Sketch3D.from_file(tmp_path / "gone.xyz")
    with pytest.raises(SketchError, match="lines"):
        read(b"0 0 1\n" * (files.MAX_LINES + 1))
    with (tmp_path / "big.xyz").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(SketchError, match=r"big\.xyz: over 128 MiB"):
        Sketch3D.from_file(tmp_path / "big.xyz")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.OBJ", text(STROKE_FORMS["obj"]), True),
        ("a.obj", "v 0 0 0\rv 1 0 0\rv 0 1 0\r f 1 2 3\r" + "# padding\r" * 9000, False),
        ("a.obj", "", False),
        ("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\n", True),
        ("a.obj", "# Faces: 0\nv 0 0 0\nv 1 0 0", True),
        ("cut.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0", False),
        ("cut.obj", "# Faces: 12\nv 0 0 0\nv 1 0 0\n", False),
        ("a.off", "OFF\n# no faces\n6 0 0\n", True),
        ("a.off", "OFF6 0 0\n", True),
        ("a.off", "OFF\n100 10 0\n", False),
        ("a.ply", PLY.format("ascii", "element face 0\n"), True),
        ("a.ply", PLY.format("ascii", "element face 20\n"), False),
        ("a.curves", "", True),
        ("a.stl", "", False),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_holds_sketch(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content)
    assert holds_sketch(tmp_path / name) is expected


def test_real_files(data):
    assert not any(map(holds_sketch, data.glob("wild/meshes/*/*")))
    assert len(Sketch3D.from_file(data / "air/tilt/TiltMech.tilt").strokes) == 869
    for path in data.glob("air/vr/*/*.curves"):
        assert len(Sketch3D.from_file(path).strokes) == path.read_text().count("v")


def test_a_sketch_is_a_read_only_copy():
    mine = POINTS.copy()
    for sketch in (Sketch3D.from_points(mine), Sketch3D.from_strokes([[], mine])):
        assert not np.shares_memory(sketch.points, mine)
        assert not any(array.flags.writeable for array in (sketch.points, *sketch.strokes))
    for strokes in ([], [POINTS[:, :2]], POINTS, [[[0, 0, 0], [1, np.inf, 0]]], [[["a", "b", "c"]]]):
        with pytest.raises(SketchError):
            Sketch3D.from_strokes(strokes)


def test_resampling_ignores_how_fast_the_hand_moved():
    hurried = [[0, 0, 0], [0, 0, 0], [0.01, 0, 0], [0.02, 0, 0], [1, 0, 0], [1, 1, 0]]
    sketch = Sketch3D.from_strokes([hurried, [[5, 5, 5]], [[0, 0, 1], [0, 0, 1.6]]])
    corner, dot, short = sketch.resampled(0.5).strokes
    np.testing.assert_allclose(corner[:, :2], [[0, 0], [0.5, 0], [1, 0], [1, 0.5], [1, 1]], atol=1e-12)
    np.testing.assert_allclose([*dot[0], *short[:, 2]], [5, 5, 5, 1, 1.3, 1.6])
    with pytest.raises(UsageError):
        sketch.resampled(0)


def test_importing_needs_only_numpy():
    code = "import sys, sbsr.inputs.air; print(*{'scipy', 'filterpy', 'numba', 'trimesh'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split() == []
