"""The Python interface: the command line's own interpreter, with DataFrames in and out."""

import io
import weakref
from contextlib import suppress
from typing import Any, Self

import pandas as pd

from knncli.data.cells import CellOptions
from knncli.data.io.frames import from_frame, to_frame
from knncli.data.matrix import Matrix
from knncli.engine.workers import Workers
from knncli.report.result import Result
from knncli.stata.commands.table import COMMANDS
from knncli.stata.runtime.console import Console
from knncli.stata.runtime.interpreter import Exit, run_script
from knncli.stata.runtime.workspace import Workspace


class Results(dict[str, Any]):
    """The last command's results by name, as `--json` gives them, but with matrices as DataFrames.

    `text` is all that the commands would have printed, and `notes` what would have gone to stderr.
    """

    text = ""
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return self.text or super().__repr__()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


class _Recorder(Console):
    def __init__(self) -> None:
        self.printed, self.noted, self.last = io.StringIO(), io.StringIO(), Result()
        super().__init__(self.printed, self.noted)

    def report(self, command: str, result: Result) -> None:
        self.last = result
        super().report(command, result)

    def take(self) -> Results:
        results = Results(_for_python(self.last.values()))
        results.text, results.notes = (
            self.printed.getvalue(),
            tuple(self.noted.getvalue().splitlines()),
        )
        return results

    def reset(self) -> None:
        self.last = Result()
        for stream in (self.printed, self.noted):
            stream.seek(0)
            stream.truncate()


def _for_python(value: Any) -> Any:
    if isinstance(value, Matrix):
        return pd.DataFrame(value.values, index=value.rows, columns=value.columns, copy=True)
    return (
        {name: _for_python(item) for name, item in value.items()}
        if isinstance(value, dict)
        else value
    )


class Session:
    """Data, fits and macros that last from one `run` to the next.

    `frame` is copied. Its column names keep their case, and lose characters that no name may hold.
    """

    def __init__(
        self,
        frame: pd.DataFrame | None = None,
        *,
        threads: int | None = None,
        skip_unsupported: bool = False,
    ) -> None:
        self._console = _Recorder()
        self._workspace = Workspace(
            self._console, Workers(threads), skip_unsupported, commands=COMMANDS
        )
        self._close = weakref.finalize(self, self._workspace.close)
        self._index, self._first_id = pd.Index([]), -1
        if frame is not None:
            self.data = frame

    def run(self, commands: str) -> Results:
        """Run commands, on separate lines or separated by `;`. A failure raises `KnnError`."""
        self._console.reset()
        with suppress(Exit):
            run_script(self._workspace, commands, semicolons=True)
        return self._console.take()

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the data, labelled values as categories. Rows that came from a frame keep its
        index.
        """
        data = self._workspace.data
        frame, places = to_frame(data), data.ids - self._first_id
        if len(data) and places.min() >= 0 and places.max() < len(self._index):
            frame.index = self._index[places]
        return frame

    @data.setter
    def data(self, frame: pd.DataFrame) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"expected a pandas DataFrame, not {type(frame).__name__}")
        self._workspace.data = data = from_frame(frame, CellOptions(case="preserve"))
        self._index, self._first_id = frame.index, int(data.ids[0]) if len(data) else -1

    def close(self) -> None:
        """Close any log and delete temporary files. This also happens by itself, eventually."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
