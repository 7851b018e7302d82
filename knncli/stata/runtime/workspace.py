"""The state of a run: data, macros, stored results, fits and the random stream."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knncli.data.dataset import Dataset
from knncli.data.formats import MONTHS
from knncli.data.io import files
from knncli.data.matrix import Matrix
from knncli.engine.generators import Generators
from knncli.engine.random_stream import RandomStream
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.language.expressions import Function, Node, Token
from knncli.stata.runtime.call_frame import Frame
from knncli.stata.runtime.command_table import CommandTable
from knncli.stata.runtime.console import Console
from knncli.version import __version__

if TYPE_CHECKING:
    from knncli.model.model import Model


class Workspace:
    def __init__(
        self,
        console: Console,
        workers: Workers,
        *,
        skip_unsupported: bool = False,
        commands: CommandTable,
    ) -> None:
        self.commands = commands
        self.console = console
        self.workers = workers
        self.skip_unsupported = skip_unsupported
        self.folder = Path.cwd()
        self.frames = [Frame()]
        self.globals: dict[str, str] = {}
        self.scalars: dict[str, float | str] = {}
        self.matrices: dict[str, Matrix] = {}
        self.r: dict[str, Any] = {}
        self.model: Model | None = None
        self.estimates: dict[str, Model] = {}
        self.generators = Generators()
        self.default_type = "double"
        self.abbreviations = True
        self.no_model = "run discrim or knnregress first, or load a model"
        self.rc = 0
        self.depth = 0
        self.temporary_names = 0
        self.cleanup = ExitStack()
        self._data: Callable[[], Dataset] = Dataset
        self._stdin_used = False

    @property
    def data(self) -> Dataset:
        data = self._data()
        if data.abbreviations != self.abbreviations:
            data = replace(data, abbreviations=self.abbreviations)
        self.data = data
        return data

    @data.setter
    def data(self, data: Dataset) -> None:
        self._data = lambda: data

    def load_later(self, load: Callable[[], Dataset]) -> None:
        """Reading waits for the first use of the data, so that a typing mistake is reported at
        once.
        """
        self._data = load

    @contextmanager
    def undoing_on_failure(self) -> Iterator[None]:
        before = self._data, self.model
        try:
            yield
        except BaseException:
            self._data, self.model = before
            raise

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def generator_name(self) -> str:
        """A do-file runs under its caller's `version` until it gives its own."""
        versions = [frame.version for frame in self.frames if frame.version is not None]
        return self.generators.current(versions[-1] if versions else None)

    @property
    def random(self) -> RandomStream:
        return self.generators.streams[self.generator_name]

    @random.setter
    def random(self, stream: RandomStream) -> None:
        self.generators.streams[self.generator_name] = stream

    def leave_frame(self) -> None:
        """As in Stata, a do-file's end restores preserved data and drops temporary things."""
        frame = self.frames.pop()
        if frame.preserved is not None:
            self.data = frame.preserved
        temporary = set(frame.temporary)
        if temporary and not temporary.isdisjoint(self.data.variables):
            kept = [name for name in self.data.variables if name not in temporary]
            self.data = self.data.keeping(kept)
        for name in temporary:
            self.scalars.pop(name, None)
            self.matrices.pop(name, None)

    def stored(self, kind: str) -> Mapping[str, Any]:
        """r(), e() or c()."""
        if kind == "c":
            now = time.localtime()
            return {
                "current_date": f"{now.tm_mday:>2} {MONTHS[now.tm_mon - 1].title()} {now.tm_year}",
                "current_time": time.strftime("%H:%M:%S", now),
                "N": len(self.data),
                "k": len(self.data.variables),
                "changed": self.data.changed,
                "rc": self.rc,
                "pi": math.pi,
                "pwd": self.folder.as_posix(),
                "type": self.default_type,
                "rng": self.generators.setting,
                "rng_current": self.generator_name,
                "knncli": __version__,
            }
        if kind == "r":
            return self.r
        if self.model is None:
            return {}
        from knncli.stata.runtime.stored_results import stored_results

        return stored_results(self.model)

    def stored_matrix(self, node: Node) -> Matrix | None:
        match node:
            case Token("name", span):
                return self.matrices.get(span.text)
            case Function(span, (Token("name", key),)) if span.text in ("r", "e"):
                value = self.stored(span.text).get(key.text)
                return value if isinstance(value, Matrix) else None
        return None

    def current_model(self) -> "Model":
        if self.model is None:
            raise KnnError(f"last estimates not found; {self.no_model}", ReturnCode.NO_ESTIMATES)
        return self.model

    def find(self, name: Span | str, extension: str = "") -> Path:
        """A file to read: in the working folder, or else beside the running do-file."""
        folders = [self.folder]
        if self.frame.folder:
            folders.append(self.frame.folder)
        if isinstance(name, str):
            return files.find(name, folders, extension)
        return files.find(words.unquoted(name), folders, extension, name)

    @property
    def reader(self) -> files.Reader:
        return files.Reader(self.console.hint, self.workers)

    def target(self, name: Span, extension: str = "") -> Path:
        return files.as_path(words.unquoted(name), self.folder, extension)

    def read_stdin(self) -> bytes:
        if self._stdin_used or sys.stdin is None:
            raise KnnError(
                "standard input has been read already; only one thing can come from it",
                ReturnCode.FILE_NOT_FOUND,
            )
        self._stdin_used = True
        return sys.stdin.buffer.read()

    @cached_property
    def temporary_folder(self) -> Path:
        import tempfile

        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="knncli-")))

    def close(self) -> None:
        self.console.close_log()
        self.cleanup.close()
