"""The bytes of a text file, as UTF-8, and quick looks at all of them."""

import io
import mmap
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from knncli.data.io import compression, file_kinds, files
from knncli.data.io.records import COMMENT_MARKS, LINE_END
from knncli.engine.arrays import PIECE, Array, slices

_LINE_END = re.compile(LINE_END.encode())
_PIECES_PER_TASK = 16
_LEADING_COMMENTS = re.compile(rf"\A(?:[{''.join(COMMENT_MARKS)}].*\n|\r?\n)*")
_LONGEST_PREAMBLE = 2**16  # bytes


def _content(source: Path | bytes) -> tuple[bytes | mmap.mmap, Path | None]:
    """The bytes, and the path of a file that holds just those bytes, if there is one."""
    if isinstance(source, bytes):
        return source, None
    unpacked = compression.unpacked(source)
    if unpacked is not None:
        return unpacked, None
    if not source.is_file() or source.stat().st_size == 0:
        return source.read_bytes(), None  # pipes and empty files cannot be mapped
    with source.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), source


def _is_beyond_ascii(piece: Array) -> Any:
    """As signed numbers, bytes above 127 are negative. Zero bytes are a sign of UTF-16."""
    return piece.view(np.int8).min() <= 0


class TextFile:
    """`path` is set while the file on disk holds just these bytes: pandas reads a path fastest."""

    def __init__(self, source: Path | bytes, encoding: str | None, reader: files.Reader) -> None:
        self.name = "standard input" if isinstance(source, bytes) else source.name
        self.workers = reader.workers
        self.content, self.path = _content(source)
        file_kinds.require_delimited(self.name, self.content[: file_kinds.TELLING_BYTES])
        # Plain ASCII is the same in every usual encoding, so there is nothing to decode.
        if encoding or any(self._scan(_is_beyond_ascii)):
            self.replace(files.decode(bytes(self.content), self.name, reader.hint, encoding))
        first_line_end = _LINE_END.search(self.content)
        if first_line_end and first_line_end.group() == b"\r":  # as on an old Macintosh
            self.replace(re.sub(r"\r\n?", "\n", self.text()))

    def replace(self, text: str) -> None:
        """Read this text from now on. The file on disk is left as it is."""
        content = text.encode(errors="replace")
        if len(content) != len(self.content) or content != self.content[:]:
            self.content = content
            self.path = None

    def text(self, length: int | None = None) -> str:
        return self.content[:length].decode(errors="ignore")

    def lines(self) -> list[str]:
        return io.StringIO(self.text(), newline="").readlines()

    def head(self, lines: int) -> str:
        """This many lines, and as many again for blank ones and line breaks in quotes."""
        return self.text(self.after_lines(2 * lines))

    def tail(self, lines: int) -> str:
        """This many lines from the end."""
        start = len(self.content)
        for _ in range(lines):
            start = max(self.content.rfind(b"\n", 0, start), 0)
        return self.content[start:].decode(errors="ignore")

    def leading_comments(self) -> int:
        """How many lines at the top are comments or blank."""
        return _LEADING_COMMENTS.findall(self.text(_LONGEST_PREAMBLE))[0].count("\n")

    def after_lines(self, count: int) -> int:
        """The position of the first byte after this many lines."""
        ends = [0, *(end.end() for end in islice(_LINE_END.finditer(self.content), count))]
        return ends[-1] if len(ends) > count else len(self.content)

    def opened_at(self, start: int) -> io.BufferedReader | io.BytesIO:
        file = self.path.open("rb") if self.path else io.BytesIO(self.content)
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

        parts = slices(len(self.content) - start, _PIECES_PER_TASK * PIECE)
        return self.workers.map(scan_part, parts)

    def count(self, character: str, start: int) -> int:
        return sum(self._scan(lambda piece: np.count_nonzero(piece == ord(character)), start))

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
