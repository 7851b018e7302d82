"""The functions that expressions may call, as a table."""

import math
import re
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.data import missing
from knncli.data.dataset import factorize
from knncli.data.formats import parse_format, real
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language.operators import Value, comparable, is_text, mismatch, numeric


class Builtin(NamedTuple):
    """`kinds` has a letter for each argument: n a number, s a string, a any, as long as all a's
    agree.

    Capitals are optional, and a trailing * repeats the last.
    """

    kinds: str
    apply: Callable[..., Value]


def checked(signature: str, name: Span, arguments: list[Value]) -> list[Value]:
    """The arguments, if they fit the signature; see `Builtin`."""
    kinds = signature.rstrip("*")
    least = sum(kind.islower() for kind in kinds)
    most = math.inf if signature.endswith("*") else len(kinds)
    if not least <= len(arguments) <= most:
        wanted = (
            f"{least}"
            if least == most
            else f"{least} or more"
            if most == math.inf
            else f"{least} to {most}"
        )
        raise KnnError(
            f"{name.text}() takes {wanted} argument{'s' * (wanted != '1')}", ReturnCode.SYNTAX, name
        )
    kinds = kinds.lower().ljust(len(arguments), kinds[-1:].lower() or "n")
    pairs = list(zip(kinds, arguments, strict=False))
    if len({is_text(value) for kind, value in pairs if kind == "a"}) > 1:
        raise mismatch(name, f"{name.text}() cannot mix strings and numbers")
    for place, (kind, value) in enumerate(pairs, start=1):
        if kind in "ns" and is_text(value) != (kind == "s"):
            raise mismatch(
                name,
                f"argument {place} of {name.text}() must be a "
                f"{'string' if kind == 's' else 'number'}",
            )
    return [value if is_text(value) else numeric(value, name) for value in arguments]


def _maths(kinds: str, function: Callable[..., Value]) -> Builtin:
    return Builtin(kinds, lambda *values: missing.cleaned(function(*values)))


def _special(kinds: str, name: str) -> Builtin:
    def apply(*values: Value) -> Value:
        import scipy.special

        return getattr(scipy.special, name)(*values)

    return _maths(kinds, apply)


def _keeping_missing(kinds: str, function: Callable[..., Value]) -> Builtin:
    """Rounding hands .a back as .a."""
    return Builtin(
        kinds, lambda x, *rest: np.where(np.isnan(x), x, missing.cleaned(function(x, *rest) + 0.0))
    )


def _rowwise(kinds: str, function: Callable[..., Value], gives: type = object) -> Builtin:
    """A plain Python function. If just one argument varies, it runs once per distinct value."""

    def apply(*values: Value) -> Value:
        varying = [place for place, value in enumerate(values) if np.ndim(value)]
        if not varying:
            return function(*values) if gives is object else float(function(*values))
        arguments, codes = [np.asarray(value, dtype=object) for value in values], None
        if len(varying) == 1:
            codes, distinct = factorize(values[varying[0]], ordered=False)
            arguments[varying[0]] = distinct.astype(object)
        result = np.frompyfunc(function, len(values), 1)(*arguments).astype(gives)
        return result if codes is None else result[codes]

    return Builtin(kinds, apply)


def _choose(condition: Value, yes: Value, no: Value, unknown: Value = None) -> Value:
    kind = object if is_text(yes) else float
    result = np.where(condition != 0, np.asarray(yes, kind), np.asarray(no, kind))
    return (
        result
        if unknown is None
        else np.where(np.isnan(condition), np.asarray(unknown, kind), result)
    )


def _inrange(value: Value, low: Value, high: Value) -> Value:
    if is_text(value):
        return np.logical_and(low <= value, value <= high)
    return ~np.isnan(value) & ~np.less(value, low) & ~np.greater(value, high)


def _inlist(value: Value, *choices: Value) -> Value:
    key = comparable(value)
    return reduce(np.logical_or, (key == comparable(choice) for choice in choices), np.False_)


