"""Giving an index another method in place. Its models keep their ids and their order."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path
from typing import Any

from sbsr.errors import MeshError, UsageError
from sbsr.indexing.describing import Job, blueprint
from sbsr.indexing.scheduling import outcomes
from sbsr.inputs.meshes import FileEntry
from sbsr.methods.contract import Description, Method
from sbsr.store.records import Record
from sbsr.store.writer import Writer

CURE = "sync the index or remove that model, then upgrade again"


def upgrade(writer: Writer, method: Method[Any], executor: Executor | None, progress: bool) -> None:
    """Describe every model afresh from its file, and switch in one commit. No model is ever left behind."""
    files: dict[str, list[Record]] = defaultdict(list)
    for record in writer.snapshot.records():
        if not record.path or not Path(record.path).is_file():
            raise UsageError(f"{record.path or record.id}: this model has no file to render; {CURE}")
        files[record.path].append(record)
    method.prepare()
    jobs = [Job(_entry(path), path) for path in files]

    def described() -> Iterator[tuple[Record, Description]]:
        title = "Upgrading" if progress else None
        with closing(outcomes(blueprint(method), jobs, executor, title)) as finished:
            for job, outcome in filter(None, finished):
                for record in files[job.name]:
                    result = outcome.results.get(record.member, "it can no longer be read from its file")
                    if isinstance(result, str):
                        raise MeshError(f"{record.id}: {result}; or {CURE}")
                    yield record, result

    writer.replace_all(method, described())


def _entry(path: str) -> FileEntry:
    status = Path(path).stat()
    return FileEntry(path, status.st_size, status.st_mtime_ns)
