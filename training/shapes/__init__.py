"""Generated models of the sketch categories, keyed by the names of the sketch folders."""

from importlib import import_module
from pkgutil import iter_modules

import sbsr.shapes
from sbsr.shapes.families import Families

FAMILIES = Families(
    family
    for module in (
        *iter_modules(sbsr.shapes.__path__, "sbsr.shapes."),
        *iter_modules(__path__, f"{__name__}."),
    )
    if not module.name.endswith(".mechanical")  # Those are no sketch categories.
    for family in getattr(import_module(module.name), "FAMILIES", {}).items()
)
