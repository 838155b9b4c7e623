"""Running jobs on an executor, with bounded memory, and handing back their outcomes in order."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain

from sbsr.cores import usable_cores
from sbsr.errors import Error
from sbsr.indexing.describing import Job, Outcome, run_jobs
from sbsr.indexing.workers import Crew
from sbsr.progress import progress_bar

WINDOW = 1024
"""The most jobs that are submitted or waiting for their turn: enough to work on past one slow file."""
BATCH_JOBS, BATCH_BYTES = 8, 8 * 2**20
"""Every task carries the method's assets, so small files travel together to another's executor."""
TICK_SECONDS = 0.5


def outcomes(
    blueprint: bytes, jobs: Iterable[Job], executor: Executor | None, title: str | None
) -> Generator[tuple[Job, Outcome] | None, None, None]:
    """Yield each job with its outcome, and None now and then while waiting. Closing stops the work.

    With a `title`, show a progress bar.
    """
    waiting = deque(chain.from_iterable(job.parts() for job in jobs))
    whole = None
    with (
        closing(_finished(blueprint, waiting, executor)) as finished,
        progress_bar(title, len(waiting), "files") as advance,
    ):
        for item in finished:
            advance(bool(item))
            if item is None:
                yield None
                continue
            job, outcome = item
            if whole is None:
                whole = outcome
            elif whole.stamp:  # A zip without one has failed as a whole.
                whole.results |= outcome.results
            yield None if job.continued else (job, whole)
            whole = whole if job.continued else None


def _finished(
    blueprint: bytes, waiting: deque[Job], executor: Executor | None
) -> Generator[tuple[Job, Outcome] | None, None, None]:
    pending: deque[tuple[list[Job], Future[list[Outcome]]]] = deque()
    task, batch_jobs = partial(run_jobs, blueprint), BATCH_JOBS
    with ExitStack() as stack:
        if executor is None:
            crew = Crew()
            executor = stack.enter_context(ThreadPoolExecutor(usable_cores(), "sbsr-indexing"))
            stack.callback(crew.abandon)
            task, batch_jobs = partial(task, crew=crew), 1
        stack.callback(lambda: [future.cancel() for _, future in pending])
        while waiting or pending:
            try:
                while waiting and len(pending) * batch_jobs < WINDOW:
                    batch = list(_take_batch(waiting, batch_jobs))
                    pending.append((batch, executor.submit(task, batch)))
                batch, future = pending[0]
                ready = future.result() if wait([future], TICK_SECONDS).done else None
            except Error:
                raise
            except Exception as error:
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                raise Error(f"the executor failed ({cause}); run again to resume") from error
            if ready is None:
                yield None
            else:
                pending.popleft()
                yield from zip(batch, ready, strict=True)


def _take_batch(waiting: deque[Job], most: int) -> Iterator[Job]:
    size = 0
    while waiting and most > 0 and size <= BATCH_BYTES:
        job = waiting.popleft()
        most, size = most - (len(job.part or ()) or 1), size + job.size
        yield job
