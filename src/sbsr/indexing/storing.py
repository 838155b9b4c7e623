"""Turning the outcomes of a scan's jobs into records: their ids, tags and stamps."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

from sbsr.indexing.analysis import Analysis
from sbsr.indexing.faults import Transient
from sbsr.indexing.inventory import absent_members
from sbsr.indexing.jobs import Job, Outcome, Result
from sbsr.indexing.planning import member_starts, model_id
from sbsr.indexing.problems import ProblemLog, as_problem
from sbsr.indexing.removing import remove
from sbsr.indexing.tasks import Task
from sbsr.inputs.meshes import FileEntry, SkippedError
from sbsr.store.problems import Problem
from sbsr.store.records import Record
from sbsr.store.stamps import REST, WHOLE, Stamp
from sbsr.store.writer import Writer


@dataclass
class _Source:
    """What is known of the task in hand. An archive's outcome arrives in parts."""

    task: Task
    path: str | None
    stamp: Stamp | None
    old: list[Record]
    stored: dict[str, str | None] = field(default_factory=dict)
    """The member of each id."""
    causes: dict[str | None, SkippedError | str] = field(default_factory=dict)

    @cached_property
    def old_by_member(self) -> dict[str | None, list[Record]]:
        by_member = defaultdict(list)
        for record in self.old:
            by_member[record.member].append(record)
        return by_member

    @cached_property
    def shared_tags(self) -> tuple[str, ...]:
        """A new member of a file gets the tags that all the others have."""
        return tuple(
            tag for r in self.old[:1] for tag in r.tags if all(tag in each.tags for each in self.old)
        )


