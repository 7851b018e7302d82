"""What regexm() last looked at, from which regexs() takes its groups.

Stata goes a row at a time, and remembers one match. Here a call covers many rows at once, so its
arguments are kept, and the groups are found only if they are asked for.
"""

from typing import NamedTuple

import numpy as np

from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.stata.language.expressions.functions import GROUP_OF_MATCH
from knncli.stata.language.expressions.operators import Value
from knncli.stata.language.expressions.row_set import RowSet

MATCHERS = ("regexm", "ustrregexm")


class _Search(NamedTuple):
    rows: RowSet
    arguments: list[Value]

    @property
    def is_by_row(self) -> bool:
        return any(np.ndim(argument) for argument in self.arguments)

    def arguments_for(self, rows: RowSet) -> list[Value]:
        """Narrow the arguments to these rows, which an `if` chose from those searched."""
        if not self.is_by_row or rows.size == self.rows.size:
            return self.arguments
        places = np.searchsorted(self.rows.positions, rows.positions)
        return [value[places] if np.ndim(value) else value for value in self.arguments]


class RegexMemory:
    """The searches of the last command that made any, by where each was written."""

    def __init__(self) -> None:
        self._line = ""
        self._searches: dict[Span, _Search] = {}

    def remember(self, call: Span, rows: RowSet, arguments: list[Value]) -> None:
        if call.line != self._line:
            self._line = call.line
            self._searches = {}
        self._searches[call] = _Search(rows, arguments)

    def group(self, call: Span, rows: RowSet, number: Value) -> Value:
        """Give a group of each row's last match, or "" where nothing matched."""
        is_by_row = any(search.is_by_row for search in self._searches.values())
        if call.line != self._line and (is_by_row or "regexm(" in call.line):
            raise Unsupported(
                "regexs() needs its regexm() in the same command, as in: "
                'generate part = regexs(1) if regexm(text, "([0-9]+)")',
                call,
                code=ReturnCode.SYNTAX,
            )
        if not self._searches:
            raise KnnError("regexs() must follow a regexm()", ReturnCode.SYNTAX, call)
        result = np.array("", dtype=object)
        for matcher, search in self._searches.items():
            unicode = matcher.text == "ustrregexm"
            found = GROUP_OF_MATCH.apply(number, unicode, *search.arguments_for(rows))
            found = np.asarray(found, dtype=object)
            result = np.where(np.equal(found, np.array(None)), result, found)
        return result[()]
