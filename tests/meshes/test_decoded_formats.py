"""The formats that the extras decode."""

import gzip
import sys
from pathlib import Path

import numpy as np
import pytest

from sbsr.errors import MeshError
from sbsr.inputs.meshes import SkippedError, read_bytes, read_models
from tests.meshes import scene_samples as samples
from tests.meshes.samples import BOX, FACES, as_bytes, extent, is_box, zipped
from tests.meshes.scene_samples import BOXES, USD_BOX, VRML_BOX, X3D_BOX, amf, amf_volume, usda, vrml, x3d

for module in ("assimp_py", "cascadio", "pxr", "pymeshlab"):
    pytest.importorskip(module)


def bounds(geometry):
    return np.round([geometry.vertices.min(0), geometry.vertices.max(0)], 4).tolist()


@pytest.mark.parametrize("name", BOXES)
def test_box(read, name):
    content = as_bytes(BOXES[name][0])
    assert is_box(read(name.upper(), content))
    assert is_box(read("packed.zip", zipped({name: content}), name))
    assert is_box(read_bytes(content))


@pytest.mark.parametrize("name", BOXES)
def test_no_cut_gives_part_of_a_model(write, name):
    content = as_bytes(BOXES[name][0])
    for size in np.linspace(20, len(content) - 1, 12, dtype=int):
        for data in (content[:size], content[:size].ljust(len(content), b"\0")):
            ((_, model),) = read_models(write(name, data))
            assert isinstance(model, MeshError) or is_box(model), size


@pytest.mark.parametrize("name", BOXES)
def test_without_the_extra_it_is_skipped(write, monkeypatch, name):
    content, modules = BOXES[name]
    extra = {"pxr": "usd", "pymeshlab": "vrml", "assimp_py": "cad"}[modules[0]]
    monkeypatch.delitem(sys.modules, "sbsr.inputs.meshes.formats.usd", raising=False)
    for module in [*modules, *(loaded for loaded in sys.modules if loaded.partition(".")[0] in modules)]:
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setitem(sys.modules, "pxr.Gf", None)
    ((_, error),) = read_models(write(name, content))
    assert isinstance(error, SkippedError) and f".[{extra}]" in error.cure


def test_fbx_keeps_its_unit_and_is_turned_y_up(read):
    geometry = read("box.fbx", samples.fbx(unit=2.54, up=2, name="UCX_Box", moved=(1, 0, 0)))
    assert bounds(geometry) == [[1, 0, -2], [2.5, 3, 0]]
    assert (geometry.millimetres, geometry.up, geometry.parts) == (25.4, (0, 1, 0), (("UCX_Box", 0, 12),))


def test_fbx_with_only_a_skeleton_is_skipped(write):
    content = samples.fbx().replace("Vertices", "Keys")
    ((_, error),) = read_models(write("walk.fbx", content))
    assert isinstance(error, SkippedError)


def test_iges(read, refused):
    geometry = read("sheet.igs", samples.iges("1,4HINCH"))
    assert sorted(extent(geometry) * geometry.millimetres) == pytest.approx([0, 50.8, 76.2])
    assert extent(read_bytes(samples.iges().encode())) == pytest.approx([3, 2, 0])
    refused("cut.iges", samples.iges()[:-100], "cut short")


def test_amf_constellations_units_and_modifiers(read):
    modifier = amf_volume(FACES + 8, '<metadata type="slic3r.volume_type">ParameterModifier</metadata>')
    placed = '<instance objectid="0"><deltax>10</deltax><rx>90</rx><rz>90</rz><scalez>2</scalez></instance>'
    rest = f'<constellation id="1">{placed}</constellation>'
    content = amf(np.vstack([BOX, BOX * 9]), modifier + amf_volume(FACES), rest, "inch")
    geometry = read("plate.zip.amf", zipped({"plate.amf": content}))
    assert bounds(geometry) == [[10, 0, 0], [16, 1.5, 2]] and geometry.millimetres == 25.4


@pytest.mark.parametrize("group", ["Collision", "Anchor", "Billboard", "StaticGroup", "CADAssembly"])
def test_x3d_groups_of_every_kind_keep_their_children(read, group):
    assert is_box(read("box.x3d", x3d(f"<{group}>{X3D_BOX}</{group}>")))


def test_x3d_shows_what_a_viewer_would(read):
    large = '<Shape><Box size="99 99 99"/></Shape>'
    nodes = f"""<Transform DEF="Lid" rotation="0 0 1 1.5707963"><Group DEF="g">{X3D_BOX}</Group></Transform>
        <Switch whichChoice="1">{large}<Transform translation="5 0 0"><Group USE="g"/></Transform></Switch>
        <Switch>{large}</Switch><LOD><Shape><Box size="1 1 1"/></Shape>{large}</LOD>
        <Collision>{large.replace("<Shape", '<Shape containerField="proxy"')}</Collision>"""
    geometry = read("scene.x3d", x3d(nodes, '<unit category="length" conversionFactor="0.001"/>'))
    assert bounds(geometry) == [[-2, -0.5, -0.5], [6.5, 2, 3]] and geometry.millimetres == 1
    assert [name for name, *_ in geometry.parts] == ["Lid/g", "g"]


