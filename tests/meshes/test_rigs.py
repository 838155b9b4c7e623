"""Skins, morphs and hidden nodes."""

import base64
import gc
import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sbsr.inputs.meshes.skins import skinned
from tests.meshes import samples, scene_samples
from tests.meshes.samples import BOX, FACES, extent, is_box, rows
from tests.meshes.scene_samples import fbx_node, listed

TOP = BOX[:, 2] > 0


def shift(x=0, y=0, z=0):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def gltf_with(arrays, vertices=BOX, **changes):
    """The box's file with more accessors, numbered from 2."""
    tree = json.loads(samples.gltf(vertices, **changes))
    for values in arrays:
        uri = f"data:;base64,{base64.b64encode(values.tobytes()).decode()}"
        kind = {"f": 5126, "B": 5121, "h": 5122}[values.dtype.char]
        tree["accessors"].append(
            {"bufferView": len(tree["buffers"]), "componentType": kind, "count": len(values)}
            | {"type": {3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]], "normalized": values.max() == 255}
        )
        tree["bufferViews"].append({"buffer": len(tree["buffers"]), "byteLength": values.nbytes})
        tree["buffers"].append({"uri": uri, "byteLength": values.nbytes})
    return json.dumps(tree, default=bool)


def test_skinning_is_a_weighted_mean():
    random = np.random.default_rng(0)
    vertices, matrices = random.normal(size=(50, 3)), np.tile(np.eye(4), (5, 1, 1))
    matrices[:, :3] = random.normal(size=(5, 3, 4))
    joints, weights = random.integers(5, size=(49, 4)), random.random((49, 4))
    got = skinned(vertices, matrices, np.arange(49).repeat(4), joints.ravel(), weights.ravel())
    for vertex, result, its_joints, shares in zip(vertices, got, joints, weights, strict=False):
        assert result == pytest.approx((np.average(matrices[its_joints], 0, shares) @ [*vertex, 1])[:3])
    assert (got[-1] == vertices[-1]).all()


@pytest.mark.parametrize("position", [0, 5], ids=["floats", "quantised"])
def test_gltf_skin_follows_its_joints_and_not_its_node(read, position):
    turn = Rotation.from_rotvec([0.3, -1.1, 0.6])
    scale = np.diag([1e-3, 1e-3, 1e-3, 1]) if position else np.eye(4)
    arrays = [
        np.column_stack([TOP, np.full((8, 3), 99)]).astype("B"),
        np.tile([255, 0, 0, 0], (8, 1)).astype("B"),
        np.array([scale.T, (shift(z=-3) @ scale).T], "f").reshape(2, 16),
        (BOX * 1000).astype("h"),
    ]
    nodes = [
        {"children": [1, 3], "rotation": turn.as_quat().tolist()},
        {"children": [2]},
        {"translation": [0, 0, 5]},
        {"mesh": 0, "skin": 0, "translation": [60, 0, 0], "name": "Body"},
    ]
    attributes = {"POSITION": position, "JOINTS_0": 2, "WEIGHTS_0": 3}
    meshes = [{"primitives": [{"attributes": attributes, "indices": 1}]}]
    skins = [{"joints": [1, 2], "inverseBindMatrices": 4}]
    geometry = read("rig.gltf", gltf_with(arrays, nodes=nodes, meshes=meshes, skins=skins))
    assert geometry.vertices == pytest.approx(turn.apply(BOX * [1, 1, 5 / 3]), abs=1e-6)
    assert geometry.parts == (("Body", 0, 12),)


@pytest.mark.parametrize(("node", "width"), [({}, 2.25), ({"weights": [2]}, 4.5), ({"weights": [0]}, 1.5)])
def test_gltf_default_morph_weights(read, node, width):
    primitive = {"attributes": {"POSITION": 0}, "indices": 1, "targets": [{"POSITION": 2}]}
    meshes = [{"primitives": [primitive], "weights": [0.5]}]
    content = gltf_with([(BOX * [1, 0, 0]).astype("f")], meshes=meshes, nodes=[{"mesh": 0} | node])
    assert extent(read("morph.gltf", content)).tolist() == [width, 2, 3]


def test_gltf_hidden_nodes_and_lower_details_are_left_out(read):
    large = {"mesh": 0, "scale": [9, 9, 9]}
    nodes = [
        {"mesh": 0, "extensions": {"MSFT_lod": {"ids": [3]}, "KHR_node_visibility": {}}},
        {"children": [2], "extensions": {"KHR_node_visibility": {"visible": False}}},
        large,
        large,
    ]
    for scenes in ([{"nodes": [0, 1, 3]}], []):
        required = ["MSFT_lod", "KHR_node_visibility"]
        assert is_box(read("a.gltf", samples.gltf(nodes=nodes, scenes=scenes, extensionsRequired=required)))


def dae_source(name, kind, text):
    return f'<source id="{name}"><{kind}_array>{text}</{kind}_array></source>'


