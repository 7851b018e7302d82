"""Reading the rules of recode, mvdecode and mvencode, such as (1/5 = 1 "low")."""

from knncli.data import missing
from knncli.data.edit.recoding import EVERYTHING, MISSING, NOT_MISSING, Range, RecodeRule, RuleValue
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.stata.language import words

KEYWORDS = {"else": EVERYTHING, "*": EVERYTHING, "MISsing": MISSING, "NONMissing": NOT_MISSING}
# The first rule starts at a parenthesis, or at a word that cannot be a variable's name.
RULES_START = r"\(|(?<!\S)(?:[-.0-9*]|(?:min|max|else|mis\w*|nonm\w*)\s*[=/])"
ENCLOSED_RULE = r"\(\0*\)|[^\s(]+"
BACKSLASH = r"\\"
MISSING_NAME = r"(?<![^\s,])\.[a-z]?(?![^\s,])"
BARE_RULE = r"[^=]+=\s*\S+|\S+"
VALUE_OR_RANGE = r"[^\s,/]+(?:\s*/\s*[^\s,/]+)?"


def rules_start(text: Span) -> int | None:
    """Where the variables end and the rules begin."""
    first = next(words.find_all(text, RULES_START), None)
    return None if first is None else first.start


def parse_rules(text: Span) -> list[RecodeRule]:
    """Rules that are either all in parentheses or all bare."""
    if text.text.startswith("("):
        written = [words.called(item)[1] or item for item in words.find_all(text, ENCLOSED_RULE)]
    else:
        written = list(words.find_all(text, BARE_RULE))
    return [_rule(rule.cut()) for rule in written]


def rules_to_missing(text: Span) -> list[RecodeRule]:
    """The rules of mvdecode: numlists parted by backslashes, each with any =.a after it."""
    rules = []
    for rule in words.split(text, BACKSLASH):
        sources, target = words.partition(rule, "=")
        code = missing.FIRST if target is None else _missing_key(target)
        rules.append(RecodeRule([(key, key) for key in _listed_keys(sources)], code))
    return rules


def _listed_keys(text: Span) -> list[float]:
    """The values of a numlist that may hold missing values too."""
    keys = [_missing_key(name) for name in words.find_all(text, MISSING_NAME)]
    for numbers in words.split(text, MISSING_NAME):
        if numbers.text.strip(", ") or not keys:
            keys += words.numlist(numbers)
    return keys


def rules_from_missing(text: Span) -> list[RecodeRule]:
    """The rules of mvencode: one number, or rules like .a=1 and else=2 parted by backslashes."""
    rules = []
    for rule in words.split(text, BACKSLASH):
        source, target = words.partition(rule, "=")
        if target is None:
            rules.append(RecodeRule([MISSING], words.number(source)))
        elif source.text == "else":
            rules.append(RecodeRule([MISSING], words.number(target)))
        else:
            key = _missing_key(source)
            rules.append(RecodeRule([(key, key)], words.number(target)))
    return rules


def _missing_key(span: Span) -> float:
    if span.text not in missing.BY_NAME:
        raise KnnError("expected a missing value here, such as . or .a", ReturnCode.SYNTAX, span)
    return float(missing.sortable(missing.BY_NAME[span.text]))


def _rule(text: Span) -> RecodeRule:
    sources, outcome = words.partition(text, "=")
    parts = words.words(outcome) if outcome else []
    if not sources or len(parts) not in (1, 2):
        raise KnnError(
            'invalid rule; write it like (1 2 = 3), (1/5 = 1 "low") or (else = .)',
            ReturnCode.SYNTAX,
            text,
        )
    ranges = [_range(item) for item in words.find_all(sources, VALUE_OR_RANGE)]
    if parts[0].text == "copy":
        raise Unsupported(
            "copy in a rule is not supported; values that fit no rule are kept, so leave it out",
            parts[0],
            code=ReturnCode.SYNTAX,
        )
    target = _value(parts[0])
    label = words.unquoted(parts[1]) if len(parts) == 2 else ""
    if label and (isinstance(target, str) or not target.is_integer()):
        raise KnnError("only a whole number can have a label", ReturnCode.SYNTAX, parts[0])
    return RecodeRule(ranges, target, label)


def _range(item: Span) -> Range:
    for keyword, covered in KEYWORDS.items():
        if words.abbreviates(item.text, keyword):
            return covered
    ends = words.split(item, "/")
    low = _value(ends[0])
    high = _value(ends[-1])
    if isinstance(low, float) and isinstance(high, float) and low > high:
        raise Unsupported(
            f"a range that runs downwards is not supported; write {ends[-1].text}/{ends[0].text}",
            item,
            code=ReturnCode.SYNTAX,
        )
    return low, high


def _value(span: Span) -> RuleValue:
    if span.text in ("min", "max"):
        return span.text
    if span.text in missing.BY_NAME:
        return _missing_key(span)
    return words.number(span)
