"""The bytes of a text file, as UTF-8, and quick looks at all of them."""

import io
import mmap
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from pandas.io.common import get_handle, infer_compression

from knncli.data.io import files
from knncli.engine.arrays import PIECE, Array, slices
from knncli.errors import KnnError, ReturnCode

_LINE_END = re.compile(rb"\r\n?|\n")


def _content(source: Path | bytes) -> tuple[Any, Path | None]:
    if isinstance(source, bytes):
        return source, None
    if source.suffix.lower() == ".zip":
        with files.reading(source.name, "a zip archive"), zipfile.ZipFile(source) as archive:
            names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.", name)]
            if len(names) != 1:
                raise KnnError(
                    f"{source.name} holds {len(names)} files; unzip the one you want",
                    ReturnCode.FILE_UNREADABLE,
                )
            return archive.read(names[0]), None
    if not source.is_file() or not source.stat().st_size or infer_compression(source, "infer"):
        with (
            files.reading(source.name, "compressed as its name says"),
            get_handle(source, "rb", compression="infer", is_text=False) as handles,
        ):
            return handles.handle.read(), None
    with source.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), source


class TextFile:
    """`path` is set while the file on disk holds just these bytes: pandas reads a path fastest."""

    def __init__(self, source: Path | bytes, encoding: str | None, reader: files.Reader) -> None:
        self.name = "standard input" if isinstance(source, bytes) else source.name
        self.workers = reader.workers
        self.content, self.path = _content(source)
        # Plain ASCII is the same in every usual encoding, so there is nothing to decode.
        if encoding or any(self._scan(lambda piece: piece.view(np.int8).min() <= 0)):
            self.replace(files.decode(bytes(self.content), self.name, reader.hint, encoding))
        if (first := _LINE_END.search(self.content)) and first.group() == b"\r":  # old Macintosh
            self.replace(re.sub(r"\r\n?", "\n", self.text()))

    def replace(self, text: str) -> None:
        content = text.encode(errors="replace")
        if len(content) != len(self.content) or content != self.content[:]:
            self.content, self.path = content, None

    def text(self, length: int | None = None) -> str:
        return self.content[:length].decode(errors="ignore")

    def lines(self) -> list[str]:
        return io.StringIO(self.text(), newline="").readlines()

    def head(self, lines: int) -> str:
        """This many lines, and as many again for blank ones and line breaks in quotes."""
        return self.text(self.after_lines(2 * lines))

    def after_lines(self, count: int) -> int:
        ends = [0, *(end.end() for end in islice(_LINE_END.finditer(self.content), count))]
        return ends[-1] if len(ends) > count else len(self.content)

    def _scan(
        self, look: Callable[[Array], Any], start: int = 0, overlap: int = 0
    ) -> Iterator[int]:
        """Sums of `look` over the bytes, which it gets in cache-sized pieces."""

        def stretch(part: slice) -> int:
            piece, total = np.empty(PIECE + overlap, dtype=np.uint8), 0
            with (
                self.path.open("rb", buffering=0) if self.path else io.BytesIO(self.content) as file
            ):
                for position in range(start + part.start, start + part.stop, PIECE):
                    file.seek(position)
                    total += int(look(piece[: file.readinto(piece.data)]))
            return total

        return self.workers.map(stretch, slices(len(self.content) - start, 16 * PIECE))

    def count(self, character: str, start: int) -> int:
        return sum(self._scan(lambda piece: np.count_nonzero(piece == ord(character)), start))

    def may_have_padded_integers(self, delimiter: str) -> bool:
        """Whether any cell might start with 0 and another digit."""

        def look(piece: Array) -> Any:
            starts = piece[:-2] <= ord(",")  # line ends, tabs, blanks, quotes, + and the comma
            if delimiter > ",":
                starts |= piece[:-2] == ord(delimiter)
            starts &= piece[1:-1] == ord("0")
            starts &= piece[2:] >= ord("0")
            return starts.any() and (piece[2:][starts] <= ord("9")).any()

        return any(self._scan(look, overlap=2))
