"""The macro functions, which follow a colon, as in `local n : word count a b c`."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

from knncli import limits
from knncli.data import missing
from knncli.data.dataset import Variable
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span
from knncli.files import paths
from knncli.stata.language import words
from knncli.stata.language.directives import displayed
from knncli.stata.language.expression_parser import parse_expression
from knncli.stata.language.expressions.context import Context
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.macros.lists import list_function
from knncli.stata.language.stata_names import lacking
from knncli.stata.language.syntax import Options
from knncli.stata.language.varlist import variable_name


def macro_function(context: Context, span: Span) -> str:
    """Give the text of the function that the span names, for the arguments that follow it."""
    word, arguments = words.first_word(span)
    name = words.keyword(word, _FUNCTIONS, "macro function")
    return _BY_FULL_NAME[name](context, arguments)


def _misused(usage: str, span: Span) -> KnnError:
    return KnnError(f"invalid syntax; write: {usage}", ReturnCode.SYNTAX, span)


def _directory(context: Context, span: Span) -> str:
    main, _ = words.partition(span, ",")
    match words.free_words(main.text):
        case [folder, "file" | "files", pattern]:
            entries = [path for path in _entries(context, folder, span) if not path.is_dir()]
        case [folder, "dir" | "dirs", pattern]:
            entries = [path for path in _entries(context, folder, span) if path.is_dir()]
        case [_, "other", _]:
            raise lacking("macro function dir with other", span)
        case _:
            raise _misused('dir "folder" files "*.csv"', span)
    return " ".join(words.quoted(path.name) for path in entries if fnmatchcase(path.name, pattern))


def _entries(context: Context, name: str, span: Span) -> list[Path]:
    """List a folder that is in the working folder, or else beside the running do-file."""
    for base in (context.folder, context.frame.folder or context.folder):
        folder = paths.as_path(name, base)
        if os.path.isdir(folder):
            return sorted(folder.iterdir())
    raise KnnError(f"folder {name} not found", ReturnCode.FILE_NOT_FOUND, span)


def _word(context: Context, span: Span) -> str:
    """Compute `word count ...` or `word # of ...`."""
    which, rest = words.first_word(span)
    if which.text == "count":
        return str(len(words.free_words(rest.text)))
    place = words.integer(which, 1)
    _of, listed = words.first_word(rest)
    items = words.free_words(listed.text)
    return items[place - 1] if place <= len(items) else ""


def _display(context: Context, span: Span) -> str:
    return displayed(context, span).text


def _variable(context: Context, name: Span) -> Variable:
    return context.data.variables[variable_name(context.data, name)]


def _storage_type(context: Context, span: Span) -> str:
    variable = _variable(context, span)
    return f"str{variable.text_width()}" if variable.is_text else variable.type


def _format(context: Context, span: Span) -> str:
    return _variable(context, span).format_text()


def _variable_label(context: Context, span: Span) -> str:
    _label, name = words.first_word(span)
    return _variable(context, name).label


def _value_label_name(context: Context, span: Span) -> str:
    _label, name = words.first_word(span)
    return _variable(context, name).value_label


def _label_of_value(context: Context, span: Span) -> str:
    """Compute `label (variable) value` or `label labelname value`."""
    parts = words.words(span)
    if len(parts) > 2 or span.text.endswith("maxlength"):
        raise lacking("macro function label with a length or strict", span)
    if len(parts) != 2:
        raise _misused("label (variable) value", span)
    source, written = parts
    data = context.data
    _, variable = words.called(source)
    if variable:
        labels = data.labels_of(variable_name(data, variable))
    else:
        labels = data.value_labels.get(source.text, {})
    value = missing.BY_NAME.get(written.text)
    if value is None:
        value = words.number(written)
    return labels.get(missing.sortable(value), written.text)


def _substituted(context: Context, span: Span) -> str:
    main, given = words.partition(span, ",")
    options = Options(given or span.cut(span.end), "ALL WORD", in_stata="Count")
    match words.free_words(main.text):
        case ["local", name, old, new] if old:
            text = context.frame.locals.get(name, "")
        case ["global", name, old, new] if old:
            text = context.globals.get(name, "")
        case _:
            raise _misused('subinstr local name "old" "new", all', span)
    limits.check(text.count(old) * len(new), limits.TEXT_LENGTH, "characters in a macro")
    pattern = re.escape(old)
    if "word" in options:
        pattern = rf"(?<!\S){pattern}(?!\S)"
    if "all" in options:
        return re.sub(pattern, lambda _: new, text)
    return re.sub(pattern, lambda _: new, text, count=1)


def _row_names(context: Context, span: Span) -> str:
    matrix, options = _matrix_and_options(context, span)
    return _listed(matrix.rows, options)


def _column_names(context: Context, span: Span) -> str:
    matrix, options = _matrix_and_options(context, span)
    return _listed(matrix.columns, options)


def _matrix_and_options(context: Context, span: Span) -> tuple[Matrix, Options]:
    name, given = words.partition(span, ",")
    options = Options(given or span.cut(span.end), "Quoted")
    return Scope(context).matrix(parse_expression(name)), options


def _listed(names: list[str], options: Options) -> str:
    if "quoted" in options:
        return " ".join(words.quoted(name) for name in names)
    return " ".join(names)


# The capitals are the shortest abbreviation.
_FUNCTIONS: dict[str, Callable[[Context, Span], str]] = {
    "dir": _directory,
    "word": _word,
    "DIsplay": _display,
    "type": _storage_type,
    "Format": _format,
    "VARiable": _variable_label,
    "VALue": _value_label_name,
    "LABel": _label_of_value,
    "list": list_function,
    "subinstr": _substituted,
    "ROWNames": _row_names,
    "COLNames": _column_names,
}
_BY_FULL_NAME = {name.lower(): function for name, function in _FUNCTIONS.items()}
