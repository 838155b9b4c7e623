"""What a file's first bytes say of its format."""

import re
from json import detect_encoding

HEAD_BYTES = 1 << 12

_MODELS = {
    ".glb": rb"glTF",
    ".fbx": rb"Kaydara FBX Binary|.*FBXHeaderExtension",
    ".usd": rb"PXR-USDC|#usda",
    ".usdz": rb"PK\x03\x04.{26}[^\0]{1,255}?\.usd",
    ".zip": rb"PK\x03\x04",
    ".7z": rb"7z\xbc\xaf",
    ".rar": rb"Rar!\x1a",
    ".tar": rb".{257}ustar",
    ".ply": rb"\s*ply\s",
    ".step": rb"\s*ISO-10303-21",
    ".iges": rb"[^\r\n]{72}S[ 0]{6}1\s",
    ".wrl": rb"\s*#VRML",
    ".gltf": rb"\s*\{",
    ".dae": rb"\s*(<.*)?<COLLADA",
    ".x3d": rb"\s*(<.*)?<X3D",
    ".amf": rb"\s*(<.*)?<amf",
    ".off": rb"(\s|#[^\r\n]*+)*+(ST)?C?N?OFF",
    ".stl": rb"\s*(solid|SOLID)",
    ".obj": rb"(.*[\r\n])?[ \t]*(v[ \t]+[-+.\d]|mtllib\s)",
}
# Other things that go by the suffixes of models. Printing sites have served previews under a model's name.
_OTHERS = {
    "picture": ("", rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP"),
    "compiler's object file": (
        ".obj",
        rb"\x7fELF|(\x4c\x01|\x64\x86|\x64\xaa|\xc4\x01).[\0-\x08]|\0\0\xff\xff|\xcf\xfa\xed\xfe|BC\xc0\xde|\x80.\0",
    ),
    "subtitle file": (".stl", rb"\d{3}STL\d\d\.01"),
    "certificate list": (".stl", rb"\x30[\x82\x83].{2,3}\x06\x09\x2a\x86\x48"),
    "game cartridge": (".3ds", rb".{256}NCSD"),
    "music module": (".amf", rb"AMF[\0-\x10]|ASYLUM"),
}


def model_suffix(head: bytes, size: int) -> str | None:
    """The format of a file of `size` bytes that starts so."""
    # Binary STL has no mark, and any text in its header. Its length follows from its count.
    count = int.from_bytes(head[80:84], "little")
    if size == 84 + 50 * count:
        return ".stl"
    if head.startswith(b"MM") and size == int.from_bytes(head[2:6], "little"):
        return ".3ds"
    for start in (head, head.decode(detect_encoding(head), "ignore").encode(errors="ignore")):
        for suffix, mark in _MODELS.items():
            if re.match(mark, start, re.DOTALL):
                return suffix
    spare = size - 84 - 50 * count
    return ".stl" if size > 84 and (0 < spare < HEAD_BYTES if count else spare % 50 == 0) else None


def other_content(head: bytes, suffix: str) -> str | None:
    """What a file that could not be read as a model is instead."""
    marks = ((kind, mark) for kind, (only, mark) in _OTHERS.items() if only in ("", suffix))
    return next((kind for kind, mark in marks if re.match(mark, head, re.DOTALL)), None)
