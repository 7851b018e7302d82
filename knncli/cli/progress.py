"""A progress bar on stderr, for searches that turn out to be long."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from knncli.compute.workers import Advance

PATIENCE_SECONDS = 2
LAYOUT = "Searching {percentage:3.0f}% |{bar}| {remaining} left"


@contextmanager
def terminal_progress() -> Iterator[Advance]:
    started = time.monotonic()
    lock = threading.Lock()
    done = 0.0
    bar = None

    def advance(share: float) -> None:
        nonlocal done, bar
        with lock:
            done = min(done + share, 1.0)
            if bar is not None:
                bar.update(done - bar.n)
            elif time.monotonic() - started >= PATIENCE_SECONDS:
                bar = _open_bar(done)

    try:
        yield advance
    finally:
        with lock:
            started = float("inf")  # a worker that reports late must not open a bar
            if bar is not None:
                bar.close()


def _open_bar(done: float) -> Any:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # or else a monitoring thread outlives the bar
    tqdm.set_lock(threading.RLock())  # the default lock would load multiprocessing
    return tqdm(
        total=1.0, initial=done, file=sys.stderr, leave=False, bar_format=LAYOUT, miniters=0
    )
