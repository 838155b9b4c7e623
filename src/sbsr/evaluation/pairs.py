"""Instance-level retrieval: how high each query ranks the very model that it shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sbsr.errors import UsageError
from sbsr.evaluation.pair_files import Names, read_pairs
from sbsr.evaluation.queries import PathLike, as_paths
from sbsr.evaluation.running import ScoreMatrix, Trial, run_trials

if TYPE_CHECKING:
    from sbsr.search import Index, Model
    from sbsr.search.queries import Route


@dataclass(frozen=True, slots=True)
class PairResult:
    query: str
    wanted: tuple[str, ...]
    """The ids of its wanted models."""
    rank: int
    """Of the first of them, from 1."""


@dataclass(frozen=True, slots=True)
class PairEvaluation:
    queries: int
    """How many queries were scored."""
    models: int
    """How many models they were ranked against."""
    top1: float
    """The share of the queries whose wanted model comes first."""
    top5: float
    top10: float
    mrr: float
    """The mean reciprocal rank."""
    results: tuple[PairResult, ...]
    """In the order in which the queries first appear in the file."""
    failures: tuple[str, ...]
    """A message for each pair that was not scored: its query is unreadable, or its model not indexed."""
    matrix: ScoreMatrix | None


def evaluate_pairs(
    index: Index,
    pairs: PathLike,
    queries: PathLike | Iterable[PathLike] = (),
    *,
    route: Route | None = None,
    matrix: bool = False,
    progress: bool = False,
) -> PairEvaluation:
    """Rank all models for each query in the table `pairs`, whose rows name a query and its wanted model.

    A query on several rows has several right answers. Files are looked for beside the table, in the current
    folder, and under the folders `queries`. With `matrix`, every score is kept.
    """
    models = list(index)
    names = Names(models, Path(pairs), as_paths(queries))
    wanted: dict[Path | Model, set[str]] = {}
    failures = []
    for where, query_name, model_name in read_pairs(names):
        query, ids = names.query(query_name, where), names.models(model_name, where)
        if query is None:
            failures.append(f"{where}: there is no query {query_name!r}; give a path from the table's folder")
        elif not ids:
            failures.append(f"{where}: no indexed model is called {model_name!r}; give its id or its path")
        else:
            wanted.setdefault(query, set()).update(ids)
    if not wanted:
        raise UsageError(f"no pair can be scored. The first: {failures[0]}")
    trials = [Trial(query, frozenset(ids), names.own_ids(query) - ids) for query, ids in wanted.items()]
    run = run_trials(index, trials, [model.id for model in models], route, matrix, progress)
    results = [
        PairResult(trials[number].name, tuple(sorted(trials[number].relevant)), int(relevance.argmax()) + 1)
        for number, relevance in run.relevance.items()
    ]
    ranks = np.array([result.rank for result in results])
    return PairEvaluation(
        queries=len(results),
        models=len(models),
        top1=float(np.mean(ranks == 1)),
        top5=float(np.mean(ranks <= 5)),
        top10=float(np.mean(ranks <= 10)),
        mrr=float(np.mean(1 / ranks)),
        results=tuple(results),
        failures=(*failures, *run.failures),
        matrix=run.matrix,
    )
