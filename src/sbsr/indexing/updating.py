"""Carrying out a plan: giving models their ids, and committing them every few seconds."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path
from typing import Any

from sbsr.indexing.analysis import Shape
from sbsr.indexing.describing import Job, Outcome
from sbsr.indexing.planning import Plan, make_plan, model_id
from sbsr.indexing.report import Failure, Report
from sbsr.indexing.scheduling import outcomes
from sbsr.inputs.meshes import FileEntry
from sbsr.progress import reporting
from sbsr.store.records import WHOLE, Record
from sbsr.store.writer import Writer

COMMIT_SECONDS = 5.0


def update(
    writer: Writer[Any],
    source: Sequence[str] | Shape,
    *,
    id: str | None,
    prune: bool,
    executor: Executor | None,
    progress: bool,
) -> Report:
    """Index the paths, or the one shape called `id`. With `prune`, drop what has gone from the paths."""
    if isinstance(source, Sequence):
        plan = make_plan(writer.snapshot.records(), source, id)
    else:
        assert id is not None
        plan = Plan({}, [Job(source, id)])
    run = _Update(writer, plan, named=id is not None)
    for record in plan.amended:
        writer.amend(record)
    for gone in plan.gone if prune else ():
        run.delete(gone)
    run.commit()
    if plan.jobs:
        jobs, plan.jobs = iter(plan.jobs), []  # So that each is freed once it is done.
        with (
            reporting(progress, "Indexing") as show,
            closing(outcomes(writer.snapshot.method, jobs, executor, show)) as parts,
        ):
            finished = whole_files(parts)
            while True:
                try:
                    item = next(finished)
                except StopIteration:
                    break
                except BaseException:  # Ctrl-C, nearly always: keep the files that are done.
                    run.commit()
                    raise
                if item:
                    run.store(*item)
                if run.is_due():
                    run.commit()
    return Report(**run.counts, moved=plan.moved, unchanged=plan.unchanged, failures=tuple(plan.failures))


def whole_files(parts: Iterable[tuple[Job, Outcome] | None]) -> Iterator[tuple[Job, Outcome] | None]:
    whole = None
    for item in parts:
        if item:
            whole = whole or Outcome(item[1].stamp)
            whole.results |= {
                k: str(v) if isinstance(v, Exception) else v for k, v in item[1].results.items()
            }
            item, whole = (None, whole) if item[0].continued else ((item[0], whole), None)
        yield item


def remove(writer: Writer[Any], ids: Collection[str]) -> None:
    """Delete models. The other models of their files note it, so that a later `add` restores them."""
    snapshot = writer.snapshot
    members: dict[str, list[str]] = {}
    for number, row in filter(None, map(snapshot.find, ids)):
        _, path, member = snapshot.segments[number].records.naming(row)
        if path:
            members.setdefault(path, []).append(member or WHOLE)
    for segment in snapshot.segments if members else ():
        if not members.keys().isdisjoint(segment.records.column("path")):
            for record in segment.records.decode():
                if record.stamp and record.path in members:
                    absent = tuple(sorted({*record.stamp.absent, *members[record.path]}))
                    writer.amend(record._replace(stamp=record.stamp._replace(absent=absent)))
    for id in ids:
        writer.delete(id)


class _Update:
    def __init__(self, writer: Writer[Any], plan: Plan, *, named: bool) -> None:
        self.writer, self.plan, self.named = writer, plan, named
        self.counts = Counter(added=0, updated=0, removed=0)
        self._staged_ids: set[str] = set()
        self._copies: Counter[str] = Counter()
        self._committed_at = time.monotonic()

    def is_due(self) -> bool:
        full = self.writer.staged >= self.writer.snapshot.method.segment_rows
        return full or time.monotonic() - self._committed_at >= COMMIT_SECONDS

    def commit(self) -> None:
        self.writer.commit()
        self._staged_ids.clear()
        self._committed_at = time.monotonic()

    def delete(self, id: str) -> None:
        self.writer.delete(id)
        self.counts["removed"] += 1

    def store(self, job: Job, outcome: Outcome) -> None:
        """Stage all the models of one file, so that they are committed together."""
        path = job.source.path if isinstance(job.source, FileEntry) else None
        causes = {member: cause for member, cause in outcome.results.items() if isinstance(cause, str)}
        for member, cause in causes.items():
            self.plan.failures.append(Failure(Path(path) if path else None, member, cause))
        if len(causes) == len(outcome.results):
            return  # What the index has of this file stays, and the file is tried again next time.
        old = {record.member: record for record in self.plan.known.get(path or "", ())}
        stamp = next(iter(old.values())).stamp if job.members else outcome.stamp
        stamp = stamp and stamp._replace(absent=tuple(member or WHOLE for member in causes))
        partial = bool(job.members) or None in causes
        for member, record in old.items():
            if member in causes or (partial and member not in outcome.results):
                self.writer.amend(record._replace(stamp=stamp))
            elif member not in outcome.results:
                self.delete(record.id)
            elif self.named:
                self.writer.delete(record.id)
        for member, analysis in outcome.results.items():
            if not isinstance(analysis, str) and analysis.entry:
                id = model_id(job.name, member)
                if not self.named:
                    id = old[member].id if member in old else self._unique(id)
                self.counts["updated" if member in old or self.writer.snapshot.find(id) else "added"] += 1
                self._staged_ids.add(id)
                self.writer.put(Record(id, path, member, stamp, columns=analysis.facts), analysis.entry)

    def _unique(self, wanted: str) -> str:
        id = wanted
        while id in self._staged_ids or self.writer.snapshot.find(id):
            self._copies[wanted] += 1
            id = f"{wanted} ({self._copies[wanted] + 1})"
        return id
