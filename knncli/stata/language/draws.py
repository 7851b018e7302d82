"""The random-number functions."""

import numpy as np

from knncli.data import missing
from knncli.engine.arrays import Array
from knncli.engine.random_stream import RandomStream
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language.expressions import Function, Node, walk
from knncli.stata.language.operators import Value
from knncli.stata.language.signatures import checked

# Each function's signature; see signatures.py.
RANDOM = {"runiform": "NN", "uniform": "", "runiformint": "nn", "rnormal": "NN", "rbinomial": "nn"}
_UNIFORM = ("runiform", "uniform")
_LARGEST_EXACT_INTEGER = 2**53


def uniform_calls(expression: Node) -> list[Span]:
    """Find every runiform() in an expression."""
    if "uniform" not in expression.span.line:  # This spares most expressions the walk.
        return []
    return [
        node.span
        for node in walk(expression)
        if isinstance(node, Function) and node.span.text in _UNIFORM
    ]


def deal_uniforms(stream: RandomStream, expression: Node, size: int) -> dict[Span, Array]:
    """Draw for every runiform() in an expression.

    Stata goes row by row, so several calls take turns on the stream.
    """
    calls = uniform_calls(expression)
    if not calls:
        return {}
    by_row = stream.uniform(size * len(calls)).reshape(size, len(calls))
    return dict(zip(calls, by_row.T, strict=True))


def drawn(
    stream: RandomStream, name: Span, arguments: list[Value], size: int, uniforms: Array | None
) -> Value:
    """Draw for each of `size` rows. runiform() is handed its `uniforms` from `deal_uniforms`."""
    arguments = checked(RANDOM[name.text], name, arguments)
    if name.text == "rnormal":
        values = _normal(stream, size, *arguments)
    elif name.text == "rbinomial":
        values = _binomial(stream, size, *arguments)
    elif name.text == "runiformint":
        values = _integers(stream, size, *arguments)
    else:
        values = _stretched(uniforms, name, arguments)
    return missing.cleaned(values)


def _normal(stream: RandomStream, size: int, mean: Value = 0.0, sd: Value = 1.0) -> Array:
    return np.where(sd >= 0, mean + sd * stream.normal(size), np.nan)


def _binomial(stream: RandomStream, size: int, trials: Value, chance: Value) -> Array:
    is_count = (trials >= 1) & (trials == np.floor(trials)) & (trials < _LARGEST_EXACT_INTEGER)
    valid = is_count & (chance >= 0) & (chance <= 1)
    generator = np.random.default_rng(stream.bits(1))
    successes = generator.binomial(
        np.where(valid, trials, 0).astype(np.int64), np.where(valid, chance, 0), size
    )
    return np.where(valid, successes, np.nan)


def _integers(stream: RandomStream, size: int, low: Value, high: Value) -> Array:
    first = np.ceil(low)
    choices = np.broadcast_to(np.floor(high) - first + 1, size)
    valid = (choices >= 1) & (choices <= _LARGEST_EXACT_INTEGER)
    return np.where(valid, first + stream.below(np.where(valid, choices, 1)), np.nan)


def _stretched(uniforms: Value, name: Span, ends: list[Value]) -> Array:
    if len(ends) == 1:
        raise KnnError(
            "runiform() takes no arguments, or both ends of its range", ReturnCode.SYNTAX, name
        )
    low, high = ends or (0.0, 1.0)
    return low + (high - low) * uniforms
