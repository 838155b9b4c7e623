"""Mesh files to validated triangles. Each format's reader is imported when a file first needs it."""

from sbsr.inputs.meshes.files import MESH_SUFFIXES, companions, load_mesh, read_geometry, read_models
from sbsr.inputs.meshes.geometry import Geometry, Part
from sbsr.inputs.meshes.listing import FileEntry, Listing, Unreadable, walk
from sbsr.inputs.meshes.skipping import UNREAD_SUFFIXES, SkippedError

__all__ = [
    "MESH_SUFFIXES",
    "UNREAD_SUFFIXES",
    "FileEntry",
    "Geometry",
    "Listing",
    "Part",
    "SkippedError",
    "Unreadable",
    "companions",
    "load_mesh",
    "read_geometry",
    "read_models",
    "walk",
]