class Storer:
    def __init__(
        self,
        writer: Writer[Any],
        log: ProblemLog,
        tags: tuple[str, ...] | None,
        remembered: dict[str, tuple[Problem, ...]],
        followed: Iterable[str | None],
    ) -> None:
        """`followed` are the paths that tasks are copies of."""
        self.added: set[str] = set()
        self.updated: set[str] = set()
        self.removed = 0
        self.postponed: list[Task] = []
        """Copies that must be read after all, because their original failed or has changed."""
        self._writer, self._log, self._tags, self._remembered = writer, log, tags, remembered
        self._before = writer.snapshot
        self._originals: dict[str | None, _Source | None] = dict.fromkeys(filter(None, followed))
        self._source: _Source | None = None
        self._namesakes: Counter[str] = Counter()

    def store(self, task: Task, job: Job, outcome: Outcome | None) -> None:
        if not (outcome := outcome or self._copy(task)):
            self.postponed.append(task._replace(original=None, follows=None))
            return
        if not self._source or self._source.task is not task:
            path = job.source.path if isinstance(job.source, FileEntry) else None
            old = [record for id in task.old if (record := self._writer.record(id)) and record.path == path]
            stamp = old[-1].stamp if job.members and old else outcome.stamp
            self._source = _Source(task, path, stamp and stamp._replace(absent=()), old)
        source = self._source
        causes = {
            member: result for member, result in outcome.results.items() if not isinstance(result, Analysis)
        }
        source.causes |= causes
        absent = (REST, *filter(None, causes)) if job.continued else ()
        for member, result in outcome.results.items():
            if isinstance(result, Analysis) and (source.stamp or not source.path):
                self._put(source, member, result, source.stamp and source.stamp._replace(absent=absent))
                absent = absent[:1]
        if not job.continued:
            self._finish(source)

    def delete(self, id: str) -> None:
        self._writer.delete(id)
        self.removed += 1

    def _copy(self, task: Task) -> Outcome | None:
        assert task.stamp
        if task.original is not None:
            models = [self._before.model(id) for id in task.original.values()]
        elif (first := self._originals[task.follows]) and first.stamp and not first.causes:
            models = [self._writer.model(id) for id in first.stored]
        else:
            return None
        results: dict[str | None, Result] = {}
        for model in models:
            if not model or not model[0].stamp or model[0].stamp.digest != task.stamp.digest:
                return None
            results[model[0].member] = Analysis(model[1], model[0].columns)
        return Outcome(task.stamp, results) if results else None

    def _put(self, source: _Source, member: str | None, analysis: Analysis, stamp: Stamp | None) -> None:
        writer, task, old = self._writer, source.task, source.old_by_member.get(member, [])
        if not analysis.entry:
            for record in old:
                writer.amend(record._replace(columns=analysis.facts))
            return
        chosen = [model_id(name, member) for name in task.names]
        ids = dict.fromkeys([*(record.id for record in old), *chosen])
        for id in ids or [self._unique(model_id(task.job.name, member))]:
            before = writer.record(id)
            tags = before.tags if before else source.shared_tags
            if self._tags is not None and (id in chosen or not chosen):
                tags = self._tags
            if before and before.member is not None and before.path != source.path:
                remove(writer, [id])  # Its old file now lacks a member.
            (self.updated if before and id not in self.added else self.added).add(id)
            writer.put(
                Record(id, source.path, member, stamp, task.depth, tags, analysis.facts), analysis.entry
            )
            source.stored[id] = member

    def _finish(self, source: _Source) -> None:
        task, file = source.task, source.task.job.source
        problems = {member: as_problem(member, cause) for member, cause in source.causes.items()}
        if task.names and not source.stored:  # The caller must learn which id is not in the index.
            named = [
                Problem(each.member if source.path else task.names[0], each.cause)
                for each in problems.values()
            ]
            self._log.tell(source.path, named)
        else:
            self._log.tell(source.path, problems.values())
        if task.job.members and not task.job.facts_only:
            absent = absent_members(source.old) - {member or WHOLE for member in source.stored.values()}
            self._restamp(source, [record.id for record in source.old], absent)
        elif not task.job.members:
            self._settle_whole(source)
        if source.stored:
            self._drop_namesakes(source)
        if source.path in self._originals:
            self._originals[source.path] = source
        if isinstance(file, FileEntry):
            lasting = [problems[m] for m, cause in source.causes.items() if not isinstance(cause, Transient)]
            # Only `Stamp.absent` can ask for some members of a file and not for others.
            restamped = bool(source.stored or task.job.members)
            if not restamped and (task.names or len(lasting) < len(problems)):
                lasting = []
            if task.job.members:
                lasting += self._remembered.pop(file.path, ())
                self._remembered[file.path] = tuple(lasting)
            self._log.remember(file, tuple(lasting))

    def _settle_whole(self, source: _Source) -> None:
        """A model whose member cannot be read now stays as it was. One that the file has lost is dropped."""
        task, stamp, causes = source.task, source.stamp, source.causes
        broken = None in causes and not _holds_nothing(causes[None])
        if not stamp or (broken and not source.stored):
            return
        kept, absent = [], {member or WHOLE for member in causes}
        met = {start for member in source.stored.values() if member for start in member_starts(member)}
        for record in source.old:
            resumed = task.job.done and record.stamp and record.stamp.digest == stamp.digest
            if record.id in source.stored:
                continue
            if broken or resumed or (record.member in causes and not _holds_nothing(causes[record.member])):
                kept.append(record.id)
                absent |= absent_members([record] if resumed else []) - met - {REST}
            else:
                self.delete(record.id)
        if task.job.done and task.stamp and task.stamp.digest != stamp.digest:
            absent.add(WHOLE)  # It changed after the files to leave out were chosen.
        self._restamp(source, kept, absent)

    def _restamp(self, source: _Source, kept: list[str], absent: set[str]) -> None:
        """Only the first model lists the absent members, or an archive's records would grow quadratically."""
        for number, id in enumerate(dict.fromkeys([*kept, *source.stored])):
            record = self._writer.record(id)
            assert record and source.stamp
            stamp = source.stamp._replace(absent=() if number else tuple(sorted(absent)))
            if stamp != record.stamp:
                self._writer.amend(record._replace(stamp=stamp))

    def _drop_namesakes(self, source: _Source) -> None:
        """Drop what else the caller's ids stood for, such as the members of another archive."""
        for name in (model_id(name, None) for name in source.task.names):
            for id in [name, *self._members_by_name.get(name, ())]:
                record = self._writer.record(id)
                if record and id not in self.added and id not in self.updated and record.path != source.path:
                    self.delete(id)

    @cached_property
    def _members_by_name(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for records in (segment.records for segment in self._before.segments):
            if any(members := records.column("member")):
                for id, member in compress(zip(records.column("id"), members, strict=True), records.live):
                    if member:
                        ids[id.removesuffix(model_id("", member))].append(id)
        return ids

    def _unique(self, wanted: str) -> str:
        id = wanted
        while self._writer.record(id):
            self._namesakes[wanted] += 1
            id = f"{wanted} ({self._namesakes[wanted] + 1})"
        return id


def _holds_nothing(cause: SkippedError | str) -> bool:
    return isinstance(cause, SkippedError) and cause.cure is None
