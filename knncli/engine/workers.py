"""Where work runs: this machine's threads or, for searches, a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
import pykdtree.kdtree  # noqa: F401  (loads OpenMP, so that the controller below finds it)
from threadpoolctl import ThreadpoolController

from knncli.engine.arrays import PIECE, Array, slices

if TYPE_CHECKING:
    from knncli.engine.cluster import Cluster

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Called with the share of the job that was just finished.
Advance: TypeAlias = Callable[[float], None]
Progress: TypeAlias = Callable[[], AbstractContextManager[Advance]]
# Maps function(job, part) over parts, for the job that it was opened with.
JobMap: TypeAlias = Callable[[Callable[[Any, Any], Any], Iterable[Any]], Iterator[Any]]


def allowed_cpus() -> int:
    """How many CPUs this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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


class Workers:
    """The threads are ours, so BLAS and OpenMP get one each, unless they have just one anyway."""

    def __init__(
        self,
        threads: int | None = None,
        cluster: "Cluster | None" = None,
        progress: Progress = no_progress,
        limit_libraries: bool = True,
    ) -> None:
        self.threads = min(threads or allowed_cpus(), allowed_cpus())
        self.cluster = cluster
        self.progress = progress
        self.limit_libraries = limit_libraries

    @cached_property
    def _libraries(self) -> ThreadpoolController | None:
        return ThreadpoolController() if self.limit_libraries else None

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        # Freeing one large block teaches glibc to reuse memory of a tile's size, and not to
        # return it to the system and fault it back in for every tile.
        np.empty(30 << 20, dtype=np.uint8)
        pinning = hasattr(os, "sched_setaffinity") and self.threads == allowed_cpus()
        cpus = list(os.sched_getaffinity(0)) if pinning else []
        return ThreadPoolExecutor(
            self.threads, initializer=_start_thread, initargs=(self._libraries, cpus)
        )

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """Map on this machine."""
        with self._libraries.limit(limits=1, user_api="blas") if self._libraries else nullcontext():
            yield from in_order(
                lambda item: self._pool.submit(function, item), items, 2 * self.threads
            )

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

    def local(self) -> "Workers":
        """The same threads without the cluster, for searches too small to send away."""
        return Workers(self.threads) if self.cluster else self

    def run(self, function: Callable[[Item], None], items: Iterable[Item]) -> None:
        """Map a function that stores its own results."""
        deque(self.map(function, items), maxlen=0)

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

    @contextmanager
    def sharing(self, job: object) -> Iterator[JobMap]:
        """Hand `job` to every worker once, for any number of maps over its parts."""
        if self.cluster:
            with self.cluster.sharing(job) as remote_map:
                yield remote_map
        else:
            yield lambda function, parts: self.map(lambda part: function(job, part), parts)


def _start_thread(libraries: ThreadpoolController | None, cpus: list[int]) -> None:
    if libraries:
        libraries.limit(limits=1, user_api="openmp")
    # With the default buffer, numpy copies a broadcast column before comparing a tile with it.
    np.setbufsize(512)
    # Unpinned, threads that pass the interpreter's lock back and forth can end up on one CPU.
    with suppress(IndexError, OSError):
        cpu = cpus.pop()
        os.sched_setaffinity(0, {cpu})
