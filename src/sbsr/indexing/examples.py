"""Describing the mesh that a query gives as its example."""

from pathlib import Path
from typing import Any

from sbsr import host
from sbsr.indexing.analysis import example_signatures
from sbsr.inputs.meshes import Geometry, read_geometry
from sbsr.methods.contract import Method, Signature
from sbsr.render.depth import without_opengl

NUMPY_SUFFIXES = frozenset({".3mf", ".glb", ".gltf", ".obj", ".off", ".ply", ".stl"})
"""sbsr reads these itself. Other libraries' decoders can crash, ignore Ctrl-C and print among the results."""
MOST_BYTES = 100 * 2**20
"""Beside reading more than this, starting a worker costs little, and memory may run out."""


def describe_example(method: Method[Any], source: Path | Geometry) -> list[Signature]:
    """In a worker, unless the host has nothing to lose. Raises MeshError."""
    if host.disposable.get() and isinstance(source, Path) and _is_plain(source):
        with without_opengl():  # Opening a context takes longer than drawing one model.
            return _describe(method, source)
    from sbsr.indexing.describing import call_on_model

    return call_on_model(_describe, method, source)


def _describe(method: Method[Any], source: Path | Geometry) -> list[Signature]:
    return example_signatures(method, read_geometry(source) if isinstance(source, Path) else source)


def _is_plain(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in NUMPY_SUFFIXES or not path.is_file() or path.stat().st_size > MOST_BYTES:
        return False
    # The names of glTF's extensions for Draco and meshopt end so.
    return suffix not in (".glb", ".gltf") or b'_compression"' not in path.read_bytes()
