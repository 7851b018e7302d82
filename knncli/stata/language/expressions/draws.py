"""The random-number functions."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language.expression_parser import Function, Node, walk
from knncli.stata.language.expressions.operators import Value
from knncli.stata.language.expressions.signatures import checked
from knncli.stats.random_numbers import RandomStream

# Each function's signature; see signatures.py.
RANDOM = {"runiform": "NN", "uniform": "", "runiformint": "nn", "rnormal": "NN", "rbinomial": "nn"}
_UNIFORM = ("runiform", "uniform", "rbinomial")  # These use one uniform number for each row.
_LARGEST_EXACT_INTEGER = 2**53


def random_calls(expression: Node) -> list[Span]:
    """Find every call of a random-number function in an expression."""
    line = expression.span.line
    if not any(name in line for name in RANDOM):  # This spares most expressions the walk.
        return []
    return [
        node.span
        for node in walk(expression)
        if isinstance(node, Function) and node.span.text in RANDOM
    ]


def deal_uniforms(stream: RandomStream, expression: Node, size: int) -> dict[Span, Array]:
    """Draw for every runiform() and rbinomial() in an expression.

    Stata goes row by row, so several calls take turns on the stream.
    """
    calls = [call for call in random_calls(expression) if call.text in _UNIFORM]
    if not calls:
        return {}
    by_row = stream.uniform(size * len(calls)).reshape(size, len(calls))
    return dict(zip(calls, by_row.T, strict=True))


def drawn(
    stream: RandomStream, name: Span, arguments: list[Value], size: int, uniforms: Array | None
) -> Value:
    """Draw for each of `size` rows. `uniforms` are those that `deal_uniforms` gave this call."""
    arguments = checked(RANDOM[name.text], name, arguments)
    if name.text == "rnormal":
        values = _normal(stream, size, *arguments)
    elif name.text == "rbinomial":
        values = _binomial(uniforms, *arguments)
    elif name.text == "runiformint":
        values = _integers(stream, size, *arguments)
    else:
        values = _stretched(uniforms, name, arguments)
    return missing.cleaned(values)


def _normal(stream: RandomStream, size: int, mean: Value = 0.0, sd: Value = 1.0) -> Array:
    return np.where(sd >= 0, mean + sd * stream.normal(size), np.nan)


def _binomial(uniforms: Value, trials: Value, chance: Value) -> Array:
    is_count = (trials >= 1) & (trials == np.floor(trials)) & (trials < _LARGEST_EXACT_INTEGER)
    valid = is_count & (chance >= 0) & (chance <= 1)
    trials = np.where(valid, trials, 1)
    # Stata counts the rarer outcome, which is failure if success is the more likely.
    rarer = _binomial_quantiles(uniforms, trials, np.minimum(chance, 1 - chance))
    successes = np.where(chance > 1 - chance, trials - rarer, rarer)
    return np.where(valid, successes, np.nan)


def _binomial_quantiles(uniforms: Array, trials: Array, chance: Value) -> Array:
    """Find the least count whose cumulative probability reaches each uniform, by bisection."""
    from scipy.special import betainc

    low = np.zeros(len(uniforms))
    high = low + trials
    for _ in range(int(trials.max(initial=1)).bit_length()):
        middle = low + (high - low) // 2
        cumulative = betainc(trials - middle, middle + 1, 1 - chance)
        too_few = (middle < high) & (cumulative < uniforms)
        low = np.where(too_few, middle + 1, low)
        high = np.where(too_few, high, middle)
    return low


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
