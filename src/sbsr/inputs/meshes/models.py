"""The models in one mesh file: the whole, and its separate objects."""

from collections.abc import Collection, Iterator
from importlib import import_module

from sbsr.errors import MeshError
from sbsr.inputs.meshes.blame import blame
from sbsr.inputs.meshes.geometry import Geometry
from sbsr.inputs.meshes.objects import Moments, lasting_names, positional_names, separate
from sbsr.inputs.meshes.scenes import Cloud, Node, Object, Scene
from sbsr.inputs.meshes.skipping import SkippedError
from sbsr.inputs.meshes.sources import Source
from sbsr.inputs.meshes.suffixes import READERS

Model = tuple[str | None, Geometry | MeshError]


def file_models(file: Source, wanted: Collection[str | None] | None = None) -> Iterator[Model]:
    """The whole and then, only if asked for, each object but the copies; or else just the `wanted` ones.

    The whole comes in any case if the file cannot be read.
    """
    try:
        with blame(file):
            scene = _read(file)
            if isinstance(scene, Cloud):
                from sbsr.inputs.clouds import read_cloud

                yield None, read_cloud(file, scene.vertices)
                return
    except MeshError as error:
        yield None, error
        return
    whole = _validated(file, scene)
    if wanted is None or None in wanted or isinstance(whole, MeshError):
        yield None, whole
    if wanted is not None and not any(wanted):
        return
    objects = separate(scene, whole if isinstance(whole, Geometry) else None, file.suffix)
    millimetres, up = scene.millimetres, scene.up
    del scene, whole

    def model(item: Object) -> Geometry | MeshError:
        return _validated(file, Scene(item.content, millimetres, up))

    # Objects are built twice rather than held: with instancing, together they may not fit in memory.
    moments = [Moments.of(built) if isinstance(built, Geometry) else None for built in map(model, objects)]
    named = {name: item for name, item in zip(lasting_names(objects, moments), objects, strict=True) if name}
    if wanted is not None:
        named = dict(zip(positional_names(objects), objects, strict=True)) | named
    for name, item in named.items():
        if wanted is None or name in wanted:
            yield name, model(item)


def _read(file: Source) -> Scene | Cloud:
    scene: Scene | Cloud = import_module(f"{__package__}.formats.{READERS[file.suffix]}").read(file)
    # It may hold only animation, materials or lines.
    if isinstance(scene, Scene) and isinstance(scene.root, Node) and not scene.root.triangles:
        cause = "has no faces; export it as a surface mesh"
        raise SkippedError(cause, f"{file.suffix} without a surface")
    return scene


def _validated(file: Source, scene: Scene) -> Geometry | MeshError:
    try:
        with blame(file):
            return scene.geometry()
    except MeshError as error:
        return error
