"""_b[] and _se[]: a coefficient of the last estimates, or its standard error, by name."""

import math
import re
from collections.abc import Callable
from functools import partial

from knncli.data.lookup import find_variable
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.stata.language.expressions.context import Context

# The marks of a base level or an omitted column, as in 1b.g and o.x, and the optional i and c.
_MARKS = re.compile(r"^[ic]?([0-9]*)(?:bn|b|o)?\.")
_EQUATION_FIRST = re.compile(r"^\[(.+?)\](_\w+\[)")


def plain_name(name: str, spelled_out: Callable[[str], str] = str) -> str:
    """One spelling for a coefficient, whatever its marks and the order of an interaction."""
    parts = []
    for part in name.split("#"):
        level, _, variable = _MARKS.sub(r"\1.", part.strip()).rpartition(".")
        parts.append(f"{level}.{spelled_out(variable)}".removeprefix("."))
    return "#".join(sorted(parts))


def coefficient(context: Context, span: Span) -> float:
    """Compute text such as _b[x], _se[2.g], _b[high:_cons] or [high]_b[_cons]."""
    text = _EQUATION_FIRST.sub(r"\2\1:", span.text)
    kind, _, inside = text.removesuffix("]").partition("[")
    matrix = context.stored_value("e", "V" if kind == "_se" else "b")
    if not isinstance(matrix, Matrix):
        raise KnnError(f"{span.text} not found; fit a model first", ReturnCode.NOT_FOUND, span)
    columns = [_parts(name) for name in matrix.columns]
    equation, _, given = inside.replace('"', "").rpartition(":")
    equation = _equation(context, equation.strip(), [column[0] for column in columns], span)
    for name in (plain_name(given), plain_name(given, partial(_unabbreviated, context))):
        if (equation, name) in columns:
            place = columns.index((equation, name))
            if kind == "_se":
                return math.sqrt(max(matrix.values[place, place], 0))
            return float(matrix.values[0, place])
    raise KnnError(f"[{inside}] not found", ReturnCode.NOT_FOUND, span)


def _parts(name: str) -> tuple[str, str]:
    equation, _, term = name.rpartition(":")
    return equation.strip(), plain_name(term)


def _unabbreviated(context: Context, variable: str) -> str:
    found = find_variable(context.data, variable) if variable else []
    return found[0] if len(found) == 1 else variable


def _equation(context: Context, given: str, of_columns: list[str], span: Span) -> str:
    """Find the equation that is meant: by name, by number as in #2, or by its outcome's value."""
    names = list(dict.fromkeys(of_columns))
    if len(names) == 1 and (
        given in ("", names[0]) or given == context.stored_value("e", "depvar")
    ):
        return names[0]
    if not given:
        raise Unsupported(f"name the equation, as in _b[{names[-1]}:_cons]", span)
    aliases = {f"#{place + 1}": name for place, name in enumerate(names)}
    outcomes = context.stored_value("e", "out")
    if isinstance(outcomes, Matrix):
        values = [f"{value:g}" for value in outcomes.values[0]]
        aliases |= dict(zip(values, names, strict=True))
    return given if given in names else aliases.get(given, given)
