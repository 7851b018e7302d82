"""The rows that a command acts on: `if`, `in`, `by` and weights."""

from typing import TYPE_CHECKING

import numpy as np

from knncli import limits
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.language.evaluate import Scope
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.syntax import Call

if TYPE_CHECKING:
    from knncli.stata.runtime.workspace import Workspace


def in_range(workspace: "Workspace", call: Call) -> Scope:
    """The rows of `in`, before any `if`."""
    data = workspace.data
    if call.by and call.range is not None:
        raise KnnError(
            "in may not be combined with by; use if with _n", ReturnCode.NOT_WITH_BY, call.range
        )
    if call.group:
        return Scope(workspace, call.group, np.array([call.group.start, call.group.stop]))
    edges = data.by_edges(call.by) if call.by else None
    return Scope(
        workspace, slice(None) if call.range is None else _range(call.range, len(data)), edges
    )


def selected(workspace: "Workspace", call: Call) -> Scope:
    scope = in_range(workspace, call)
    return scope if call.condition is None else scope.where(scope.holds(call.condition))


def _range(span: Span, count: int) -> slice:
    ends = []
    for end in words.split(span, "/"):
        number = {"f": 1, "l": count}.get(end.text.lower())
        number = words.integer(end) if number is None else number
        ends.append(number + count + 1 if number < 0 else number)
    if len(ends) > 2 or not 1 <= ends[0] <= ends[-1] <= count:
        raise KnnError(
            f"observation numbers out of range; the data have {count:,}", ReturnCode.SYNTAX, span
        )
    return slice(ends[0] - 1, ends[-1])


def weighted(scope: Scope, weight: Span | None) -> tuple[Scope, Array]:
    """The rows with a positive frequency weight, and those weights."""
    if weight is None:
        return scope, np.ones(scope.size)
    weights = scope.numbers(parse_expression(weight))
    if (weights < 0).any():
        raise KnnError("negative weights encountered", ReturnCode.NEGATIVE_WEIGHTS, weight)
    if (weights % 1 > 0).any():
        raise KnnError(
            "may not use noninteger frequency weights; round them first",
            ReturnCode.FRACTIONAL_WEIGHTS,
            weight,
        )
    used = weights > 0
    limits.check(
        weights[used].clip(max=1e18).sum(), limits.TOTAL_WEIGHT, "weighted rows", span=weight
    )
    return scope.where(used), weights[used]
