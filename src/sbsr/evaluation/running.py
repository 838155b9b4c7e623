"""Searching with many queries, each against all the models: by shape alone, and with no copies folded."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.cores import usable_cores
from sbsr.errors import MeshError, SketchError, UsageError
from sbsr.progress import reporting

if TYPE_CHECKING:
    from sbsr.search import Index, Model
    from sbsr.search.queries import Route


@dataclass(frozen=True, slots=True)
class ScoreMatrix:
    """The score of every ranked model for every scored query. Higher is better."""

    values: NDArray[np.float32] = field(compare=False)
    """(queries, models). It is minus infinity where a query was left out of its own results."""
    rows: tuple[str, ...]
    """The queries, in the order of the evaluation's `results`."""
    columns: tuple[str, ...]
    """The models' ids, sorted."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `values` as a .npy file."""
        with Path(path).open("wb") as file:
            np.save(file, self.values)


class Trial(NamedTuple):
    query: Path | Model
    relevant: frozenset[str]
    """The ids that it should find."""
    own: frozenset[str] = frozenset()
    """The ids under which the query itself is in the index. They are not ranked."""

    @property
    def name(self) -> str:
        return str(self.query if isinstance(self.query, Path) else place(self.query))


class Run(NamedTuple):
    relevance: dict[int, NDArray[np.bool_]]
    """By the number of each trial that was answered: whether the hit at each rank is relevant."""
    failures: list[str]
    matrix: ScoreMatrix | None


def run_trials(
    index: Index,
    trials: Sequence[Trial],
    ids: Sequence[str],
    route: Route | None,
    matrix: bool,
    progress: bool,
) -> Run:
    """Rank the models `ids` for each trial. Raises UsageError if none can be answered."""
    columns = {id: column for column, id in enumerate(sorted(ids))}
    only = None if len(ids) == len(index) else ids
    values = np.full((len(trials) if matrix else 0, len(ids)), -np.inf, np.float32)

    def search(number: int) -> NDArray[np.bool_] | str:
        trial = trials[number]
        try:
            hits = index.search(trial.query, k=len(ids), ids=only, exclude=[*trial.own] or None, route=route)
        except (MeshError, SketchError) as error:
            return str(error)
        except UsageError as error:  # The method does not take this kind of query.
            return f"{trial.name}: {error}"
        if matrix:
            values[number, [columns[hit.id] for hit in hits]] = [hit.score for hit in hits]
        return np.array([hit.id in trial.relevant for hit in hits] or [False])

    outcomes = _on_all_cores(search, len(trials), progress)
    failures = [outcome for outcome in outcomes if isinstance(outcome, str)]
    relevance = {number: found for number, found in enumerate(outcomes) if not isinstance(found, str)}
    if not relevance:
        raise UsageError(f"no query could be read. The first: {failures[0]}")
    if not matrix:
        return Run(relevance, failures, None)
    rows = tuple(trials[number].name for number in relevance)
    return Run(relevance, failures, ScoreMatrix(values[list(relevance)], rows, tuple(columns)))


def place(model: Model) -> Path:
    """Where a model lies, as if its container were unpacked in place. One from memory has only its id."""
    if not model.path:
        return Path(model.id)
    return model.path.parent / model.member if model.member else model.path


def _on_all_cores(
    search: Callable[[int], NDArray[np.bool_] | str], count: int, progress: bool
) -> list[NDArray[np.bool_] | str]:
    outcomes = []
    with (
        ThreadPoolExecutor(usable_cores()) as pool,
        reporting(progress, "Searching", "queries") as report,
    ):
        try:
            for outcome in pool.map(search, range(count)):
                outcomes.append(outcome)
                report(len(outcomes), count)
        finally:
            pool.shutdown(cancel_futures=True)
    return outcomes
