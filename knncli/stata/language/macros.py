"""Expanding `local' and $global macros, innermost first."""

import re
from collections.abc import Callable, Mapping

from knncli import limits

_MARK = re.compile(r"""`"|"'|\\\$|\$\{|\$[A-Za-z_]\w*|[`'}]""")


def expand(line: str, local: Callable[[str], str], globals_: Mapping[str, str]) -> str:
    """`local` gives the text for whatever stands between ` and '."""
    if "`" not in line and "$" not in line:
        return line
    # Each open macro has a level; an unclosed one is put back as it was written.
    levels: list[list[str]] = [[""]]
    at = length = 0
    while mark := _MARK.search(line, at):
        token, opener = mark.group(), levels[-1][0]
        levels[-1].append(line[at : mark.start()])
        at = mark.end()
        if (
            token == "\"'"
            and opener == "`"
            and "".join(levels[-1]).count('`"') <= "".join(levels[-1]).count("\"'")
        ):
            levels[-1].append('"')
            token = "'"
        if token in ("`", "${"):
            levels.append([token])
            limits.check(len(levels), limits.NESTING, "nested macros")
            continue
        if (opener, token) == ("`", "'"):
            token = local("".join(levels.pop()[1:]))
        elif (opener, token) == ("${", "}"):
            token = globals_.get("".join(levels.pop()[1:]), "")
        elif token == "\\$":
            token = "$"
        elif token.startswith("$"):
            token = globals_.get(token[1:], "")
        levels[-1].append(token)
        length += len(token)
        limits.check(length, limits.TEXT_LENGTH, "characters after macro expansion")
    return "".join(part for level in levels for part in level) + line[at:]
