import zipfile

import numpy as np
import pytest
from scipy.spatial import KDTree

import sbsr
from bench import scans
from sbsr.errors import MeshError
from sbsr.inputs.air import holds_sketch
from sbsr.inputs.clouds import files
from sbsr.inputs.clouds.reconstruction import reconstruct
from sbsr.inputs.meshes import Geometry, read_geometry, read_models

RNG = np.random.default_rng(0)
AXES = np.array([1, 0.6, 0.4])


def ellipsoid(count):
    directions = RNG.normal(size=(count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * AXES


def radii(points):
    return np.linalg.norm(points / AXES, axis=1)


def box(count):
    points = RNG.uniform(-1, 1, (count, 3))
    points[np.arange(count), RNG.integers(3, size=count)] = RNG.choice([-1, 1], count)
    return points


POINTS = ellipsoid(2500)


def assert_is_the_ellipsoid(geometry):
    assert geometry.reconstructed and np.abs(radii(geometry.vertices) - 1).max() < 0.06
    np.testing.assert_allclose(np.ptp(geometry.vertices, axis=0), 2 * AXES, rtol=0.04)


def test_a_surface_is_closed_and_faces_outwards_through_noise_and_outliers():
    noisy = ellipsoid(8000) + RNG.normal(0, 0.008, (8000, 3))
    outliers = [RNG.uniform(-3, 3, (400, 3)), RNG.normal(2, 0.01, (15, 3)), RNG.normal(900, 0.1, (200, 3))]
    vertices, faces = reconstruct(np.concatenate([noisy, *outliers]) + 1e6)
    a, b, c = (vertices - 1e6)[faces.T]
    assert np.quantile(np.abs(radii(a) - 1), 0.99) < 0.03 and radii(a).max() < 1.25
    assert np.vecdot(a, np.cross(b, c)).sum() / 6 == pytest.approx(4 / 3 * np.pi * AXES.prod(), rel=0.04)


def test_flat_sides_stay_flat_where_the_points_thin_out():
    points = box(16_000)
    vertices, faces = reconstruct(points[RNG.random(len(points)) < 0.3 ** (points[:, 0] + 1)])
    a, b, c = vertices[faces.T]
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    assert areas.sum() / 2 == pytest.approx(24, rel=0.1)
    assert areas[np.abs(normals).max(axis=1) > 0.99 * areas].sum() > 0.8 * areas.sum()


def test_an_open_sheet_keeps_its_window_and_a_rod_its_length():
    sheet = RNG.uniform(-1, 1, (5000, 3)) * (1, 1, 0)
    sheet = sheet[np.linalg.norm(sheet, axis=1) > 0.25]
    rod = np.linspace((0.7, 0, 0), (0.7, 0, 1), 80) + RNG.normal(0, 0.005, (80, 3))
    vertices, faces = reconstruct(np.concatenate([sheet, rod]))
    assert np.linalg.norm(vertices[faces].mean(axis=1), axis=1).min() > 0.2
    assert KDTree(vertices).query(np.concatenate([sheet, rod]))[0].max() < 0.07


@pytest.mark.parametrize("name", ["a.ply", "text.ply", "a.obj", "a.off", "a.xyz", "a.csv", "a.pts"])
def test_every_format_gives_a_surface(tmp_path, name):
    unmeasured = np.array([[np.nan] * 3, [0, 0, 0]])
    path = scans.write(tmp_path / name, np.insert(POINTS, 9, unmeasured, axis=0), binary=name == "a.ply")
    assert not holds_sketch(path)
    ((member, geometry),) = read_models(path)
    assert member is None
    assert_is_the_ellipsoid(geometry)


def test_a_spreadsheets_table_a_zip_and_load_mesh(tmp_path):
    rows = "".join(f"{n};{z:.4f};{x:.4f};{y:.4f}\r\n" for n, (x, y, z) in enumerate(POINTS))
    (tmp_path / "a.csv").write_text(f"Scan 2;;;\r\nid;Z;X;Y\r\n{rows.replace('.', ',')};;;\r\nEnd", "utf-16")
    assert not holds_sketch(tmp_path / "a.csv")
    np.testing.assert_allclose(sbsr.load_mesh(tmp_path / "a.csv").extents, 2 * AXES, rtol=0.04)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(scans.write(tmp_path / "a.ply", POINTS), "scan.ply")
    assert_is_the_ellipsoid(read_geometry(tmp_path / "a.zip", "scan.ply"))


@pytest.mark.parametrize("name", ["a.ply", "a.splat"])
def test_nearly_transparent_splats_are_left_out(tmp_path, name):
    rows = np.concatenate([np.insert(POINTS, 3, 0.8, axis=1), np.insert(2 * POINTS, 3, 0.05, axis=1)])
    assert_is_the_ellipsoid(read_geometry(scans.write(tmp_path / name, rows)))


def test_a_large_cloud_is_sampled_evenly_as_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SAMPLED_POINTS", 3000)
    monkeypatch.setattr(files.formats, "BATCH_BYTES", 30_000)
    points = ellipsoid(40_000)
    assert_is_the_ellipsoid(read_geometry(scans.write(tmp_path / "a.ply", points[points[:, 0].argsort()])))


def test_strokes_and_sparse_points_stay_sketches_but_a_raster_does_not(tmp_path):
    angles = np.linspace(0, 16 * np.pi, 6000)
    helix = np.column_stack([np.cos(angles), angles / 25, np.sin(angles)])
    x, y = np.mgrid[-1:1:60j, -1:1:200j].reshape(2, -1)
    clouds = {
        "helix": (helix, True),
        "shaky": (helix + RNG.normal(0, 0.008, helix.shape), True),
        "shuffled": (RNG.permutation(helix), True),
        "sparse": (POINTS[:1500], True),
        "raster": (np.column_stack([x, y, x * y / 2]), False),
    }
    for name, (points, is_sketch) in clouds.items():
        assert holds_sketch(scans.write(tmp_path / f"{name}.xyz", points)) is is_sketch, name
    with pytest.raises(MeshError, match="cover no surface"):
        read_geometry(tmp_path / "helix.xyz")


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("a.ply", lambda data: data[:-50], "cut short"),
        ("a.ply", lambda data: data[:-9000] + bytes(9000), "only zeros after 2,050"),
        ("a.splat", lambda data: data[:-5], "cut short"),
        ("a.splat", lambda data: data[:32] * 3000, "too few distinct|cover no surface"),
        ("a.ply", lambda data: data.replace(b"float x", b"uint packed_position"), "compressed splats"),
        ("a.pts", lambda data: data + b"1 two 3\n", "line 2502 has 'two'"),
    ],
)
def test_bad_scans_are_explained(tmp_path, name, spoil, cause):
    path = scans.write(tmp_path / name, POINTS if name == "a.pts" else np.insert(POINTS, 3, 0.9, axis=1))
    path.write_bytes(spoil(path.read_bytes()))
    assert not holds_sketch(path)
    with pytest.raises(MeshError, match=f"{name}: .*({cause})"):
        read_geometry(path)


