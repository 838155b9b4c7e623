"""Why files gave no models, kept so that a scan need not read them again."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sbsr.store.arrays import ArrayFile, FileRef, parsing, write_arrays
from sbsr.store.manifest import new_file
from sbsr.store.stamps import Companion, parse_companions


class Problem(NamedTuple):
    member: str | None
    cause: str
    kind: str | None = None
    """The type that it is counted under if it was skipped. None if it failed."""
    cure: str | None = None


class Problems(NamedTuple):
    """Those of one file. They hold for as long as the file, its companions and the package are the same."""

    state: tuple[int, ...]
    companions: tuple[Companion, ...]
    package: str
    items: tuple[Problem, ...]


def write_problems(folder: Path, by_path: Mapping[str, Problems]) -> FileRef | None:
    text = np.frombuffer(json.dumps(by_path).encode(), np.uint8)
    return write_arrays(new_file(folder, "problems"), {"json": text}) if by_path else None


def read_problems(file: ArrayFile | None) -> dict[str, Problems]:
    if file is None:
        return {}
    file.check_all()
    with parsing(file.path):
        return {path: _parse(*fields) for path, fields in json.loads(file.arrays["json"].tobytes()).items()}


def _parse(state: list[int], companions: list[list[Any]], package: str, items: list[list[Any]]) -> Problems:
    problems = (Problem(*(None if part is None else str(part) for part in item)) for item in items)  # type: ignore[arg-type]
    return Problems(tuple(map(int, state)), parse_companions(companions), str(package), tuple(problems))
