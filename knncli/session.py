"""The Python interface: the command line's own interpreter, with DataFrames in and out."""

import io
import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import numpy as np
import pandas as pd

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.compute.host_threads import HostedWorkers
from knncli.data.dataset import Dataset
from knncli.data.matrix import Matrix
from knncli.data.text.cells import CellOptions
from knncli.errors import KnnError
from knncli.files.dataframes import as_pandas, from_frame, to_frame
from knncli.model.estimates import OutcomeEstimates
from knncli.model.evaluation.adjusted_sums import adjusted_sums, leading_groups
from knncli.model.evaluation.neighbors import voting_neighbors
from knncli.model.model import Model
from knncli.neighbors.pairs import Pairs
from knncli.report.blocks import Block, Paragraph, Picture, Table
from knncli.report.documents import web_page
from knncli.report.result import Result
from knncli.stata.commands.table import COMMANDS
from knncli.stata.runtime.console import Console
from knncli.stata.runtime.interpreter import Exit, as_user_errors, run_script
from knncli.stata.runtime.workspace import Workspace


class Results(dict[str, Any]):
    """The last command's results by name, as `--json` gives them, but with matrices as DataFrames.

    `text` is all that the commands would have printed, and `notes` what would have gone to stderr.
    A notebook shows the same output with real tables, and with any pictures.
    """

    text = ""
    notes: tuple[str, ...] = ()
    _blocks: tuple[Block, ...] = ()

    def __repr__(self) -> str:
        return self.text or super().__repr__()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str | None:
        if not any(isinstance(block, Table | Picture) for block in self._blocks):
            return None  # the notebook then shows the text
        return web_page.for_notebook(self._blocks)


class _Recorder(Console):
    """A console that prints nothing, and keeps all."""

    def __init__(self) -> None:
        self.printed = io.StringIO()
        self.noted = io.StringIO()
        self.last = Result()
        self.blocks: list[Block] = []
        self._covered = 0  # how much of what was printed the blocks stand for
        super().__init__(self.printed, self.noted)

    @property
    def shows_pictures(self) -> bool:
        return True

    def _keep_other_text(self) -> None:
        """Make a block of what was printed without one, such as data exported to `-`."""
        self.printed.seek(self._covered)
        text = self.printed.read()
        if text:
            self.blocks.append(Paragraph(text))

    def _show_blocks(self, blocks: Iterable[Block]) -> None:
        made = list(blocks)
        self._keep_other_text()
        super()._show_blocks(made)
        self._covered = self.printed.tell()
        for block in made:
            if isinstance(block, Table):
                # A drawing can refer to the whole data, which results must not keep alive.
                block = block._replace(draw=None)
            self.blocks.append(block)

    def report(self, command: str, result: Result) -> None:
        self.last = result
        super().report(command, result)

    def take(self) -> Results:
        results = Results(_for_python(self.last.values()))
        results.text = self.printed.getvalue()
        results.notes = tuple(self.noted.getvalue().splitlines())
        self._keep_other_text()
        results._blocks = tuple(self.blocks)
        return results

    def reset(self) -> None:
        self.last = Result()
        self.blocks = []
        self._covered = 0
        for stream in (self.printed, self.noted):
            stream.seek(0)
            stream.truncate()


def _for_python(value: Any) -> Any:
    if isinstance(value, Matrix):
        return pd.DataFrame(value.values, index=value.rows, columns=value.columns, copy=True)
    if isinstance(value, dict):
        return {name: _for_python(item) for name, item in value.items()}
    return value


def _adjusted_columns(model: Model, data: Dataset, found: Pairs) -> dict[str, Array]:
    """The terms of each row's sum, as `estat neighbors` lists them, on each neighbour's line."""
    fit = model.fit
    rows, row_of_pair = np.unique(found.rows, return_inverse=True)
    columns = {}
    groups = None
    if fit.groups:
        every_group = range(fit.sample.groups)
        prediction, _ = model.predict(data, rows, fit.spec.policy, posteriors=every_group)
        groups = leading_groups(prediction)
        columns["share_of"] = np.array(fit.groups.as_exported(), dtype=object)[groups[row_of_pair]]
    sums = adjusted_sums(fit.knn("listing neighbors"), model.matrix(data, rows), found, groups)
    return columns | {
        "weight": sums.weights,
        "adjustment": sums.adjustments,
        "adjusted": sums.adjusted,
        "baseline": sums.baselines[row_of_pair],
        "baseline_weight": sums.baseline_weights[row_of_pair],
    }


