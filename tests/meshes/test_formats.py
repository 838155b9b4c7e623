import json
import struct
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sbsr.errors import MeshError
from sbsr.inputs.meshes import read_geometry, read_models, text
from tests.meshes import samples
from tests.meshes.samples import BOX, FACES, TEXT_WRITERS, WRITERS, as_bytes, extent, is_box, rows, volume


@pytest.mark.parametrize("name", WRITERS)
def test_box(read, name):
    assert is_box(read(name.upper(), WRITERS[name]()))
    assert is_box(read("packed.zip", samples.zipped({name: WRITERS[name]()}), name))


@pytest.mark.parametrize("name", TEXT_WRITERS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n\t").replace(" ", "\t "),
        lambda text: text.rstrip(),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("1.5", "+1.5E+000"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\n# Büchse\n", 1).encode("latin-1"),
    ],
)
def test_text_as_people_save_it(read, name, save):
    assert is_box(read(name, save(TEXT_WRITERS[name]())))


@pytest.mark.parametrize("name", TEXT_WRITERS)
@pytest.mark.parametrize("size", [1, 7, 50])
def test_block_boundaries_do_not_matter(read, monkeypatch, name, size):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", size)
    monkeypatch.setattr(text, "_BATCH_LINES", size)
    assert is_box(read(name, TEXT_WRITERS[name]()))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_one_bad_coordinate_is_refused(refused, name, value):
    vertices = BOX.copy()
    vertices[3, 1] = value
    refused(name, WRITERS[name](vertices), "NaN")


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "box.obj"])
def test_no_cut_gives_part_of_a_model(write, name):
    content = as_bytes(WRITERS[name]())
    for size in [*range(0, len(content), 13), *range(len(content) - 20, len(content))]:
        ((_, model),) = read_models(write(name, content[:size]))
        assert isinstance(model, MeshError) or is_box(model), size


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", WRITERS)
def test_damage_gives_a_model_or_an_error(write, name):
    random = np.random.default_rng(0)
    for _ in range(60):
        content = np.frombuffer(as_bytes(WRITERS[name]()), np.uint8).copy()
        content[random.integers(len(content), size=2)] = random.choice(list(b"09- \n\xff"), 2)
        path = write(name, content.tobytes())
        for _, model in read_models(path):
            if isinstance(model, MeshError):
                assert str(model).startswith(str(path)) and "\n" not in str(model)
            else:
                assert np.isfinite(model.vertices[model.faces]).all()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("points.obj", rows(BOX, "v ")),
        ("lines.obj", rows(BOX, "v ") + "l 1 2 3\n"),
        ("points.off", samples.off(polygons=[])),
        ("lines.off", samples.off(polygons=[[0, 1], [1, 2]])),
        ("points.ply", samples.ply(polygons=[])),
        ("points-ascii.ply", samples.ascii_ply(polygons=[])),
        ("nothing.stl", "solid a\nendsolid a\n"),
        ("lines.gltf", samples.gltf(meshes=[{"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]}])),
    ],
    ids=lambda value: str(value)[:16],
)
def test_points_and_lines_have_no_faces(refused, name, content):
    refused(name, content, "has no faces")


@pytest.mark.parametrize("writer", [samples.obj, samples.off, samples.ply, samples.ascii_ply])
@pytest.mark.parametrize("corner", [8, -1])
def test_index_out_of_range(refused, writer, corner):
    refused(f"bad.{writer.__name__[-3:]}", writer(polygons=[[0, 1, 2], [0, 1, corner]]), "outside the 8")


def test_header_that_counts_too_few_faces(refused):
    refused("few.off", samples.off().replace("8 8 0", "8 5 0"), "header counts")
    refused("few.ply", samples.ply().replace(b"face 8", b"face 5"), "header counts")
    refused("few.ply", samples.ascii_ply().replace("face 8", "face 5"), "header counts")


def test_what_is_not_a_mesh(refused, tmp_path):
    refused("empty.stl", "", "is empty")
    refused("notes.txt", "hello", "not a mesh file")
    refused("page.stl", "<html>" * 100, "not an STL")
    refused("page.fbx", samples.obj(), "not an FBX")
    refused("big.glb", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull")
    with pytest.raises(MeshError, match=r"No such file|cannot find"):
        read_geometry(tmp_path / "missing.stl")


@pytest.mark.parametrize(
    "content",
    [
        samples.stl(header=b"solid box\nfacet normal\nouter loop"),
        samples.stl(header=b"solid box") + b"\n",
        samples.stl() + bytes(100),
        samples.stl() + b"exported by a program that signs its work".ljust(50),
        samples.stl(count=0),
        samples.stl(count=5),
        samples.ascii_stl().upper(),
    ],
    ids=["text header", "newline", "padding", "note", "no count", "low count", "capitals"],
)
def test_stl_quirks(read, content):
    assert is_box(read("box.stl", content))


def test_stl_with_an_unwritten_end(refused):
    refused("partial.stl", samples.stl(np.concatenate([BOX[FACES], np.zeros((200, 3, 3))])), "zeros")


RING_ANGLES = np.linspace(0, 6, 60)
RING = np.column_stack([np.cos(RING_ANGLES), np.sin(RING_ANGLES), np.arange(60) % 2])
BAND = np.arange(58)[:, None] + [0, 1, 2]


def glb_of(vertices, faces, indices_first=False):
    tree, data = json.loads(samples.gltf(vertices, faces, uri="")), samples.gltf_buffer(vertices, faces)
    if indices_first:
        tree["accessors"][0]["byteOffset"], tree["accessors"][1]["byteOffset"] = 4 * faces.size, 0
        data = data[12 * len(vertices) :] + data[: 12 * len(vertices)]
    text = json.dumps(tree).encode()
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN") + data


def strips_ply():
    header = samples.ply_header("binary_little_endian", RING, [0]).replace(
        "element face", "element tristrips"
    )
    points = b"".join(struct.pack("<B3f", 1, *point) for point in RING)
    return header.encode() + points + struct.pack("<BB60iB", 0, 60, *range(60), 9)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ply", samples.ply(RING, BAND.tolist())),
        ("strips.ply", strips_ply()),
        ("a.stl", samples.stl(RING[BAND])),
        ("a.glb", glb_of(RING, BAND)),
        ("b.glb", glb_of(RING, BAND, indices_first=True)),
    ],
    ids=lambda value: str(value)[:10],
)
def test_download_that_left_a_tail_of_zeros(read, refused, name, content):
    assert len(read(name, content + bytes(100)).faces) == 58
    for zeros in range(200, 240 if "strips" in name else len(content) // 2, 37):
        refused(name, content[:-zeros] + bytes(zeros), "zeros")


@pytest.mark.parametrize("size", [9, 1000])
def test_obj_relative_indices_and_continued_lines(read, monkeypatch, size):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", size)
    face = "f -3/1/1 -2//1 \\\n -1/2 # back\n"
    assert is_box(read("box.obj", "".join("# C:\\\n" + rows(corners, "v ") + face for corners in BOX[FACES])))


def test_ply_header_lines(read, refused):
    assert is_box(read("box.ply", samples.ascii_ply().replace("uchar flag", "uchar scan angle")))
    refused("box.ply", samples.ascii_ply().replace("uchar flag", "bit flag"), "'property bit flag'")


def test_ply_triangle_strips(read):
    header = samples.ply_header("ascii", BOX, [0]).replace("element face", "element tristrips")
    strips = "0 14 0 1 2 3 6 7 4 5 -1 2 6 0 4 1\n"
    geometry = read("strips.ply", header + rows(BOX, "0 ") + strips)
    normals = np.cross(*np.diff(geometry.vertices[geometry.faces], axis=1).transpose(1, 0, 2))
    outward = geometry.vertices[geometry.faces].mean(1) - BOX.mean(0)
    assert len(geometry.faces) == 9 and ((normals * outward).sum(1) > 0).all()


@pytest.mark.parametrize("corners", [4, 5, 12])
def test_concave_polygons_keep_their_area_and_side(read, corners):
    random = np.random.default_rng(corners)
    for _ in range(20):
        angles = (
            np.linspace(0, 2 * np.pi, corners, endpoint=False)
            + random.uniform(-0.7, 0.7, corners) * 4 / corners
        )
        ring = random.uniform(0.1, 1, (corners, 1)) * np.column_stack(
            [np.cos(angles), np.sin(angles), 0 * angles]
        )
        area = np.cross(ring, np.roll(ring, -1, axis=0))[:, 2].sum() / 2
        turn = Rotation.from_rotvec(random.normal(size=3))
        geometry = read("star.obj", samples.obj(turn.apply(ring), [range(corners)]))
        a, b, c = geometry.vertices[geometry.faces.T]
        areas = np.cross(b - a, c - a) @ turn.apply([0, 0, 1]) / 2
        assert areas.min() >= 0 and areas.sum() == pytest.approx(area)


def test_gltf_transforms_compose_and_mirrors_stay_outside_out(read):
    turn = Rotation.from_rotvec([0.3, -1.1, 0.6])
    shift = np.eye(4)
    shift[:3, 3] = 5, 6, 7
    nodes = [
        {"children": [1], "rotation": turn.as_quat().tolist(), "scale": [-1, 2, 3], "translation": [1, 0, 0]},
        {"mesh": 0, "matrix": shift.T.ravel().tolist()},
        {"mesh": 0},  # In no scene.
    ]
    geometry = read("scene.gltf", samples.gltf(nodes=nodes))
    assert geometry.vertices == pytest.approx(turn.apply((BOX + shift[:3, 3]) * [-1, 2, 3]) + np.eye(3)[0])
    assert volume(geometry) == pytest.approx(9 * 6)


def test_gltf_with_float_indices_and_a_legacy_name(read):
    content = samples.gltf(nodes=[{"mesh": 0.0, "name": "@"}]).encode().replace(b"@", b"\xfc")
    assert is_box(read("box.gltf", content))


def test_gltf_extensions(read, refused):
    assert is_box(
        read("shiny.gltf", samples.gltf(extensionsRequired=["KHR_materials_unlit", "EXT_texture_webp"]))
    )
    refused("odd.gltf", samples.gltf(extensionsRequired=["ACME_voxels"]), "ACME_voxels")
    refused("old.gltf", samples.gltf(asset={"version": "1.0"}), "version 2")
    refused("loop.gltf", samples.gltf(nodes=[{"mesh": 0, "children": [0]}]), "contain themselves")


def test_3mf_leaves_out_what_a_slicer_does_not_print(read):
    both = samples.mesh_object(1, np.vstack([BOX, BOX * 9]), np.vstack([FACES, FACES + 8]))
    prusa = """<config><object id="1"><volume firstid="12" lastid="23"><slic3rpe:text/>
        <metadata key="volume_type" value="SupportBlocker"/></volume></object></config>"""
    assert is_box(read("prusa.3mf", samples.threemf(both, files={"Metadata/Slic3r_PE_model.config": prusa})))

    objects = samples.mesh_object(2) + samples.mesh_object(3, BOX * 9)
    objects += (
        '<object id="1"><components><component objectid="2"/><component objectid="3"/></components></object>'
    )
    bambu = '<config><object id="1"><part id="3" subtype="modifier_part"/></object></config>'
    assert is_box(
        read("bambu.3mf", samples.threemf(objects, files={"Metadata/model_settings.config": bambu}))
    )


def test_3mf_leaves_out_prusaslicer_3_modifiers(read):
    def holder(number, *held):
        components = "".join(f'<component objectid="{other}"/>' for other in held)
        return f'<object id="{number}"><components>{components}</components></object>'

    # Two volumes may share a mesh, so it is the volume that is left out.
    objects = samples.mesh_object(2) + samples.mesh_object(3, BOX * 9)
    objects += holder(4, 2) + holder(5, 2) + holder(6, 3) + holder(1, 4, 5, 6)
    volumes = [{"id": 4}, {"id": 5, "type": "SupportBlocker"}, {"id": 6, "type": "ParameterModifier"}]
    project = {"Metadata/PrusaSlicer3_project.json": json.dumps({"objects": [{"id": 1, "volumes": volumes}]})}
    assert is_box(read("prusa.3mf", samples.threemf(objects, files=project)))


def test_3mf_refusals(refused):
    box = samples.mesh_object(1)
    lattice = 'requiredextensions="b" xmlns:b="urn:beamlattice"'
    refused("beams.3mf", samples.threemf(box, attributes=lattice), "beamlattice")
    refused("entity.3mf", samples.threemf(box, prolog='<!DOCTYPE model [<!ENTITY a "b">]>'), "DOCTYPE")
    refused(
        "lost.3mf", samples.threemf(box, '<item objectid="1" p:path="/3D/b.model"/>'), "not in the archive"
    )
    refused("lost.3mf", samples.threemf(box, '<item objectid="2"/>'), "object 2")


def test_dae_ignores_broken_materials_but_not_broken_geometry(read, refused):
    binding = '<technique_common><instance_material symbol="m" target="#gone"/></technique_common>'
    node = f'<instance_geometry url="#g"><bind_material>{binding}</bind_material></instance_geometry>'
    assert is_box(read("box.dae", samples.dae(node=node)))
    refused("box.dae", samples.dae(node=node + '<instance_geometry url="#gone"/>'), "gone")


def test_dae_skin_is_read_in_its_bind_pose(read):
    skin = f'<skin source="#g"><bind_shape_matrix>{rows(np.diag([2, 1, 1, 1]))}</bind_shape_matrix></skin>'
    libraries = f'<library_controllers><controller id="c">{skin}</controller></library_controllers>'
    geometry = read("rigged.dae", samples.dae(node='<instance_controller url="#c"/>', libraries=libraries))
    assert extent(geometry) == pytest.approx([3, 2, 3])


def test_reading_imports_nothing_heavy(write):
    paths = [str(write(name, writer())) for name, writer in WRITERS.items()]
    program = (
        "import sys; from sbsr.inputs.meshes import read_geometry; [*map(read_geometry, sys.argv[1:])];"
        "sys.exit(' '.join({'trimesh', 'scipy', 'numba'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", program, *paths], check=True)
