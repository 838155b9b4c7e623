"""Methods by name. An index stores only a name, so opening one never runs code of its choosing."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from sbsr.errors import DependencyError, UsageError
from sbsr.methods.contract import Method
from sbsr.methods.stored import Arrays

METHODS = {
    "fast": "sbsr.methods.fast:Fast",
    "galif": "sbsr.methods.galif:Galif",
    "semantic": "sbsr.methods.semantic:Semantic",
    "shape-histogram": "sbsr.methods.histogram:ShapeHistogram",
}
"""The package's own. Each is imported when an index first needs it."""
DEFAULT_METHOD = "fast"
ENTRY_POINTS = "sbsr.methods"
_registered: dict[str, type[Method[Any]]] = {}


def register_method(method: type[Method[Any]]) -> None:
    """Let this process open indexes of a method that no entry point names."""
    if not isinstance(getattr(method, "name", None), str):
        raise UsageError(f"{method.__qualname__} has no name; set its class attribute `name`")
    known = _find(method.name)
    # A module that was reloaded may register its class again.
    if known and (known.__module__, known.__qualname__) != (method.__module__, method.__qualname__):
        raise UsageError(
            f"the name {method.name!r} belongs to {known.__module__}.{known.__qualname__};"
            f" give {method.__qualname__} a `name` of its own"
        )
    if known is not method:
        _registered[method.name] = method


def method_class(name: str) -> type[Method[Any]]:
    if found := _find(name):
        return found
    names = dict.fromkeys([*METHODS, *_registered, *_entry_points()])
    raise UsageError(f"there is no method {name!r}; choose one of {', '.join(names)}")


def build_method(name: str, recipe: Mapping[str, Any], assets: Arrays) -> Method[Any]:
    """The method that an index has stored."""
    if found := _find(name):
        return found(recipe, assets)
    raise DependencyError(
        f"its method {name!r} is not installed; install the package that provides it,"
        " or call sbsr.methods.register_method first"
    )


def _find(name: str) -> type[Method[Any]] | None:
    if name in _registered:
        return _registered[name]
    target = METHODS.get(name) or _entry_points().get(name)
    if target is None:
        return None
    found = resolve_name(target)
    if not (isinstance(found, type) and issubclass(found, Method) and getattr(found, "name", None) == name):
        raise UsageError(f"{target} is not a Method whose `name` is {name!r}; mend its entry point")
    return found


def _entry_points() -> dict[str, str]:
    from importlib.metadata import entry_points  # Late: reading every package's metadata takes tens of ms.

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
