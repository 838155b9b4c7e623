"""Finding the query files under folders."""

import os
from collections.abc import Iterable
from pathlib import Path

from sbsr.errors import UsageError
from sbsr.inputs.air import AIR_SUFFIXES, TABLE_SUFFIXES, is_point_table
from sbsr.inputs.meshes import MESH_SUFFIXES, walk
from sbsr.inputs.sketches import SKETCH_SUFFIXES

type PathLike = str | os.PathLike[str]
QUERY_SUFFIXES = SKETCH_SUFFIXES | AIR_SUFFIXES | MESH_SUFFIXES


def as_paths(folders: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(folders)] if isinstance(folders, str | os.PathLike) else list(map(Path, folders))


def find_queries(folders: list[Path]) -> tuple[list[Path], list[str]]:
    """The files, sorted and each once, and a message for each place that could not be read."""
    files, failures = set(), []
    for folder in folders:
        listing = walk(folder, QUERY_SUFFIXES)
        failures += [f"{item.path}: {item.cause}" for item in listing.unreadable]
        files |= {Path(file.path) for file in listing.files}
    queries = [file for file in files if file.suffix.lower() not in TABLE_SUFFIXES or is_point_table(file)]
    if not queries:
        empty = f"{folders[0]}: holds no sketches or meshes" if folders else "no folder was given"
        raise UsageError(f"{failures[0] if failures else empty}; give a folder of queries")
    return sorted(queries, key=str), failures
