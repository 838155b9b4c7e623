"""Describing every model of an index again, by the same method or another. Ids and order are kept.

The new segments are committed to a shadow index as they are made, so an interrupted rebuild resumes, and
readers see the old index until one commit switches over.
"""

import time
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from sbsr.errors import UsageError
from sbsr.indexing.analysis import Analysis
from sbsr.indexing.describing import Job, Result
from sbsr.indexing.report import Failure, Report
from sbsr.indexing.revisions import revisions
from sbsr.indexing.scheduling import outcomes
from sbsr.indexing.updating import COMMIT_SECONDS, whole_files
from sbsr.inputs.meshes import FileEntry
from sbsr.methods.contract import Method
from sbsr.progress import reporting
from sbsr.store.codec import same_method
from sbsr.store.records import WHOLE, Record
from sbsr.store.writer import Writer

MISSING = "the file is missing; a scan describes it again once it is back"
LOST = "the file no longer holds this model; scan its folder again"


def rebuild(
    writer: Writer[Method[Any]], method: Method[Any], executor: Executor | None, progress: bool
) -> Report:
    """A model that cannot be read stays, with its old signatures if the new method can use them."""
    records = list(writer.snapshot.records())
    files = _files(records)
    compatible = same_method(writer.snapshot.method, method)
    if not compatible:
        _refuse_to_lose(records, files)
    run = _Rebuild(writer, writer.shadow(method, revisions(method)), records, compatible)
    jobs = [Job(files[path], path) for path in run.paths_to_read() if path in files]
    try:
        with (
            reporting(progress, "Rebuilding") as show,
            closing(outcomes(method, jobs, executor, show)) as done,
        ):
            for job, outcome in filter(None, whole_files(done)):
                run.store_until(job.name, outcome.results, files)
        run.store_until(None, {}, files)
    finally:
        run.shadow.commit()
    return run.finish()


class _Rebuild:
    def __init__(
        self,
        writer: Writer[Method[Any]],
        shadow: Writer[Method[Any]],
        records: list[Record],
        compatible: bool,
    ) -> None:
        self.writer, self.shadow, self._records, self._compatible = writer, shadow, records, compatible
        self._failures: list[Failure] = []
        self._committed_at = time.monotonic()
        self._waiting = deque(self._resume())
        self._results: dict[str, Mapping[str | None, Result]] = {}
        self._last = {record.path: record.id for record in self._waiting}

    def paths_to_read(self) -> list[str]:
        return [path for path in self._last if path]

    def store_until(
        self, path: str | None, results: Mapping[str | None, Result], files: Mapping[str, FileEntry]
    ) -> None:
        """Take in one file's results, and store models in order as far as their files have been read."""
        if path:
            self._results[path] = results
        while self._waiting:
            record = self._waiting[0]
            if record.path in files and record.path not in self._results:
                break
            found = self._results.get(record.path or "", {None: MISSING})
            whole = found.get(None)
            self._store(
                self._waiting.popleft(), found.get(record.member, whole if isinstance(whole, str) else LOST)
            )
            if self._last[record.path] == record.id:
                self._results.pop(record.path or "", None)
            full = self.shadow.staged >= self.shadow.snapshot.method.segment_rows
            if full or time.monotonic() - self._committed_at >= COMMIT_SECONDS:
                self.shadow.commit()
                self._committed_at = time.monotonic()

    def finish(self) -> Report:
        """Bring the shadow's records up to date, and have the next scan read the files that failed."""
        failed = {str(failure.path) for failure in self._failures}
        for record, stored in zip(self._records, self.shadow.snapshot.records(), strict=True):
            if record.stamp and record.path in failed:
                record = record._replace(stamp=record.stamp._replace(absent=(WHOLE,)))
            if record._replace(columns={}) != stored._replace(columns={}):
                self.shadow.amend(record._replace(columns=stored.columns))
        self.writer.promote(self.shadow)
        kept = sum(record.path is None for record in self._records)
        updated = len(self._records) - kept - len(self._failures)
        return Report(updated=updated, unchanged=kept, failures=tuple(self._failures))

    def _resume(self) -> list[Record]:
        """Keep what an earlier run made of unchanged files, as far as it is in order. Returns the rest."""
        earlier = {record.id: record for record in self.shadow.snapshot.records()}
        order = {id: place for place, id in enumerate(earlier)}
        done, place = 0, -1
        for record in self._records:
            if order.get(record.id, -1) <= place or not _same_content(record, earlier[record.id]):
                break
            done, place = done + 1, order[record.id]
            if (stamp := earlier.pop(record.id).stamp) and WHOLE in stamp.absent and record.path:
                self._failures.append(Failure(Path(record.path), record.member, "it could not be read"))
        for id in earlier:
            self.shadow.delete(id)
        return self._records[done:]

    def _store(self, record: Record, result: Result) -> None:
        if isinstance(result, Analysis) and result.entry:
            stamp = record.stamp and record.stamp._replace(absent=())
            self.shadow.put(record._replace(stamp=stamp, columns=result.facts), result.entry)
            return
        place = self.writer.snapshot.find(record.id)
        assert place
        (entry,) = self.writer.snapshot.segments[place[0]].entries([place[1]])
        if record.path and record.stamp:
            self._failures.append(Failure(Path(record.path), record.member, str(result)))
            record = record._replace(stamp=record.stamp._replace(absent=(WHOLE,)))
        self.shadow.put(record, entry if self._compatible else entry._replace(signatures=()))


def _same_content(one: Record, other: Record) -> bool:
    """A model from memory has no digest, so its facts stand in."""
    if one.stamp and other.stamp:
        return (one.member, one.stamp.digest) == (other.member, other.stamp.digest)
    facts = [{name: value.tobytes() for name, value in record.columns.items()} for record in (one, other)]
    return one.stamp == other.stamp and facts[0] == facts[1]


def _files(records: list[Record]) -> dict[str, FileEntry]:
    """Those of the models' files that are there."""
    files = {}
    for path in filter(None, dict.fromkeys(record.path for record in records)):
        with suppress(OSError):
            status = Path(path).stat()
            files[path] = FileEntry(path, status.st_size, status.st_mtime_ns)
    return files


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
            " mount it, or remove those models"
        )
