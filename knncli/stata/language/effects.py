"""Reading the predictors of a regression, with their interactions."""

import re
from collections.abc import Collection
from itertools import product
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset, all_whole
from knncli.data.quantities import require_quantity
from knncli.errors import KnnError, ReturnCode, Span
from knncli.model.geometry import Term
from knncli.model.linear.design import Effect, Factor
from knncli.stata.language import varlist, words
from knncli.stata.language.terms import parse_terms

_ITEM = rf"[^\s#]+(?:\s*#+\s*[^\s#]*)+|\w+\s+\(\0*\)(?!#)|{varlist.ITEM}"
_PREFIX = re.compile(r"(i|i?b(?:n|[0-9]+)|c)\.")
_OPERATOR = re.compile(r"[.#]")


class Effects(NamedTuple):
    """`terms` has each variable once, as the model reads it."""

    effects: tuple[Effect, ...]
    terms: tuple[Term, ...]


def read_effects(data: Dataset, first: list[str], span: Span, reserved: Collection[str]) -> Effects:
    """The variables `first` come before the text's. Its wildcards pass over the `reserved` ones."""
    found: list[Effect] = [(Factor(True, name),) for name in first]
    for item in words.find_all(span, _ITEM):
        if "#" in item.text and not item.text.startswith('"'):
            found += _crossed(data, item, reserved, usual_prefix="c")
        else:
            found += _plain(data, item, reserved)
    by_factors: dict[Effect, Effect] = {}
    for effect in found:
        by_factors.setdefault(tuple(sorted(effect)), effect)
    effects = tuple(by_factors.values())
    factors = dict.fromkeys(factor for effect in effects for factor in effect)
    names = dict.fromkeys(factor.variable for factor in factors)
    terms = [Term(name, indicators=Factor(True, name) not in factors) for name in names]
    return Effects(effects, tuple(terms))


def has_factor_terms(text: str) -> bool:
    return bool(_OPERATOR.search(text))


def written_terms(data: Dataset, span: Span) -> list[str]:
    """Check a list that may have i.x and a#b. Those stay as written, and names are spelled out."""
    terms = []
    for item in words.find_all(span, _ITEM):
        plain, _ = variables_in_terms(data, item)
        terms += [item.text] if has_factor_terms(item.text) else plain
    return terms


def variables_in_terms(data: Dataset, span: Span) -> tuple[list[str], list[str]]:
    """List the variables that stand alone, and those inside terms such as i.x and a#b."""
    plain = []
    in_factors = []
    for item in words.find_all(span, _ITEM):
        if has_factor_terms(item.text):
            in_factors += [term.name for term in read_effects(data, [], item, ()).terms]
        else:
            plain += varlist.varlist(data, item)
    return plain, in_factors


def _plain(data: Dataset, item: Span, reserved: Collection[str]) -> list[Effect]:
    terms = parse_terms(data, item, takes_text=False, takes_free_text=False).terms
    if any(term.standardized for term in terms):
        raise KnnError("std() would change no prediction here; leave it out", span=item)
    is_wildcard = varlist.SEVERAL.search(item.text) and not item.text.startswith('"')
    # A regression has no use for a function such as geo(), and takes its variables as they are.
    return [
        (Factor(not term.indicators, name),)
        for term in terms
        for name in term.arguments or [term.name]
        if not (is_wildcard and name in reserved)
    ]


def _crossed(
    data: Dataset, item: Span, reserved: Collection[str], usual_prefix: str
) -> list[Effect]:
    """a#b is their product, and a##b is a, b and a#b."""
    operators = list(words.find_all(item, "#+"))
    sides = words.split(item, "#+")
    if not all(sides) or any(len(operator.text) > 2 for operator in operators):
        raise KnnError("write an interaction as a#b, or with its parts as a##b", span=item)
    if operators and usual_prefix == "c":
        usual_prefix = ""
    # A single # binds first.
    blocks: list[list[Effect]] = []
    for place, side in enumerate(sides):
        effects = _side(data, side, reserved, usual_prefix)
        if place and operators[place - 1].text == "#":
            effects = _products(blocks.pop(), effects)
        blocks.append(effects)
    crossed: list[Effect] = []
    for block in blocks:
        crossed += block + _products(crossed, block)
    return crossed


def _products(left: list[Effect], right: list[Effect]) -> list[Effect]:
    limits.check(len(left) * len(right), limits.LEVELS, "interactions")
    effects = []
    for first, second in product(left, right):
        factors = (*first, *second)
        # A category times itself is itself.
        categories = dict.fromkeys(factor for factor in factors if not factor.is_quantity)
        effects.append((*categories, *(factor for factor in factors if factor.is_quantity)))
    return effects


def _side(data: Dataset, side: Span, reserved: Collection[str], usual_prefix: str) -> list[Effect]:
    """With no prefix, a variable in an interaction is a category."""
    written = _PREFIX.match(side.text)
    prefix = usual_prefix
    if written:
        prefix = "c." if written[1] == "c" else "i."
        side = side.cut(side.start + written.end())
    name, inside = words.called(side)
    if inside is not None and not name:
        items = words.find_all(inside, _ITEM)
        return [effect for item in items for effect in _crossed(data, item, reserved, prefix)]
    names = varlist.varlist(data, side)
    if len(names) > 1:
        names = [name for name in names if name not in reserved]
    for variable in names:
        if prefix.startswith("c"):
            require_quantity(variable, data.variables[variable], side)
        elif not prefix:
            _require_codes(data, variable, side)
    return [(Factor(prefix.startswith("c"), variable),) for variable in names]


def _require_codes(data: Dataset, name: str, span: Span) -> None:
    variable = data.variables[name]
    if variable.is_text:
        return
    if np.any(variable.values < 0):
        fault = "negative"
    elif not all_whole(variable.values):
        fault = "noninteger"
    else:
        return
    raise KnnError(
        f"{name}:  factor variables may not contain {fault} values; if it is a quantity, write "
        f"c.{name}",
        ReturnCode.NOT_A_FACTOR,
        span,
    )
