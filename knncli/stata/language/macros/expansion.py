"""Expanding `local' and $global macros, innermost first."""

import re
from collections.abc import Callable
from typing import NamedTuple

from knncli import limits

_MARK = re.compile(r"""`"|"'|\\\$|\$\{|\$[A-Za-z_]\w*|[`'}]""")
_OPEN_QUOTE = '`"'
_CLOSE_QUOTE = "\"'"


class _Level(NamedTuple):
    """A macro that has been opened, and its text so far. The line itself has no opener."""

    opener: str
    parts: list[str]

    def text(self) -> str:
        return "".join(self.parts)

    def in_compound_quote(self) -> bool:
        text = self.text()
        return text.count(_OPEN_QUOTE) > text.count(_CLOSE_QUOTE)


def expand(line: str, local: Callable[[str], str], global_: Callable[[str], str]) -> str:
    """Replace the macros in a line.

    `local` gives the text for whatever stands between ` and ', and `global_` for a name after $.
    """
    if "`" not in line and "$" not in line:
        return line
    levels = [_Level("", [])]
    at = 0
    length = 0
    for match in _MARK.finditer(line):
        level = levels[-1]
        level.parts.append(line[at : match.start()])
        at = match.end()
        mark = match.group()
        if mark in ("`", "${"):
            levels.append(_Level(mark, []))
            limits.check(len(levels), limits.NESTING, "nested macros")
            continue
        if mark == _CLOSE_QUOTE and level.opener == "`" and not level.in_compound_quote():
            # In `="a"', the " ends a plain string and the ' ends the macro.
            level.parts.append('"')
            mark = "'"
        if level.opener == "`" and mark == "'":
            text = local(levels.pop().text())
        elif level.opener == "${" and mark == "}":
            text = global_(levels.pop().text())
        elif mark == "\\$":
            text = "$"
        elif mark.startswith("$"):
            text = global_(mark[1:])
        else:
            text = mark
        levels[-1].parts.append(text)
        length += len(text)
        limits.check(length, limits.TEXT_LENGTH, "characters after macro expansion")
    # A macro that was never closed is put back as it was written.
    return "".join(level.opener + level.text() for level in levels) + line[at:]