def _any_missing(*values: Value) -> Value:
    return reduce(
        np.logical_or, (v == "" if is_text(v) else np.isnan(v) for v in values), np.False_
    )


def _round(x: Value, unit: Value = 1.0) -> Value:
    return np.where(unit == 0, x, np.floor(np.divide(x, unit) + 0.5) * unit)


def _substring(text: str, start: float, length: float) -> str:
    if not 1 <= abs(start) <= len(text) or length < 0:
        return ""
    first = int(start) - 1 if start > 0 else len(text) + int(start)
    return text[first:] if math.isnan(length) else text[first : first + int(length)]


def _substitute(text: str, old: str, new: str, times: float) -> str:
    if not old:
        return text
    limits.check(
        len(text) + text.count(old) * (len(new) - len(old)),
        limits.TEXT_LENGTH,
        "characters in a string",
    )
    return text.replace(old, new, int(max(times, 0)) if times < len(text) else -1)


def _word(text: str, place: float) -> str:
    found = text.split()
    return found[int(place) - (place > 0)] if 1 <= abs(place) <= len(found) else ""


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise KnnError(f"invalid regular expression {text}: {error}") from error


def _matches(text: str, pattern: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(text, pattern.replace("[", "[[]"))


def _character(code: float) -> str:
    return chr(int(code)) if 0 < code < 0xD800 else ""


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
    "normalden": _maths("n", lambda z: np.exp(-np.square(z) / 2) / math.sqrt(2 * math.pi)),
    "min": _maths("nn*", lambda *values: reduce(np.fmin, values)),
    "max": _maths("nn*", lambda *values: reduce(np.fmax, values)),
    "floor": _keeping_missing("n", np.floor),
    "ceil": _keeping_missing("n", np.ceil),
    "int trunc": _keeping_missing("n", np.trunc),
    "round": _keeping_missing("nN", _round),
    "float": _keeping_missing("n", lambda x: np.float32(x).astype(float)),
    "cond": Builtin("naaA", _choose),
    "inlist": Builtin("aa*", _inlist),
    "inrange": Builtin("aaa", _inrange),
    "missing mi": Builtin("x*", _any_missing),
    "strlen": _rowwise("s", lambda text: len(text.encode(errors="replace")), float),
    "length ustrlen": _rowwise("s", len, float),
    "lower strlower ustrlower": _rowwise("s", str.lower),
    "upper strupper ustrupper": _rowwise("s", str.upper),
    "proper strproper": _rowwise("s", str.title),
    "trim strtrim ustrtrim": _rowwise("s", str.strip),
    "ltrim strltrim": _rowwise("s", str.lstrip),
    "rtrim strrtrim": _rowwise("s", str.rstrip),
    "itrim stritrim": _rowwise("s", lambda text: re.sub(" +", " ", text)),
    "reverse strreverse": _rowwise("s", lambda text: text[::-1]),
    "substr usubstr": _rowwise("snn", _substring),
    "subinstr usubinstr": _rowwise("sssn", _substitute),
    "strpos ustrpos": _rowwise("ss", lambda text, part: text.find(part) + 1, float),
    "strrpos ustrrpos": _rowwise("ss", lambda text, part: text.rfind(part) + 1, float),
    "word": _rowwise("sn", _word),
    "wordcount": _rowwise("s", lambda text: len(text.split()), float),
    "strmatch": _rowwise("ss", _matches, float),
    "regexm ustrregexm": _rowwise(
        "ss", lambda text, form: bool(_pattern(form).search(text)), float
    ),
    "regexr": _rowwise("sss", lambda text, form, new: _pattern(form).sub(lambda _: new, text, 1)),
    "char uchar": _rowwise("n", _character),
    "real": _rowwise("s", real, float),
    "string strofreal": _rowwise(
        "nS", lambda x, form="%12.0g": parse_format(form, "number").show(x)
    ),
}
FUNCTIONS = {name: builtin for names, builtin in _TABLE.items() for name in names.split()}
