"""Running jobs on an executor, with bounded memory, and handing back their outcomes in order."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from sbsr.errors import Error
from sbsr.indexing import workers
from sbsr.indexing.describing import broadcast, run_jobs
from sbsr.indexing.faults import raise_if_out_of_memory
from sbsr.indexing.jobs import Job, Outcome
from sbsr.methods.contract import Method
from sbsr.progress import Reporter

WINDOW = 1024
"""The most jobs that are submitted or waiting for their turn: enough to work on past one slow file."""
BATCH_JOBS, BATCH_BYTES = 8, 8 * 2**20
"""Every task carries the method's assets, so small files travel together to another's executor."""
TICK_SECONDS = 0.1
"""How long a cancellation may go unnoticed. A person takes this for no time at all."""


def outcomes(
    method: Method[Any] | None,
    jobs: Iterable[Job],
    executor: Executor | None,
    progress: Reporter = lambda done, total: None,
    cancel: Callable[[], bool] = lambda: False,
) -> Generator[tuple[Job, Outcome] | None]:
    """Yield each job with its outcome, and None now and then while waiting. Closing stops the work.

    An archive comes as its `Job.parts`, or as the first alone if that has no stamp. `progress` counts files,
    and those in an archive from when it is listed. Once `cancel()` is true, the whole files that have
    finished are yielded, in order but with gaps, and no more.
    """
    with closing(_Schedule(method, jobs, executor)) as schedule:
        shown, skipping = None, False
        while True:
            if (counts := schedule.counts()) != shown:
                progress(*(shown := counts))
            if not schedule:
                return
            if cancel():
                break
            finished = schedule.next_batch()
            for job, outcome in finished:
                if skipping:
                    skipping = job.continued
                elif job.part == {} and not outcome.stamp:
                    skipping = job.continued
                    yield job._replace(continued=False), outcome
                else:
                    yield job, outcome
            if not finished:
                yield None
        finished = schedule.finished_files()
    yield from finished


class _Schedule:
    def __init__(self, method: Method[Any] | None, jobs: Iterable[Job], executor: Executor | None) -> None:
        self._waiting = deque(jobs)
        self._listed: deque[Job] = deque()
        """Jobs that go before those waiting, and need no more splitting."""
        self._submitted: deque[tuple[list[Job], Future[list[Outcome]]]] = deque()
        self._done, self._total = 0, len(self._waiting)
        self._ended: deque[int] = deque()
        """The files of each task that has ended since they were last counted."""
        self._news = threading.Event()
        self._scope = workers.CancelScope()
        # Downloading a model or listing an archive must not keep the caller from cancelling.
        self._own = ThreadPoolExecutor(workers.thread_count(), "sbsr-indexing")
        self._executor = self._own if executor is None else executor
        self._batch_jobs = 1 if executor is None else BATCH_JOBS
        self._method = self._in_background(broadcast, method if self._waiting else None)
        self._listing: Future[list[Job]] | None = None

    def __bool__(self) -> bool:
        return bool(self._waiting or self._listed or self._submitted)

    def close(self) -> None:
        """It waits for nothing: work in the host, or in another's process, ends at its next model."""
        for _, future in self._submitted:
            future.cancel()
        self._scope.cancel()
        self._own.shutdown(wait=False, cancel_futures=True)
        # Futures refer back to this. The cycle would keep the index's files mapped, and so locked on Windows.
        self._submitted.clear()
        self._listing = None
        del self._method

    def counts(self) -> tuple[int, int]:
        while self._ended:
            self._done += self._ended.pop()
        return self._done if self else self._total, self._total

    def next_batch(self) -> list[tuple[Job, Outcome]]:
        """Nothing if it has not finished, after a short wait for news."""
        self._news.clear()
        self._submit()
        if not self._submitted or not self._submitted[0][1].done():
            self._news.wait(TICK_SECONDS)
            return []
        batch, future = self._submitted.popleft()
        with _executor_errors():
            return list(zip(batch, future.result(), strict=True))

    def finished_files(self) -> list[tuple[Job, Outcome]]:
        return [
            (job, outcome)
            for batch, future in self._submitted
            if _succeeded(future)
            for job, outcome in zip(batch, future.result(), strict=True)
            if job.part is None
        ]

    def _submit(self) -> None:
        while self._method.done() and len(self._submitted) * self._batch_jobs < WINDOW:
            method = self._method.result()
            if not (batch := list(self._take_batch())):
                return
            with _executor_errors():
                future = self._executor.submit(partial(self._scope.run, run_jobs, method), batch)
            self._submitted.append((batch, future))
            future.add_done_callback(partial(self._note_end, sum(map(_files, batch))))

    def _take_batch(self) -> Iterator[Job]:
        room, size = self._batch_jobs, 0
        while room > 0 and size <= BATCH_BYTES and (job := self._take_job()):
            room, size = room - max(1, _files(job)), size + job.size
            yield job

    def _take_job(self) -> Job | None:
        """None if there are no more, or the next is still being listed."""
        if not self._listed and self._waiting:
            if self._waiting[0].members or not self._waiting[0].archive:
                return self._waiting.popleft()
            self._listing = self._listing or self._in_background(self._waiting[0].parts)
            if self._listing.done():
                self._listed.extend(self._listing.result())
                self._total += sum(map(_files, self._listed)) - 1
                self._waiting.popleft()
                self._listing = None
        return self._listed.popleft() if self._listed else None

    def _in_background(self, function: Callable[..., Any], *args: object) -> Future[Any]:
        """On a thread of its own, which neither queues behind the jobs nor holds up the program's exit."""
        future: Future[Any] = Future()
        future.add_done_callback(partial(self._note_end, 0))

        def run() -> None:
            try:
                future.set_result(self._scope.run(function, *args))
            except BaseException as error:
                future.set_exception(error)

        with _executor_errors():
            threading.Thread(target=run, name="sbsr-preparing", daemon=True).start()
        return future

    def _note_end(self, files: int, future: Future[Any]) -> None:
        if _succeeded(future):
            self._ended.append(files)
        self._news.set()


def _files(job: Job) -> int:
    return 1 if job.part is None else len(job.part)


def _succeeded(future: Future[Any]) -> bool:
    return future.done() and not future.cancelled() and not future.exception()


@contextmanager
def _executor_errors() -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except CancelledError as error:
        raise Error("the executor was shut down; run again to resume") from error
    except Exception as error:
        raise_if_out_of_memory(error)
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise Error(f"the executor failed ({cause}); run again to resume") from error
