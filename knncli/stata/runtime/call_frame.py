"""What belongs to one running script."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from knncli.data.dataset import Dataset
from knncli.stata.language import words


@dataclass(eq=False, repr=False)
class CallFrame:
    """The local macros, preserved data and temporary names of a do-file, program or session."""

    name: str = ""
    folder: Path | None = None
    locals: dict[str, str] = field(default_factory=dict)
    version: float | None = None  # The version of Stata that the script asked for.
    preserved: Dataset | None = None
    temporary: list[str] = field(default_factory=list)
    returning: dict[str, Any] | None = None  # What an r-class program will leave in r().
    is_eclass: bool = False

    def set_arguments(self, arguments: str) -> None:
        """Put the whole text in local 0, and its words in locals 1, 2 and so on."""
        self.locals["0"] = arguments
        for place, word in enumerate(words.free_words(arguments), start=1):
            self.locals[str(place)] = word

    def location(self, line_number: int) -> str:
        return f"{self.name}, line {line_number}" if self.name else ""
