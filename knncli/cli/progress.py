"""A progress bar on stderr, for searches that turn out to be long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from knncli.engine.workers import Advance

PATIENCE_SECONDS = 2
STEPS = 1000


@contextmanager
def terminal_progress() -> Iterator[Advance]:
    started, done = time.monotonic(), 0.0
    bar = click.progressbar(
        length=STEPS, label="Searching", file=sys.stderr, show_eta=True, hidden=True
    )

    def advance(share: float) -> None:
        nonlocal done
        done += share
        bar.hidden = time.monotonic() - started < PATIENCE_SECONDS
        if steps := int(done * STEPS) - bar.pos:
            bar.update(steps)

    try:
        yield advance
    finally:
        if not bar.hidden:  # wipe the bar, and show the cursor again
            click.echo("\r\033[K\033[?25h", err=True, nl=False)
