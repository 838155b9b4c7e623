"""Running jobs on an executor, with bounded memory, and handing back their outcomes in order."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial

from sbsr.cores import usable_cores
from sbsr.errors import Error
from sbsr.indexing.describing import Job, Outcome, run_jobs
from sbsr.indexing.workers import Crew

WINDOW = 1024
"""The most jobs that are submitted or waiting for their turn: enough to work on past one slow file."""
BATCH_JOBS, BATCH_BYTES = 8, 8 * 2**20
"""Every task carries the method's assets, so small files travel together to another's executor."""
TICK_SECONDS = 0.5


def outcomes(
    blueprint: bytes, jobs: Sequence[Job], executor: Executor | None
) -> Generator[tuple[Job, Outcome] | None, None, None]:
    """Yield each job with its outcome, and None now and then while waiting. Closing stops the work."""
    pending: deque[tuple[list[Job], Future[list[Outcome]]]] = deque()
    task, batch_jobs = partial(run_jobs, blueprint), BATCH_JOBS
    with ExitStack() as stack:
        if executor is None:
            crew = Crew()
            executor = stack.enter_context(ThreadPoolExecutor(usable_cores(), "sbsr-indexing"))
            stack.callback(crew.abandon)
            task, batch_jobs = partial(task, crew=crew), 1
        stack.callback(lambda: [future.cancel() for _, future in pending])
        batches = _batches(jobs, batch_jobs)
        while True:
            try:
                while len(pending) * batch_jobs < WINDOW and (batch := next(batches, None)):
                    pending.append((batch, executor.submit(task, batch)))
                if not pending:
                    return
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


def _batches(jobs: Sequence[Job], most: int) -> Iterator[list[Job]]:
    batch: list[Job] = []
    for job in jobs:
        batch.append(job)
        if len(batch) == most or sum(job.size for job in batch) > BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
