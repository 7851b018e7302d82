"""Working inside someone else's process, and leaving it as it was found.

Our own threads share out the work, so BLAS and OpenMP get one thread each while a call lasts.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
import pykdtree.kdtree  # noqa: F401  (loads OpenMP, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from knncli.compute.workers import Workers


@cache
def _libraries(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


def threads_allowed_by_host() -> int:
    """OpenMP's limit, which joblib lowers in its workers so that they do not crowd each other."""
    limits = [library["num_threads"] for library in _libraries("openmp").info()]
    return min(limits, default=0)


class _BlasLimit:
    """BLAS has one limit for the whole process, and only the thread that set it may lift it.

    So one call at a time holds it. Others go ahead without, which can only cost them speed.
    """

    def __init__(self) -> None:
        self._holder = threading.Lock()
        self._undo = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        holder = self._holder
        if not holder.acquire(blocking=False):
            yield
            return
        try:
            with self._undo:
                self._undo.enter_context(_libraries("blas").limit(limits=1))
                yield
        finally:
            holder.release()

    def forget_other_threads(self) -> None:
        """A forked child does not have the thread that would have lifted the limit."""
        self._undo.close()
        self._holder = threading.Lock()


_BLAS_LIMIT = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_BLAS_LIMIT.forget_other_threads)


class HostedWorkers(Workers):
    """Workers for a library's callers. Each call runs inside `visit`."""

    def start_thread(self) -> None:
        super().start_thread()
        _libraries("openmp").limit(limits=1)  # OpenMP's limit belongs to the thread

    @contextmanager
    def visit(self) -> Iterator[Workers]:
        # What cannot be computed is missing, which is no news, even in a report made afterwards.
        with _BLAS_LIMIT.held(), _libraries("openmp").limit(limits=1), np.errstate(all="ignore"):
            try:
                yield self
            finally:
                self.close()
