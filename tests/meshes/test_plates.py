import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sbsr.inputs.meshes import Geometry, plates, read_geometry, read_models
from tests.meshes import samples
from tests.meshes.samples import CORNERS, FACES, extent, volume


def box(size, at=(0, 0, 0), degrees=0):
    return (Rotation.from_euler("z", degrees, degrees=True).apply(CORNERS * size) + at)[FACES]


@pytest.fixture
def split(write):
    def split(*boxes):
        models = dict(read_models(write("plate.stl", samples.stl(np.concatenate(boxes)))))
        assert len(models.pop(None).faces) == 12 * len(boxes)
        return models

    return split


@pytest.mark.parametrize("batch", [5, 1 << 20])
def test_objects_on_one_bed(split, tmp_path, monkeypatch, batch):
    monkeypatch.setattr(plates, "_BATCH", batch)
    table = [box([40, 40, 2], [100, 0, 20]), box([4, 4, 20], [102, 2, 0]), box([4, 4, 20], [134, 34, 0])]
    models = split(
        *table, box([10, 20, 30]), box([30, 30, 5], [0, 200, 0]), box([0.2, 0.2, 0.2], [70, 90, 9])
    )
    assert [extent(model).tolist() for model in models.values()] == [[40, 40, 22], [10, 20, 30], [30, 30, 5]]
    for name, model in models.items():
        assert (read_geometry(tmp_path / "plate.stl", name).vertices == model.vertices).all()
    assert extent(read_geometry(tmp_path / "plate.stl", "object 2")).tolist() == [10, 20, 30]


def test_tightly_arranged_objects(split):
    pinwheel = [box([148, 98, 5]), box([100, 148, 6], [150, 0, 0]), box([150, 100, 7], [100, 150, 0])]
    assert len(split(*pinwheel, box([98, 150, 8], [0, 100, 0]))) == 4
    assert len(split(box([200, 10, 5], degrees=45), box([200, 10, 9], [0, 20, 0], 45))) == 2


def test_hanging_part_goes_with_its_neighbour(split):
    models = split(box([10, 10, 10]), box([20, 20, 20], [100, 0, 0]), box([5, 5, 5], [90, 0, 9]))
    assert [extent(model).tolist() for model in models.values()] == [[10, 10, 10], [30, 20, 20]]


def test_copies_are_given_once(split):
    copies = [box([10, 20, 30], [50 * i, 0, 0], 37 * i) for i in range(4)]
    models = split(*copies, box([10, 20, 31], [0, 90, 0]))
    assert [round(volume(model)) for model in models.values()] == [6000, 6200]


BRACKET = np.concatenate([box([30, 20, 4]), box([4, 20, 25]), box([10, 4, 10], [4, 0, 4])])


def screw():
    """Three blades on a helix: its moments of second order are those of its mirror image."""
    blade = box([10, 6, 1], [0, 0, 0])
    blade[..., 2] += blade[..., 1]
    return np.concatenate([placed(blade, 0, 120 * i) for i in range(3)])


def placed(triangles, x, degrees=0, mirrored=False):
    turned = Rotation.from_euler("z", degrees, degrees=True).apply(triangles.reshape(-1, 3))
    return (turned * [-1 if mirrored else 1, 1, 1] + [x, 0, 0]).reshape(-1, 3, 3)


def objects_of(write, *parts):
    models = dict(read_models(write("plate.stl", samples.stl(np.concatenate(parts)))))
    return {name: round(abs(volume(model))) for name, model in models.items() if name}


@pytest.mark.parametrize(
    ("part", "shapes"), [(BRACKET, 2), (screw(), 2), (BRACKET[:24], 1), (BRACKET[:12], 1)]
)
def test_left_and_right_are_two_objects_unless_they_are_alike(write, part, shapes):
    parts = [placed(part, 80 * i, 37 * i, mirrored=i % 2) for i in range(4)]
    assert len(objects_of(write, *parts)) == shapes


