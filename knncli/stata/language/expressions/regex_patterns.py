"""Stata's regular expressions, rewritten for Python's `re`, which reads brackets differently."""

import re
from functools import lru_cache

from knncli.errors import ReturnCode, Unsupported

_ASCII_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
# In the ustr functions a class covers all of Unicode, and `re` can say that of only these.
_UNICODE_CLASSES = {"digit": r"\d", "space": r"\s"}
_ESCAPE_OR_SET = re.compile(r"\\.|\[(?P<members>\^?+\]?+(?:\[:\w+:\]|\\.|[^\]])*+)(?P<end>\]?)")
# Within a set: an escape, a class, or a character that `re` may warn of unless it is escaped.
_SPECIAL_MEMBER = re.compile(r"\\.|\[:(?P<name>\w+):\]|(?P<plain>[\[&~|]|(?<=-)-)")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[:\w+:\]")
_SET_ALGEBRA = re.compile(r"\[|&&|--|^:\w+:$")


@lru_cache(maxsize=256)
def compiled(pattern: str, *, unicode: bool = False, any_case: bool = False) -> re.Pattern[str]:
    """Compile a pattern of regexm(), or with `unicode`, one of ustrregexm()."""
    try:
        rewritten = _ESCAPE_OR_SET.sub(lambda part: _rewritten(part, unicode=unicode), pattern)
        return re.compile(rewritten, re.IGNORECASE if any_case else re.NOFLAG)
    except (re.error, OverflowError) as error:
        # Stata's own engines may well read it, so this is not a failure for `capture` to hide.
        raise Unsupported(
            f"cannot read the regular expression {pattern}: {error}", code=ReturnCode.SYNTAX
        ) from error


def _rewritten(part: re.Match[str], *, unicode: bool) -> str:
    members = part["members"]
    if members is None:
        return part[0]
    if unicode and _SET_ALGEBRA.search(_ESCAPE_OR_CLASS.sub("x", members)):
        raise re.error("sets within sets are not supported; list the characters")
    classes = _UNICODE_CLASSES if unicode else _ASCII_CLASSES
    members = _SPECIAL_MEMBER.sub(lambda member: _member(member, classes), members)
    return f"[{members}{part['end']}"


def _member(member: re.Match[str], classes: dict[str, str]) -> str:
    if member["plain"]:
        return "\\" + member["plain"]
    if member["name"] is None:
        return member[0]
    if member["name"] not in classes:
        raise re.error(f"the class {member[0]} is not supported here; list its characters")
    return classes[member["name"]]
