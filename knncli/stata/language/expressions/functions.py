"""The functions that expressions may call, as a table."""

import math
import re
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from knncli.data import missing
from knncli.data.dataset import factorize
from knncli.data.formats import real
from knncli.stata.language.expressions import strings
from knncli.stata.language.expressions.date_functions import date_functions
from knncli.stata.language.expressions.distributions import distribution_functions
from knncli.stata.language.expressions.operators import Value, comparable, is_text
from knncli.stata.language.words import matches_wildcards

# These need more than their arguments' values, so evaluate.py computes them. Each is given with
# its number of arguments. The random-number functions are in draws.py.
NAMED = {
    "r": 1,
    "e": 1,
    "c": 1,
    "return": 1,
    "scalar": 1,
    "rowsof": 1,
    "colsof": 1,
    "el": 3,
    "trace": 1,
    "det": 1,
    "rownumb": 2,
    "colnumb": 2,
    "regexs": 1,
    "ustrregexs": 1,
    "sum": 1,
}
_LARGEST_FLOAT = 1.7014117331926443e38  # Stata keeps the floats above this for missing values.


class Builtin(NamedTuple):
    """A function of single values or whole columns. signatures.py explains the signature."""

    signature: str
    apply: Callable[..., Value]


def _maths(signature: str, function: Callable[..., Value]) -> Builtin:
    """Wrap a numpy function, so that whatever is not an ordinary number becomes missing."""
    return Builtin(signature, lambda *values: missing.cleaned(function(*values)))


def _special(signature: str, name: str) -> Builtin:
    """Wrap a function of scipy.special, which is slow to import, and so waits until it is used."""

    def apply(*values: Value) -> Value:
        import scipy.special

        return getattr(scipy.special, name)(*values)

    return _maths(signature, apply)


def _keeping_missing(signature: str, function: Callable[..., Value]) -> Builtin:
    """Wrap a rounding function, which hands .a back as .a."""

    def apply(x: Value, *rest: Value) -> Value:
        rounded = function(x, *rest) + 0.0  # Adding 0 turns -0 into 0.
        return np.where(np.isnan(x), x, missing.cleaned(rounded))

    return Builtin(signature, apply)


def _rowwise(signature: str, function: Callable[..., Value], gives: type = object) -> Builtin:
    """Wrap a function of one row, which gives a string unless `gives` is float."""

    def apply(*values: Value) -> Value:
        varying = [place for place, value in enumerate(values) if np.ndim(value) > 0]
        if not varying:
            result = function(*values)
            return float(result) if gives is float else result
        for_each_row = np.frompyfunc(function, len(values), 1)
        if len(varying) > 1:
            return for_each_row(*map(_as_objects, values)).astype(gives)
        # If just one argument varies, once for each of its distinct values is enough.
        place = varying[0]
        codes, distinct = factorize(values[place], ordered=False)
        arguments = [*values[:place], distinct, *values[place + 1 :]]
        return for_each_row(*map(_as_objects, arguments)).astype(gives)[codes]

    return Builtin(signature, apply)


def _as_objects(value: Value) -> Value:
    return np.asarray(value, dtype=object)


def _choose(condition: Value, yes: Value, no: Value, unknown: Value = None) -> Value:
    kind = object if is_text(yes) else float
    result = np.where(condition != 0, np.asarray(yes, kind), np.asarray(no, kind))
    if unknown is None:
        return result
    return np.where(np.isnan(condition), np.asarray(unknown, kind), result)


def _inrange(value: Value, low: Value, high: Value) -> Value:
    if is_text(value):
        return np.logical_and(low <= value, value <= high)
    # A comparison with NaN is false, so a missing end sets no bound.
    return ~np.isnan(value) & ~np.less(value, low) & ~np.greater(value, high)


def _clip(x: Value, low: Value, high: Value) -> Value:
    """A missing end sets no bound, and a missing x stays as it is."""
    clipped = np.where(np.greater(low, high), np.nan, np.fmin(np.fmax(x, low), high))
    return np.where(np.isnan(x), x, clipped)


def _inlist(value: Value, *choices: Value) -> Value:
    key = comparable(value)
    return reduce(np.logical_or, (key == comparable(choice) for choice in choices), np.False_)


def _any_missing(*values: Value) -> Value:
    return reduce(np.logical_or, map(_is_missing, values), np.False_)


def _is_missing(value: Value) -> Value:
    return value == "" if is_text(value) else np.isnan(value)


def _round(x: Value, unit: Value = 1.0) -> Value:
    return np.where(unit == 0, x, np.floor(np.divide(x, unit) + 0.5) * unit)


def _float(x: Value) -> Value:
    rounded = np.float32(x).astype(float)
    return np.where(np.abs(rounded) <= _LARGEST_FLOAT, rounded, np.nan)


