"""What a scan leaves out: a root's remembered patterns and `.sbsrignore` files, as git would read them."""

# Paths are strings here, as in records: pathlib is ten times slower.
# ruff: noqa: PTH113, PTH120, PTH123
from __future__ import annotations

import errno
import json
import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from sbsr.errors import UsageError
from sbsr.inputs.meshes.listing import Rule, is_discarded
from sbsr.store.manifest import Root

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".sbsrignore"
type Layers = tuple[tuple[int, GitIgnoreSpec], ...]
"""The patterns that hold in a folder, deepest first, each with the length of the path that it is below."""


def compile_patterns(patterns: Iterable[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise UsageError(f"{error}; write it as a line of a .gitignore") from error


class Exclusions:
    def __init__(self, roots: Mapping[str, Root]) -> None:
        """`roots` are by path. Each is scanned even where the one around it leaves it out."""
        self._roots = roots
        self._known: dict[str, Layers | None] = {}

    def rule_in(self, folder: str) -> Rule | None:
        """Raises OSError for an ignore file that cannot be read, since nobody can tell what it leaves out."""
        layers = self._layers(folder)
        return partial(_rejects, layers) if layers else None

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        """For a path under a root."""
        try:
            layers = self._layers(os.path.dirname(path))
        except OSError:
            return False
        return layers is None or (is_folder and is_discarded(path)) or _rejects(layers, path, is_folder)

    def _layers(self, folder: str) -> Layers | None:
        """None for a folder that is excluded, or outside the roots."""
        if folder not in self._known:
            parent = os.path.dirname(folder)
            above = None if parent == folder else self._layers(parent)
            if above is None or is_discarded(folder) or _rejects(above, folder, True):
                above = () if folder in self._roots else None
            self._known[folder] = None if above is None else self._own_layer(folder) + above
        return self._known[folder]

    def _own_layer(self, folder: str) -> Layers:
        prefix = folder.rstrip(os.sep) + os.sep
        patterns = [*_read_lines(prefix + IGNORE_FILE), *self._roots.get(folder, Root(folder)).exclude]
        try:
            return ((len(prefix), compile_patterns(patterns)),) if patterns else ()
        except UsageError as error:
            raise OSError(errno.EINVAL, f"{IGNORE_FILE}: {str(error).partition(';')[0]}") from error


def _read_lines(path: str) -> list[str]:
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        content = file.read()
    return content.decode(json.detect_encoding(content), "surrogateescape").splitlines()


def _rejects(layers: Layers, path: str, is_folder: bool) -> bool:
    for start, patterns in layers:
        verdict = patterns.check_file(path[start:] + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
