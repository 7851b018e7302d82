"""The two kinds of open log: plain text, and a web page."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TextIO

from knncli.errors import KnnError, ReturnCode
from knncli.files import streams
from knncli.report.blocks import Block, Paragraph

Mode = Literal["a", "w", "x"]


class Log:
    """A file that takes text as it comes."""

    def __init__(self, path: Path, mode: Mode) -> None:
        self.path = path
        self.stream: TextIO = streams.open_output(path, mode)
        self.paused = False

    def write(self, pieces: Iterable[str]) -> None:
        self.stream.writelines(pieces)
        self.stream.flush()

    def close(self) -> None:
        self.stream.close()


class Page(Log):
    """A log in HTML. Its renderer is loaded only when a page is opened."""

    def __init__(self, path: Path, mode: Mode, title: str) -> None:
        from knncli.report.documents import web_page

        self._html = web_page
        self._unfinished: list[Block] = []  # the start of a line that the next output continues
        self._comment: list[str] = []  # the next line of the script may continue it
        self._next_line = 0
        is_continued = mode == "a" and path.is_file() and path.stat().st_size > 0
        if is_continued:
            self._remove_ending(path)
        super().__init__(path, mode)
        if not is_continued:
            self.stream.write(web_page.opening(title))

    def _remove_ending(self, path: Path) -> None:
        with path.open(encoding="utf-8", errors="replace") as file:
            start = file.read(len(self._html.SIGNATURE))
        if start != self._html.SIGNATURE:
            raise KnnError(
                f"cannot append to {path.name}, which is not a page that log using wrote; "
                "choose another name",
                ReturnCode.FILE_UNREADABLE,
            )
        ending = self._html.ENDING.replace("\n", os.linesep).encode()
        with path.open("rb+") as file:
            place = file.seek(-len(ending), os.SEEK_END)
            if file.read() == ending:  # a run that was killed leaves none
                file.truncate(place)

    def add_comment(self, lines: list[str], number: int) -> None:
        """`number` is that of its first line in the script."""
        if number != self._next_line or not self._comment:
            self._finish_line()
        self._comment += lines
        self._next_line = number + len(lines)

    def add_blocks(self, blocks: list[Block]) -> None:
        self._unfinished += blocks
        last = self._unfinished[-1] if self._unfinished else None
        if not (isinstance(last, Paragraph) and last.continued):
            self._finish_line()

    def add_text(self, text: str, kind: Literal["command", "note", "error"]) -> None:
        self._finish_line()
        self.write([self._html.preformatted(text, kind)])

    def _finish_line(self) -> None:
        blocks = self._unfinished
        comment = self._comment
        self._unfinished = []
        self._comment = []
        self.write(self._html.narrative(comment))
        self.write(self._html.render(blocks))

    def close(self) -> None:
        with self.stream:
            self._finish_line()
            self.write([self._html.ENDING])
