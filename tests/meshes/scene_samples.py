"""Small files in the formats that other libraries decode, and in archives, written from scratch."""

import io
import struct
import tarfile
import zlib

import numpy as np
import pytest

from tests.meshes.samples import BOX, FACES, MIXED, as_bytes, zipped


def listed(values, separator=" "):
    return separator.join(map(str, np.ravel(values)))


def fbx(objects="", connections="", unit=1, up=1, name="Box", moved=(0, 0, 0)):
    corners = [index for polygon in MIXED for index in [*polygon[:-1], ~polygon[-1]]]
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\n FBXHeaderVersion: 1003\n FBXVersion: 7400\n}}
GlobalSettings: {{\n Version: 1000\n Properties70: {{
  P: "OriginalUnitScaleFactor", "double", "Number", "",7
  P: "UpAxis", "int", "Integer", "",{up}\n  P: "UpAxisSign", "int", "Integer", "",1
  P: "FrontAxis", "int", "Integer", "",{3 - up}\n  P: "FrontAxisSign", "int", "Integer", "",{3 - 2 * up}
  P: "UnitScaleFactor", "double", "Number", "",{unit}\n }}\n}}
Objects: {{
 Geometry: 1, "Geometry::", "Mesh" {{
  Vertices: *24 {{\n a: {listed(BOX, ",")}\n }}
  PolygonVertexIndex: *{len(corners)} {{\n a: {listed(corners, ",")}\n }}
 }}
 {fbx_node(2, name, "Mesh", moved)}
 {objects}
}}
Connections: {{\n C: "OO",2,0\n C: "OO",1,2\n {connections}\n}}
"""


def fbx_node(number, name, kind, moved):
    return f"""Model: {number}, "Model::{name}", "{kind}" {{\n Version: 232\n Properties70: {{
  P: "Lcl Translation", "Lcl Translation", "", "A",{listed(moved, ",")}\n }}\n }}"""


def threeds(vertices=BOX):
    def chunk(kind, data):
        return struct.pack("<HI", kind, 6 + len(data)) + data

    points = chunk(0x4110, struct.pack("<H", 8) + vertices.astype("<f4").tobytes())
    faces = chunk(0x4120, struct.pack("<H", 12) + np.pad(FACES, [(0, 0), (0, 1)]).astype("<u2").tobytes())
    return chunk(0x4D4D, chunk(0x3D3D, chunk(0x4000, b"Box\0" + chunk(0x4100, points + faces))))


def amf_volume(faces, metadata=""):
    triangles = ("<triangle><v1>{}</v1><v2>{}</v2><v3>{}</v3></triangle>".format(*face) for face in faces)
    return f"<volume>{metadata}{''.join(triangles)}</volume>"


def amf(vertices=BOX, volumes=None, rest="", unit="millimeter"):
    vertex = "<vertex><coordinates><x>{}</x><y>{}</y><z>{}</z></coordinates></vertex>"
    points = "".join(vertex.format(*point) for point in vertices)
    volumes = volumes or amf_volume(FACES[:5]) + amf_volume(FACES[5:])
    mesh = f"<mesh><vertices>{points}</vertices>{volumes}</mesh>"
    return f'<amf unit="{unit}"><object id="0">{mesh}</object>{rest}</amf>'


POLYGONS = listed([index for polygon in MIXED for index in [*polygon, -1]])
X3D_BOX = f"""<Shape><Appearance><ImageTexture url="a.png"/></Appearance>
<IndexedFaceSet coordIndex="{POLYGONS}"><Coordinate point="{listed(BOX, ", ")}"/></IndexedFaceSet></Shape>"""
VRML_BOX = f"""Shape {{ appearance Appearance {{ material Material {{ }} }} geometry IndexedFaceSet {{
ccw TRUE coordIndex [{POLYGONS}] coord Coordinate {{ point [{listed(BOX, ", ")}] }} }} }}"""
USD_BOX = f"""def Mesh "Box" {{
 int[] faceVertexCounts = {[len(polygon) for polygon in MIXED]}
 int[] faceVertexIndices = {[index for polygon in MIXED for index in polygon]}
 point3f[] points = {[tuple(point) for point in BOX.tolist()]}
}}"""


def x3d(nodes=X3D_BOX, head=""):
    return f'<X3D version="3.3"><head>{head}</head><Scene>{nodes}</Scene></X3D>'


def vrml(nodes=VRML_BOX):
    return f"#VRML V2.0 utf8\n{nodes}\n"


def usda(prims=USD_BOX, settings=""):
    return f"#usda 1.0\n(\n{settings}\n)\n{prims}\n"


def iges(unit="2,2HMM"):
    """A flat B-spline surface of 3 by 2 units."""
    settings = ["1H,,1H;,1Ha,1Ha,1Ha,1Ha,32,38,6,308,15,1Ha,1.0,", f"{unit},1,1.0,13H200101.000000,1E-6,9.0;"]
    surface = ["128,1,1,1,1,0,0,1,0,0,0.,0.,1.,1.,0.,0.,1.,1.,1.,1.,1.,1.,", "0.,0.,0.,3.,0.,0.,0.,2.,0.,"]
    surface.append("3.,2.,0.,0.,1.,0.,1.;")
    directory = [[128, 1, 0, 0, 0, 0, 0, 0, "00000000"], [128, 0, 0, 3, 0, "", "", "", 0]]
    sections = {
        "S": ["A sheet"],
        "G": settings,
        "D": ["".join(f"{field:>8}" for field in line) for line in directory],
        "P": [f"{line:64}{1:8}" for line in surface],
        "T": ["S      1G      2D      2P      3"],
    }
    return "".join(
        f"{line:72}{key}{i:7}\n" for key, rows in sections.items() for i, line in enumerate(rows, 1)
    )


# By name: the content, and the modules that decode it.
BOXES = {
    "box.fbx": (fbx(), ["assimp_py"]),
    "box.3ds": (threeds(), ["assimp_py"]),
    "box.amf": (amf(), ["assimp_py"]),
    "box.x3d": (x3d(), ["assimp_py"]),
    "box.wrl": (vrml(), ["pymeshlab"]),
    "box.usda": (usda(), ["pxr"]),
    "box.usdz": (zipped({"box.usda": usda()}), ["pxr"]),
}


def tarred(files, compression=""):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return stream.getvalue()


def sevenzipped(files, stored=False, **options):
    pytest.importorskip("libarchive")
    py7zr = pytest.importorskip("py7zr")
    filters = [{"id": py7zr.FILTER_COPY} if stored else {"id": py7zr.FILTER_LZMA2, "preset": 1}]
    stream = io.BytesIO()
    with py7zr.SevenZipFile(stream, "w", **(options or {"filters": filters})) as archive:
        for name, content in files.items():
            archive.writestr(as_bytes(content), name)
    return stream.getvalue()


def rarred(files):
    """RAR 4, with the files stored."""
    pytest.importorskip("libarchive")

    def block(kind, flags, body):
        head = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(head) & 0xFFFF) + head

    blocks = [b"Rar!\x1a\x07\0", block(0x73, 0, bytes(6))]
    for name, content in files.items():
        data, raw = as_bytes(content), name.encode()
        fields = len(data), len(data), 3, zlib.crc32(data), 0, 20, 0x30, len(raw), 0o100644
        blocks += [block(0x74, 0x8000, struct.pack("<IIBIIBBHI", *fields) + raw), data]
    return b"".join([*blocks, block(0x7B, 0x4000, b"")])


def deflate64_zipped(files):
    """zipfile cannot write this."""
    inflate64 = pytest.importorskip("inflate64")
    content = b""
    directory = b""
    for name, text in files.items():
        data, deflater = as_bytes(text), inflate64.Deflater()
        packed = deflater.deflate(data) + deflater.flush()
        fields = struct.pack(
            "<5H3I2H", 21, 0, 9, 0, 33, zlib.crc32(data), len(packed), len(data), len(name), 0
        )
        directory += b"PK\1\2\x15\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(content)) + name.encode()
        content += b"PK\3\4" + fields + name.encode() + packed
    end = struct.pack("<4H2IH", 0, 0, len(files), len(files), len(directory), len(content), 0)
    return content + directory + b"PK\5\6" + end


ARCHIVES = {
    "set.zip": zipped,
    "set64.zip": deflate64_zipped,
    "set.tar": tarred,
    "set.tgz": lambda files: tarred(files, "gz"),
    "set.tar.bz2": lambda files: tarred(files, "bz2"),
    "SET.TAR.XZ": lambda files: tarred(files, "xz"),
    "set.7z": sevenzipped,
    "set.rar": rarred,
}
