"""Run folders of classified queries against an index."""

from __future__ import annotations

import filecmp
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sbsr.errors import UsageError
from sbsr.evaluation.classes import MISCELLANEOUS, folder_classes, model_key, read_classes, spelling
from sbsr.evaluation.metrics import Scores, mean_precision, precision_each, score_each
from sbsr.evaluation.queries import PathLike, as_paths, find_queries
from sbsr.evaluation.running import ScoreMatrix, Trial, place, run_trials
from sbsr.inputs.air import holds_sketch
from sbsr.inputs.meshes import MESH_SUFFIXES

if TYPE_CHECKING:
    from sbsr.search import Index, Model
    from sbsr.search.queries import Route


@dataclass(frozen=True, slots=True)
class ClassScores:
    queries: int
    models: int
    scores: Scores


@dataclass(frozen=True, slots=True)
class QueryResult:
    query: str
    label: str
    """Its class."""
    ranks: tuple[int, ...]
    """Of the models of that class, from 1."""


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The figures of a run, and everything that they leave out."""

    queries: int
    """How many queries were scored."""
    models: int
    """How many models they were ranked against."""
    scores: Scores
    """The mean over queries: the benchmark's micro average, which papers report."""
    macro: Scores
    """The mean over classes."""
    classes: dict[str, ClassScores]
    precision: tuple[float, ...]
    """The mean precision at each of `RECALLS`. It is NaN where every class is too small to have one."""
    unmatched: tuple[str, ...]
    """Queries that were not scored because no other model has their class."""
    failures: tuple[str, ...]
    """A message for each query that was not scored because it could not be read."""
    unclassified: tuple[str, ...]
    """The ids of indexed models that have no class. They were not ranked."""
    absent: tuple[str, ...]
    """The ids in the `.cla` file that no indexed model answers to."""
    results: tuple[QueryResult, ...]
    """For each scored query, in the order of their paths."""
    matrix: ScoreMatrix | None


class _Query(NamedTuple):
    query: Path | Model
    label: str
    own: list[str]
    """The ids under which the query itself is in the index."""


def evaluate(
    index: Index,
    queries: PathLike | Iterable[PathLike],
    classes: PathLike | None = None,
    *,
    route: Route | None = None,
    matrix: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Search with every 2D sketch, 3D sketch and mesh under the folders `queries`, and score the rankings.

    A model's class comes from the `.cla` file `classes` or, without one, from its folder's name. A query's
    class is its folder's name, or for a mesh its entry in the `.cla` file. No query can find itself. With
    `matrix`, every score is kept.
    """
    truth, folders = _Truth(list(index), classes), as_paths(queries)
    files, failures = find_queries(folders)
    trials, labels, unmatched = [], [], []
    for file, folder in zip(files, folder_classes(files), strict=True):
        for query, label, own in truth.queries(file, folder):
            trial = Trial(query, truth.members.get(label, frozenset()), frozenset(own))
            if label != MISCELLANEOUS and not trial.relevant <= trial.own:
                trials.append(trial)
                labels.append(label)
            else:
                unmatched.append(trial.name)
    if not trials:
        raise UsageError(
            f"{folders[0]}: no query shares a class with another indexed model; put the queries in folders "
            f"named for the models' classes ({', '.join(sorted(truth.members)[:3])}, ...)"
            + ("" if classes else ", or give a .cla file")
        )

    run = run_trials(index, trials, list(truth.labels), route, matrix, progress)
    rows, curves, results = defaultdict(list), [], []
    for number, relevance in run.relevance.items():
        trial, label = trials[number], labels[number]
        relevant = [len(trial.relevant - trial.own)]
        rows[label].append(score_each([relevance], relevant)[0])
        curves.append(precision_each([relevance], relevant)[0])
        results.append(QueryResult(trial.name, label, tuple((np.flatnonzero(relevance) + 1).tolist())))
    return Evaluation(
        queries=len(curves),
        models=len(truth.labels),
        scores=Scores.mean(np.concatenate(list(rows.values()))),
        macro=Scores.mean([np.mean(group, axis=0) for group in rows.values()]),
        classes={
            label: ClassScores(len(group), len(truth.members[label]), Scores.mean(group))
            for label, group in sorted(rows.items())
        },
        precision=tuple(mean_precision(curves).tolist()),
        unmatched=tuple(unmatched),
        failures=(*failures, *run.failures),
        unclassified=truth.unclassified,
        absent=truth.absent,
        results=tuple(results),
        matrix=run.matrix,
    )


class _Truth:
    """The class of every model, and of any query."""

    def __init__(self, models: list[Model], classes: PathLike | None) -> None:
        self._listed = read_classes(classes) if classes is not None else {}
        self._numbered: dict[str, Model] = {}
        self._by_file: dict[Path, list[Model]] = defaultdict(list)
        self._files_by_name: dict[str, set[Path]] = defaultdict(set)
        self.labels: dict[str, str] = {}
        places = list(map(place, models))
        for model, where, folder in zip(models, places, folder_classes(places), strict=True):
            if model.path:
                file = model.path.resolve()
                self._by_file[file].append(model)
                self._files_by_name[model.path.name].add(file)
            if classes is None:
                if folder:
                    self.labels[model.id] = folder
            elif (key := model_key(where.stem)) in self._listed:
                if (rival := self._numbered.setdefault(key, model)) is not model:
                    raise UsageError(
                        f"{classes}: id {key} fits both {place(rival)} and {where}; index only one of them"
                    )
                self.labels[model.id] = self._listed[key]
        if not self.labels:
            raise UsageError(
                f"{classes}: names none of the indexed models; its id 12 stands for a file such as m12.off"
                if classes is not None and models
                else "no indexed model has a class; index models that lie in folders named for their classes"
            )
        members = defaultdict(set)
        for id, label in self.labels.items():
            members[label].add(id)
        self.members = {label: frozenset(ids) for label, ids in members.items()}
        self.unclassified = tuple(model.id for model in models if model.id not in self.labels)
        self.absent = tuple(key for key in self._listed if key not in self._numbered)
        self._names = {*self._listed.values(), *self.members}

    def queries(self, file: Path, folder: str) -> list[_Query]:
        """The queries in a file: one, or one for each model of an indexed container."""
        copies = self._indexed(file)
        label = self._named(folder)
        if file.suffix.lower() not in MESH_SUFFIXES or holds_sketch(file):
            return [_Query(file, label, [model.id for model in copies])]
        if copies:  # Their stored signatures save rendering them again.
            return [_Query(model, self.labels.get(model.id, label), [model.id]) for model in copies]
        # A sketch's number is not a model's, and nor is that of a mesh in another class's folder.
        key = model_key(file.stem)
        if key in self._listed and label in ("", self._listed[key]):
            return [
                _Query(file, self._listed[key], [self._numbered[key].id] if key in self._numbered else [])
            ]
        return [_Query(file, label, [])]

    def _named(self, folder: str) -> str:
        """The class that a folder's name spells, or nothing."""
        if folder in self._names:
            return folder
        alike = [name for name in self._names if spelling(name) == spelling(folder)]
        return alike[0] if len(alike) == 1 else ""

    def _indexed(self, file: Path) -> list[Model]:
        """The models that were read from this file, or from a copy of it with the same name."""
        if (real := file.resolve()) in self._by_file:
            return self._by_file[real]
        for other in sorted(self._files_by_name.get(file.name, ())):
            with suppress(OSError):
                if filecmp.cmp(file, other, shallow=False):
                    return self._by_file[other]
        return []
