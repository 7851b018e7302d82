"""Reading Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from knncli import limits
from knncli.data.dataset import Dataset
from knncli.data.text import cells
from knncli.data.text.cells import CellOptions
from knncli.errors import KnnError, ReturnCode, counted
from knncli.files import paths
from knncli.files.dataframes import column_of, from_columns

# Commas, blanks and tabs all part the tokens of a line.
_TOKEN = re.compile(
    r"""
      [^\s,{}%'"] [^\s,{}]*                     # a word
    | '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+"   # text in quotes
    | [{}]
    | %.*                                       # a comment
    | ['"]                                      # a quote left open
    | (?:^|(?<=,)) (?=\s*,)                     # an empty value
    """,
    re.VERBOSE,
)
_QUOTES = ("'", '"')
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{3}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_MISSING = ("?", "")
_ISO_PATTERN = re.compile(r"yyyy-MM-dd(?:(?:'?T'?| )(?i:HH)(?::mm(?::ss(?:\.S+)?)?)?[ 'XZ]*)?")


class _TokenLine(NamedTuple):
    number: int
    tokens: list[str]


class _Attribute(NamedTuple):
    """`kind` is numeric, nominal, date or string."""

    name: str
    kind: str
    levels: tuple[str, ...] = ()


def read_arff(path: Path, options: CellOptions, hint: Callable[[str], None]) -> Dataset:
    text = paths.decode(path.read_bytes(), path.name, hint)
    with paths.reading(path.name, "an ARFF file"):
        declarations, rows = _sections(text, path.name)
        limits.check(len(declarations), limits.VARIABLES, "variables")
        if any(row.tokens[0] == "{" for row in rows):
            limits.check(len(rows) * len(declarations), limits.SPARSE_CELLS, "cells of sparse ARFF")
        attributes = [_attribute(line) for line in declarations]
        table = _table(rows, attributes)
        values = list(map(_values, table.T, attributes))
    if rows and attributes[-1].kind != "nominal" and rows[-1].number > text.count("\n"):
        hint(f"{path.name} ends without a line break; check that its last value is not cut short")
    names = [attribute.name for attribute in attributes]
    columns = [column_of(series, name, options) for series, name in zip(values, names, strict=True)]
    return from_columns(names, columns, options)


def _sections(text: str, file_name: str) -> tuple[list[_TokenLine], list[_TokenLine]]:
    """The lines that declare attributes, and the rows of data."""
    lines = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if tokens:
            lines.append(_TokenLine(number, tokens))
    declarations: list[_TokenLine] = []
    for place, (number, tokens) in enumerate(lines):
        keyword = tokens[0].lower()
        if keyword == "@data" and declarations:
            return declarations, lines[place + 1 :]
        if keyword == "@attribute" and tokens[-1].lower() == "relational":
            raise KnnError(
                f"{file_name} is relational ARFF, with tables in its cells, which knncli does not "
                "read; flatten it in Weka",
                ReturnCode.FILE_UNREADABLE,
            )
        if keyword == "@attribute":
            declarations.append(lines[place])
        elif keyword != "@relation":
            raise ValueError(f"line {number} should start with @attribute")
    raise ValueError("it has no @data line")


def _attribute(line: _TokenLine) -> _Attribute:
    if len(line.tokens) < 3:
        raise ValueError(f"line {line.number} lacks a name or a type")
    _, name, kind, *details = line.tokens
    name = _unquoted(name)
    kind = kind.lower()
    if kind == "{" and details[-1:] == ["}"]:
        return _Attribute(name, "nominal", tuple(map(_unquoted, details[:-1])))
    if kind.partition("[")[0] in ("numeric", "real", "integer"):  # a range may follow
        return _Attribute(name, "numeric")
    if kind == "date" and (not details or _ISO_PATTERN.fullmatch(_unquoted(details[0]))):
        return _Attribute(name, "date")
    if kind in ("date", "string"):
        return _Attribute(name, "string")
    raise ValueError(f"line {line.number} has no known type")


def _table(rows: list[_TokenLine], attributes: list[_Attribute]) -> np.ndarray:
    """A token for each cell, or None where a sparse row leaves it out."""
    width = len(attributes)
    table = np.empty((len(rows), width), dtype=object)
    for place, (number, tokens) in enumerate(rows):
        if "{" in tokens[1:]:
            raise ValueError(f"line {number} has a row weight; make it an attribute")
        if tokens[0] == "{":
            for column, token in _sparse_cells(rows[place], width):
                table[place, column] = token
        elif len(tokens) == width:
            table[place] = tokens
        else:
            raise ValueError(f"line {number} has {counted(len(tokens), 'value')}, not {width}")
    return table


def _sparse_cells(row: _TokenLine, width: int) -> list[tuple[int, str]]:
    inside = row.tokens[1:-1]
    columns = inside[::2]
    are_columns = all(column.isdecimal() and int(column) < width for column in columns)
    if row.tokens[-1] != "}" or len(inside) % 2 or not are_columns:
        raise ValueError(f"line {row.number} is no sparse row, such as {{0 5, 3 yes}}")
    return list(zip(map(int, columns), inside[1::2], strict=True))


def _values(tokens: np.ndarray, attribute: _Attribute) -> pd.Series:
    codes, distinct = pd.factorize(tokens)
    texts = [None if token in _MISSING else _unquoted(token) for token in distinct]
    texts.append(_left_out(attribute))  # for the code -1
    if attribute.kind == "nominal":
        undeclared = set(texts) - {None, *attribute.levels}
        if undeclared:
            raise ValueError(f'"{undeclared.pop()}" is not a level of {attribute.name}')
    if attribute.kind == "numeric" or _are_numbers(attribute.levels):
        return pd.Series(np.array(texts, dtype=float)[codes])
    if attribute.kind == "date":
        # One by one, as each may have a time zone of its own.
        moments = [pd.Timestamp(text).tz_localize(None) for text in texts]
        return pd.Series(pd.DatetimeIndex(moments)[codes])
    return pd.Series(np.array(texts, dtype=object)[codes], dtype=object)


def _left_out(attribute: _Attribute) -> str | None:
    """What a sparse row means by leaving a value out."""
    if attribute.levels:
        return attribute.levels[0]
    return "0" if attribute.kind == "numeric" else None


def _unquoted(token: str) -> str:
    if token in _QUOTES:
        raise ValueError("a quote is left open")
    if not token.startswith(_QUOTES):
        return token
    text = _ESCAPE.sub(_unescaped, token[1:-1])
    # Java writes a character such as an emoji as two escapes, which this joins.
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 1:
        return _CONTROLS.get(code, code)
    return chr(int(code[1:], 16) if code.startswith("u") else int(code, 8))


def _are_numbers(levels: tuple[str, ...]) -> bool:
    """Whether these are levels such as {0, 1}, which would be numbers in a CSV file too."""
    return bool(levels) and all(
        re.fullmatch("-?[0-9]+", level) and not cells.is_identifier(level) for level in levels
    )
