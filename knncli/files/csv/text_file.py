"""The bytes of a text file, as UTF-8, and quick looks at all of them."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from knncli.compute.arrays import PIECE, Array, slices
from knncli.errors import KnnError, ReturnCode
from knncli.files import compression, file_kinds, paths
from knncli.files.layout.records import COMMENT_MARKS, LINE_END

_LINE_END = re.compile(LINE_END.encode())
_PIECES_PER_TASK = 16
_LEADING_COMMENTS = re.compile(rf"\A(?:[{''.join(COMMENT_MARKS)}].*\n|\r?\n)*")
_LONGEST_PREAMBLE = 2**16  # bytes
_FIRST_LOOK = 2**14  # bytes


@contextmanager
def unchanged(source: Path | bytes) -> Iterator[None]:
    """A file is read in several passes. If it changes meanwhile, no result or error is true."""
    before = _stamp(source)
    try:
        yield
    finally:
        if isinstance(source, Path) and _stamp(source) != before:
            raise KnnError(
                f"{source.name} changed while it was being read; load it again once it is complete",
                ReturnCode.FILE_UNREADABLE,
            )


def _stamp(source: Path | bytes) -> tuple[int, int] | None:
    """A file's size and time, which tell whether it has changed."""
    if isinstance(source, bytes) or not source.is_file():
        return None
    status = source.stat()
    return status.st_size, status.st_mtime_ns


def _content(source: Path | bytes) -> Path | bytes:
    """The bytes, or the path of a file that holds just those bytes."""
    if isinstance(source, bytes):
        return source
    unpacked = compression.unpacked(source)
    if unpacked is not None:
        return unpacked
    if source.is_file() and source.stat().st_size > 0:
        return source
    return source.read_bytes()  # a pipe gives its text only once, and has no size


def _is_beyond_ascii(piece: Array) -> Any:
    """As signed numbers, bytes above 127 are negative. Zero bytes are a sign of UTF-16."""
    return piece.view(np.int8).min() <= 0


class TextFile:
    """`source` is a path while that file holds just these bytes: pandas reads a path fastest."""

    def __init__(self, source: Path | bytes, encoding: str | None, reader: paths.Reader) -> None:
        self.name = "standard input" if isinstance(source, bytes) else source.name
        self.workers = reader.workers
        self.source = _content(source)
        self.size = (
            self.source.stat().st_size if isinstance(self.source, Path) else len(self.source)
        )
        file_kinds.require_delimited(self.name, self.read(file_kinds.TELLING_BYTES))
        # Plain ASCII is the same in every usual encoding, so there is nothing to decode.
        if encoding or any(self._scan(_is_beyond_ascii)):
            self.replace(paths.decode(self.read(), self.name, reader.hint, encoding))
        first_line_end = _LINE_END.search(self.read(self.after_lines(1)))
        if first_line_end and first_line_end.group() == b"\r":  # as on an old Macintosh
            self.replace(re.sub(r"\r\n?", "\n", self.text()))

    def replace(self, text: str) -> None:
        """Read this text from now on. The file on disk is left as it is."""
        content = text.encode(errors="replace")
        if len(content) != self.size or content != self.read():
            self.source = content
            self.size = len(content)

    def read(self, length: int | None = None, start: int = 0) -> bytes:
        with self.opened_at(start) as file:
            return file.read(length)

    def text(self, length: int | None = None) -> str:
        return self.read(length).decode(errors="ignore")

    def lines(self) -> list[str]:
        return io.StringIO(self.text(), newline="").readlines()

    def head(self, lines: int) -> str:
        """This many lines, and as many again for blank ones and line breaks in quotes."""
        return self.text(self.after_lines(2 * lines))

    def tail(self, lines: int) -> str:
        """This many lines from the end."""
        length = _FIRST_LOOK
        while True:
            pieces = self.read(start=max(self.size - length, 0)).rsplit(b"\n", lines)
            if len(pieces) > lines or length >= self.size:
                return b"\n".join(pieces[-lines:]).decode(errors="ignore")
            length *= 4

    def leading_comments(self) -> int:
        """How many lines at the top are comments or blank."""
        return _LEADING_COMMENTS.findall(self.text(_LONGEST_PREAMBLE))[0].count("\n")

    def after_lines(self, count: int) -> int:
        """The position of the first byte after this many lines."""
        length = _FIRST_LOOK
        while True:
            ends = [0, *(end.end() for end in islice(_LINE_END.finditer(self.read(length)), count))]
            if len(ends) > count and ends[-1] < length:  # or a \r might be parted from its \n
                return ends[-1]
            if length > self.size:
                return self.size
            length *= 4

    def opened_at(self, start: int) -> io.BufferedReader | io.BytesIO:
        file = self.source.open("rb") if isinstance(self.source, Path) else io.BytesIO(self.source)
        file.seek(start)
        return file

    def _scan(
        self, look: Callable[[Array], Any], start: int = 0, overlap: int = 0
    ) -> Iterator[int]:
        """Sums of `look` over the bytes, which it gets in cache-sized pieces."""

        def scan_part(part: slice) -> int:
            piece = np.empty(PIECE + overlap, dtype=np.uint8)
            total = 0
            with self.opened_at(0) as file:
                for position in range(start + part.start, start + part.stop, PIECE):
                    file.seek(position)
                    length = file.readinto(piece.data)
                    total += int(look(piece[:length]))
            return total

        parts = slices(self.size - start, _PIECES_PER_TASK * PIECE)
        return self.workers.map(scan_part, parts)

    def count(self, character: str, start: int) -> int:
        return sum(self._scan(lambda piece: np.count_nonzero(piece == ord(character)), start))

    def is_blank(self, start: int) -> bool:
        with self.opened_at(start) as lines:
            return all(line.isspace() for line in lines)

    def may_have_loose_quotes(self, delimiter: str) -> bool:
        """Whether a quote stands inside a cell, or two quotes open one."""

        def look(piece: Array) -> Any:
            quotes = piece == ord('"')
            if not quotes.any():
                return False
            edges = (piece == ord(delimiter)) | (piece == ord("\n")) | (piece == ord("\r"))
            others = ~(quotes | edges)
            is_inside = others[:-2] & quotes[1:-1] & others[2:]
            is_doubled = quotes[:-2] & quotes[1:-1] & others[2:]
            return (is_inside | is_doubled).any()

        return any(self._scan(look, overlap=2))

    def is_plain(self, start: int) -> bool:
        """Whether the rest is printable ASCII with no quotes, but for tabs and line ends."""

        def look(piece: Array) -> bool:
            controls = piece[piece < ord(" ")].tobytes()
            is_odd = (piece > ord("~")) | (piece == ord('"'))
            return bool(is_odd.any() or controls.translate(None, delete=b"\t\r\n"))

        return not any(self._scan(look, start))

    def may_have_padded_integers(self, delimiter: str) -> bool:
        """Whether any cell might start with 0 and another digit."""

        def look(piece: Array) -> Any:
            before = piece[:-2]
            after = piece[2:]
            found = before <= ord(",")  # line ends, tabs, blanks, quotes, + and the comma
            if delimiter > ",":
                found |= before == ord(delimiter)
            found &= piece[1:-1] == ord("0")
            found &= after >= ord("0")
            return found.any() and (after[found] <= ord("9")).any()

        return any(self._scan(look, overlap=2))
