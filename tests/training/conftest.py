import numpy as np
import pytest

from sbsr import Sketch


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """Data in the layout of the public sets: two kinds of made-up mark, a few doodles and a kit."""
    import trimesh

    folder, rng = tmp_path_factory.mktemp("drawn"), np.random.default_rng(0)
    marks = {
        "train/chair": [(0, 0), (0, 9), (0, 5), (4, 5), (4, 9)],
        "other-classes/mug": [(0, 0), (0, 6), (5, 6), (5, 0), (0, 0)],
    }
    for name, points in marks.items():
        (folder / "sketches" / name).mkdir(parents=True)
        for number in range(4):
            Sketch.from_strokes([rng.normal(points, 0.2)]).save(folder / f"sketches/{name}/{number}.png")
    (folder / "quickdraw").mkdir()
    for name in "chair", "The Eiffel Tower", "zigzag":
        (folder / f"quickdraw/{name}.ndjson").write_text('{"drawing": [[[0, 99, 255], [250, 0, 255]]]}\n')
    (folder / "kits").mkdir()
    for number in range(6):
        trimesh.creation.box((1, 1 + number, 2)).export(folder / f"kits/{number}.ply")
    return folder
