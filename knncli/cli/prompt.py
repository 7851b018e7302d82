"""The dot prompt."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands.table import COMMANDS
from knncli.stata.language import statements
from knncli.stata.language.lines import UnfinishedError
from knncli.stata.language.statements import read_statements
from knncli.stata.language.syntax import Option, declared_options
from knncli.stata.language.words import abbreviates
from knncli.stata.runtime.interpreter import as_user_errors, run_script
from knncli.stata.runtime.workspace import Workspace
from knncli.version import __version__


class CommandCompleter(Completer):
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        text = _command_being_typed(document.text_before_cursor)
        start = re.split(r"\W", text)[-1]
        before = text[: len(text) - len(start)]
        found = COMMANDS.find(Span.of(before))
        if found and "filename" in found[0].syntax.arguments and "," not in before:
            typed = Document(re.split(r'[\s"]', text)[-1])
            paths = PathCompleter(get_paths=lambda: [str(self.workspace.folder)], expanduser=True)
            yield from paths.get_completions(typed, complete_event)
            return
        for word in dict.fromkeys(self._words(before)):
            if word.startswith(start):
                yield Completion(word, -len(start))

    def _words(self, before: str) -> list[str]:
        if before.strip() in ("", "help"):
            return COMMANDS.first_words()
        members = COMMANDS.members(before.strip())
        if members:
            return members
        found = COMMANDS.find(Span.of(before))
        if found and "," in re.sub(r'"[^"]*"|\([^()]*\)?', "", before):
            options = declared_options(found[0].syntax.options)
            inside = re.search(r"(\w+)\([^()]*$", before)
            if not inside:
                return [_opening(option) for option in options]
            for option in options:
                if abbreviates(inside[1], option.spelling) and option.choices:
                    return [choice.lower() for choice in option.choices]
        return list(self.workspace.data.variables)


def _command_being_typed(typed: str) -> str:
    """Return the last command without its prefixes. A word that is still being typed stays."""
    line = typed.rpartition(";")[2]
    last_word = re.split(r"\W", line)[-1]
    finished = line.removesuffix(last_word)
    command = statements.peel(Span.of(finished))[1]
    if not command:
        return last_word
    return command.line[command.start :] + last_word


def _opening(option: Option) -> str:
    if option.argument and not option.argument_optional:
        return f"{option.name}("
    return option.name


class _OptionalHistory(FileHistory):
    """A history whose file may fail, as on a full disk, while the prompt goes on."""

    def load_history_strings(self) -> Iterable[str]:
        try:
            return super().load_history_strings()
        except OSError:
            return []

    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):
            super().store_string(string)


def _history() -> History:
    with suppress(OSError):
        path = Path(click.get_app_dir("knncli"), "history")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        return _OptionalHistory(path)
    return InMemoryHistory()


def _is_unfinished(script: str) -> bool:
    try:
        read_statements(script, semicolons=True)
    except UnfinishedError:
        return True
    return bool(re.search(r"(?<!\S)///.*\Z", script))


def _report(workspace: Workspace, error: KnnError) -> None:
    """A log that fails on this error is one more to report, and no reason to lose the data."""
    try:
        with as_user_errors():
            workspace.console.error(error)
    except KnnError as log_failure:
        click.echo(str(log_failure), err=True)


def interact(workspace: Workspace) -> None:
    workspace.at_prompt = True
    data = workspace.data
    loaded = ""
    if data.variables:
        loaded = f"{len(data.variables):,} variables and {len(data):,} observations are loaded. "
    click.echo(f"knncli {__version__}. {loaded}Type help, or exit.")
    prompt = PromptSession[str](
        history=_history(), completer=CommandCompleter(workspace), complete_while_typing=False
    )
    while True:
        try:
            script = prompt.prompt(". ")
            while _is_unfinished(script):
                script += "\n" + prompt.prompt("> ")
            with as_user_errors():
                run_script(workspace, script, semicolons=True)
        except KnnError as error:
            _report(workspace, error)
        except KeyboardInterrupt:
            _report(workspace, KnnError("--Break--", ReturnCode.BREAK))
        except EOFError:
            return
        click.echo()