class Session:
    """Data, fits and macros that last from one `run` to the next.

    `frame` is copied. Its column names keep their case, and lose characters that no name may hold.
    Calls on one session take turns; separate sessions run side by side.
    """

    def __init__(
        self,
        frame: pd.DataFrame | None = None,
        *,
        threads: int | None = None,
        skip_unsupported: bool = False,
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, or None for all; got {threads}")
        self._console = _Recorder()
        self._workers = HostedWorkers(threads)
        self._workspace = Workspace(
            self._console, self._workers, skip_unsupported=skip_unsupported, commands=COMMANDS
        )
        self._close = weakref.finalize(self, self._workspace.close)
        self._turn = threading.RLock()
        self._process = os.getpid()
        # The index of each frame that is in use, by the origin of its rows' identities.
        self._indexes: dict[int, pd.Index] = {}
        if frame is not None:
            self.data = frame

    def run(self, commands: str) -> Results:
        """Run commands, on separate lines or separated by `;`. A failure raises `KnnError`."""
        with self._taking_turn(), self._workers.visit():
            self._console.reset()
            try:
                with suppress(Exit):
                    run_script(self._workspace, commands, semicolons=True)
            except KnnError as error:
                with suppress(OSError):
                    self._console.log_error(error)
                raise
            return self._console.take()

    @contextmanager
    def _taking_turn(self) -> Iterator[None]:
        if self._process != os.getpid():  # a forked child lacks any thread that had the turn
            self._process = os.getpid()
            self._turn = threading.RLock()
            self._workers.forget_threads()
        with self._turn:
            yield

    def _labels(self, ids: Array) -> pd.Index | None:
        """The index entries of rows that came from a frame; rows added later get none."""
        origin = row_ids.origin(ids)
        index = self._indexes.get(origin)
        if index is None:
            return None
        in_frame = row_ids.origins(ids) == origin
        if in_frame.all():
            return index[row_ids.place_in_file(ids)]
        labels = np.full(len(ids), None)
        labels[in_frame] = index.to_flat_index()[row_ids.place_in_file(ids[in_frame])]
        return pd.Index(labels, name=index.name, tupleize_cols=False)

    def _index(self) -> pd.Index:
        data = self._workspace.data
        labels = self._labels(data.ids)
        return pd.RangeIndex(len(data)) if labels is None else labels

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the data, with labelled values as categories. A frame's rows keep its index."""
        with self._taking_turn():
            return to_frame(self._workspace.data).set_axis(self._index())

    @data.setter
    def data(self, frame: pd.DataFrame) -> None:
        frame = as_pandas(frame)
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"expected a pandas or polars DataFrame, not {type(frame).__name__}")
        data = from_frame(frame, CellOptions(case="preserve"))
        with self._taking_turn():
            workspace = self._workspace
            workspace.data = data
            fits = [workspace.estimates, *workspace.stored_estimates.values()]
            models = [fit.model for fit in fits if isinstance(fit, OutcomeEstimates)]
            in_use = {row_ids.origin(model.fit.sample.ids) for model in models}
            if workspace.frame.preserved is not None:
                in_use.add(row_ids.origin(workspace.frame.preserved.ids))
            self._indexes = {
                origin: index for origin, index in self._indexes.items() if origin in in_use
            }
            if len(data):
                self._indexes[row_ids.origin(data.ids)] = frame.index

    def neighbors(self) -> pd.DataFrame:
        """A row for each row of the data and each of its neighbours under the current model.

        The index is that of `data`, and `neighbor` is an entry of the training frame's index.
        Where that is not known, `position` takes its place: the row in the training file, from 0.
        """
        with self._taking_turn(), self._workers.visit(), as_user_errors():
            model = self._workspace.current_model()
            data = self._workspace.data
            sample = model.fit.sample
            found = voting_neighbors(model, data, slice(None))
            training_index = self._labels(sample.ids)
            rows = model.sample_rows(data)
            if training_index is None and rows is not None:
                training_index = self._index()[rows]
            name = "neighbor"
            if training_index is None:
                name = "position"
                training_index = pd.Index(row_ids.place_in_file(sample.ids))
            outcomes = sample.y[found.neighbors]
            if model.fit.groups:
                outcomes = np.array(model.fit.groups.as_exported(), dtype=object)[outcomes]
            columns = {
                name: training_index[found.neighbors].to_flat_index(),
                "distance": found.distances,
                "outcome": outcomes,
                "weight": found.weights,
            }
            if model.fit.spec.geometry.adjusts:
                columns |= _adjusted_columns(model, data, found)
            return pd.DataFrame(columns, index=self._index()[found.rows]).infer_objects()

    def close(self) -> None:
        """Close any log and delete temporary files. This also happens by itself, eventually."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
