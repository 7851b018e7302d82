"""What stands between ` and ': a local's name, `=expression`, or a `:function`."""

import os
import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from knncli import limits
from knncli.data import formats, missing
from knncli.data.io import files
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.language.directives import displayed
from knncli.stata.language.evaluate import Scope, scalar
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.syntax import Options
from knncli.stata.language.varlist import variable_name

if TYPE_CHECKING:
    from knncli.stata.runtime.workspace import Workspace


def as_text(value: float | str) -> str:
    return value if isinstance(value, str) else formats.exact(value)


def macro_value(workspace: "Workspace", inner: str) -> str:
    inner = inner.strip()
    if inner.startswith("="):
        return as_text(scalar(workspace, Span.of(inner[1:])))
    if inner.startswith(":"):
        return macro_function(workspace, Span.of(inner[1:]))
    if stored := re.fullmatch(r"([rec])\((\w+)\)", inner):
        value = workspace.stored(stored[1]).get(stored[2], "")
        return as_text(value) if isinstance(value, str | int | float) else "matrix"
    if stepped := re.fullmatch(r"(\+\+|--)?(\w+)(\+\+|--)?", inner):
        before, name, after = stepped.groups()
        old = workspace.frame.locals.get(name, "")
        if before or after:
            step = "+1" if "++" in (before, after) else "-1"
            workspace.frame.locals[name] = as_text(
                scalar(workspace, Span.of(f"({old or 0}){step}"))
            )
        return workspace.frame.locals[name] if before else old
    return ""


def quoted(text: str) -> str:
    return f'`"{text}"\'' if '"' in text else f'"{text}"'


def macro_function(workspace: "Workspace", span: Span) -> str:
    word, rest = words.first_word(span)
    name = words.keyword(
        word,
        [
            "dir",
            "word",
            "DIsplay",
            "type",
            "Format",
            "VARiable",
            "VALue",
            "LABel",
            "list",
            "subinstr",
            "ROWNames",
            "COLNames",
        ],
        "macro function",
    )
    if name == "dir":
        return _directory(workspace, rest)
    if name == "display":
        return displayed(workspace, rest)[0]
    if name == "word":
        which, items = words.first_word(rest)
        if which.text == "count":
            return str(len(words.free_words(items.text)))
        place = words.integer(which, 1)
        return "".join(words.free_words(words.first_word(items)[1].text)[place - 1 : place])
    if name == "list":
        return _list_operation(workspace, rest)
    if name == "subinstr":
        return _substituted(workspace, rest)
    if name in ("rownames", "colnames"):
        matrix = Scope(workspace).matrix(parse_expression(rest))
        return " ".join(matrix.rows if name == "rownames" else matrix.columns)
    if name == "label":
        return _value_label(workspace, rest)
    data = workspace.data
    variable = data.variables[
        variable_name(data, rest if name in ("type", "format") else words.first_word(rest)[1])
    ]
    if name == "type":
        return f"str{variable.text_width()}" if variable.is_text else variable.type
    return {
        "format": variable.format_text(),
        "variable": variable.label,
        "value": variable.value_label,
    }[name]


def _directory(workspace: "Workspace", span: Span) -> str:
    parts = words.free_words(words.partition(span, ",")[0].text)
    if len(parts) != 3 or parts[1] not in ("file", "files", "dir", "dirs"):
        raise KnnError('invalid syntax; write: dir "folder" files "*.csv"', ReturnCode.SYNTAX, span)
    folders = [workspace.folder, workspace.frame.folder or workspace.folder]
    folder = next(
        (path for base in folders if os.path.isdir(path := files.as_path(parts[0], base))), None
    )
    if folder is None:
        raise KnnError(f"folder {parts[0]} not found", ReturnCode.FILE_NOT_FOUND, span)
    found = (path for path in folder.iterdir() if path.is_dir() == parts[1].startswith("dir"))
    return " ".join(quoted(path.name) for path in sorted(found) if fnmatchcase(path.name, parts[2]))


def _substituted(workspace: "Workspace", span: Span) -> str:
    main, given = words.partition(span, ",")
    parts, options = words.free_words(main.text), Options(given or span.cut(span.end), "ALL WORD")
    if len(parts) != 4 or parts[0] not in ("local", "global") or not parts[2]:
        raise KnnError(
            'invalid syntax; write: subinstr local name "old" "new", all', ReturnCode.SYNTAX, span
        )
    text = (workspace.frame.locals if parts[0] == "local" else workspace.globals).get(parts[1], "")
    limits.check(text.count(parts[2]) * len(parts[3]), limits.TEXT_LENGTH, "characters in a macro")
    pattern = (r"(?<!\S){}(?!\S)" if "word" in options else "{}").format(re.escape(parts[2]))
    return re.sub(pattern, lambda _: parts[3], text, count="all" not in options)


def _list_operation(workspace: "Workspace", span: Span) -> str:
    form = re.fullmatch(r"(sizeof|uniq|sort)\s+(\w+)|(\w+)\s*([-|&])\s*(\w+)", span.text)
    if not form:
        raise KnnError(
            "invalid syntax; write: list sizeof a, uniq a, sort a, a - b, a | b or a & b",
            ReturnCode.SYNTAX,
            span,
        )
    left, right = (
        words.free_words(workspace.frame.locals.get(name, ""))
        for name in (form[2] or form[3], form[5])
    )
    items = {
        "sizeof": [str(len(left))],
        "uniq": list(dict.fromkeys(left)),
        "sort": sorted(left),
        "-": [item for item in left if item not in right],
        "&": [item for item in left if item in right],
        "|": left + [item for item in right if item not in left],
    }[form[1] or form[4]]
    return " ".join(quoted(item) if " " in item else item for item in items)


def _value_label(workspace: "Workspace", span: Span) -> str:
    parts, data = words.words(span), workspace.data
    if len(parts) != 2:
        raise KnnError("invalid syntax; write: label (variable) value", ReturnCode.SYNTAX, span)
    variable = words.called(parts[0])[1]
    labels = (
        data.labels_of(variable_name(data, variable))
        if variable
        else data.value_labels.get(parts[0].text, {})
    )
    value = (
        missing.BY_NAME[parts[1].text]
        if parts[1].text in missing.BY_NAME
        else words.number(parts[1])
    )
    return labels.get(missing.sortable(value), parts[1].text)