def _normal_density(x: Value, *parameters: Value) -> Value:
    """Compute normalden(z), normalden(x, sd) or normalden(x, mean, sd)."""
    mean = parameters[0] if len(parameters) == 2 else 0.0
    sd = parameters[-1] if parameters else 1.0
    z = np.divide(x - mean, sd)
    return np.where(sd > 0, np.exp(-np.square(z) / 2) / (sd * math.sqrt(2 * math.pi)), np.nan)


# Aliases share a row.
_TABLE = {
    "abs": _maths("n", np.abs),
    "sqrt": _maths("n", np.sqrt),
    "exp": _maths("n", np.exp),
    "ln log": _maths("n", np.log),
    "log10": _maths("n", np.log10),
    "sin": _maths("n", np.sin),
    "cos": _maths("n", np.cos),
    "tan": _maths("n", np.tan),
    "asin": _maths("n", np.arcsin),
    "acos": _maths("n", np.arccos),
    "atan": _maths("n", np.arctan),
    "atan2": _maths("nn", np.arctan2),
    "tanh": _maths("n", np.tanh),
    "asinh": _maths("n", np.arcsinh),
    "sign": _maths("n", np.sign),
    "mod": _maths("nn", lambda x, y: np.where(y > 0, np.mod(x, y), np.nan)),
    "logit": _maths("n", lambda p: np.log(np.divide(p, 1 - p))),
    "invlogit": _maths("n", lambda x: 1 / (1 + np.exp(-x))),
    "normal": _special("n", "ndtr"),
    "invnormal": _special("n", "ndtri"),
    "normalden": _maths("nNN", _normal_density),
    "min": _maths("nn*", lambda *values: reduce(np.fmin, values)),
    "max": _maths("nn*", lambda *values: reduce(np.fmax, values)),
    "floor": _keeping_missing("n", np.floor),
    "ceil": _keeping_missing("n", np.ceil),
    "int trunc": _keeping_missing("n", np.trunc),
    "round": _keeping_missing("nN", _round),
    "float": _keeping_missing("n", _float),
    "clip": Builtin("nnn", _clip),
    "cond": Builtin("naaA", _choose),
    "inlist": Builtin("aa*", _inlist),
    "inrange": Builtin("aaa", _inrange),
    "missing mi": Builtin("x*", _any_missing),
    "length strlen": _rowwise("s", strings.byte_length, float),
    "ustrlen": _rowwise("s", len, float),
    "lower strlower": _rowwise("s", str.lower),
    "upper strupper": _rowwise("s", str.upper),
    "ustrlower": _rowwise("sS", strings.unicode_lower),
    "ustrupper": _rowwise("sS", strings.unicode_upper),
    "proper strproper": _rowwise("s", str.title),
    "trim strtrim": _rowwise("s", lambda text: text.strip(" ")),
    "ltrim strltrim": _rowwise("s", lambda text: text.lstrip(" ")),
    "rtrim strrtrim": _rowwise("s", lambda text: text.rstrip(" ")),
    "ustrtrim": _rowwise("s", str.strip),
    "itrim stritrim": _rowwise("s", lambda text: re.sub(" +", " ", text)),
    "reverse strreverse": _rowwise("s", lambda text: text[::-1]),
    "substr": _rowwise("snn", strings.byte_substring),
    "usubstr": _rowwise("snn", strings.substring),
    "subinstr usubinstr": _rowwise("sssn", strings.substitute),
    "strpos": _rowwise("ss", strings.first_byte_position, float),
    "strrpos": _rowwise("ss", strings.last_byte_position, float),
    "ustrpos": _rowwise("ssN", strings.first_position, float),
    "ustrrpos": _rowwise("ssN", strings.last_position, float),
    "word": _rowwise("sn", strings.word),
    "wordcount": _rowwise("s", lambda text: len(strings.words(text)), float),
    "strmatch": _rowwise("ss", matches_wildcards, float),
    "ustrregexm": _rowwise("ssN", strings.matches_unicode_regex, float),
    "regexm": _rowwise("ss", strings.matches_regex, float),
    "regexr": _rowwise("sss", strings.replace_regex),
    "char": _rowwise("n", strings.byte_character),
    "uchar": _rowwise("n", strings.character),
    "real": _rowwise("s", real, float),
    "string strofreal": _rowwise("nS", strings.formatted),
}
_TABLE |= {names: _maths(*entry) for names, entry in date_functions().items()}
_TABLE |= {name: _maths(*entry) for name, entry in distribution_functions().items()}
GROUP_OF_MATCH = _rowwise("nnssN", strings.group_of_match)
FUNCTIONS = {name: builtin for names, builtin in _TABLE.items() for name in names.split()}
