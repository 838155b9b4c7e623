"""Small mesh files written from scratch, and the measures that the tests compare."""

import base64
import io
import json
import struct
import zipfile

import numpy as np

CORNERS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)
QUADS = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
FACES = np.array([face for a, b, c, d in QUADS for face in ([a, b, c], [a, c, d])])
BOX = CORNERS * [1.5, 2, 3]
MIXED = [*FACES[:4].tolist(), *QUADS[2:]]


def volume(geometry):
    """Signed, so it notices a missing or flipped face."""
    return np.linalg.det(geometry.vertices[geometry.faces] + 0.37).sum() / 6


def extent(geometry):
    return np.ptp(geometry.vertices, axis=0)


def is_box(geometry):
    return len(geometry.faces) == 12 and np.allclose([*extent(geometry), volume(geometry)], [1.5, 2, 3, 9])


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def rows(table, prefix=""):
    return "".join(prefix + " ".join(map(str, row)) + "\n" for row in table)


def stl(triangles=BOX[FACES], count=None, header=b""):
    records = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = triangles
    return header.ljust(80) + struct.pack("<I", len(records) if count is None else count) + records.tobytes()


def ascii_stl(vertices=BOX):
    facets = (
        f"facet normal 0 0 0\nouter loop\n{rows(corners, 'vertex ')}endloop\nendfacet\n"
        for corners in vertices[FACES]
    )
    return f"solid vertex box\n{''.join(facets)}endsolid vertex box\n"


def obj(vertices=BOX, polygons=MIXED):
    return rows(vertices, "v ") + rows(([i + 1 for i in polygon] for polygon in polygons), "f ")


def off(vertices=BOX, polygons=MIXED):
    return f"OFF\n{len(vertices)} {len(polygons)} 0\n{rows(vertices)}{rows([len(p), *p] for p in polygons)}"


def ply_header(form, vertices, polygons):
    return (
        f"ply\nformat {form} 1.0\nelement vertex {len(vertices)}\nproperty uchar flag\n"
        f"property float x\nproperty float y\nproperty float z\nelement face {len(polygons)}\n"
        "property list uchar short tags\nproperty list uchar int vertex_indices\nproperty uchar red\n"
        "end_header\n"
    )


def ascii_ply(vertices=BOX, polygons=MIXED):
    body = rows(vertices, "7 ") + rows([2, 5, 6, len(p), *p, 9] for p in polygons)
    return ply_header("ascii", vertices, polygons) + body


def ply(vertices=BOX, polygons=MIXED, order="<"):
    form = {"<": "binary_little_endian", ">": "binary_big_endian"}[order]
    body = [struct.pack(f"{order}B3f", 10, *vertex) for vertex in vertices]
    body += [struct.pack(f"{order}B2hB{len(p)}iB", 2, 5, 6, len(p), *p, 9) for p in polygons]
    return ply_header(form, vertices, polygons).encode() + b"".join(body)


def gltf_buffer(vertices=BOX, faces=FACES):
    return vertices.astype("<f4").tobytes() + faces.astype("<u4").tobytes()


def gltf(vertices=BOX, faces=FACES, uri=None, **changes):
    data = gltf_buffer(vertices, faces)
    uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}" if uri is None else uri
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), **({"uri": uri} if uri else {})}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(vertices)},
            {"bufferView": 0, "componentType": 5125, "type": "SCALAR", "count": faces.size}
            | {"byteOffset": 12 * len(vertices)},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    return json.dumps(tree | changes)


def glb(vertices=BOX, uri=""):
    chunks = {b"JSON": gltf(vertices, uri=uri).encode(), b"BIN\0": gltf_buffer(vertices)}
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks.items())
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def mesh_object(number, vertices=BOX, faces=FACES, name=""):
    points = "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*vertex) for vertex in vertices)
    triangles = "".join('<triangle v1="{}" v2="{}" v3="{}"/>'.format(*face) for face in faces)
    mesh = f"<mesh><vertices>{points}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="{number}" name="{name}">{mesh}</object>'


def threemf(objects, build='<item objectid="1"/>', attributes="", prolog="", files=()):
    link = '<Relationship Target="/3D/a.model" Type="http://schemas.microsoft.com/2013/01/3dmodel"/>'
    model = f"{prolog}<model {attributes}><resources>{objects}</resources><build>{build}</build></model>"
    return zipped(
        {"_rels/.rels": f"<Relationships>{link}</Relationships>", "3D/a.model": model, **dict(files)}
    )


def dae(vertices=BOX, polygons=MIXED, node='<instance_geometry url="#g"/>', libraries=""):
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">{libraries}
    <library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array id="a" count="{vertices.size}">{rows(vertices)}</float_array>
    <technique_common><accessor source="#a" count="{len(vertices)}" stride="3">
    <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
    </accessor></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <polylist count="{len(polygons)}"><input semantic="VERTEX" source="#v" offset="0"/>
    <vcount>{rows([map(len, polygons)])}</vcount><p>{rows(polygons)}</p></polylist>
    </mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="s"><node>{node}</node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


TEXT_WRITERS = {"ascii.stl": ascii_stl, "box.obj": obj, "box.off": off, "ascii.ply": ascii_ply}
WRITERS = TEXT_WRITERS | {
    "binary.stl": lambda vertices=BOX: stl(vertices[FACES]),
    "mixed.ply": ply,
    "quads.ply": lambda vertices=BOX: ply(vertices, QUADS, ">"),
    "box.gltf": gltf,
    "box.glb": glb,
    "box.3mf": lambda vertices=BOX: threemf(mesh_object(1, vertices)),
    "box.dae": dae,
}
