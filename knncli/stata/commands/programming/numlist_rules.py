"""What `syntax` may ask of a list of numbers, as in `K(numlist integer >0 max=3)`."""

import operator
import re
from itertools import pairwise

from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words

_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_BOUND = re.compile(r"([<>]=?)(-?(?:\d+\.?\d*|\.\d+))")
_COUNT = re.compile(r"(min|max)=(\d+)")
_WORDS = "INTeger ASCending DESCending sort"


def is_rule(rule: str) -> bool:
    return bool(_BOUND.fullmatch(rule) or _COUNT.fullmatch(rule)) or words.is_among(rule, _WORDS)


def checked_numlist(text: Span, rules: list[str]) -> list[float]:
    values = words.numlist(text)
    for rule in rules:
        if fault := _fault(values, rule):
            description, code = fault
            raise KnnError(
                f"invalid numlist has {description}; the program wants {rule}", code, text
            )
    return sorted(values) if "sort" in rules else values


def _fault(values: list[float], rule: str) -> tuple[str, ReturnCode] | None:
    if count := _COUNT.fullmatch(rule):
        if count[1] == "min" and len(values) < int(count[2]):
            return "too few elements", ReturnCode.NUMLIST_TOO_SHORT
        if count[1] == "max" and len(values) > int(count[2]):
            return "too many elements", ReturnCode.NUMLIST_TOO_LONG
    elif bound := _BOUND.fullmatch(rule):
        holds = _COMPARISONS[bound[1]]
        if not all(holds(value, float(bound[2])) for value in values):
            return "elements outside of allowed range", ReturnCode.NUMLIST_OUT_OF_RANGE
    elif words.abbreviates(rule, "INTeger"):
        if not all(float(value).is_integer() for value in values):
            return "noninteger elements", ReturnCode.NUMLIST_NOT_WHOLE
    elif rule != "sort":
        in_order = operator.lt if words.abbreviates(rule, "ASCending") else operator.gt
        if not all(in_order(first, second) for first, second in pairwise(values)):
            return "elements out of order", ReturnCode.NUMLIST_OUT_OF_ORDER
    return None
