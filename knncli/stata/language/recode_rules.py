"""Reading the rules of recode and mvdecode, such as (1/5 = 1 "low")."""

from knncli.data import missing
from knncli.data.recoding import EVERYTHING, MISSING, NOT_MISSING, Range, Rule, RuleValue
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words

KEYWORDS = {"else": EVERYTHING, "*": EVERYTHING, "missing": MISSING, "nonmissing": NOT_MISSING}
SHORTEST_KEYWORD = 4  # as in miss and nonm
# The first rule starts at a parenthesis, or at a word that cannot be a variable's name.
RULES_START = r"\(|(?<!\S)(?:[-.0-9*]|(?:min|max|else|missing|nonmissing)\s*[=/])"
ENCLOSED_RULE = r"\(\0*\)|[^\s(]+"
BARE_RULE = r"[^=]+=\s*\S+|\S+"
VALUE_OR_RANGE = r"[^\s,/]+(?:\s*/\s*[^\s,/]+)?"


def rules_start(text: Span) -> int | None:
    """Where the variables end and the rules begin."""
    first = next(words.find_all(text, RULES_START), None)
    return None if first is None else first.start


def parse_rules(text: Span) -> list[Rule]:
    """Rules that are either all in parentheses or all bare."""
    if text.text.startswith("("):
        written = [words.called(item)[1] or item for item in words.find_all(text, ENCLOSED_RULE)]
    else:
        written = list(words.find_all(text, BARE_RULE))
    return [parse_rule(rule.cut()) for rule in written]


def parse_rule(text: Span, default_target: float | None = None) -> Rule:
    """One rule. Given a default target, it may leave out the = and what follows."""
    sources, outcome = words.partition(text, "=")
    if sources and outcome is None and default_target is not None:
        return Rule(_ranges(sources), default_target)
    parts = words.words(outcome) if outcome else []
    if not sources or len(parts) not in (1, 2):
        raise KnnError(
            'invalid rule; write it like (1 2 = 3), (1/5 = 1 "low") or (else = .)',
            ReturnCode.SYNTAX,
            text,
        )
    ranges = _ranges(sources)
    target = _value(parts[0])
    label = words.unquoted(parts[1]) if len(parts) == 2 else ""
    return Rule(ranges, target, label)


def _ranges(sources: Span) -> list[Range]:
    return [_range(item) for item in words.find_all(sources, VALUE_OR_RANGE)]


def _range(item: Span) -> Range:
    for keyword, covered in KEYWORDS.items():
        if keyword.startswith(item.text) and item.text.startswith(keyword[:SHORTEST_KEYWORD]):
            return covered
    ends = words.split(item, "/")
    return _value(ends[0]), _value(ends[-1])


def _value(span: Span) -> RuleValue:
    if span.text in ("min", "max"):
        return span.text
    if span.text in missing.BY_NAME:
        return missing.sortable(missing.BY_NAME[span.text])
    return words.number(span)
