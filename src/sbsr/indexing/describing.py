"""Turning one file or in-memory model into descriptions, in a worker, whatever goes wrong there."""

import os
import pickle
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from sbsr.errors import DependencyError, Error, MeshError
from sbsr.indexing import workers
from sbsr.indexing.analysis import Analysis, Shape, analyse, example_signatures
from sbsr.indexing.fingerprints import take_stamp
from sbsr.indexing.zips import zip_parts
from sbsr.inputs.air import Sketch3D, holds_sketch
from sbsr.inputs.meshes import FileEntry, Geometry, companions, read_geometry, read_models
from sbsr.inputs.meshes.files import read_part
from sbsr.methods.contract import Method, Signature
from sbsr.methods.extensions import Downloading
from sbsr.store.records import Stamp

Result: TypeAlias = Analysis | str
"""A model's analysis, or why there is none."""

SECONDS_PER_BYTE = 0.5e-6
"""A large file gets this much time on top of the workers' limit."""
GIANT_BYTES = 100 * 2**20
_giants = threading.Semaphore(2)  # Each may need gigabytes, so their number must not grow with the cores.


class Job(NamedTuple):
    source: FileEntry | Shape
    name: str
    """The id, or the start of the ids, of its new models."""
    volume: str = ""
    members: tuple[str, ...] = ()
    """If not empty, the file is unchanged and only these members are wanted."""
    part: dict[str, int] | None = None
    """The only files of a zip to read, with their sizes. The empty part takes the zip's stamp."""
    continued: bool = False
    """Whether another part of the same zip follows."""

    @property
    def size(self) -> int:
        """Of the largest file that it reads."""
        if self.part:
            return max(self.part.values())
        return self.source.size if isinstance(self.source, FileEntry) else 0

    def parts(self) -> list["Job"]:
        """Jobs that can run side by side, and whose outcomes together are this one's."""
        path = self.source.path if isinstance(self.source, FileEntry) else ""
        if self.members or not path.lower().endswith(".zip") or not (parts := zip_parts(Path(path))):
            return [self]
        return [self._replace(part=part, continued=part is not parts[-1]) for part in [{}, *parts]]

    def singly(self) -> dict[str, "Job"]:
        """A job for each of the members or files that this one names."""
        members = {member: self._replace(members=(member,)) for member in self.members}
        return members or {name: self._replace(part={name: size}) for name, size in (self.part or {}).items()}


@dataclass
class Outcome:
    stamp: Stamp | None = None
    results: dict[str | None, Result] = field(default_factory=dict)
    """By member. A failure under None is the whole file's, which may then have members that were not met."""


def blueprint(method: Method[Any]) -> bytes:
    """What a worker needs to build the method, since it may not be able to see the index."""
    if isinstance(method, Downloading):
        method.download()
    return pickle.dumps((type(method), dict(method.recipe), dict(method.assets)))


def run_jobs(blueprint: bytes, jobs: Sequence[Job], crew: workers.Crew | None = None) -> list[Outcome]:
    """An executor's task. It only drives workers, so no file can crash or hang the executor itself."""
    return [_run(blueprint, job, crew or workers.Crew()) for job in jobs]


def describe_example(method: Method[Any], source: Path | Geometry) -> list[Signature]:
    """Describe the model of a query. Raises MeshError."""
    limit = _time_limit(source.stat().st_size if isinstance(source, Path) and source.exists() else 0)
    try:
        return workers.call(_describe_example, source, time_limit=limit, kept=blueprint(method))
    except workers.WorkerLost as error:
        raise MeshError(f"{source if isinstance(source, Path) else 'the mesh'}: {error}") from error


def _time_limit(size: int) -> float:
    return workers.TIME_LIMIT + size * SECONDS_PER_BYTE


def _run(blueprint: bytes, job: Job, crew: workers.Crew) -> Outcome:
    outcome, death = _attempt(blueprint, job, crew)
    singles = job.singly() if death else {}
    if len(singles) > 1:  # Find the one that is to blame.
        each = [_run(blueprint, single, crew).results for single in singles.values()]
        return Outcome(None, {member: result for results in each for member, result in results.items()})
    if isinstance(death, workers.WorkerCrashed):
        # The system may have killed the worker for memory that something else was using.
        outcome, death = _attempt(blueprint, job, crew)
    if death:
        outcome.results[None if outcome.results else next(iter(singles), None)] = str(death)
    return outcome


def _attempt(blueprint: bytes, job: Job, crew: workers.Crew) -> tuple[Outcome, workers.WorkerLost | None]:
    outcome = Outcome()
    try:
        with _giants if job.size > GIANT_BYTES else nullcontext():
            for item in crew.stream(_work, job, time_limit=_time_limit(job.size), kept=blueprint):
                if isinstance(item, Stamp):
                    outcome.stamp = item
                else:
                    outcome.results[item[0]] = item[1]
    except workers.WorkerLost as death:
        return outcome, death
    return outcome, None


def _cause(error: Exception, job: Job) -> str:
    """An error in one line, without the names that a Failure carries anyway."""
    if isinstance(error, MemoryError):
        return "there is not enough memory for it; simplify the model"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}; check that it exists and can be read"
    text = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    if isinstance(job.source, FileEntry):
        text = re.sub(rf"^{re.escape(job.source.path)}(/.*?)?: ", "", text)
    return " ".join(text.splitlines())


# The rest runs in the workers.


@lru_cache(maxsize=2)
def _method(blueprint: bytes) -> Method[Any]:
    build, recipe, assets = pickle.loads(blueprint)
    method: Method[Any] = build(recipe, assets)
    return method


def _describe_example(blueprint: bytes, source: Path | Geometry) -> list[Signature]:
    return example_signatures(
        _method(blueprint), read_geometry(source) if isinstance(source, Path) else source
    )


def _work(blueprint: bytes, job: Job) -> Iterator[Stamp | tuple[str | None, Result]]:
    method = _method(blueprint)
    for item in _read(job):
        if isinstance(item, Stamp):
            yield item
            continue
        member, shape = item
        result: Result
        try:
            result = _cause(shape, job) if isinstance(shape, Exception) else analyse(method, shape)
        except DependencyError:
            raise  # Without OpenGL every file would fail.
        except Exception as error:
            result = _cause(error, job)
        yield member, result


def _read(job: Job) -> Iterator[Stamp | tuple[str | None, Shape | Exception]]:
    """The file's stamp, then its models. A reader's missing extra is the failure of this file alone."""
    if not isinstance(job.source, FileEntry):
        yield None, job.source
        return
    path = Path(job.source.path)
    if job.members:
        for member in job.members:
            try:
                yield member, read_geometry(path, member)
            except Exception as error:
                yield member, error
        return
    try:
        if job.part:
            yield from read_part(path, job.part)
            return
        names = [os.path.relpath(other, path.parent) for other in companions(path) if other.is_file()]
        yield take_stamp(job.source, names, job.volume)
        if job.part is None:
            yield from [(None, Sketch3D.from_file(path))] if holds_sketch(path) else read_models(path)
    except Exception as error:
        yield None, error
