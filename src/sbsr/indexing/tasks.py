"""Running a list of tasks in order, with commits on the way."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from typing import Any, NamedTuple

from sbsr.indexing.jobs import Job, Outcome
from sbsr.indexing.scheduling import outcomes
from sbsr.progress import Reporter
from sbsr.store.stamps import Stamp
from sbsr.store.writer import Writer

COMMIT_SECONDS = 5.0
"""A kill loses no more work than this, and a commit takes about a hundredth of it."""


class Control(NamedTuple):
    """What the caller of a long change has said about how to run it."""

    executor: Executor | None
    progress: Reporter
    cancelled: Callable[[], bool]


class Task(NamedTuple):
    """One file, or one model in memory."""

    job: Job
    old: tuple[str, ...] = ()
    """The ids of the models that the index has of this file."""
    names: tuple[str, ...] = ()
    """The ids that the caller has chosen for it."""
    depth: int | None = None
    stamp: Stamp | None = None
    """If the file has been hashed already."""
    original: Mapping[str | None, str] | None = None
    """If it is a copy, and so needs no job: by member, the ids of the indexed models to take."""
    follows: str | None = None
    """If it is a copy of a file that an earlier task reads: that file's path."""

    @property
    def is_copy(self) -> bool:
        return self.original is not None or self.follows is not None


type Step = tuple[Task, Job, Outcome | None]
"""A task, its job or a part of that, and the outcome. A copy has none."""


def run_tasks(
    tasks: deque[Task],
    writer: Writer[Any],
    control: Control,
    store: Callable[[Task, Job, Outcome | None], object],
    one_commit: bool = False,
) -> None:
    """Call `store` for each step. What has been stored is committed even if the run ends in an error."""
    committed_at = time.monotonic()
    with closing(_steps(tasks, writer.snapshot.method, control)) as steps:
        while True:
            try:
                step = next(steps)
            except StopIteration:
                return
            except BaseException:  # Ctrl-C, nearly always. During `store`, it would leave a file half stored.
                writer.commit(merge=False)
                raise
            if step:
                store(*step)
            full = writer.staged >= writer.snapshot.method.segment_rows
            if full and one_commit:
                writer.flush()
            elif full or (not one_commit and time.monotonic() - committed_at >= COMMIT_SECONDS):
                writer.commit()
                committed_at = time.monotonic()


def _steps(tasks: deque[Task], method: Any, control: Control) -> Generator[Step | None]:
    """None comes now and then while waiting. Each task leaves `tasks` when it is done, to free its memory."""
    copies = sum(task.is_copy for task in tasks)
    copied, counts = 0, (0, len(tasks) - copies)

    def report(done: int, total: int) -> None:
        nonlocal counts
        counts = done, total
        control.progress(done + copied, total + copies)

    def take_copies() -> Iterator[Step]:
        nonlocal copied
        while tasks and tasks[0].is_copy and not control.cancelled():
            task = tasks.popleft()
            yield task, task.job, None
            copied += 1
            report(*counts)

    yield from take_copies()
    if not tasks or control.cancelled():
        return
    jobs: Iterable[Job] = (task.job for task in tasks if not task.is_copy)
    method = None if all(task.job.facts_only or task.is_copy for task in tasks) else method
    with closing(outcomes(method, jobs, control.executor, report, control.cancelled)) as finished:
        for item in finished:
            if item is None:
                yield None
                continue
            job, outcome = item
            while not _is_part(job, tasks[0]):  # A cancellation leaves gaps.
                tasks.popleft()
            yield tasks[0] if job.continued else tasks.popleft(), job, outcome
            yield from take_copies()


def _is_part(job: Job, task: Task) -> bool:
    whole = task.job
    return job.source is whole.source and (job.name, job.members) == (whole.name, whole.members)
