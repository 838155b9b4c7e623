"""Turning one file or in-memory model into descriptions, in a worker, whatever goes wrong there."""

import logging
import os
import pickle
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sbsr.errors import DependencyError, Error
from sbsr.indexing import faults, workers, zips
from sbsr.indexing.analysis import Shape, analyse
from sbsr.indexing.faults import Transient, WorkerCrashed, WorkerError, WorkerLost
from sbsr.indexing.fingerprints import take_stamp
from sbsr.indexing.jobs import Job, Outcome, Result
from sbsr.inputs.air import Sketch3D, holds_sketch
from sbsr.inputs.meshes import (
    FileEntry,
    Geometry,
    SkippedError,
    companions,
    read_bytes,
    read_members,
    read_models,
)
from sbsr.inputs.meshes.files import read_part
from sbsr.methods.contract import Method
from sbsr.methods.extensions import Downloading
from sbsr.store.stamps import Stamp

__all__ = ["Job", "Outcome", "Result", "Transient", "broadcast", "call_on_model", "run_jobs"]

type SharedMethod = workers.Broadcast[Method[Any]] | None
"""None where only facts are wanted."""

SECONDS_PER_BYTE = 0.5e-6
"""A large file gets this much time on top of the workers' limit: the slowest readers take 2 MB a second."""
GIANT_BYTES = 100 * 2**20
"""A file this large may need gigabytes, so the number read at once must not grow with the cores."""
GIANTS_AT_ONCE = 2

log = logging.getLogger("sbsr.workers")
_giants: dict[int, threading.Semaphore] = {}
"""By process id, since the child of a fork has none of the threads that held its parent's."""


def broadcast(method: Method[Any] | None) -> SharedMethod:
    """The method as workers get it, since they may not be able to see the index."""
    if isinstance(method, Downloading):
        method.download()
    return None if method is None else workers.Broadcast(method, _pickle_method)


def run_jobs(method: SharedMethod, jobs: Sequence[Job]) -> list[Outcome]:
    """An executor's task. It only drives workers, so no file can crash or hang the executor itself."""
    return [_run(method, job) for job in jobs]


def call_on_model[T](function: Callable[..., T], method: Method[Any], source: Path | Geometry) -> T:
    """`function(method, source)` in a worker. Raises MeshError if the model crashes or hangs it."""
    limit = _time_limit(source.stat().st_size if isinstance(source, Path) and source.exists() else 0)
    shared = broadcast(method)
    try:
        return workers.call(function, source, time_limit=limit, broadcast=shared)
    except WorkerLost as error:
        if isinstance(error, WorkerCrashed):
            _check_workers(shared)
        raise type(error)(f"{source if isinstance(source, Path) else 'the mesh'}: {error}") from error


class _Constructed(NamedTuple):
    """Unpickles as a new instance of a method, which has only its recipe and assets to go by."""

    method: Method[Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self.method), (dict(self.method.recipe), dict(self.method.assets))


def _pickle_method(method: Method[Any]) -> bytes:
    if any(base.__module__ == "__main__" or "<locals>" in base.__qualname__ for base in type(method).__mro__):
        import cloudpickle  # It sends the code of a class that no worker could import.

        return bytes(cloudpickle.dumps(_Constructed(method)))
    return pickle.dumps(_Constructed(method), pickle.HIGHEST_PROTOCOL)


def _time_limit(size: int) -> float:
    return workers.TIME_LIMIT + size * SECONDS_PER_BYTE


def _run(method: SharedMethod, job: Job) -> Outcome:
    outcome, loss = _attempt(method, job)
    while loss and len(job.names) > 1:
        # Files are read in order, so it was the last that answered, or the next. The rest go on together.
        left = _unfinished(job, outcome)
        for name in left[:2]:
            outcome.results |= _run(method, job.only([name])).results
        if len(left) <= 2:
            return outcome
        job = job.only(left[2:])
        rest, loss = _attempt(method, job)
        outcome.results |= rest.results
    if isinstance(loss, WorkerCrashed):  # Something else may have been using the memory.
        log.info("%s: trying again, as %s", job.name, str(loss).partition(";")[0])
        again, loss = _attempt(method, job)
        outcome = Outcome(again.stamp, outcome.results | again.results)
    if isinstance(loss, WorkerCrashed):
        _check_workers(method)
    if loss:
        member = job.names[0] if job.names else None
        outcome.results[None if member in outcome.results else member] = (
            Transient(loss) if loss.transient else str(loss)
        )
    return outcome


