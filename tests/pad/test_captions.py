import pytest

from sbsr import Model

pytest.importorskip("fastapi")
from sbsr.pad.captions import captions


def made(*names):
    return captions([Model(name, None, None, name=name) for name in names])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("voron/STLs/Fan_Mount__x1.STL", ("Fan Mount x1", "STL", "voron/STLs", "voron")),
        ("v1.2/lid.v2.stl.gz", ("lid.v2", "STL", "v1.2", "v1.2")),
        ("pack.zip/tray.3mf/Lid", ("tray: Lid", "3MF", "pack.zip", "pack.zip")),
        ("gltf/wall.gltf.glb", ("wall", "GLB", "gltf", "")),
        ("_.obj", ("_", "OBJ", "", "")),
        ("guid-1", ("guid-1", "", "", "")),
    ],
)
def test_a_name_is_made_readable(name, expected):
    assert made(name) == [expected]


def test_namesakes_are_told_apart():
    names = "mk2/parts/z-top.stl", "mk3/parts/z-top.stl", "mk3/parts/y.stl"
    assert [caption.where for caption in made(*names)] == ["mk2", "mk3", "parts"]