def test_vrml_scene(read, refused):
    nodes = f"""DEF Lid Transform {{ scale 2 1 1 children DEF Part {VRML_BOX} }}  # A comment.
        Switch {{ whichChoice 0 choice [ Transform {{ translation 0 9 0 children USE Part }} USE Lid ] }}
        Shape {{ geometry Cylinder {{ radius 1 height 2 top FALSE }} }}"""
    geometry = read("scene.wrl", gzip.compress(vrml(nodes).encode()))
    assert np.round(bounds(geometry), 1).tolist() == [[-1, -1, -1], [3, 11, 3]]
    for nodes in ("Collision { children [ @ ] }", "PROTO Leg [] { Group { children [ @ ] } } Leg { }"):
        assert is_box(read("box.wrl", vrml(nodes.replace("@", VRML_BOX))))
    assert is_box(read("box.wrl", vrml("DEF a-b.c Shape { geometry Box { size 1.5 2 3 } }")))
    folder = Path.cwd()
    refused("broken.wrl", vrml("Shape { 1 2 ]] }"), "line 2")
    assert Path.cwd() == folder
    refused("cut.wrl", vrml(VRML_BOX * 2)[:-40], "cut short")


def test_other_files_are_never_opened(write, refused):
    other = write("other.x3d", x3d())
    refused("a.x3d", x3d(f"<Inline url='\"{other}\"'/>{X3D_BOX}"), "other files")
    refused("a.wrl", vrml(f'Inline {{ url "{other}" }} {VRML_BOX}'), "other files")
    other = write("other.usda", usda())
    refused("a.usda", usda(f'def "A" (references = @{other}@</Box>) {{}}'), "other files")
    refused("a.usdz", zipped({"a.usda": usda(settings=f"subLayers = [@{other}@]")}), "other files")
    refused("a.3ds", x3d(), "not a 3DS")


def test_what_would_lose_a_part_is_refused(refused):
    refused("a.x3d", x3d(f'<ProtoInstance name="Leg"/>{X3D_BOX}'), "ProtoInstance")
    refused("a.x3d", x3d(f"<Shape><NurbsPatchSurface/></Shape>{X3D_BOX}"), "NurbsPatchSurface")
    refused("a.wrl", vrml(f"Shape {{ geometry Cone {{}} }} {VRML_BOX}"), "Cone")
    refused("a.wrl", "#VRML V1.0 ascii\nSeparator {}", "VRML 1")
    refused("a.usda", usda(f'def "A" (references = </Gone>) {{}}\n{USD_BOX}'), "does not have")


def test_doubling_is_refused_unexpanded(refused):
    groups = "".join(
        f'<Group DEF="g{i + 1}"><Group USE="g{i}"/><Group USE="g{i}"/></Group>' for i in range(40)
    )
    refused("tree.x3d", x3d(f'<Group DEF="g0">{X3D_BOX}</Group>{groups}'), "limit of 1,000,000")
    groups = "".join(f"DEF g{i + 1} Group {{ children [ USE g{i} USE g{i} ] }}" for i in range(40))
    refused("tree.wrl", vrml(f"DEF g0 {VRML_BOX} {groups}"), "limit of 1,000,000")


def test_usd_scene(read):
    def placed(name, head, x, body=""):
        move = (
            f'double3 xformOp:translate = ({x}, 0, 0)\nuniform token[] xformOpOrder = ["xformOp:translate"]'
        )
        return f'def Xform "{name}" ({head}) {{\n{move}\n{body}\n}}\n'

    prims = placed("A", "references = @parts/kit.usda@</Kit>\ninstanceable = true", 10)
    prims += placed("Hidden", "", 99, f'token visibility = "invisible"\n{USD_BOX}')
    prims += placed("Proxy", "", 99, f'uniform token purpose = "proxy"\n{USD_BOX}')
    prims += 'def Cylinder "Rod" {\n uniform token axis = "Y"\n double height = 8\n}\n'
    prims += f"""def PointInstancer "Many" {{\n int[] protoIndices = [0, 0]\n rel prototypes = [</Many/Box>]
        point3f[] positions = [(0, 0, 0), (0, 0, 20)]\n {USD_BOX}\n}}"""
    files = {"a.usda": usda(prims, 'upAxis = "Z"\nmetersPerUnit = 0.001')}
    geometry = read("a.usdz", zipped(files | {"parts/kit.usda": usda(f'def Xform "Kit" {{\n{USD_BOX}\n}}')}))
    assert bounds(geometry) == [[-1, -4, -1], [11.5, 4, 23]]
    assert (geometry.millimetres, geometry.up) == (1, (0, 0, 1))
    assert [name for name, *_ in geometry.parts] == ["A/Box", "Rod", "Many/Box"]
