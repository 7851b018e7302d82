"""Reading a list of predictors, with its `std()` and `i.`."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from knncli.data.dataset import Dataset
from knncli.data.quantities import require_quantity
from knncli.errors import KnnError, ReturnCode, Span
from knncli.learning.term_functions import TERM_FUNCTIONS
from knncli.model.geometry import Term
from knncli.stata.language import varlist, words

DEEPEST = 2  # as in std(i.x)
_FACTOR_PREFIX = re.compile(r"(i|i?b(?:n|[0-9]+)|c)\.")


class Terms(NamedTuple):
    """`settled` names those that were given a form, by `std()`, `i.` or `c.`.

    `named` has those that were spelled out, and did not come from a wildcard or a range.
    """

    terms: tuple[Term, ...]
    settled: set[str]
    named: set[str]


def parse_terms(
    data: Dataset,
    span: Span,
    *,
    takes_text: bool,
    takes_free_text: bool = True,
    reserved: Collection[str] = (),
) -> Terms:
    """A wildcard or a range passes over the `reserved` variables, which have other roles."""
    terms: dict[str, Term] = {}
    settled = set()
    named = set()
    for term, item in _terms(data, span, Term(""), 0):
        is_named = not varlist.SEVERAL.search(item.text) or item.text.startswith('"')
        if term.is_text and not takes_free_text:
            raise KnnError("text() is only for the nearest-neighbor commands", span=item)
        if term.arguments:
            terms[term.title] = term
            continue
        if term.name in reserved and not is_named:
            continue
        earlier = terms.setdefault(term.name, term)
        if earlier != term:
            raise KnnError(f"{term.name} is listed twice, as {earlier} and as {term}", span=item)
        if is_named:
            named.add(term.name)
        is_continuous = item.line[: item.start].endswith("c.")
        if term.indicators or is_continuous or (term.standardized and is_named):
            settled.add(term.name)
        if not (takes_text or term.indicators):
            advice = f"; for categories, write i.{term.name}"
            if takes_free_text:
                advice += f", and for names or sentences text({term.name})"
            require_quantity(term.name, data.variables[term.name], item, advice)
    for term in list(terms.values()):  # a wildcard passes over what a function reads
        for variable in set(term.arguments) - named:
            terms.pop(variable, None)
    if not terms:
        raise KnnError("these variables all have other roles; name a predictor", span=span)
    return Terms(tuple(terms.values()), settled, named)


def _terms(data: Dataset, span: Span, outer: Term, depth: int) -> Iterator[tuple[Term, Span]]:
    """Each term, with the text that named it. `outer` has the flags of what encloses the span."""
    if not span or depth > DEEPEST:
        raise KnnError("expected a list of predictors here", ReturnCode.REQUIRED, span)
    calls = "|".join(["std", *TERM_FUNCTIONS])
    for item in words.find_all(span, rf"(?:{calls})\s*\(\0*\)|{varlist.ITEM}"):
        name, inside = words.called(item)
        prefix = _FACTOR_PREFIX.match(item.text)
        if "#" in item.text and inside is None and not item.text.startswith('"'):
            raise KnnError("interactions are not supported; generate the product first", span=item)
        if inside is not None and name.text in TERM_FUNCTIONS:
            yield _function_term(data, item, outer), item
        elif inside is not None and name.text in ("std", "i.", ""):
            inner = outer._replace(
                standardized=outer.standardized or name.text == "std",
                indicators=outer.indicators or name.text == "i.",
            )
            yield from _terms(data, inside, inner, depth + 1)
        elif prefix:
            inner = outer._replace(indicators=prefix[1] != "c")
            yield from _terms(data, item.cut(item.start + prefix.end()), inner, depth + 1)
        else:
            for found in varlist.varlist(data, item):
                yield outer._replace(name=found), item


def _function_term(data: Dataset, item: Span, outer: Term) -> Term:
    name, inside = words.called(item)
    wanted = TERM_FUNCTIONS[name.text].arguments
    if inside and words.partition(inside, ",")[1] is not None:
        raise KnnError(f"leave out the comma, as in {name.text}({' '.join(wanted)})", span=item)
    variables = varlist.varlist(data, inside) if inside else []
    if len(set(variables)) != len(wanted) or len(variables) != len(wanted) or outer.indicators:
        raise KnnError(f"write this term as {name.text}({' '.join(wanted)})", span=item)
    term = outer._replace(name=name.text, arguments=tuple(variables))
    if term.is_quantity and not term.is_date:
        for variable in variables:
            require_quantity(variable, data.variables[variable], item)
    return term
