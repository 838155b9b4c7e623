"""Failures and skips: counting them for the report, and remembering them between scans."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import sbsr
from sbsr.indexing.fingerprints import companion_names, companion_states, companions_unchanged
from sbsr.indexing.report import Failure, Report
from sbsr.indexing.revisions import revisions
from sbsr.inputs.meshes import UNREAD_SUFFIXES, FileEntry, SkippedError
from sbsr.store.arrays import checksum
from sbsr.store.problems import Problem, Problems
from sbsr.store.writer import Writer

_tried: set[FileEntry] = set()
"""The files for which this process has found a reader missing. A system library may come at any time."""


def as_problem(member: str | None, result: SkippedError | str) -> Problem:
    if isinstance(result, SkippedError):
        return Problem(member, str(result), result.kind, result.cure)
    return Problem(member, str(result))


class ProblemLog:
    def __init__(self, writer: Writer[Any]) -> None:
        self._writer = writer
        self._failures: list[Failure] = []
        self._skipped: Counter[str] = Counter()
        self._cures: dict[str, str] = {}

    def tell(self, path: str | None, problems: Iterable[Problem]) -> None:
        for member, cause, kind, cure in problems:
            if kind is None:
                self._failures.append(Failure(Path(path) if path else None, member, cause))
            else:
                self._skipped[kind] += 1
                if cure:
                    self._cures.setdefault(kind, cure)

    def report(self, **counts: Any) -> Report:
        failures = tuple(sorted(self._failures, key=lambda failure: str(failure.path)))
        return Report(
            **counts, failures=failures, skipped=dict(self._skipped.most_common()), cures=self._cures
        )

    def remembered(self, file: FileEntry, whole: bool = False) -> tuple[Problem, ...]:
        """Those that reading the file would only bring up again. For a `whole` file, all or none."""
        known = self._writer.problems.get(file.path)
        if not known or (known.state, known.package) != (file.state, self._package):
            return ()
        if not companions_unchanged(file.path, known.companions):
            return ()
        lasting = tuple(each for each in known.items if file in _tried or not _needs_a_reader(each))
        return () if whole and lasting != known.items else lasting

    def remember(self, file: FileEntry, problems: tuple[Problem, ...]) -> None:
        if not problems:
            self.forget(file.path)
            return
        if any(map(_needs_a_reader, problems)):
            _tried.add(file)
        others = companion_states(file.path, companion_names(file.path))
        ordered = tuple(sorted(problems, key=lambda problem: problem.member or ""))
        self._writer.problems[file.path] = Problems(file.state, others, self._package, ordered)

    def forget(self, path: str) -> None:
        self._writer.problems.pop(path, None)

    @cached_property
    def _package(self) -> str:
        """It changes with sbsr, and with any other package, since that may be a reader or a reader's fix."""
        installed: set[str] = set()
        for folder in filter(None, sys.path):
            with suppress(OSError):
                installed.update(name for name in os.listdir(folder) if name.endswith(".dist-info"))  # noqa: PTH208
        return checksum(
            ascii([sbsr.__version__, revisions(self._writer.snapshot.method), sorted(installed)]).encode()
        )


def _needs_a_reader(problem: Problem) -> bool:
    return problem.cure is not None and problem.kind not in UNREAD_SUFFIXES
