"""The manual as a man page."""

from knncli.stata.manual.pages import PagePart, pages, parts
from knncli.version import __version__

ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti"}


def man_page() -> str:
    lines = [
        f'.TH KNNCLI 1 "" "knncli {__version__}" "User Commands"',
        ".nh",
        ".ad l",
        ".SH NAME",
        r"knncli \- k-nearest-neighbour discriminant analysis in Stata's syntax",
    ]
    for part in parts("\n".join(pages().values())):
        lines += _requests(part)
    return "\n".join(lines) + "\n"


def _requests(part: PagePart) -> list[str]:
    if part.kind == "title":
        return [f".SH {_escaped(part.lines[0].upper())}"]
    if part.kind == "heading":
        return [f".SS {_escaped(part.lines[0])}"]
    if part.kind == "code":
        return [".PP", ".RS 2", ".nf", *map(_escaped, part.lines), ".fi", ".RE"]
    requests = [".PP"]
    for line in part.lines:
        if line.startswith("- "):
            requests.append(r".IP \(bu 2")
        requests.append(_escaped(line.removeprefix("- ").lstrip()))
    return requests


def _escaped(line: str) -> str:
    line = "".join(map(_escaped_character, line))
    # A leading full stop would start a request.
    return rf"\&{line}" if line.startswith(".") else line


def _escaped_character(character: str) -> str:
    if character.isascii():
        return ESCAPES.get(character, character)
    return rf"\[u{ord(character):04X}]"
