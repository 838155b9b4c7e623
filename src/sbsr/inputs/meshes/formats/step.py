"""STEP, tessellated by OpenCASCADE through cascadio. Lengths come out in millimetres."""

import re

import numpy as np

from sbsr.errors import MeshError
from sbsr.inputs.meshes.formats import gltf
from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.scenes import Node, Scene
from sbsr.inputs.meshes.sources import Source

# OpenCASCADE opens the files that these entities name, wherever they are. Each has a short name too.
_EXTERNAL = re.compile(rb"(?:DOCUMENT_FILE|DCMFL|WITH_ASSOCIATED_DOCUMENTS|PDWAD)\s*[(/]")
_STRING_COMMENT_OR_ID = re.compile(rb"'[^']*'|/\*.*?\*/|#0*([1-9]\d*)\s*(=?)", re.DOTALL)


def read(source: Source) -> Scene:
    data = source.read()
    if b"ISO-10303-21" not in data[:4096] or b"END-ISO-10303-21" not in data:
        raise damaged("is cut short, or is not a STEP file")
    if _EXTERNAL.search(data.upper()):
        raise MeshError("is an assembly that refers to other files; export it as one file")
    _check_references(data)
    return tessellate(data, "STEP", source)


def tessellate(data: bytes, kind: str, source: Source) -> Scene:
    """`kind` is "STEP" or "IGES"."""
    # A relative tolerance gives a screw and a bridge the same smoothness.
    glb = require("cascadio", "cad", kind).load(
        data, kind, tol_linear=0.001, tol_relative=True, tol_angular=0.3, use_parallel=False
    )
    if not glb:
        raise damaged("has no shape that OpenCASCADE can read")
    scale = 1000 if kind == "STEP" else 1  # cascadio gives STEP in metres, but IGES in millimetres.
    return Scene(Node([gltf.parse(glb, source)], np.diag([scale, scale, scale, 1])), millimetres=1)


def _check_references(data: bytes) -> None:
    """Where an entity is missing, OpenCASCADE leaves its faces out or crashes."""
    defined: set[bytes] = set()
    used: set[bytes] = set()
    for match in _STRING_COMMENT_OR_ID.finditer(data):
        if match[1]:
            (defined if match[2] else used).add(match[1])
    if missing := used - defined:
        raise damaged(f"refers to entity #{min(missing).decode()}, which it does not have")