def _unfinished(job: Job, outcome: Outcome) -> list[str | None]:
    """The job's names that have no result. A file of an archive may have given only some of its own."""
    if job.members:
        return [member for member in job.members if member not in outcome.results]
    last = next(reversed(outcome.results), None) or ""
    start = next((n for n, name in enumerate(job.names) if f"{last}/".startswith(f"{name}/")), 0)
    return job.names[start:]


def _attempt(method: SharedMethod, job: Job) -> tuple[Outcome, WorkerLost | None]:
    outcome = Outcome()
    limit = _time_limit(job.size) + (job.archive.size * zips.SECONDS_PER_BYTE if job.archive else 0)
    giants = _giants.setdefault(os.getpid(), threading.Semaphore(GIANTS_AT_ONCE))
    args = (job,) if method else (None, job)
    try:
        with giants if job.size > GIANT_BYTES else nullcontext():
            for item in workers.stream(_work, *args, time_limit=limit, broadcast=method):
                if isinstance(item, Stamp):
                    outcome.stamp = item
                else:
                    outcome.results[item[0]] = item[1]
    except WorkerLost as loss:
        return outcome, loss
    return outcome, None


def _check_workers(method: SharedMethod) -> None:
    """Before a file is blamed for a crash, see that a tetrahedron causes none."""
    corners, faces = np.eye(4, 3, dtype=np.float32), np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
    job = Job(Geometry(corners, faces.astype(np.int32)), "tetrahedron", facts_only=not method)
    if loss := _attempt(method, job)[1]:
        cure = "free some memory, set SBSR_RENDERER=native, or install sbsr again"
        cause = str(loss) if loss.transient else f"it crashed; {cure}"
        raise WorkerError(f"a worker cannot describe even the simplest model: {cause}") from loss


# The rest runs in the workers.


def _work(method: Method[Any] | None, job: Job) -> Iterator[Stamp | tuple[str | None, Result]]:
    for item in _read(job):
        if isinstance(item, Stamp):
            yield item
            continue
        member, shape = item
        result: Result
        if isinstance(shape, Exception):
            result = _failure(shape, job)
        else:
            try:
                result = analyse(None if job.facts_only else method, shape)
            except DependencyError:
                raise  # Every other file would fail too.
            except Exception as error:
                result = _failure(error, job)
        yield member, result


def _read(job: Job) -> Iterator[Stamp | tuple[str | None, Shape | Exception]]:
    """The file's stamp, then its models."""
    try:
        if not isinstance(job.source, FileEntry):
            yield None, read_bytes(job.source, job.name) if isinstance(job.source, bytes) else job.source
            return
        path = Path(job.source.path)
        if job.part:
            yield from read_part(path, job.part)
            return
        if not job.members:
            names = [os.path.relpath(other, path.parent) for other in companions(path) if other.is_file()]
            yield take_stamp(job.source, names, job.volume)
        if job.part is not None:
            return
        if holds_sketch(path):
            yield None, Sketch3D.from_file(path)
        else:
            yield from read_members(path, job.members) if job.members else read_models(path)
    except Exception as error:
        yield None, error


def _failure(error: Exception, job: Job) -> SkippedError | str:
    """An error in one line, without the names that a Failure carries anyway."""
    faults.raise_if_out_of_memory(error)
    if isinstance(error, OSError) and error.strerror:
        return Transient(f"{error.strerror}; check that it exists and can be read")
    text = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    label = job.source.path if isinstance(job.source, FileEntry) else job.name
    text = " ".join(re.sub(rf"^{re.escape(label)}(/.*?)?: ", "", text).splitlines())
    if isinstance(error, SkippedError):
        return SkippedError(text, error.kind, error.cure)
    return faults.transient(error, text)
