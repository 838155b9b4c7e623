"""Curvature and line styles, on shapes whose answers are known."""

import sys

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from sbsr import DependencyError, UsageError, View
from sbsr.inputs.meshes import Geometry
from sbsr.render.curvature import curvature
from sbsr.render.depth import depth_maps
from sbsr.render.drawings import draw_lines
from sbsr.render.lines import lift
from sbsr.render.styles import STYLES, styled_drawings
from sbsr.render.suggestive import suggestive_ink, suggestive_segments
from sbsr.render.surface import prepare
from sbsr.render.views import orbit, unit

RING, TUBE = 0.7, 0.3
TORUS = trimesh.creation.torus(RING, TUBE, 120, 60)  # About Z, and just filling the unit sphere.
BOX = trimesh.creation.box((1, 2, 3))
OBLIQUE = orbit(0, 55)


def surface(mesh):
    return prepare(Geometry(np.array(mesh.vertices), np.array(mesh.faces, np.int32)))


def drawing(mesh, camera, style):
    return next(styled_drawings(surface(mesh), camera[None], style))


def strays(first, second):
    """How far each point of one drawing is from the other drawing."""
    return KDTree(second[:, :2]).query(first[:, :2])[0]


def ripple(waves):
    """z = 0.08 sin(waves pi x), over a square from -1 to 1."""
    x, y = np.meshgrid(np.linspace(-1, 1, 160), np.linspace(-1, 1, 21), indexing="ij")
    points = np.stack([x, y, 0.08 * np.sin(waves * np.pi * x)], axis=-1).reshape(-1, 3)
    a = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    return trimesh.Trimesh(points, np.r_[np.c_[a, a + 21, a + 22], np.c_[a, a + 22, a + 1]], process=False)


def torus_frames(points):
    """The normal, the two principal directions and their curvatures."""
    outward = unit(points * (1, 1, 0))
    normal = unit(points - RING * outward)
    around = np.cross((0, 0, 1), outward)
    cos = np.vecdot(normal, outward)
    return normal, around, np.cross(normal, around), cos / (RING + TUBE * cos), 1 / TUBE


def test_a_torus_has_its_principal_curvatures():
    prepared = surface(TORUS)
    normals, tensors, faces = curvature(prepared)
    normal, around, across, first, second = torus_frames(prepared.vertices.astype(float))
    sides = np.vecdot(normals, normal)
    assert len(faces) == len(TORUS.faces) and np.abs(sides).min() > 0.999
    for direction, expected in ((around, first), (across, second)):
        assert sides * np.einsum("vij,vi,vj->v", tensors, direction, direction) == pytest.approx(
            expected, abs=0.06
        )


def test_a_torus_has_suggestive_contours_where_its_radial_curvature_is_zero():
    prepared = surface(TORUS)
    points = suggestive_segments(prepared, curvature(prepared), OBLIQUE[2]).reshape(-1, 3)
    _, around, across, first, second = torus_frames(points)
    a, b = (around @ OBLIQUE[2]) ** 2, (across @ OBLIQUE[2]) ** 2
    assert len(points) > 40 and np.abs((first * a + second * b) / (a + b)).max() < 0.1


@pytest.mark.parametrize("side", [1, -1])
def test_of_a_ripples_inflections_only_those_that_slope_away_are_drawn(side):
    prepared = surface(ripple(3))
    points = suggestive_segments(prepared, curvature(prepared), unit([side, 0, 1.2])).reshape(-1, 3)
    x = points[:, 0] / prepared.vertices[:, 0].max()
    halves = 3 * x[np.abs(x) < 0.9]  # Inflections are at whole numbers, and the even ones slope up along x.
    assert np.abs(halves - halves.round()).max() < 0.02
    assert set(halves.round()) == ({-2, 0, 2} if side > 0 else {-1, 1})


@pytest.mark.parametrize("mesh", [trimesh.creation.icosphere(3), BOX, trimesh.creation.cylinder(1, 3)])
def test_convex_shapes_have_no_suggestive_contours(mesh):
    camera = orbit(35, 25)
    assert np.array_equal(drawing(mesh, camera, "suggestive"), drawing(mesh, camera, "contours"))


def test_winding_does_not_change_suggestive_contours():
    faces = np.array(TORUS.faces)
    turned = np.random.default_rng(0).random(len(faces)) < 0.5
    faces[turned] = faces[turned, ::-1]
    mixed = drawing(trimesh.Trimesh(TORUS.vertices, faces, process=False), OBLIQUE, "suggestive")
    clean = drawing(TORUS, OBLIQUE, "suggestive")
    assert strays(clean, drawing(TORUS, OBLIQUE, "contours")).max() > 8
    assert max(strays(mixed, clean).max(), strays(clean, mixed).max()) < 0.01


def test_suggestive_contours_land_on_their_pixels_unless_hidden():
    prepared = surface(TORUS)
    bends, (view,) = curvature(prepared), depth_maps(prepared, OBLIQUE[None])
    ink = suggestive_ink(prepared, bends, view, OBLIQUE)
    seen = lift(ink, view, OBLIQUE) @ OBLIQUE[:2].T
    ends = suggestive_segments(prepared, bends, OBLIQUE[2]) @ OBLIQUE[:2].T
    dense = np.linspace(ends[:, 0], ends[:, 1], 30).reshape(-1, 2)
    assert KDTree(dense).query(seen)[0].max() * view.scale < 0.15
    screened = view._replace(depth=np.minimum(view.depth, 0.05))
    assert len(ink) > 20 and not len(suggestive_ink(prepared, bends, screened, OBLIQUE))


def test_silhouettes_leave_out_a_part_in_front_and_canny_finds_it():
    both = trimesh.creation.box((4, 4, 1)) + trimesh.creation.box((1, 1, 1)).apply_translation((0, 0, 2))
    silhouettes, contours, canny = (
        drawing(both, orbit(0, 0), name) for name in ("silhouettes", "contours", "canny")
    )
    assert np.abs(silhouettes[:, :2] - 119.5).max(axis=1).min() > 110
    assert np.count_nonzero(strays(contours, silhouettes) > 50) == pytest.approx(226, abs=8)
    assert max(strays(canny, contours).max(), strays(contours, canny).max()) < 2


@pytest.mark.parametrize("style", STYLES)
def test_a_ball_is_drawn_as_a_circle_in_every_style(style, tmp_path):
    trimesh.creation.icosphere(3).export(tmp_path / "ball.stl")
    for picture in draw_lines(tmp_path / "ball.stl", [(10, 20), View((0, 0, 1), (1, 0, 0))], style, 100):
        radii = np.linalg.norm(np.argwhere(np.asarray(picture) < 128) - 49.5, axis=1)
        assert picture.size == (100, 100) and len(radii) > 250 and 44 < radii.min() < radii.max() < 48


def test_a_picture_is_upright():
    cone = trimesh.creation.cone(1, 2)
    rows = np.asarray(draw_lines(cone, [View((1, 0, 0), (0, 0, 1))], size=64)[0]) < 128
    assert rows[-8:].sum() > 3 * rows[:8].sum() > 0


@pytest.mark.parametrize(
    "options",
    [
        {"style": "pencil"},
        {"size": 5},
        {"size": 100.0},
        {"views": (30, 20)},
        {"views": [(np.nan, 0)]},
        {"views": [View((0, 1, 0), (0, 1, 0))]},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(UsageError):
        draw_lines(BOX, **options)


def test_canny_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(DependencyError, match=r"\[research\]"):
        draw_lines(BOX, style="canny")
