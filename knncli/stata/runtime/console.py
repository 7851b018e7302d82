"""Where output goes: reports to one stream, notes and errors to another, and all to a log."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TextIO

from knncli.errors import KnnError
from knncli.report.plain_text import DEFAULT_LINE_SIZE, render
from knncli.report.result import Result, as_json

LINES_PER_WRITE = 4096


class Console:
    def __init__(
        self, out: TextIO, err: TextIO, *, as_json: bool = False, silent: bool = False
    ) -> None:
        self.out = out
        self.data_out = out  # for exported data, which go here whatever becomes of reports
        self.err = err
        self.as_json = as_json
        self.silent = silent
        self.quiet = False
        self.line_size = DEFAULT_LINE_SIZE
        self.log: TextIO | None = None
        self.log_paused = False

    @contextmanager
    def quietly(self, *, quiet: bool = True) -> Iterator[None]:
        before = self.quiet
        self.quiet = quiet
        try:
            yield
        finally:
            self.quiet = before

    @property
    def is_read(self) -> bool:
        """Whether a report would reach anyone. If not, a costly one need not be made."""
        return not self.quiet and not (self.silent and self.log is None)

    def _write(self, stream: TextIO | None, lines: Iterable[str], end: str = "\n") -> None:
        streams = [stream] if stream else []
        if self.log and not self.log_paused:
            streams.append(self.log)
        if not streams:
            return
        remaining = iter(lines)
        while batch := list(islice(remaining, LINES_PER_WRITE)):
            for target in streams:
                target.write("".join(line + end for line in batch))
        for target in streams:
            target.flush()  # so that the two streams stay in order when they share a file

    def show(self, lines: Iterable[str], end: str = "\n") -> None:
        if not self.quiet:
            self._write(None if self.silent or self.as_json else self.out, lines, end)

    def report(self, command: str, result: Result) -> None:
        if self.as_json and not (self.quiet or self.silent):
            print(
                json.dumps({"command": command, **as_json(result.values())}),
                file=self.out,
                flush=True,
            )
        self.show(render(result.blocks(), self.line_size), end="")

    def hint(self, text: str) -> None:
        if not self.quiet:
            self._write(self.err, [f"note: {text}"])

    def error(self, error: KnnError) -> None:
        self._write(self.err, [str(error)])

    def close_log(self) -> None:
        if self.log:
            self.log.close()
        self.log = None
        self.log_paused = False
