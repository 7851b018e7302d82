"""Workers for a process of our own."""

import os
from contextlib import suppress

from knncli.engine.workers import Progress, Workers, allowed_cpus


class PinnedWorkers(Workers):
    """Unpinned, threads that pass the interpreter's lock back and forth can end up on one CPU."""

    def __init__(self, threads: int | None, progress: Progress) -> None:
        super().__init__(threads, progress=progress)
        self._free_cpus: list[int] = []
        if hasattr(os, "sched_setaffinity") and self.threads == len(os.sched_getaffinity(0)):
            self._free_cpus = list(os.sched_getaffinity(0))

    def limit_pandas(self) -> None:
        import pandas as pd

        if self.threads < allowed_cpus():  # otherwise pandas' own choice is within the limit
            pd.set_option("mode.max_threads", self.threads)

    def start_thread(self) -> None:
        super().start_thread()
        with suppress(IndexError, OSError):
            cpu = self._free_cpus.pop()
            os.sched_setaffinity(0, {cpu})
