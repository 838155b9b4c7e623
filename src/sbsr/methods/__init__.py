"""The retrieval methods, by name. Each is imported when an index first needs it."""

from pkgutil import resolve_name
from typing import Any

from sbsr.errors import UsageError
from sbsr.methods.contract import Method

METHODS = {
    "fast": "sbsr.methods.fast:Fast",
    "galif": "sbsr.methods.galif:Galif",
    "semantic": "sbsr.methods.semantic:Semantic",
    "shape-histogram": "sbsr.methods.histogram:ShapeHistogram",
}
DEFAULT_METHOD = "fast"


def method_class(name: str) -> type[Method[Any]]:
    if name not in METHODS:
        raise UsageError(f"there is no method {name!r}; choose one of {', '.join(METHODS)}")
    found: type[Method[Any]] = resolve_name(METHODS[name])
    return found
