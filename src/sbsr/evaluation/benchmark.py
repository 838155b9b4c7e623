"""Run a folder of classified queries against an index."""

from __future__ import annotations

import filecmp
import os
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sbsr.cores import usable_cores
from sbsr.errors import MeshError, SketchError, UsageError
from sbsr.evaluation.classes import MISCELLANEOUS, folder_classes, model_key, read_classes, spelling
from sbsr.evaluation.metrics import Floats, Scores, mean_precision, precision_each, score_each
from sbsr.inputs.air import AIR_SUFFIXES, holds_sketch
from sbsr.inputs.meshes import MESH_SUFFIXES, walk
from sbsr.inputs.sketches import SKETCH_SUFFIXES
from sbsr.progress import progress_bar

if TYPE_CHECKING:
    from sbsr.search import Index, Model


@dataclass(frozen=True, slots=True)
class ClassScores:
    queries: int
    models: int
    scores: Scores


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


class _Trial(NamedTuple):
    query: Path | Model
    label: str
    own: list[str]
    """The ids under which the query itself is in the index."""


def evaluate(
    index: Index,
    queries: str | os.PathLike[str],
    classes: str | os.PathLike[str] | None = None,
    *,
    progress: bool = False,
) -> Evaluation:
    """Search with every 2D sketch, 3D sketch and mesh under the folder `queries`, and score the rankings.

    A model's class comes from the `.cla` file `classes` or, without one, from its folder's name. A query's
    class is its folder's name, or for a mesh its entry in the `.cla` file. No query can find itself.
    """
    truth = _Truth(list(index), classes)
    listing = walk(queries, SKETCH_SUFFIXES | AIR_SUFFIXES | MESH_SUFFIXES)
    failures = [f"{item.path}: {item.cause}" for item in listing.unreadable]
    if not listing.files:
        cause = failures[0] if failures else f"{queries}: holds no sketches or meshes"
        raise UsageError(f"{cause}; give a folder of queries")
    trials, unmatched = [], []
    files = [Path(file.path) for file in listing.files]
    for file, folder in zip(files, folder_classes(files), strict=True):
        for trial in truth.trials(file, folder):
            if truth.relevant(trial):
                trials.append(trial)
            else:
                unmatched.append(str(trial.query if isinstance(trial.query, Path) else _place(trial.query)))
    if not trials:
        raise UsageError(
            f"{queries}: no query shares a class with another indexed model; put the queries in folders "
            f"named for the models' classes ({', '.join(sorted(truth.sizes)[:3])}, ...)"
            + ("" if classes else ", or give a .cla file")
        )

    ranked = list(truth.labels) if truth.unclassified else None

    def run(trial: _Trial) -> tuple[Floats, Floats] | str:
        try:
            hits = index.search(trial.query, k=len(truth.labels), ids=ranked, exclude=trial.own or None)
        except (MeshError, SketchError) as error:
            return str(error)
        relevance = [[truth.labels[hit.id] == trial.label for hit in hits] or [False]]
        relevant = [truth.relevant(trial)]
        return score_each(relevance, relevant)[0], precision_each(relevance, relevant)[0]

    rows, curves = defaultdict(list), []
    with (
        ThreadPoolExecutor(usable_cores()) as pool,
        progress_bar("Searching" if progress else None, len(trials), "queries") as advance,
    ):
        try:
            for outcome, trial in zip(pool.map(run, trials), trials, strict=True):
                advance(1)
                if isinstance(outcome, str):
                    failures.append(outcome)
                else:
                    rows[trial.label].append(outcome[0])
                    curves.append(outcome[1])
        finally:
            pool.shutdown(cancel_futures=True)
    if not curves:
        raise UsageError(f"no query could be read. The first: {failures[0]}")

    return Evaluation(
        queries=len(curves),
        models=len(truth.labels),
        scores=Scores.mean(np.concatenate(list(rows.values()))),
        macro=Scores.mean([np.mean(group, axis=0) for group in rows.values()]),
        classes={
            label: ClassScores(len(group), truth.sizes[label], Scores.mean(group))
            for label, group in sorted(rows.items())
        },
        precision=tuple(mean_precision(curves).tolist()),
        unmatched=tuple(unmatched),
        failures=tuple(failures),
        unclassified=truth.unclassified,
        absent=truth.absent,
    )


class _Truth:
    """The class of every model, and of any query."""

    def __init__(self, models: list[Model], classes: str | os.PathLike[str] | None) -> None:
        self._listed = read_classes(classes) if classes is not None else {}
        self._numbered: dict[str, Model] = {}
        self._by_file: dict[Path, list[Model]] = defaultdict(list)
        self._files_by_name: dict[str, set[Path]] = defaultdict(set)
        self.labels: dict[str, str] = {}
        places = list(map(_place, models))
        for model, place, folder in zip(models, places, folder_classes(places), strict=True):
            if model.path:
                file = model.path.resolve()
                self._by_file[file].append(model)
                self._files_by_name[model.path.name].add(file)
            if classes is None:
                if folder:
                    self.labels[model.id] = folder
            elif (key := model_key(place.stem)) in self._listed:
                if (rival := self._numbered.setdefault(key, model)) is not model:
                    raise UsageError(
                        f"{classes}: id {key} fits both {_place(rival)} and {place}; index only one of them"
                    )
                self.labels[model.id] = self._listed[key]
        if not self.labels:
            raise UsageError(
                f"{classes}: names none of the indexed models; its id 12 stands for a file such as m12.off"
                if classes is not None and models
                else "no indexed model has a class; index models that lie in folders named for their classes"
            )
        self.sizes = Counter(self.labels.values())
        self.unclassified = tuple(model.id for model in models if model.id not in self.labels)
        self.absent = tuple(key for key in self._listed if key not in self._numbered)
        self._names = {*self._listed.values(), *self.sizes}

    def trials(self, file: Path, folder: str) -> list[_Trial]:
        """The queries in a file: one, or one for each model of an indexed container."""
        copies = self._indexed(file)
        label = self._named(folder)
        if file.suffix.lower() not in MESH_SUFFIXES or holds_sketch(file):
            return [_Trial(file, label, [model.id for model in copies])]
        if copies:  # Their stored signatures save rendering them again.
            return [_Trial(model, self.labels.get(model.id, label), [model.id]) for model in copies]
        # A sketch's number is not a model's, and nor is that of a mesh in another class's folder.
        key = model_key(file.stem)
        if key in self._listed and label in ("", self._listed[key]):
            return [
                _Trial(file, self._listed[key], [self._numbered[key].id] if key in self._numbered else [])
            ]
        return [_Trial(file, label, [])]

    def relevant(self, trial: _Trial) -> int:
        """How many models the query should find."""
        if trial.label == MISCELLANEOUS:
            return 0
        return self.sizes[trial.label] - sum(self.labels.get(own) == trial.label for own in trial.own)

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


def _place(model: Model) -> Path:
    """Where a model lies, as if its container were unpacked in place. One from memory has only its id."""
    if not model.path:
        return Path(model.id)
    return model.path.parent / model.member if model.member else model.path
