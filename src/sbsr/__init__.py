"""Find 3D models from a sketch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sbsr.errors import DependencyError, Error, MeshError, SketchError, StoreError, UsageError

if TYPE_CHECKING:
    from sbsr.indexing.report import Failure, Report
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import load_mesh
    from sbsr.inputs.sketches import Sketch
    from sbsr.inputs.sketches.photograph import Photo
    from sbsr.methods import Method
    from sbsr.render.views import View
    from sbsr.search import Folder, Hit, Index, Info, Model, UnknownId
    from sbsr.search.duplicates import Duplicate

__version__ = "0.2.0"
__all__ = [
    "DependencyError",
    "Duplicate",
    "Error",
    "Failure",
    "Folder",
    "Hit",
    "Index",
    "Info",
    "MeshError",
    "Method",
    "Model",
    "Photo",
    "Report",
    "Sketch",
    "Sketch3D",
    "SketchError",
    "StoreError",
    "UnknownId",
    "UsageError",
    "View",
    "load_mesh",
]

# Each name is imported when it is first used, so that a program pays only for what it needs.
_MODULES = {
    "indexing.report": ["Failure", "Report"],
    "inputs.air": ["Sketch3D"],
    "inputs.meshes": ["load_mesh"],
    "inputs.sketches": ["Sketch"],
    "inputs.sketches.photograph": ["Photo"],
    "methods": ["Method"],
    "render.views": ["View"],
    "search.duplicates": ["Duplicate"],
    "search": ["Folder", "Hit", "Index", "Info", "Model", "UnknownId"],
}

if not TYPE_CHECKING:  # Type checkers should still report a misspelt name.

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"sbsr.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'sbsr' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
