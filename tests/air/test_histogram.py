import io

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

from bench.air_synthetic import synthetic_sketch
from sbsr import Index, Sketch, Sketch3D, StoreError, UsageError
from sbsr.evaluation import evaluate
from sbsr.features.spiderweb import bounding_centre, count_bins, shape_histogram, thin
from sbsr.inputs.meshes import Geometry
from sbsr.methods.histogram import HistogramRecipe, ShapeHistogram
from sbsr.render.outline import outline, principal_axes
from sbsr.render.surface import prepare

TURN = Rotation.from_rotvec([0.4, -1.1, 0.7])
MESHES = {
    "ball": trimesh.creation.icosphere(),
    "plank": trimesh.creation.box([4, 1, 0.3]),
    "ring": trimesh.creation.torus(1, 0.3),
}


def cloud(seed, count=600):
    points = np.random.default_rng(seed).gamma(3, size=(count, 3)) * (3, 2, 1)
    points -= points.mean(axis=0)
    return points / np.linalg.norm(points, axis=1).max()


@pytest.mark.parametrize("spacing", [0.002, 0.03, 0.2, 1.0])
def test_thinning_against_numpy(spacing):
    points = cloud(0)
    kept = np.zeros(len(points), bool)
    for i, point in enumerate(points):
        kept[i] = (np.linalg.norm(points[kept] - point, axis=1) >= spacing).all()
    np.testing.assert_array_equal(thin(points, spacing), kept)


def test_bins_against_numpy():
    points = cloud(1)
    shell = np.minimum(np.linalg.norm(points, axis=1) * 20, 19).astype(int)
    sector = (points @ np.kron(np.eye(3), [1, -1])).argmax(axis=1)
    expected = np.bincount(6 * shell + sector, minlength=120).reshape(20, 6)
    np.testing.assert_array_equal(count_bins(points, 20, 6), expected)
    np.testing.assert_array_equal(count_bins(points, 20, 1)[:, 0], expected.sum(axis=1))
    np.testing.assert_array_equal(count_bins(points, 1, 6)[0], expected.sum(axis=0))


@pytest.mark.parametrize("seed", range(8))
def test_no_smaller_sphere_exists(seed):
    """A sphere is the smallest when its centre lies within the hull of the points that it touches."""
    points = cloud(seed, 2 + 90 * seed) * (1, 1, seed % 2)
    offsets = points - bounding_centre(points)
    radii = np.linalg.norm(offsets, axis=1)
    touching = offsets[radii > radii.max() * (1 - 1e-4)]
    assert nnls(np.vstack([touching.T, np.ones(len(touching))]), [0, 0, 0, 1])[1] < 1e-6


def test_pose_size_and_clumps_do_not_matter():
    points = cloud(2)
    expected = shape_histogram(points, 20, 6, 0.02)
    assert expected.sum() == pytest.approx(1)
    np.testing.assert_allclose(shape_histogram(TURN.apply(points) * -1e4 + 77, 20, 6, 0.02), expected)
    np.testing.assert_allclose(shape_histogram(np.vstack([points, points[[0] * 900]]), 20, 6, 0.02), expected)


def test_the_outline_of_a_turned_box_is_its_edges():
    sides = np.array([3.0, 2, 1])
    box = trimesh.creation.box(sides)
    box = box.subdivide(np.flatnonzero(box.face_normals[:, 2] > 0.5))
    surface = prepare(Geometry(TURN.apply(box.vertices), box.faces.astype(np.int32)))
    np.testing.assert_allclose(np.abs(principal_axes(surface) @ TURN.as_matrix()), np.eye(3), atol=1e-3)
    inset = np.abs(np.abs(TURN.inv().apply(outline(surface))) - sides / np.linalg.norm(sides))
    assert np.sort(inset, axis=1)[:, 1].max() < 0.02
    assert set(inset.argmax(axis=1)) == {0, 1, 2}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index.create(tmp_path_factory.mktemp("histogram") / "index", "shape-histogram")
    for name, mesh in MESHES.items():
        index.add(mesh, id=name)
    index.add(Sketch3D.from_points(cloud(3)), id="cloud")
    return index


def test_a_turned_wire_frame_finds_its_box(index):
    edges = MESHES["plank"].face_adjacency_edges[MESHES["plank"].face_adjacency_angles > 1]
    sketch = Sketch3D.from_strokes(50 * TURN.apply(ends) for ends in MESHES["plank"].vertices[edges])
    assert index.search(sketch)[0].id == "plank"


def test_a_synthetic_sketch_is_seeded_upright_and_near_its_model():
    ring = (
        MESHES["ring"].copy().apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, [1, 0, 0]))
    )
    first, again, other = (synthetic_sketch(Geometry.from_trimesh(ring), seed).points for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()
    x, y, z = first.T * 1.3
    assert np.percentile(np.abs(np.hypot(np.hypot(x, z) - 1, y) - 0.3), 90) < 0.2


def test_a_sketch_can_be_indexed(index):
    best = index.search(Sketch3D.from_points(TURN.apply(cloud(3))))[0]
    assert (best.id, best.score) == ("cloud", pytest.approx(1))
    assert np.ptp(Image.open(io.BytesIO(index.thumbnail("cloud")))) > 50


def test_a_flat_drawing_is_refused(index):
    with pytest.raises(UsageError, match="takes no flat drawings"):
        index.search(Sketch.from_strokes([[[0, 0], [1, 1]]]))


def test_an_index_keeps_its_recipe(tmp_path):
    index = Index.create(tmp_path / "shells", ShapeHistogram.from_recipe(HistogramRecipe(sectors=1)))
    index.add(line := Sketch3D.from_strokes([[[0, 0, 0], [1, 0, 0]]]), id="line")
    assert Index.open(index.path).search(line)[0].score == 1
    with pytest.raises(UsageError):
        HistogramRecipe(sectors=5)
    with pytest.raises(StoreError):
        ShapeHistogram({"shells": 2.5}, {})


@pytest.mark.slow
def test_outline_to_model_reaches_the_paper(data, tmp_path):
    index = Index.create(tmp_path / "index", "shape-histogram")
    index.add(data / "shrec13-models")
    scores = evaluate(index, data / "shrec13-models", data / "psb/shrec13.cla").scores
    for name, published in {"nn": 0.391, "ft": 0.156, "st": 0.238, "e": 0.121, "dcg": 0.486}.items():
        assert getattr(scores, name) >= published
