"""Telling the user what was inferred about a file's rows, and asking where the evidence is even."""

from collections.abc import Callable
from typing import NamedTuple

from knncli.errors import KnnError, ReturnCode
from knncli.files.layout.records import Record


class RowChoices(NamedTuple):
    """The numbers of the rows that the user has settled. All others are judged as usual."""

    kept: frozenset[int] = frozenset()
    skipped: frozenset[int] = frozenset()

    def options(self, keep: list[Record], skip: list[Record]) -> str:
        """The options that settle these rows too."""
        chosen = {
            "keeprows": self.kept | {row.first for row in keep},
            "skiprows": self.skipped | {row.first for row in skip},
        }
        lists = {name: " ".join(map(str, sorted(rows))) for name, rows in chosen.items()}
        return " ".join(f"{name}({rows})" for name, rows in lists.items() if rows)


class Reporter(NamedTuple):
    """A file's name and the user's choices, with the options that overrule a judgement."""

    hint: Callable[[str], None]
    name: str
    choices: RowChoices
    unit: str = "line"
    command: str = "import delimited with"
    header_option: str = "varnames({})"
    no_header_option: str = "varnames(nonames)"

    def place(self, row: Record) -> str:
        return f"{self.unit} {row.first} of {self.name}"

    def keeping(self, rows: list[Record]) -> str:
        return f"{self.command} {self.choices.options(keep=rows, skip=[])}"

    def skipping(self, rows: list[Record]) -> str:
        return f"{self.command} {self.choices.options(keep=[], skip=rows)}"

    def doubt(self, rows: list[Record], other_reading: str) -> KnnError:
        others = f", like {len(rows) - 1} more," if len(rows) > 1 else ""
        return KnnError(
            f"{self.place(rows[0])}{others} could be data, or {other_reading}; "
            f"{self.keeping(rows)} keeps it as data, and {self.skipping(rows)} leaves it out",
            ReturnCode.FILE_UNREADABLE,
        )