def test_names_stay_with_their_parts(write):
    random = np.random.default_rng(0)
    parts = [BRACKET, placed(BRACKET, 0, mirrored=True), box([10, 20, 30]), box([10, 20, 33]), box([9, 9, 9])]
    names = list(objects_of(write, *(placed(part, 90 * i) for i, part in enumerate(parts))))
    assert len(names) == len(parts)
    for _ in range(10):
        chosen = random.permutation(len(parts))[: random.integers(2, 6)]
        plate = [placed(parts[part], 90 * i, random.uniform(0, 360)) for i, part in enumerate(chosen)]
        assert list(objects_of(write, *plate)) == [names[part] for part in chosen]


def test_no_object_inherits_a_name(write):
    def named(*scales):
        objects = "".join(samples.mesh_object(i, samples.BOX * s, name="Lid") for i, s in enumerate(scales))
        build = "".join(f'<item objectid="{i}"/>' for i in range(len(scales)))
        path = write("kit.3mf", samples.threemf(objects, build))
        assert extent(read_geometry(path, "Lid (2)"))[1] == 2 * scales[1]  # Names by place still load.
        return {name: extent(model)[1] for name, model in read_models(path) if name}

    assert len(named(1, 2, 3)) == 3 and named(2, 3).items() < named(1, 2, 3).items()
    near = [box([10, 20, 30 + i / 50], [50 * i, 0, 0]) for i in range(3)]
    assert len(objects_of(write, *near)) == 3
    assert objects_of(write, *near[1:]).items() < objects_of(write, *near).items()


@pytest.mark.parametrize(
    "boxes",
    [
        [box([10, 10, 10]), box([10, 10, 5], [30, 0, 3])],
        [box([10, 10, 10]), box([10, 10, 5], [10.01, 3, 0])],
        [box([2, 2, 9]), box([2, 2, 9], [30, 0, 0]), box([40, 4, 1], [-3, -1, 10])],
        [box([10, 10, 0]), box([5, 10, 0], [30, 0, 0])],
    ],
    ids=["one floats", "touching", "legs under a loose top", "flat"],
)
def test_one_model_of_loose_parts_stays_whole(split, boxes):
    assert split(*boxes) == {}


def standing(path):
    """A Y-up model, turned Z up as for a slicer."""
    model = read_geometry(path)
    return Geometry(model.vertices[:, [2, 0, 1]], model.faces)


@pytest.mark.parametrize("step", [20, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("pattern", ["cc0/*.glb", "shrec13-models/*.off"])
def test_real_models_of_loose_parts_stay_whole(data, pattern, step):
    paths = sorted(data.glob(pattern))[::step]
    divided = [path.name for path in paths if any(plates.plate_objects(standing(path)))]
    print(f"{pattern}: {len(divided)} of {len(paths)} split", *divided)
    assert len(divided) < 0.01 * len(paths)


@pytest.mark.parametrize("count", [10, pytest.param(100, marks=pytest.mark.slow)])
def test_plates_of_real_models_come_apart(data, write, count):
    random = np.random.default_rng(0)
    paths = sorted(data.glob("cc0/*.glb"))
    for _ in range(count):
        parts = []
        for place, path in enumerate(random.choice(paths, random.integers(2, 10), replace=False)):
            model = standing(path)
            triangles = model.vertices[model.faces] - model.vertices.min(0)
            corner = np.array([*divmod(place, 3), 0]) * 80
            parts.append(triangles * random.uniform(20, 78) / triangles.max() + corner)
        _, *objects = read_models(write("plate.stl", samples.stl(np.concatenate(parts))))
        assert [len(model.faces) for _, model in objects] == [len(part) for part in parts]


def test_objects_of_a_project_too_large_as_a_whole(write, monkeypatch):
    monkeypatch.setattr("sbsr.inputs.meshes.limits.MAX_TRIANGLES", 30)
    path = write("many.3mf", samples.threemf(samples.mesh_object(1, name="Peg"), '<item objectid="1"/>' * 3))
    models = dict(read_models(path))
    assert list(models) == [None, "Peg"] and "over the limit" in str(models[None])
    assert samples.is_box(read_geometry(path, "Peg"))