def test_dae_skin_follows_the_joints_of_its_own_skeleton(read):
    skin = f"""<skin source="#g"><bind_shape_matrix>{rows(np.diag([2, 1, 1, 1]))}</bind_shape_matrix>
        {dae_source("j", "Name", "hip head")}{dae_source("w", "float", "1")}
        {dae_source("i", "float", listed([np.eye(4), shift(z=-3)]))}
        <joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#i"/></joints>
        <vertex_weights><input semantic="JOINT" source="#j" offset="0"/>
        <input semantic="WEIGHT" source="#w" offset="1"/>
        <vcount>{"1 " * 8}</vcount><v>{rows([int(top), 0] for top in TOP)}</v></vertex_weights></skin>"""
    node = "".join(
        f'<node id="{name}" sid="hip"><node sid="head"><translate>0 0 {z}</translate></node></node>'
        for name, z in (("other", 99), ("own", 5))
    )
    node += """<node><translate>60 0 0</translate>
        <instance_controller url="#c"><skeleton>#own</skeleton></instance_controller></node>"""
    libraries = f'<library_controllers><controller id="c">{skin}</controller></library_controllers>'
    assert read("rig.dae", samples.dae(node=node, libraries=libraries)).vertices == pytest.approx(
        BOX * [2, 1, 5 / 3]
    )


def test_dae_default_morph_weights(read):
    morph = f"""<morph source="#g">{dae_source("t", "IDREF", "wide")}{dae_source("w", "float", "0.5")}
        <targets><input semantic="MORPH_TARGET" source="#t"/>
        <input semantic="MORPH_WEIGHT" source="#w"/></targets></morph>"""
    wide = samples.dae(BOX * [3, 1, 1]).partition("<library_geometries>")[2].partition("</library_geo")[0]
    libraries = f'<library_controllers><controller id="c">{morph}</controller></library_controllers>'
    content = samples.dae(node='<instance_controller url="#c"/>', libraries=libraries)
    content = content.replace("</library_geo", wide.replace('id="g"', 'id="wide"') + "</library_geo")
    assert extent(read("morph.dae", content)).tolist() == [3, 2, 3]


def test_fbx_skin_follows_its_joints_and_not_its_node(read):
    pytest.importorskip("ufbx")
    objects, connections = 'Deformer: 3, "Deformer::", "Skin" {\n Version: 101\n}\n', 'C: "OO",3,1\n'
    for number, chosen, bound, now in ((10, ~TOP, 0, 0), (20, TOP, 3, 5)):
        objects += f"""{fbx_node(number, "Bone", "LimbNode", (0, 0, now))}
            Deformer: {number + 1}, "SubDeformer::", "Cluster" {{
            Indexes: *4 {{\n a: {listed(np.flatnonzero(chosen), ",")}\n }}\n Weights: *4 {{\n a: 1,1,1,1\n }}
            Transform: *16 {{\n a: {listed(shift(z=-bound).T, ",")}\n }}
            TransformLink: *16 {{\n a: {listed(shift(z=bound).T, ",")}\n }}\n}}\n"""
        connections += f'C: "OO",{number},0\nC: "OO",{number + 1},3\nC: "OO",{number},{number + 1}\n'
    for _ in range(20):  # ufbx miscounts references if it is used in other ways.
        geometry = read("rig.fbx", scene_samples.fbx(objects, connections, unit=100, up=2, moved=(60, 0, 0)))
    gc.collect()
    assert geometry.vertices == pytest.approx(BOX[:, [0, 2, 1]] * [1, 5 / 3, -1]) and len(
        geometry.faces
    ) == len(FACES)
    assert (geometry.millimetres, geometry.up, geometry.parts) == (1000, (0, 1, 0), (("Box", 0, 12),))


def test_usd_skin_follows_its_joints(read):
    pytest.importorskip("pxr")

    def matrices(z):
        return str([tuple(map(tuple, matrix.T.tolist())) for matrix in (np.eye(4), shift(z=z))])

    mesh = scene_samples.USD_BOX.replace('"Box" {', '"Box" (apiSchemas = ["SkelBindingAPI"]) {')[:-1]
    prims = f"""def SkelRoot "Root" {{
        def Skeleton "Bones" {{\n uniform token[] joints = ["hip", "hip/head"]
            uniform matrix4d[] bindTransforms = {matrices(3)}
            uniform matrix4d[] restTransforms = {matrices(5)}\n }}
        {mesh} rel skel:skeleton = </Root/Bones>
            int[] primvars:skel:jointIndices = {TOP.astype(int).tolist()} (interpolation = "vertex")
            float[] primvars:skel:jointWeights = {[1] * 8} (interpolation = "vertex")\n }}\n}}"""
    assert read("rig.usda", scene_samples.usda(prims)).vertices == pytest.approx(BOX * [1, 1, 5 / 3])


def test_fbx_default_blend_shape_weights(read):
    pytest.importorskip("ufbx")
    objects = f"""Deformer: 3, "Deformer::", "BlendShape" {{\n Version: 100\n }}
        Deformer: 4, "SubDeformer::wide", "BlendShapeChannel" {{
        DeformPercent: 50\n FullWeights: *1 {{\n a: 100\n }}\n }}
        Geometry: 5, "Geometry::wide", "Shape" {{\n Indexes: *8 {{\n a: {listed(range(8), ",")}\n }}
        Vertices: *24 {{\n a: {listed(BOX * [2, 0, 0], ",")}\n }}\n }}"""
    content = scene_samples.fbx(objects, 'C: "OO",3,1\nC: "OO",4,3\nC: "OO",5,4')
    assert extent(read("morph.fbx", content)).tolist() == [3, 2, 3]
