"""Mesh files to validated triangles. Each format's reader is imported when a file first needs it."""

from sbsr.inputs.meshes.files import (
    companions,
    load_mesh,
    read_bytes,
    read_geometry,
    read_members,
    read_models,
)
from sbsr.inputs.meshes.geometry import Geometry, Part
from sbsr.inputs.meshes.listing import FileEntry, Listing, Unreadable, walk
from sbsr.inputs.meshes.skipping import UNREAD_SUFFIXES, SkippedError
from sbsr.inputs.meshes.suffixes import MESH_SUFFIXES, is_model_name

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
    "is_model_name",
    "load_mesh",
    "read_bytes",
    "read_geometry",
    "read_members",
    "read_models",
    "walk",
]
