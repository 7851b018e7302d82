"""Splitting a script into commands: comments, continuations, delimiters and curly quotes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from knncli.errors import KnnError, ReturnCode

_PIECE = re.compile(
    r"""
      (?P<string>  `"[^\n]*?"'  |  "[^"\n]*"  |  \$\{[^{}\n]*\} )
    | (?P<curly>   [“”„"][^“”"\n]*[“”"] )
    | (?P<block>   /\* )
    | (?P<join>    (?<!\S)///[^\n]*\n? )
    | (?P<comment> (?<!\S)//[^\n]* )
    | (?P<text>    [^`"$“”„/\n;{}()]+ | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_BLANKS = re.compile(r"[^\S\n]*")
_DELIMIT = re.compile(r"#d(?:e(?:l(?:i(?:m(?:it?)?)?)?)?)?\b[ \t]*(;|cr)?[^\n]*")
_STAR_TO_LINE_END = re.compile(r"\*(?:[^\n]*?\s///[^\n]*\n)*[^\n]*")
_STAR_TO_SEMICOLON = re.compile(r"\*[^;]*")
_COMMENT_MARK = re.compile(r"/\*|\*/")
# The marks of a comment, and rules or boxes drawn with them.
_DECORATION = re.compile(r"^\s*(?:[*/]|[-=_]{3,}|\s)+|\s*\*+/$|\s*[-=_*/]{3,}\s*\**$|\s\*+$")
_CURLY_MACRO = re.compile(r"[‘`](\w+)’")


class UnfinishedError(KnnError):
    """More lines could still make the script whole, so a prompt asks for them."""

    def __init__(self, message: str, number: int) -> None:
        super().__init__(message, ReturnCode.UNEXPECTED_END)
        self.number = number


class Line(NamedTuple):
    """A command without its comments, the line that it starts on, and how it was written."""

    text: str
    number: int
    written: str

    def comment(self) -> list[str] | None:
        """The lines of a comment that stands alone, without its marks."""
        if self.text or _DELIMIT.match(self.written):
            return None
        return [_DECORATION.sub("", line).strip() for line in self.written.split("\n")]


def read_lines(script: str, *, semicolons: bool = False) -> Iterator[Line]:
    """`semicolons` lets `;` end a command as well as the end of a line, as in a one-liner."""
    return _Reader(script, semicolons=semicolons).lines()


class _Reader:
    def __init__(self, script: str, *, semicolons: bool) -> None:
        self.script = re.sub(r"\r\n?", "\n", script)
        self.default_ends = "\n;" if semicolons else "\n"
        self.ends = self.default_ends
        self.at = 0
        self.number = 1

    def lines(self) -> Iterator[Line]:
        while self.at < len(self.script):
            start = self.at
            text = _CURLY_MACRO.sub(r"`\1'", self._command()).strip()
            written = self.script[start : self.at]
            blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
            if written.strip():
                yield Line(text, self.number + blank_lines, written.strip())
            self.number += written.count("\n")

    def _command(self) -> str:
        parts: list[str] = []
        depth = 0
        while self.at < len(self.script):
            if not parts and self._skip_directive():
                return ""
            piece = _PIECE.match(self.script, self.at)
            if piece is None:
                break
            kind = piece.lastgroup
            text = piece.group()
            if text == "}" and parts:
                break
            self.at = piece.end()
            if text == "(":
                depth += 1
            elif text == ")":
                depth -= 1
            elif self._ends_command(text, depth):
                break
            if kind == "block":
                self._skip_block_comment()
            if kind == "curly":
                text = f'"{text[1:-1]}"'
            elif kind in ("block", "join", "comment") or text == "\n":
                text = " "
            if parts or text.strip():
                parts.append(text if kind in ("string", "curly") else text.replace("\xa0", " "))
            if text in ("{", "}"):
                break
        return "".join(parts)

    def _ends_command(self, text: str, depth: int) -> bool:
        """In a one-liner, a semicolon inside parentheses belongs to the command."""
        if len(text) != 1 or text not in self.ends:
            return False
        return text == "\n" or depth <= 0 or self.ends == ";"

    def _skip_directive(self) -> bool:
        """Pass over a `*` comment or a `#delimit`, which can only start a command."""
        blanks = _BLANKS.match(self.script, self.at)
        self.at = blanks.end() if blanks else self.at
        star = _STAR_TO_SEMICOLON if self.ends == ";" else _STAR_TO_LINE_END
        delimit = _DELIMIT.match(self.script, self.at)
        found = delimit or star.match(self.script, self.at)
        if not found:
            return False
        if delimit:
            self.ends = ";" if delimit[1] == ";" else self.default_ends
        self.at = found.end()
        return True

    def _skip_block_comment(self) -> None:
        depth = 1
        for mark in _COMMENT_MARK.finditer(self.script, self.at):
            depth += 1 if mark.group() == "/*" else -1
            if depth == 0:
                self.at = mark.end()
                return
        raise UnfinishedError("/* has no matching */", self.script.count("\n", 0, self.at) + 1)
