"""Where work runs: this machine's threads or, for searches, a Dask cluster."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from knncli.compute.arrays import PIECE, Array, slices

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Called with the share of the job that was just finished.
Advance: TypeAlias = Callable[[float], None]
Progress: TypeAlias = Callable[[], AbstractContextManager[Advance]]
# Maps function(job, part) over parts, for the job that it was opened with.
JobMap: TypeAlias = Callable[[Callable[[Any, Any], Any], Iterable[Any]], Iterator[Any]]

# With its default buffer, numpy copies a broadcast column before comparing a tile with it.
NUMPY_BUFFER = 512
LARGE_BLOCK = 30 << 20
CGROUP = Path("/sys/fs/cgroup")
# The files that give a container's CPU time and the period it is for, in cgroups 2 and 1.
QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


class Remote(Protocol):
    """Other machines, which can take the parts of a job."""

    def sharing(self, job: object) -> AbstractContextManager[JobMap]: ...


@cache
def _cpu_quota(folder: Path) -> int | None:
    """How many CPUs' worth of time a Linux container may use, if that is limited."""
    for names in QUOTA_FILES:
        try:
            text = " ".join((folder / name).read_text() for name in names)
            quota, period = map(int, text.split())
        except (OSError, ValueError):  # no such files, or the quota is "max"
            continue
        if quota > 0:
            return math.ceil(quota / period)
    return None


def allowed_cpus() -> int:
    """How many CPUs this process may keep busy."""
    cpus = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cpus = len(os.sched_getaffinity(0))
    return min(cpus, _cpu_quota(CGROUP) or cpus)


@cache
def _free_a_large_array() -> None:
    """From then on glibc reuses memory of a tile's size, and does not fault it in for each."""
    np.empty(LARGE_BLOCK, dtype=np.uint8)


def no_progress() -> AbstractContextManager[Advance]:
    return nullcontext(lambda share: None)


def in_order(submit: Callable[[Any], Any], items: Iterable[Any], ahead: int) -> Iterator[Any]:
    """Yield the results of futures in order, with few enough in flight to bound memory."""
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


class _Task:
    """Work for a pool. Whoever waits for it meanwhile does what the pool has not started.

    That keeps the waiting thread on its CPU. If it slept, two fresh threads would often be put on
    one CPU for the first few milliseconds, which is all that a small job lasts.
    """

    def __init__(
        self, work: Callable[[], Any], pool: ThreadPoolExecutor, queue: "deque[_Task]"
    ) -> None:
        self.work = work
        self.future = pool.submit(self._run)
        self.queue = queue
        queue.append(self)

    def _run(self) -> Any:
        work = self.work
        del self.work  # its input may be large, and must not wait with its result
        return work()

    def result(self) -> Any:
        while self.queue and (self.queue[0] is self or not self.future.done()):
            self.queue.popleft().take_over()
        return self.future.result()

    def take_over(self) -> None:
        if not self.future.cancel():
            return
        self.future = Future()
        try:
            with np.errstate():  # puts the buffer's size back
                np.setbufsize(NUMPY_BUFFER)
                self.future.set_result(self._run())
        except Exception as error:  # it waits its turn, so that timing cannot pick among errors
            self.future.set_exception(error)

    def cancel(self) -> None:
        self.future.cancel()


class Workers:
    """Threads start when there is work to share, and end at `close`. They can start again.

    The caller's own thread is one of the `threads`.
    """

    def __init__(
        self,
        threads: int | None = None,
        *,
        cluster: Remote | None = None,
        progress: Progress = no_progress,
    ) -> None:
        cpus = allowed_cpus()
        self.threads = min(threads or cpus, cpus)
        self.cluster = cluster
        self.progress = progress
        self._pool: ThreadPoolExecutor | None = None
        _free_a_large_array()

    def start_thread(self) -> None:
        """Runs in each new thread. numpy keeps these settings for each thread apart."""
        np.seterr(all="ignore")
        np.setbufsize(NUMPY_BUFFER)

    def limit_pandas(self) -> None:
        """Runs before pandas parses a file. Its limit on threads is for the whole process, so only
        the command line's workers set it.
        """

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def forget_threads(self) -> None:
        """For a forked child, where they do not exist."""
        self._pool = None

    def _started_pool(self) -> ThreadPoolExecutor:
        if self._pool is None:
            self._pool = ThreadPoolExecutor(self.threads - 1, "knncli", self.start_thread)
        return self._pool

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """Map on this machine."""
        remaining = iter(items)
        first_two = list(islice(remaining, 2))
        if len(first_two) < 2 or self.threads == 1:  # one piece is done before a thread starts
            yield from map(function, chain(first_two, remaining))
            return
        queue: deque[_Task] = deque()
        yield from in_order(
            lambda item: _Task(partial(function, item), self._started_pool(), queue),
            chain(first_two, remaining),
            ahead=2 * self.threads,
        )

    def run(self, function: Callable[[Item], None], items: Iterable[Item]) -> None:
        """Map a function that stores its own results."""
        for _ in self.map(function, items):
            pass

    def run_jobs(self, jobs: "Sequence[Callable[[Workers], Answer]]") -> list[Answer]:
        """Side by side, on one thread each. A job that is alone gets all the workers."""
        if len(jobs) == 1:
            return [jobs[0](self)]
        answers = []
        with self.progress() as advance:
            for answer in self.map(lambda job: job(Workers(threads=1)), jobs):
                answers.append(answer)
                advance(1 / len(jobs))
        return answers

    @contextmanager
    def sharing(self, job: object) -> Iterator[JobMap]:
        """Hand `job` to every worker once, for any number of maps over its parts."""
        if self.cluster:
            with self.cluster.sharing(job) as remote_map:
                yield remote_map
        else:
            yield lambda function, parts: self.map(lambda part: function(job, part), parts)

    @contextmanager
    def as_one_job(self, searches: int) -> Iterator[None]:
        """Let the next few searches share one progress bar."""
        whole = self.progress
        with whole() as advance:
            self.progress = lambda: nullcontext(lambda share: advance(share / searches))
            try:
                yield
            finally:
                self.progress = whole

    @contextmanager
    def locally(self) -> Iterator[None]:
        """Do without the cluster, for searches too small to send away."""
        cluster = self.cluster
        self.cluster = None
        try:
            yield
        finally:
            self.cluster = cluster

    def take(self, rows: Array, chosen: Array) -> Array:
        """rows[chosen]. Scattered reads wait on memory, so threads speed them up."""
        result = np.empty((len(chosen), *rows.shape[1:]), dtype=rows.dtype)

        def copy(part: slice) -> None:
            rows.take(chosen[part], axis=0, out=result[part], mode="clip")

        self.run(copy, slices(len(chosen), PIECE * len(rows) // rows.size))
        return result

    def side_by_side(self, columns: list[Array]) -> Array:
        """np.column_stack, a cache-sized piece at a time."""
        result = np.empty((len(columns[0]), len(columns)))

        def turn(part: slice) -> None:
            result[part] = np.array([column[part] for column in columns]).T

        self.run(turn, slices(len(result), PIECE // len(columns)))
        return result
