"""What a file's name says of its format."""

from sbsr.inputs.meshes.listing import is_litter
from sbsr.inputs.meshes.skipping import UNREAD_SUFFIXES
from sbsr.inputs.tables import TABLE_SUFFIXES

_MODELS = {
    ".3ds": "threeds",
    ".3mf": "threemf",
    ".amf": "amf",
    ".dae": "dae",
    ".fbx": "fbx",
    ".glb": "gltf",
    ".gltf": "gltf",
    ".iges": "iges",
    ".igs": "iges",
    ".obj": "obj",
    ".off": "off",
    ".ply": "ply",
    ".pts": "points",
    ".splat": "points",
    ".step": "step",
    ".stl": "stl",
    ".stp": "step",
    ".usd": "usd",
    ".usda": "usd",
    ".usdc": "usd",
    ".usdz": "usd",
    ".vrml": "vrml",
    ".wrl": "vrml",
    ".x3d": "x3d",
}
READERS = _MODELS | dict.fromkeys(TABLE_SUFFIXES, "points")
"""Each is a module of `formats`. A table may hold anything, so it is read only when it is asked for."""
ARCHIVE_SUFFIXES = frozenset({".7z", ".rar", ".tar", ".tbz2", ".tgz", ".txz", ".zip"})
COMPRESSED_SUFFIXES = frozenset({".bz2", ".gz", ".xz"})
_COMPRESSED_FORMS = {".stpz": ".stp", ".wrz": ".wrl", ".x3dz": ".x3d"}
MESH_SUFFIXES = frozenset({*_MODELS, *ARCHIVE_SUFFIXES, *COMPRESSED_SUFFIXES, *_COMPRESSED_FORMS})


def last_suffix(name: str) -> str:
    _, dot, suffix = name.rpartition(".")
    return dot and f".{suffix.lower()}"


def format_suffix(name: str) -> str:
    """The suffix that the file would have uncompressed: ".stl" for "lid.stl" and for "lid.stl.gz"."""
    suffix = last_suffix(name)
    if suffix in COMPRESSED_SUFFIXES:
        return last_suffix(name[: -len(suffix)]) or suffix
    return _COMPRESSED_FORMS.get(suffix, suffix)


def is_archive_name(name: str) -> bool:
    return format_suffix(name) in ARCHIVE_SUFFIXES


def is_model_name(name: str) -> bool:
    """Whether a path, with "/" between its names, is that of a model or an archive, read or not."""
    suffix = format_suffix(name)
    known = suffix in _MODELS or suffix in ARCHIVE_SUFFIXES or suffix in UNREAD_SUFFIXES
    return known and not any(map(is_litter, name.split("/")))
