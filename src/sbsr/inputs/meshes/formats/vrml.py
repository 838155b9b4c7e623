"""VRML 97, through MeshLab."""

import re
from binascii import hexlify
from contextlib import chdir
from itertools import chain, product
from pathlib import Path
from tempfile import TemporaryDirectory

from sbsr.errors import MeshError
from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import Mesh, damaged
from sbsr.inputs.meshes.limits import check_repeats
from sbsr.inputs.meshes.scenes import Y_UP, Scene
from sbsr.inputs.meshes.skipping import SkippedError, several_files
from sbsr.inputs.meshes.sources import Source

_COMMENT_OR_STRING = re.compile(rb'#[^\r\n]*|("(?:[^"\\]|\\.)*+")', re.DOTALL)
_NESTING = re.compile(rb"[{}]|(DEF|USE|PROTO)\s+([^\s,{}\[\]]+)|([A-Z]\w*+)(?=\s*\{)")
_BOX_FACES = "0 1 3 2 -1 4 6 7 5 -1 0 4 5 1 -1 2 3 7 6 -1 0 2 6 4 -1 1 5 7 3 -1"
_NODES_PER_SHAPE = 5  # With its appearance, material, faces and coordinates.


def read(source: Source) -> Scene:
    data = source.read().removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.startswith(b"#VRML"):
        raise damaged("is not a VRML file")
    if data.startswith(b"#VRML V1"):
        cure = "export it as VRML 97 or STL"
        raise SkippedError(f"is VRML 1, which sbsr does not read; {cure}", "VRML 1", cure)
    # With its strings emptied, it names no texture for MeshLab to open.
    body = _COMMENT_OR_STRING.sub(lambda found: b'""' if found[1] else b"", data)
    if re.search(rb"\bInline\s*\{|\bEXTERNPROTO\s", body):
        raise several_files("VRML")
    _check_nesting(body)
    body = _restated(body)
    meshlab = require("pymeshlab", "vrml", "VRML")
    meshes = meshlab.MeshSet()
    # It reads only from a path, and stays in that folder if it fails.
    with TemporaryDirectory() as folder, chdir("."):
        copy = Path(folder, "model.wrl")
        copy.write_bytes(b"#VRML V2.0 utf8" + body)
        try:
            meshes.load_new_mesh(str(copy))
        except meshlab.PyMeshLabException as error:
            raise damaged(
                f"is not valid VRML ({str(error).rpartition('details:')[2].strip(' -')[:200]})"
            ) from error
    mesh = meshes.current_mesh()
    return Scene(Mesh(mesh.vertex_matrix(), mesh.face_matrix()), 1000, Y_UP)


def _restated(body: bytes) -> bytes:
    """In the terms that MeshLab takes. It passes in silence over boxes, cones, extrusions and collisions."""

    def box(found: re.Match[bytes]) -> bytes:
        sides = map(float, (found[1] or b"2 2 2").replace(b",", b" ").split())
        points = " ".join(map(str, chain(*product(*((-side / 2, side / 2) for side in sides)))))
        fields = f"coordIndex [{_BOX_FACES}] coord Coordinate {{ point [{points}] }}"
        return b"IndexedFaceSet { %s }" % fields.encode()

    body = re.sub(rb"Box(?<=\sBox)\s*\{\s*(?:size([-+.,\deE\s]+))?\}", box, body)
    if found := re.search(rb"\s(Box|Cone|Extrusion)\s*\{", body):
        raise MeshError(f"has a {found[1].decode()} node, which sbsr does not read; export it as X3D or glTF")
    body = re.sub(rb"Collision(?=\s*\{)", b"Group", body)
    body = re.sub(rb"ROUTE\s+\S+\s+TO\s+[^\s\]}]+", b"", body)
    # It takes fewer characters in a name than VRML allows.
    return re.sub(
        rb"(DEF|USE)\s+([^\s,{}\[\]]+)", lambda found: b"%s n%s" % (found[1], hexlify(found[2])), body
    )


def _check_nesting(body: bytes) -> None:
    """Refuse a file whose braces do not close, or that repeats named nodes past the limits."""
    sizes: dict[bytes, tuple[int, int]] = {}  # Of each named node, written out: its nodes and its bytes.
    opened = []
    name, nodes, repeated = b"", 0, 0
    for found in _NESTING.finditer(body):
        if found[0] == b"{":
            opened.append((name, nodes, found.start() + repeated))
            name, nodes = b"", nodes + 1
        elif found[0] == b"}" and opened:
            own, nodes_before, start = opened.pop()
            sizes[own] = nodes - nodes_before, found.end() + repeated - start
        elif found[1] in (b"DEF", b"PROTO"):
            name = found[2] if found[1] == b"DEF" else found[2] + b"{"
        else:
            more_nodes, more_bytes = sizes.get(found[2] or (found[3] or b"") + b"{", (0, 0))
            nodes, repeated = nodes + more_nodes, repeated + more_bytes
            check_repeats(nodes // _NODES_PER_SHAPE, repeated)
    if opened:
        raise damaged("is cut short")
