"""Where output goes: reports to one stream, notes and errors to another, and all to a log."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Literal, TextIO

from knncli.errors import KnnError
from knncli.report.blocks import Block
from knncli.report.plain_text import DEFAULT_LINE_SIZE, render
from knncli.report.result import Result, as_json
from knncli.stata.language.statements import Statement
from knncli.stata.runtime.log_files import Log, Page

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
        return any(isinstance(log, Page) for log in self.logs.values())

    def _running_logs(self) -> dict[str, Log]:
        return {name: log for name, log in self.logs.items() if not log.paused}

    def _pages(self) -> dict[str, Page]:
        return {name: log for name, log in self._running_logs().items() if isinstance(log, Page)}

    def _write(self, stream: TextIO | None, lines: Iterable[str], end: str = "\n") -> None:
        """Write to the stream, and to the logs that are plain text."""
        running = self._running_logs()
        logs = {name: log for name, log in running.items() if not isinstance(log, Page)}
        if not stream and not logs:
            return
        remaining = iter(lines)
        while batch := list(islice(remaining, LINES_PER_WRITE)):
            text = "".join(line + end for line in batch)
            if stream:
                stream.write(text)
                stream.flush()  # so that the two streams stay in order when they share a file
            for name, log in logs.items():
                with self._closing_on_failure(name):
                    log.write([text])

    def _add_to_pages(self, text: str, kind: Literal["command", "note", "error"]) -> None:
        for name, page in self._pages().items():
            with self._closing_on_failure(name):
                page.add_text(text, kind)

    @contextmanager
    def _closing_on_failure(self, name: str) -> Iterator[None]:
        """A log that fails is closed, so that the failure itself can be reported."""
        try:
            yield
        except OSError:
            with suppress(OSError):
                self.logs.pop(name).stream.close()
            raise

    def show(self, lines: Iterable[str], end: str = "\n") -> None:
        """Print lines as they are. They are no part of a page."""
        if not self.quiet:
            self._write(None if self.silent or self.as_json else self.out, lines, end)

    def announce(self, statement: Statement, *, echo: bool) -> None:
        """Tell of a command that is about to run. A page shows it even without `echo`."""
        if self.quiet or not (echo or self.logs):
            return
        lines = list(statement.echo())
        if echo:
            self.show(["", *lines])
        comment = statement.line.comment() if statement.body is None else None
        if comment is None:
            self._add_to_pages("\n".join(lines), "command")
            return
        for name, page in self._pages().items():
            with self._closing_on_failure(name):
                page.add_comment(comment, statement.line.number)

    def _show_blocks(self, blocks: Iterable[Block]) -> None:
        for name, page in self._pages().items():
            blocks = list(blocks)
            with self._closing_on_failure(name):
                page.add_blocks(blocks)
        self.show(render(blocks, self.line_size), end="")

    def report(self, command: str, result: Result) -> None:
        if self.as_json and not (self.quiet or self.silent):
            print(
                json.dumps({"command": command, **as_json(result.values())}),
                file=self.out,
                flush=True,
            )
        if not self.quiet:
            self._show_blocks(result.blocks())

    def hint(self, text: str) -> None:
        if not self.quiet:
            self._add_to_pages(f"note: {text}", "note")
            self._write(self.err, [f"note: {text}"])

    def error(self, error: KnnError) -> None:
        self._write(self.err, [str(error)])
        self._add_to_pages(str(error), "error")

    def log_error(self, error: KnnError) -> None:
        """Put an error in the logs alone."""
        self._write(self.err if self.is_batch else None, [str(error)])
        self._add_to_pages(str(error), "error")

    def close_log(self) -> None:
        """Close every log, even if one of them fails."""
        with ExitStack() as closing:
            for log in self.logs.values():
                closing.callback(log.close)
            self.logs = {}
