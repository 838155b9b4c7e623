"""Text files that were cut short, and whole ones that look a little like them."""

import numpy as np
import pytest
import trimesh

from tests.meshes import samples
from tests.meshes.samples import BOX, is_box, rows

SOUP = samples.obj(np.random.default_rng(0).random((300, 3)), np.arange(300).reshape(-1, 3))
HALF = SOUP[: SOUP.index("f 151")]


@pytest.mark.parametrize(
    "ending",
    ["f", "f 1 2", "f 1/1 2/2 3", "f 1//1 2//2 3//", "v 1 2 3", "vn 0 1", "use", "usemtl a", "g lid", "s 1"],
)
def test_obj_with_a_half_written_line(refused, ending):
    refused("cut.obj", samples.obj() + ending, "cut short")


@pytest.mark.parametrize(
    "content",
    [
        HALF.rstrip(),
        HALF.rjust(4096 * 8),
        "# Faces: 100\n" + HALF,
        "# number of triangles: 20\n" + samples.obj().rstrip(),
    ],
    ids=["unended", "disk block", "MeshLab", "Open3D"],
)
def test_obj_with_two_signs_of_a_cut(refused, content):
    refused("cut.obj", content, "cut short")


@pytest.mark.parametrize(
    "content",
    [
        samples.obj() + "g",
        samples.obj() + rows(BOX, "v "),
        samples.obj() + rows(BOX, "v ") + "# End of File",
        samples.obj().rjust(4096),
        "# Faces: 20\n" + samples.obj(),
        "# Faces: 12\n" + samples.obj().rstrip(),
        samples.obj(polygons=[]) + rows(([f"{i + 1}//" for i in face] for face in samples.QUADS), "f ")[:-1],
    ],
    ids=["closed group", "loose vertices", "end comment", "disk block", "stale", "unended", "empty fields"],
)
def test_whole_obj_with_one_sign(read, content):
    assert is_box(read("whole.obj", content))


def test_obj_with_an_unwritten_end(refused):
    refused("unfinished.obj", samples.obj() + "\0" * 4096, "not text")


@pytest.mark.parametrize("kind", ["obj", "off", "ply"])
def test_cut_inside_the_last_index(read, refused, kind):
    ball = trimesh.creation.icosphere(2)
    options = {"encoding": "ascii"} if kind == "ply" else {}
    content = samples.as_bytes(ball.export(file_type=kind, **options)).rstrip()
    assert np.array_equal(read(f"whole.{kind}", content).faces, ball.faces)
    refused(f"cut.{kind}", content[:-1], "cut short")
    assert len(read(f"ended.{kind}", content[:-1] + b"\n").faces) == len(ball.faces)


def test_stl_cut_in_its_second_solid(read, refused):
    solid = samples.ascii_stl()
    for size in range(1, len(solid) - 12, 3):
        refused("cut.stl", solid + solid[:size], "cut short")
    assert is_box(read("signed.stl", solid + "saved by some program\n"))
