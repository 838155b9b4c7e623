"""Tables of queries and their wanted models, and what the names in them refer to."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from sbsr.errors import SketchError, UsageError
from sbsr.evaluation.classes import model_key
from sbsr.evaluation.queries import QUERY_SUFFIXES, find_queries
from sbsr.evaluation.running import place
from sbsr.inputs.sketch_files import read_bytes
from sbsr.inputs.tables.rows import SEPARATORS, Row, decode, split_rows

if TYPE_CHECKING:
    from sbsr.search import Model

MAX_BYTES = 64 * 2**20
SAMPLED_ROWS, MAX_COLUMNS = 50, 20
"""The layout is worked out from this much of a table."""
_QUERY_HEADER = re.compile(r"quer|sketch|drawing|image|photo|picture", re.IGNORECASE)
_MODEL_HEADER = re.compile(r"model|want|target|shape|mesh|answer|truth", re.IGNORECASE)


class Pair(NamedTuple):
    where: str
    """The file and the line."""
    query: str
    model: str


class Names:
    """Looks up the cells of the table `file`."""

    def __init__(self, models: list[Model], file: Path, folders: list[Path]) -> None:
        self.file, self._bases = file, [file.parent, Path(), *folders]
        self._by_id = {model.id: model for model in models}
        self._by_file: dict[str, set[str]] = defaultdict(set)
        self._by_ending: dict[str, set[str]] = defaultdict(set)
        for model in models:
            if model.path:
                self._by_file[os.path.realpath(model.path)].add(model.id)
            for ending in {*_endings(place(model)), *_endings(Path(model.id)), model_key(place(model).stem)}:
                self._by_ending[ending].add(model.id)
        self._queries: dict[str, set[Path]] = defaultdict(set)
        for query in find_queries(folders)[0] if folders else ():
            for ending in _endings(query):
                self._queries[ending].add(query)

    def query(self, name: str, where: str = "") -> Path | Model | None:
        """A file by its path, or by its last parts under the folders; or else an indexed model by its id."""
        if file := self._path(name):
            return file
        files = self._queries.get(_plain(name), set())
        _check_one(name, where, files)
        return min(files) if files else self._by_id.get(name)

    def models(self, name: str, where: str = "") -> set[str]:
        """The ids for an id, a path or its last parts, a stem, or a benchmark's number."""
        if name in self._by_id:
            return {name}
        if (file := self._path(name)) and (ids := self._by_file.get(os.path.realpath(file))):
            return ids
        ids = self._by_ending.get(_plain(name)) or self._by_ending.get(model_key(name), set())
        _check_one(name, where, ids)
        return ids

    def own_ids(self, query: Path | Model) -> frozenset[str]:
        """The ids under which a query is itself in the index."""
        return frozenset(
            self._by_file.get(os.path.realpath(query), ()) if isinstance(query, Path) else [query.id]
        )

    def _path(self, name: str) -> Path | None:
        paths = (base / spelling for base in self._bases for spelling in (name, _plain(name)))
        return next((Path(os.path.abspath(path)) for path in paths if os.path.isfile(path)), None)  # noqa: PTH100, PTH113


def read_pairs(names: Names) -> list[Pair]:
    """The rows that name a query and a model, under the separator and columns that make most sense."""
    try:
        text = decode(read_bytes(names.file, MAX_BYTES))
    except SketchError as error:
        cause = str(error).rpartition(";")[0].replace("one sketch", "a table")
        raise UsageError(f"{cause}; give a CSV or TSV file of queries and wanted models") from error
    opening = "\n".join(text[: 2**16].splitlines()[:SAMPLED_ROWS])
    layouts = [(*_columns(split_rows(opening, separator), names), separator) for separator in SEPARATORS]
    known, query_column, model_column, separator = max(layouts, key=lambda layout: layout[0])
    if not known:
        raise UsageError(
            f"{names.file}: no row names a query's file or an indexed model; give a query's path and a"
            " model's id or path on each line"
        )
    pairs: list[Pair] = []
    for line, cells in split_rows(text, separator):
        query, model = ("".join(cells[column : column + 1]) for column in (query_column, model_column))
        is_named = names.query(query) or names.models(model) or Path(query).suffix.lower() in QUERY_SUFFIXES
        is_header = _QUERY_HEADER.search(query) and _MODEL_HEADER.search(model)
        # A title, a header or a note below names nothing. Among the pairs, two names are a pair gone wrong.
        if not cells[0].startswith("#") and (is_named or (pairs and query and model and not is_header)):
            pairs.append(Pair(f"{names.file}, line {line}", query, model))
    return pairs


def _columns(rows: list[Row], names: Names) -> tuple[int, int, int]:
    """How many cells are known names in the query's column and the model's, and those two columns."""
    width = range(max(min(max((len(row.cells) for row in rows), default=0), MAX_COLUMNS), 2))
    table = [[*row.cells, *[""] * len(width)] for row in rows]
    queries = [sum(bool(names.query(cells[column])) for cells in table) for column in width]
    models = [sum(bool(names.models(cells[column])) for cells in table) for column in width]
    heads = [cells for cells in table if not any(names.query(cell) for cell in cells)][:5]

    def merit(columns: tuple[int, int]) -> tuple[int, ...]:
        query, model = columns
        named = any(_QUERY_HEADER.search(row[query]) and _MODEL_HEADER.search(row[model]) for row in heads)
        # A first column that counts the rows may pass for models' numbers, so the usual order comes first.
        found = bool(queries[query]) + bool(models[model])
        return found, named, query < model, queries[query] + models[model]

    query, model = max(((a, b) for a in width for b in width if a != b), key=merit)
    return queries[query] + models[model], query, model


def _endings(path: Path) -> Iterator[str]:
    """`b/c.off`, `b/c`, `c.off` and `c` for `b/c.off`."""
    parts = PurePosixPath(_plain(str(path))).parts
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        yield from (ending, ending.removesuffix(path.suffix))


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def _check_one(name: str, where: str, found: set[str] | set[Path]) -> None:
    """Without `where`, the name is only being tried."""
    if where and len(found) > 1:
        first, second, *_ = sorted(map(str, found))
        raise UsageError(f"{where}: {name!r} fits both {first} and {second}; give more of its path")
