"""One run of the command line: set up a workspace from the options, and run what was asked."""

import os
import re
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from knncli.cli.own_workers import OwnWorkers
from knncli.cli.progress import terminal_progress
from knncli.compute.workers import Workers, no_progress
from knncli.data.text.cells import CellOptions
from knncli.errors import KnnError, ReturnCode
from knncli.files import paths, streams
from knncli.files.load import load
from knncli.stata.commands.table import COMMANDS
from knncli.stata.language.words import free_words, quoted
from knncli.stata.runtime.console import Console
from knncli.stata.runtime.interpreter import Exit, as_user_errors, run_script
from knncli.stata.runtime.workspace import Workspace

# A word that is empty, or holds a blank, a bracket or a comma that would start options.
_NEEDS_QUOTES = re.compile(r"^$|^[^\",].*[\s(){}\[\]]|,\S")


def _output(stream: TextIO | None, name: str, *, needed: bool) -> TextIO:
    """Wrap a standard stream, which is None if the shell has closed it."""
    if stream is None:
        access = os.O_RDONLY if needed else os.O_WRONLY  # so that needed output fails
        return streams.OutputStream(os.open(os.devnull, access), name)
    if stream.isatty():
        return stream
    return streams.OutputStream(stream.fileno(), name)


def _require_working_folder() -> None:
    try:
        Path.cwd()
    except FileNotFoundError as error:
        raise KnnError(
            "the working folder no longer exists; change to another", ReturnCode.NO_SUCH_FOLDER
        ) from error


@dataclass(eq=False, repr=False)
class Launch:
    words: tuple[str, ...]
    data: str | None
    missing: tuple[str, ...]
    model: str | None
    quiet: bool
    as_json: bool
    batch: bool
    skip_unsupported: bool
    threads: int | None
    scheduler: str | None

    def run(self) -> int:
        out = _output(sys.stdout, "standard output", needed=True)
        err = _output(sys.stderr, "standard error", needed=False)
        console = Console(out, err, as_json=self.as_json, silent=self.quiet)
        progress = terminal_progress if err.isatty() else no_progress
        workers = OwnWorkers(self.threads, progress=progress)
        try:
            # What cannot be computed is missing, which is no news, even as a report is printed.
            with as_user_errors(), np.errstate(all="ignore"):
                self._run_in_workspace(console, workers)
                out.flush()  # fails if output was lost, even under `capture`
        except KnnError as error:
            with suppress(OSError):  # then the status must speak alone
                print(error, file=err, flush=True)
            return 1
        return 0

    def _run_in_workspace(self, console: Console, workers: Workers) -> None:
        _require_working_folder()
        workspace = Workspace(
            console, workers, skip_unsupported=self.skip_unsupported, commands=COMMANDS
        )
        with closing(workspace):
            try:
                with as_user_errors(), suppress(Exit):
                    self._prepare(workspace)
                    self._run(workspace)
            except KnnError as error:
                with suppress(OSError):
                    console.log_error(error)
                raise

    def _script(self) -> str:
        """The shell has taken the quotes off a do-file's name and arguments, so they go back on."""
        # Python decodes arguments by the locale, which may not be the UTF-8 that they are in.
        words = [
            word.encode(errors="surrogateescape").decode(errors="replace") for word in self.words
        ]
        if words[0] in ("do", "run"):
            words = [quoted(word) if _NEEDS_QUOTES.search(word) else word for word in words]
        return " ".join(words)

    def _batch_log(self) -> Path:
        """It is named after the do-file, if one is run, and never replaces what the run reads."""
        words = free_words(self._script())
        do_file = ""
        if len(words) > 1 and words[0] in ("do", "run"):
            do_file = words[1].rstrip(",;")
        log = Path(f"{paths.as_path(do_file, Path()).stem or 'knncli'}.log")
        for name in filter(None, (do_file, self.data, self.model)):
            source = paths.as_path(name, Path())
            if log.exists() and source.exists() and log.samefile(source):
                raise KnnError(
                    f"-b would write its log over {name}; rename that file", ReturnCode.FILE_EXISTS
                )
        return log

    def _prepare(self, workspace: Workspace) -> None:
        if self.batch:
            log = workspace.cleanup.enter_context(streams.open_output(self._batch_log()))
            workspace.console.out = log
            workspace.console.err = log
            workspace.console.is_batch = True
        if self.scheduler:
            self._connect(workspace, self.scheduler)
        if self.model:
            from knncli.model.discrim_estimates import DiscrimEstimates
            from knncli.model.storage.model_file import load_model

            model = load_model(workspace.find(self.model, ".knn"), workspace.workers)
            workspace.estimates = DiscrimEstimates(model)
        if self.data:
            source = workspace.read_stdin() if self.data == "-" else workspace.find(self.data)
            absent = frozenset(
                word
                for given in self.missing
                for word in (given, *free_words(given.replace(",", " ")))
            )
            workspace.load_later(lambda: load(source, CellOptions(absent), workspace.reader))

    def _connect(self, workspace: Workspace, address: str) -> None:
        try:
            from knncli.compute.cluster import Cluster
        except ImportError as error:
            raise paths.missing_extra("dask", "--scheduler") from error
        workspace.workers.cluster = workspace.cleanup.enter_context(closing(Cluster(address)))

    def _run(self, workspace: Workspace) -> None:
        if self.words:
            run_script(workspace, self._script(), semicolons=True)
        elif os.isatty(0):
            from knncli.cli.prompt import interact

            interact(workspace)
        else:
            workspace.frame.name = "standard input"
            run_script(
                workspace,
                paths.decode(workspace.read_stdin(), "standard input", workspace.console.hint),
                semicolons=True,
            )
