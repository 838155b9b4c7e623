"""USD and USDZ, through Pixar's OpenUSD: what a renderer would show at the start of any animation."""

import posixpath
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sbsr.inputs.meshes.archives import open_zip
from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import Mesh, damaged
from sbsr.inputs.meshes.polygons import triangulate
from sbsr.inputs.meshes.scenes import Y_UP, Z_UP, Node, Scene
from sbsr.inputs.meshes.skipping import several_files
from sbsr.inputs.meshes.sources import Source

Gf, Sdf, Tf, Usd, UsdGeom, UsdSkel = (
    require(f"pxr.{name}", "usd", "USD") for name in ("Gf", "Sdf", "Tf", "Usd", "UsdGeom", "UsdSkel")
)

_LAYERS = (".usd", ".usda", ".usdc")
_START = Usd.TimeCode.EarliestTime()


def read(source: Source) -> Scene:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # It reads only from paths.
        try:
            layers = _layers(source, Path(folder))  # Held, since the stage must find them as changed.
            stage = Usd.Stage.Open(layers[0])
        except Tf.ErrorException as error:
            cause = error.args[0].commentary.replace(folder, "")[:200]
            raise damaged(f"is not valid USD ({cause})") from error
        if stage.GetCompositionErrors():
            raise damaged("refers to a part that it does not have")
        if any(prim.HasAuthoredMetadata("clips") for prim in _prims(stage)):
            raise several_files("USD")
        up = Z_UP if UsdGeom.GetStageUpAxis(stage) == "Z" else Y_UP
        return Scene(_scene_graph(stage), 1000 * UsdGeom.GetStageMetersPerUnit(stage), up)


def _layers(source: Source, folder: Path) -> list[Any]:
    """Copy the layers into `folder`, and open them, the root first. They may refer only to each other."""
    if source.read(2) == b"PK":
        with open_zip(source) as package:
            found = {file.name: file.read() for file in package.files() if file.suffix in _LAYERS}
    else:
        found = {"model.usd": source.read()}
    if not found:
        raise damaged("holds no USD layer")
    # The copies are numbered, so that no name in the package is used as a path.
    paths = {name: folder / f"{number}.usd" for number, name in enumerate(found)}
    layers = []
    for name, data in found.items():
        paths[name].write_bytes(data)
        layers.append(Sdf.Layer.FindOrOpen(str(paths[name])))
        for other in filter(None, layers[-1].GetCompositionAssetDependencies()):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(name), other))
            if (path := paths.get(beside) or paths.get(other)) is None:
                raise several_files("USD")
            layers[-1].UpdateCompositionAssetDependency(other, str(path))
    return layers


def _prims(stage: Any) -> list[Any]:
    roots = [stage.GetPseudoRoot(), *stage.GetPrototypes()]
    return [prim for root in roots for prim in Usd.PrimRange(root, Usd.PrimAllPrimsPredicate)]


def _scene_graph(stage: Any) -> Node:
    for prim in list(stage.Traverse()):
        if prim.IsA(UsdSkel.Root):
            UsdSkel.BakeSkinning(UsdSkel.Root(prim), Gf.Interval(stage.GetStartTimeCode()))

    @cache
    def node(path: Any) -> Node:
        prim = stage.GetPrimAtPath(path)
        image = UsdGeom.Imageable(prim)
        if image and (
            image.GetVisibilityAttr().Get(_START) == "invisible"
            or image.GetPurposeAttr().Get() in ("guide", "proxy")
        ):
            return Node([])
        children: list[Node | Mesh]
        if prim.IsInstance():
            children = [node(child.GetPath()) for child in prim.GetPrototype().GetChildren()]
        elif instancer := UsdGeom.PointInstancer(prim):
            kinds = np.array(instancer.GetProtoIndicesAttr().Get(_START) or ())
            if mask := instancer.ComputeMaskAtTime(_START):
                kinds = kinds[np.array(mask)]
            poses = instancer.ComputeInstanceTransformsAtTime(_START, _START, instancer.ExcludeProtoXform)
            matrices = np.reshape(poses, (-1, 4, 4)).transpose(0, 2, 1)
            prototypes = enumerate(instancer.GetPrototypesRel().GetTargets())
            children = [Node([node(target)], matrices[kinds == kind]) for kind, target in prototypes]
        else:
            children = [*_surface(prim), *(node(child.GetPath()) for child in prim.GetChildren())]
        if not (placed := UsdGeom.Xformable(prim)):
            return Node(children, name=prim.GetName())
        matrix = np.transpose(placed.GetLocalTransformation(_START))  # USD multiplies row vectors.
        return Node(children, matrix, prim.GetName(), absolute=placed.GetResetXformStack())

    return Node(node(prim.GetPath()) for prim in stage.GetPseudoRoot().GetChildren())


def _surface(prim: Any) -> list[Mesh]:
    """A mesh before any subdivision, or a simple solid."""

    def value(name: str) -> Any:
        return prim.GetAttribute(name).Get(_START)

    kind = prim.GetTypeName()
    if kind == "Mesh":
        lists = [value(name) for name in ("points", "faceVertexIndices", "faceVertexCounts")]
        if not all(lists):
            return []
        points, corners, sizes = map(np.array, lists)
        if sizes.sum() != len(corners) or sizes.min() < 0:
            raise damaged("has a mesh whose faces do not add up to its corners")
        points, faces = triangulate([points], [corners], [sizes])
        return [Mesh(points, faces[:, ::-1] if value("orientation") == "leftHanded" else faces)]
    if kind not in ("Cube", "Sphere", "Cylinder", "Cone", "Capsule", "Plane"):
        return []
    from trimesh import creation

    if kind == "Cube":
        solid = creation.box([value("size")] * 3)
    elif kind == "Plane":
        solid = creation.box([value("width"), value("length"), 0])
    elif kind == "Sphere":
        solid = creation.icosphere(radius=value("radius"))
    else:
        solid = getattr(creation, kind.lower())(radius=value("radius"), height=value("height"))
    axis = prim.GetAttribute("axis").Get() if prim.HasAttribute("axis") else "Z"
    return [Mesh(np.roll(solid.vertices - solid.bounds.mean(0), "ZXY".index(axis), 1), solid.faces)]
