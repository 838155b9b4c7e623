"""Files that a scan counts as skipped rather than failed, because nothing is wrong with them."""

from sbsr.errors import MeshError


class SkippedError(MeshError):
    """A file holds no model by nature, or is in a format that this installation does not read.

    `kind` is the type to count it under: a suffix such as ".blend", or a few words such as "sliced 3MF".
    `cure` says how to have such files indexed, and is None if they hold nothing to index.
    """

    def __init__(self, message: str, kind: str, cure: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.cure = cure

    def __reduce__(self) -> tuple[type[SkippedError], tuple[str, str, str | None]]:
        return type(self), (str(self), self.kind, self.cure)


_CURES = {
    "export it from Blender as glTF": ".blend",
    "export it from 3ds Max as FBX": ".max",
    "export it from Maya as FBX": ".ma .mb",
    "export it from Cinema 4D as FBX": ".c4d",
    "export it from ZBrush as OBJ": ".ztl .zpr",
    "export it from SketchUp as DAE or STL": ".skp",
    "export it from Rhino as STEP or OBJ": ".3dm",
    "export it from Fusion as STEP or 3MF": ".f3d .f3z",
    "export it from SolidWorks as STEP": ".sldprt .sldasm",
    "export it from Inventor as STEP": ".ipt .iam",
    "export it from CATIA as STEP": ".catpart .catproduct .3dxml",
    "export it from FreeCAD as STEP": ".fcstd",
    "export it from Shapr3D as STEP": ".shapr",
    "export it from OpenSCAD as STL or 3MF": ".scad",
    "export it from Blockbench as glTF": ".bbmodel",
    "export it from MagicaVoxel as OBJ": ".vox",
    "export it from Lychee as STL": ".lys .lyt",
    "export it from Chitubox as STL": ".chitubox",
    "export it as STEP": ".x_t .x_b .sat .jt .brep .123dx",
    "export it as glTF or OBJ": ".abc .lwo .lxo .ifc .rvt .rfa .pmx .md5mesh .ms3d .u3d .wings",
    "export the models from Unity as FBX": ".unitypackage",
}
UNREAD_SUFFIXES = {suffix: cure for cure, suffixes in _CURES.items() for suffix in suffixes.split()}
"""The cure for each suffix of a 3D format that no reader takes."""


def unread_format(suffix: str) -> SkippedError:
    cure = UNREAD_SUFFIXES[suffix]
    return SkippedError(f"is in a format that sbsr does not read; {cure}", suffix, cure)


def several_files(kind: str) -> SkippedError:
    cure = "export it as one file"
    return SkippedError(f"refers to other files; {cure}", f"{kind} that refers to other files", cure)


def no_model(cause: str, kind: str) -> SkippedError:
    return SkippedError(f"{cause}; there is no model in it to read", kind)
