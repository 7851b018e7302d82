"""The state of a run: data, macros, stored results, fits and the random stream."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.files import paths
from knncli.model.estimates import Estimates
from knncli.report.result import Result
from knncli.stata.language import words
from knncli.stata.language.expression_parser import Function, Node, Token
from knncli.stata.language.expressions.regex_memory import RegexMemory
from knncli.stata.runtime.call_frame import CallFrame
from knncli.stata.runtime.command_table import Command, CommandTable
from knncli.stata.runtime.console import Console
from knncli.stata.runtime.last_results import LastResults, absent, was_skipped
from knncli.stata.runtime.system_values import STATA_NAMES, STATA_VERSION, system_values
from knncli.stats.random_numbers import Generators, RandomStream

if TYPE_CHECKING:
    from knncli.files.postfile import Posting
    from knncli.model.model import Model
    from knncli.stata.runtime.stopwatch import Stopwatch

Kind = TypeVar("Kind", bound=Estimates)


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
        self.at_prompt = False
        self.folder = Path.cwd()
        self.frames = [CallFrame()]
        self.globals: dict[str, str] = {}
        self.scalars: dict[str, float | str] = {}
        self.matrices: dict[str, Matrix] = {}
        self.programs: dict[str, Command] = {}
        self.postings: dict[str, Posting] = {}
        self.timers: dict[int, Stopwatch] = {}
        self.regex_memory = RegexMemory()
        self.results = LastResults()
        self.last_command = ""
        self.last_output: list[Result] = []  # for export results; `by` adds one for each group
        self.stored_estimates: dict[str, Estimates] = {}
        self.generators = Generators()
        self.default_type = "double"
        self.abbreviations = True
        self.forgiving = False  # whether a failure would be passed over, as under capture
        self.unknown_outcome = ""  # the last skipped command that might have failed in Stata
        self.skipped_maker = ""  # the last skipped command that would have made variables
        self._rc = 0
        self._rc_hidden_by = ""
        self.depth = 0
        self.temporary_names = 0
        self.tabulated_indicators: set[str] = set()  # made by tabulate, so that xi leaves them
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

    @property
    def estimates(self) -> Estimates | None:
        return self.results.estimates

    @estimates.setter
    def estimates(self, estimates: Estimates | None) -> None:
        self.results.set_estimates(estimates)

    @property
    def r(self) -> Mapping[str, Any]:
        return self.results.returned

    @r.setter
    def r(self, values: Mapping[str, Any]) -> None:
        self.results.set_returned(values)

    @property
    def rc(self) -> int:
        if self._rc_hidden_by:
            raise was_skipped("_rc", self._rc_hidden_by)
        return self._rc

    def start_output(self, command: str) -> None:
        """Forget the tables of the command before this one."""
        self.last_command = command
        self.last_output = []

    def set_rc(self, code: int, *, hidden_by: str = "") -> None:
        """Set _rc. It cannot be read if it is `hidden_by` a command that was skipped."""
        self._rc = code
        self._rc_hidden_by = hidden_by

    @contextmanager
    def forgiving_failures(self) -> Iterator[None]:
        before = self.forgiving
        self.forgiving = True
        try:
            yield
        finally:
            self.forgiving = before

    @contextmanager
    def undoing_on_failure(self) -> Iterator[None]:
        """Put the data, results, random stream, matrices, scalars and macros back on failure."""
        frame = self.frame
        data = self._data
        results = copy(self.results)
        streams = {name: copy(stream) for name, stream in self.generators.streams.items()}
        matrices = self.matrices.copy()
        scalars = self.scalars.copy()
        global_macros = self.globals.copy()
        local_macros = frame.locals.copy()
        try:
            yield
        except BaseException:
            self._data = data
            self.results = results
            self.generators.streams = streams
            self.matrices = matrices
            self.scalars = scalars
            self.globals = global_macros
            frame.locals = local_macros
            raise

    @property
    def frame(self) -> CallFrame:
        return self.frames[-1]

    @property
    def version(self) -> float:
        """A do-file runs under its caller's `version` until it gives its own."""
        versions = [frame.version for frame in self.frames if frame.version is not None]
        return versions[-1] if versions else STATA_VERSION

    @property
    def generator_name(self) -> str:
        return self.generators.current(self.version)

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
        """Give all of r(), e() or s()."""
        self.results.refuse_if_skipped(kind)
        if kind == "r":
            return self.r
        if kind == "e" and self.estimates:
            return self.estimates.e()
        if kind == "s":
            return self.results.parsed
        return {}

    def stored_value(self, kind: str, name: str) -> Any:
        """Give a result in r(), e(), s(), c() or return(), or None if Stata would lack it too."""
        if kind == "return":
            return (self.frame.returning or {}).get(name)
        if kind == "c":
            return self._system_value(name)
        self.results.refuse_if_skipped(kind, name)
        value = self.stored(kind).get(name)
        if value is None:
            self.results.refuse_unless_missing_in_stata(kind, name)
        return value

    def _system_value(self, name: str) -> Any:
        if name == "rc":
            return self.rc
        values = system_values() | {
            "N": len(self.data),
            "k": len(self.data.variables),
            "changed": self.data.changed,
            "filename": self.data.source,
            "linesize": self.console.line_size,
            "pwd": self.folder.as_posix(),
            "type": self.default_type,
            "varabbrev": "on" if self.abbreviations else "off",
            "rng": self.generators.setting,
            "rng_current": self.generator_name,
            "version": self.version,
        }
        if name not in values and name in STATA_NAMES.split():
            raise absent(f"c({name})", "knncli does not have it")
        return values.get(name)

    def stored_matrix(self, node: Node) -> Matrix | None:
        match node:
            case Token("name", span):
                return self.matrices.get(span.text)
            case Function(span, (Token("name", key),)) if span.text in ("r", "e", "return"):
                value = self.stored_value(span.text, key.text)
                return value if isinstance(value, Matrix) else None
        return None

    def current_estimates(self) -> Estimates:
        if skipped := self.results.skipped_estimator:
            raise Unsupported(
                f"last estimates not found; the last model was {skipped}, which was skipped",
                code=ReturnCode.NO_ESTIMATES,
            )
        if self.estimates is None:
            raise KnnError(
                "last estimates not found; fit a model first, or load one with estimates use",
                ReturnCode.NO_ESTIMATES,
            )
        return self.estimates

    def current_model(self) -> "Model":
        """Give the current fit, which must be from discrim or knnregress."""
        return self.current_estimates().discrim_model()

    def scoring_model(self) -> "Model":
        """Give the current fit, which may be of any kind that predicts an outcome."""
        return self.current_estimates().scoring_model()

    def current_of(self, kind: type[Kind], wanted: str) -> Kind:
        """Give the current estimates, which must be of this kind. `wanted` names its commands."""
        if self.estimates is None and not self.results.skipped_estimator:
            raise KnnError(f"last estimates not found; run {wanted} first", ReturnCode.NO_ESTIMATES)
        estimates = self.current_estimates()
        if not isinstance(estimates, kind):
            raise KnnError(f"the last estimates are not from {wanted}", ReturnCode.NO_ESTIMATES)
        return estimates

    def find(self, name: Span | str, extension: str = "") -> Path:
        """A file to read: in the working folder, or else beside the running do-file."""
        folders = [self.folder]
        if self.frame.folder:
            folders.append(self.frame.folder)
        if isinstance(name, str):
            return paths.find(name, folders, extension)
        return paths.find(words.unquoted(name), folders, extension, name)

    @property
    def reader(self) -> paths.Reader:
        return paths.Reader(self.console.hint, self.workers)

    def target(self, name: Span, extension: str = "") -> Path:
        return paths.as_path(words.unquoted(name), self.folder, extension)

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