@pytest.mark.parametrize("form", ["%.6f", "%g"])
def test_an_obj_cut_inside_a_line_or_its_normals_is_no_cloud(tmp_path, form):
    vertices = "".join(f"v {form} {form} {form}\n" % tuple(point) for point in POINTS[:60])
    whole, path = "o lid\n" + vertices + vertices.replace("v", "vn") + "s off\n", tmp_path / "a.obj"
    for length in np.random.default_rng(0).integers(100, len(whole) - 30, 120):
        path.write_text(whole[:length])
        # After a whole vertex, nothing tells it from a cloud.
        if not (length <= len(vertices) + 6 and "\n" in whole[length - 1 : length + 1]):
            assert not holds_sketch(path), whole[:length][-40:]
            with pytest.raises(MeshError):
                read_geometry(path)
    path.write_text(whole)
    assert not holds_sketch(path)
    path.write_text(whole.removesuffix("s off\n"))
    assert holds_sketch(path)


def test_a_scan_and_its_mesh_find_each_other(tmp_path):
    import trimesh

    index = sbsr.Index.create(tmp_path / "index")
    (tmp_path / "models").mkdir()
    meshes = {
        name: trimesh.creation.box(sides) for name, sides in {"brick": (3, 2, 1), "cube": (2, 2, 2)}.items()
    }
    for name, mesh in meshes.items():
        mesh.export(tmp_path / f"models/{name}.stl")
        points = scans.sampled(Geometry.from_trimesh(mesh), 3000, 0.002, RNG)
        scans.write(tmp_path / f"models/{name}.csv", points @ scans.Z_UP)
    assert index.add(sorted((tmp_path / "models").iterdir())).added == 4
    assert index.search(meshes["brick"], ids=["brick.csv", "cube.csv"])[0].id == "brick.csv"
    assert index.search(tmp_path / "models/brick.csv", ids=["brick.stl", "cube.stl"])[0].id == "brick.stl"
    assert index["brick.csv"].size == pytest.approx((1, 1 / 3, 2 / 3), abs=0.03)
