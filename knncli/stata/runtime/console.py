"""Where output goes: reports to one stream, notes and errors to another, and all to a log."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

from knncli.errors import KnnError
from knncli.report.plain_text import DEFAULT_LINE_SIZE, render
from knncli.report.result import Result, as_json

LINES_PER_WRITE = 4096


class Log:
    def __init__(self, path: Path, stream: TextIO) -> None:
        self.path = path
        self.stream = stream
        self.paused = False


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
        self.is_batch = False  # whether both streams go to the log of -b
        self.line_size = DEFAULT_LINE_SIZE
        self.logs: dict[str, Log] = {}  # by name, which is empty for the usual log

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
        return not self.quiet and not (self.silent and not self.logs)

    @property
    def shows_pictures(self) -> bool:
        """Whether a picture has somewhere to go other than a file of its own."""
        return False

    def _write(self, stream: TextIO | None, lines: Iterable[str], end: str = "\n") -> None:
        logs = {name: log for name, log in self.logs.items() if not log.paused}
        if not stream and not logs:
            return
        remaining = iter(lines)
        while batch := list(islice(remaining, LINES_PER_WRITE)):
            text = "".join(line + end for line in batch)
            if stream:
                stream.write(text)
                stream.flush()  # so that the two streams stay in order when they share a file
            for name in logs:
                self._write_log(name, text)

    def _write_log(self, name: str, text: str) -> None:
        """A log that fails is closed, so that the failure itself can be reported."""
        stream = self.logs[name].stream
        try:
            stream.write(text)
            stream.flush()
        except OSError:
            del self.logs[name]
            with suppress(OSError):
                stream.close()
            raise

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

    def log_error(self, error: KnnError) -> None:
        """Put an error in the logs alone."""
        self._write(self.err if self.is_batch else None, [str(error)])

    def close_log(self) -> None:
        """Close every log, even if one of them fails."""
        with ExitStack() as closing:
            for log in self.logs.values():
                closing.callback(log.stream.close)
            self.logs = {}
