"""The rows that a command acts on: `if`, `in`, `by` and weights."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.subsets import counted_rows
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.language.expression_parser import parse_expression
from knncli.stata.language.expressions.context import Context
from knncli.stata.language.expressions.evaluate import Scope
from knncli.stata.language.syntax import Call


def in_range(context: Context, call: Call) -> Scope:
    """Find the rows of `in` and `by`, before any `if`."""
    data = context.data
    if call.by and call.range is not None:
        raise KnnError(
            "in may not be combined with by; use if with _n", ReturnCode.NOT_WITH_BY, call.range
        )
    if call.group:
        return Scope(context, call.group, np.array([call.group.start, call.group.stop]))
    if call.by:
        return Scope(context, edges=data.by_edges(call.by))
    if call.range is not None:
        return Scope(context, _range(call.range, len(data)))
    return Scope(context)


def selected(context: Context, call: Call) -> Scope:
    """Find the rows that pass both `in` and `if`."""
    scope = in_range(context, call)
    if call.condition is None:
        return scope
    return scope.where(scope.holds(call.condition))


def _range(span: Span, count: int) -> slice:
    ends = [_row_number(end, count) for end in words.split(span, "/")]
    if len(ends) > 2 or not 1 <= ends[0] <= ends[-1] <= count:
        raise KnnError(
            f"observation numbers out of range; the data have {count:,}", ReturnCode.SYNTAX, span
        )
    return slice(ends[0] - 1, ends[-1])


def _row_number(span: Span, count: int) -> int:
    """Read f for the first row, l for the last, or a number, which if negative counts back."""
    if span.text.lower() == "f":
        return 1
    if span.text.lower() == "l":
        return count
    number = words.integer(span)
    return count + 1 + number if number < 0 else number


def weighted(scope: Scope, call: Call) -> tuple[Scope, Array]:
    """Give the rows with a positive weight, and those weights."""
    if call.weight is None:
        return scope, np.ones(scope.size)
    weights = scope.numbers(parse_expression(call.weight))
    advice = "; they count copies of a row"
    if call.syntax.allows("pweight"):
        advice += f", so for sampling weights write [pweight={call.weight.text}]"
    used = counted_rows(weights, call.weight_kind, call.weight, advice)
    return scope.where(used), weights[used]
