"""Describing every model of an index again, by the same method or another. Ids and order are kept.

The new segments are committed to a shadow index as they are made, so an interrupted rebuild resumes, and
readers see the old index until one commit switches over.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from sbsr.cores import usable_cores
from sbsr.errors import UsageError
from sbsr.indexing import zips
from sbsr.indexing.analysis import Analysis
from sbsr.indexing.fingerprints import looks_unchanged
from sbsr.indexing.jobs import Job, Outcome, Result
from sbsr.indexing.report import Failure, Report
from sbsr.indexing.revisions import revisions
from sbsr.indexing.sharing import content_key
from sbsr.indexing.tasks import Control, Task, run_tasks
from sbsr.inputs.meshes import FileEntry
from sbsr.inputs.meshes.listing import file_entry
from sbsr.methods.contract import Method
from sbsr.store.codec import same_method
from sbsr.store.records import Record
from sbsr.store.stamps import WHOLE
from sbsr.store.writer import Writer

MISSING = "the file is missing; a scan describes it again once it is back"
UNREAD = "it could not be read; the next scan tries again"
FEWEST_MEMBERS = 8
"""In one job. Each job opens the file anew, which for a plate means parsing all of it."""


def rebuild(writer: Writer[Method[Any]], method: Method[Any], control: Control) -> Report:
    """A model that cannot be read stays, with its old signatures if the new method can use them."""
    records = list(writer.snapshot.records())
    files = {}
    for path in filter(None, dict.fromkeys(record.path for record in records)):
        if control.cancelled():
            return Report(cancelled=True)
        with suppress(OSError):
            files[path] = file_entry(path, Path(path).stat())
    compatible = same_method(writer.snapshot.method, method)
    if not compatible:
        _refuse_to_lose(records, files)
    run = _Rebuild(writer, writer.shadow(method, revisions(method)), records, files, compatible)
    return run.run(control)


class _Rebuild:
    """In the shadow, a model lists its own member as absent if it could not be described."""

    def __init__(
        self,
        writer: Writer[Method[Any]],
        shadow: Writer[Method[Any]],
        records: list[Record],
        files: Mapping[str, FileEntry],
        compatible: bool,
    ) -> None:
        self._writer, self._shadow, self._files, self._compatible = writer, shadow, files, compatible
        self._records = {record.id: record for record in records}
        self._causes: dict[str, str] = {}
        self._waiting = deque(self._resume(records))

    def run(self, control: Control) -> Report:
        run_tasks(deque(self._tasks()), self._shadow, control, self._store)
        self._shadow.commit()
        if self._waiting:
            return Report(updated=self._shadow.snapshot.count, cancelled=True)
        failures = []
        for stored in self._shadow.snapshot.records():
            record, failed = self._records[stored.id], bool(stored.stamp and stored.stamp.absent)
            if record.path and record.stamp:
                own = {record.member or WHOLE}
                absent = {*record.stamp.absent} | own if failed else {*record.stamp.absent}
                if failed:
                    cause = self._causes.get(record.id, UNREAD if record.path in self._files else MISSING)
                    failures.append(Failure(Path(record.path), record.member, cause))
                elif not self._is_unchanged(record):  # It shows other content than its digest says.
                    absent |= own
                elif record.member is None or WHOLE not in absent:
                    absent -= own
                record = record._replace(stamp=record.stamp._replace(absent=tuple(sorted(absent))))
            if record[:-1] != stored[:-1]:  # It may also have been moved or tagged since an earlier run.
                self._shadow.amend(record._replace(columns=stored.columns))
        self._writer.promote(self._shadow)
        kept = sum(record.path is None for record in self._records.values())
        updated = len(self._records) - kept - len(failures)
        return Report(updated=updated, unchanged=kept, failures=tuple(failures))

    def _resume(self, records: list[Record]) -> list[Record]:
        """Keep what an earlier run made of unchanged files, as far as it is in order. Returns the rest."""
        earlier = {record.id: record for record in self._shadow.snapshot.records()}
        order = {id: place for place, id in enumerate(earlier)}
        done, place = 0, -1
        for record in records:
            if order.get(record.id, -1) <= place or not self._is_done(record, earlier[record.id]):
                break
            done, place = done + 1, order[record.id]
            del earlier[record.id]
        for id in earlier:
            self._shadow.delete(id)
        return records[done:]

    def _is_done(self, record: Record, stored: Record) -> bool:
        if record.stamp and stored.stamp:
            return (record.member, record.stamp.digest) == (stored.member, stored.stamp.digest)
        if record.stamp or stored.stamp:
            return False
        one, other = (_content(writer, record.id) for writer in (self._writer, self._shadow))
        return one == other

    def _tasks(self) -> Iterator[Task]:
        """Members are asked for by name, since reading a whole file may name them in a newer way."""
        first: dict[tuple[Any, ...], str] = {}
        for path, group in groupby(list(self._waiting), lambda record: record.path):
            for records in _runs(list(group)):
                ids, members = tuple(r.id for r in records), tuple(dict.fromkeys(r.member for r in records))
                if path is None or path not in self._files:
                    yield Task(Job(b"", ""), ids, original={})
                    continue
                original = None
                if all(map(self._is_unchanged, records)):
                    keys = {(*content_key(path, r.stamp), r.member): r for r in records if r.stamp}
                    if keys.keys() <= first.keys():
                        original = {record.member: first[key] for key, record in keys.items()}
                    for key, record in keys.items():
                        first.setdefault(key, record.id)
                yield Task(Job(self._files[path], ids[0], members=members), ids, original=original)

    def _is_unchanged(self, record: Record) -> bool:
        file, stamp = self._files.get(record.path or ""), record.stamp
        if not file or not stamp:
            return False
        return looks_unchanged(file, stamp) if stamp.ctime_ns else file.state[:2] == stamp.state[:2]

    def _store(self, task: Task, job: Job, outcome: Outcome | None) -> None:
        if task.old[0] != self._waiting[0].id:  # A cancellation has left a gap before it.
            return
        for _ in task.old:
            record = self._waiting.popleft()
            result = self._result(task, outcome, record.member)
            failed = (record.member or WHOLE,) if not isinstance(result, Analysis) else ()
            record = record._replace(stamp=record.stamp and record.stamp._replace(absent=failed))
            if isinstance(result, Analysis) and result.entry:
                self._shadow.put(record._replace(columns=result.facts), result.entry)
                continue
            self._causes[record.id] = str(result)
            model = self._writer.model(record.id)
            assert model
            self._shadow.put(record, model[1] if self._compatible else model[1]._replace(signatures=()))

    def _result(self, task: Task, outcome: Outcome | None, member: str | None) -> Result:
        if outcome:
            whole = outcome.results.get(None)
            return outcome.results.get(member, whole if isinstance(whole, str) else UNREAD)
        model = self._shadow.model(task.original[member]) if task.original else None
        if not model:
            return MISSING
        record, entry = model
        failed = record.stamp and record.stamp.absent
        return self._causes[record.id] if failed else Analysis(entry, record.columns)


def _runs(records: list[Record]) -> Iterator[list[Record]]:
    """Share out the models of one file. Any archive but a zip is unpacked from its start for each run."""
    is_zip = (records[0].path or "").lower().endswith(".zip")
    most = zips.MOST_PARTS if is_zip or not records[0].path else max(zips.FEWEST_PARTS, usable_cores())
    each = max(FEWEST_MEMBERS, -(-len(records) // most))
    return (records[start : start + each] for start in range(0, len(records), each))


def _content(writer: Writer[Any], id: str) -> list[Any]:
    """A model from memory has no digest, so its stored bytes stand in."""
    model = writer.model(id)
    assert model
    arrays = [model[0].columns, *model[1].signatures]
    return [model[1].thumbnail, *({name: array.tobytes() for name, array in each.items()} for each in arrays)]


def _refuse_to_lose(records: list[Record], files: Mapping[str, FileEntry]) -> None:
    if in_memory := [record.id for record in records if record.path is None]:
        raise UsageError(
            f"{in_memory[0]}: this model has no file to describe it from ({len(in_memory):,} in all);"
            " remove those, rebuild, and add them again"
        )
    missing = [record.path for record in records if record.path not in files]
    if 2 * len(missing) > len(records):
        raise UsageError(
            f"{missing[0]}: most of the models' files are missing, as if their disk were not mounted;"
            " mount it, or drop them with `sbsr remove --missing`"
        )
