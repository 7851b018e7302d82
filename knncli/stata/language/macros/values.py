"""What stands between ` and ': a local's name, `=expression`, or a `:function`."""

import re

from knncli.data import formats
from knncli.errors import Span
from knncli.stata.language.expressions.context import Context
from knncli.stata.language.expressions.evaluate import scalar
from knncli.stata.language.macros.functions import macro_function

_STORED_RESULT = re.compile(r"([recs]|return)\((\w+)\)")
_COEFFICIENT = re.compile(r"_(b|se|coef)\[[^\]]*\]")
_MACVAL = re.compile(r"macval\((\w+)\)")
_LOCAL = re.compile(r"(\+\+|--)?(\w+)(\+\+|--)?")


def as_text(value: float | str) -> str:
    """Write a value as a macro holds it, with no digit lost."""
    return value if isinstance(value, str) else formats.exact(value)


def positional(macros: dict[str, str]) -> list[str]:
    """List the locals 1, 2 and so on."""
    values: list[str] = []
    while str(len(values) + 1) in macros:
        values.append(macros[str(len(values) + 1)])
    return values


def macro_value(context: Context, inner: str) -> str:
    """Give the text that `inner' expands to. What is not defined expands to nothing."""
    inner = inner.strip()
    if inner == "*":
        return " ".join(positional(context.frame.locals))
    if inner.startswith("="):
        return as_text(scalar(context, Span.of(inner[1:])))
    if _COEFFICIENT.fullmatch(inner):
        return as_text(scalar(context, Span.of(inner)))
    if inner.startswith(":"):
        return macro_function(context, Span.of(inner[1:]))
    if stored := _STORED_RESULT.fullmatch(inner):
        kind, name = stored.groups()
        value = context.stored_value(kind, name)
        if value is None:
            return ""
        return as_text(value) if isinstance(value, str | int | float) else "matrix"
    if unexpanded := _MACVAL.fullmatch(inner):
        return context.frame.locals.get(unexpanded[1], "")
    if local := _LOCAL.fullmatch(inner):
        return _local(context, *local.groups())
    return ""


def _local(context: Context, before: str | None, name: str, after: str | None) -> str:
    """Read a local. A ++ or -- changes it, before or after the reading."""
    old = context.frame.locals.get(name, "")
    if not before and not after:
        return old
    step = "+1" if "++" in (before, after) else "-1"
    new = as_text(scalar(context, Span.of(f"({old or 0}){step}")))
    context.frame.locals[name] = new
    return new if before else old
