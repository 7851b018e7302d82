"""Stata's standard syntax: `command ... [if] [in] [weight] [using file] [, options]`.

A command declares its syntax as data. Capitals mark the shortest abbreviation of a name. Options
are written `FLAG`, `NAME(placeholder)`, `NAME(Choice|Choice)` or `NAME[(optional)]`, and a
trailing `!` makes one required. A trailing `~` says that it is accepted and has no effect; the
tests fail for any other option that the handler never reads. Parsing, help and completion all read
the same declaration. One that ends in `*` lets the handler read any other options itself.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.stata.language import stata_names, words
from knncli.stata.language import statements as prefixes
from knncli.stata.language.expression_parser import Node, parse_expression
from knncli.stata.language.statements import Statement

AFTER = " after "  # in a name such as "predict after logit", which is typed as `predict`
_QUALIFIER = r"(?<![^\s)\]\"'])(?:if(?![\w.])|in(?!\S)|using(?![\w.]))|\[\0+\]"
_OPTIONS_COMMA = r"(?!(?<=\d),\d+[efg]c?\b),"  # not that of a format such as %9,2f
_WEIGHT = re.compile(r"\[\s*([a-z]+)\s*=(?!=)")
_WEIGHT_KINDS = {
    "FWeights": "fweight",
    "FREQuency": "fweight",
    "PWeights": "pweight",
    "AWeights": "aweight",
    "CELLsize": "aweight",
    "IWeights": "iweight",
}
CHARACTER_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "space": " ",
    "whitespace": " ",
}


class Option(NamedTuple):
    spelling: str
    argument: str | None
    argument_optional: bool
    required: bool
    no_effect: bool

    @property
    def name(self) -> str:
        return self.spelling.lower()

    @property
    def choices(self) -> list[str]:
        plain = re.fullmatch(r"\w+(\|\w+)+", self.argument or "")
        return plain.group().split("|") if plain else []

    def usage(self) -> str:
        argument = f"({self.argument.lower()})" if self.argument else ""
        return self.name + (f"[{argument}]" if self.argument_optional else argument)


def declared_options(declaration: str) -> list[Option]:
    found = re.findall(r"(\w+)(\[?)(?:\(([^)]*)\))?\]?([!~]?)", declaration)
    return [
        Option(name, argument or None, bool(bracket), mark == "!", mark == "~")
        for name, bracket, argument, mark in found
    ]


class Options(dict[str, Span]):
    """The argument of each option given, by its full name. A flag's argument is an empty span.

    `in_stata` names options that Stata has here, so that they are not taken for mistakes.
    """

    def __init__(self, given: Span, declaration: str, in_stata: str = "") -> None:
        super().__init__()
        self._in_stata = in_stata
        self.declared = declared_options(declaration)
        self._takes_others = declaration.endswith("*")
        self.others: list[Span] = []
        self.chosen: dict[str, str] = {}
        self.written: dict[str, Span] = {}
        for word in words.find_all(given, r"[^\s,(]*\s*\(\0*\)|[^\s,]+"):
            self._add(word.cut())

    def check_required(self, main: Span) -> None:
        for option in self.declared:
            if option.required and option.name not in self:
                before_comma = (words.called(word) for word in words.words(main))
                for name, argument in before_comma:
                    if argument is not None and words.abbreviates(name.text, option.spelling):
                        raise KnnError(
                            "a comma must come before the options", ReturnCode.SYNTAX, name
                        )
                raise KnnError(f"option {option.usage()} is required")

    def _add(self, word: Span) -> None:
        name, argument = words.called(word)
        matches = [
            option for option in self.declared if words.abbreviates(name.text, option.spelling)
        ]
        if not matches and self._takes_others and not words.is_among(name.text, self._in_stata):
            self.others.append(word)
            return
        if not matches:
            shown = {f"{o.name}()" if o.argument else o.name for o in self.declared}
            typed = name.text if argument is None else f"{name.text}()"
            if words.is_among(name.text, self._in_stata):
                raise stata_names.lacking(f"option {typed}", name)
            advice = suggestion(typed, shown)
            if name.text in ("if", "in", "using"):
                advice = f"; {name.text} goes before the comma"
            raise KnnError(f"option {name.text} not allowed{advice}", ReturnCode.SYNTAX, name)
        # Parentheses tell base(1), for baseoutcome(), from base, for baselevels.
        fitting = [match for match in matches if bool(match.argument) == bool(argument)] or matches
        option = next((match for match in matches if match.name == name.text), fitting[0])
        if option.name in self:
            raise KnnError(f"option {option.name} is given twice", ReturnCode.SYNTAX, word)
        well_formed = bool(argument) if option.argument else argument is None
        if not well_formed and not option.argument_optional:
            if argument and words.is_among(name.text, self._in_stata):
                raise stata_names.lacking(f"option {option.name}() with an argument", word)
            raise KnnError(f"write this option as {option.usage()}", ReturnCode.SYNTAX, word)
        if argument and option.choices:
            self.chosen[option.name] = words.keyword(argument, option.choices, f"{option.name}()")
        self[option.name] = argument or word.cut(word.end)
        self.written[option.name] = word

    def text(self, name: str, default: str = "") -> str:
        return self.chosen.get(name) or (words.unquoted(self[name]) if name in self else default)

    def integer(
        self, name: str, default: int, lowest: int = 0, highest: float = float("inf")
    ) -> int:
        return words.integer(self[name], lowest, highest) if name in self else default

    def character(self, name: str) -> str:
        if name not in self:
            return ""
        text = words.unquoted(self[name])
        text = CHARACTER_NAMES.get(text, text)
        if len(text) != 1 or not text.isascii() or text.isalnum() or text in '"\r\n':
            raise KnnError(
                f'{name}() takes one punctuation mark, as in {name}(",")',
                ReturnCode.SYNTAX,
                self[name],
            )
        return text

    def one_of(self, *names: str) -> str | None:
        """The one that was given, of options that exclude each other."""
        given = [name for name in names if name in self]
        if len(given) > 1:
            raise KnnError(
                f"options {given[0]} and {given[1]} may not be combined",
                ReturnCode.OPTIONS_CONFLICT,
                self.written[given[1]],
            )
        return given[0] if given else None


class Syntax(NamedTuple):
    """`takes` lists what the command allows, of:

    if, in, using            the qualifiers
    fweight, pweight, aweight  the kinds of weight
    by                       it handles by-groups itself
    repeat                   `by` runs it once for each group
    block                    lines in braces
    raw                      it gets the rest of its line as it stands
    script                   it runs other commands, so it is not undone when one fails
    follows                  it is skipped if the last estimation command was
    function                 it names a function, and reads `Call.option_text` as that suits
    replay                   with no arguments, no option is required
    """

    name: str
    arguments: str = ""
    takes: str = ""
    options: str = ""

    def allows(self, what: str) -> bool:
        return what in self.takes.split()

    @property
    def weight_kinds(self) -> list[str]:
        return [what for what in self.takes.split() if what.endswith("weight")]

    def usage(self) -> str:
        parts = [self.name.lower().partition(AFTER)[0], self.arguments]
        parts += [f"[{what}]" for what in ("if", "in") if self.allows(what)]
        if self.weight_kinds:
            parts.append(f"[{'|'.join(self.weight_kinds)}]")
        if self.allows("using") and "filename" not in self.arguments:
            parts.append("[using filename]")
        options = declared_options(self.options)
        required = " ".join(option.usage() for option in options if option.required)
        text = " ".join(filter(None, parts))
        if required:
            text += f", {required}"
        if not all(option.required for option in options):
            text += " [options]" if required else " [, options]"
        return text


@dataclass
class Call:
    """A parsed command. `main` is the text before any qualifier, for the command to read."""

    syntax: Syntax
    line: str
    main: Span
    options: Options
    condition: Node | None = None
    range: Span | None = None
    weight: Span | None = None
    weight_kind: str = "fweight"
    using: Span | None = None
    statement: Statement | None = None
    prefix: prefixes.Prefix | None = None  # set if the command is itself a prefix
    option_text: Span | None = None
    by: list[str] = field(default_factory=list)
    group: slice | None = None  # the one by-group that a repeated command is running for

    @property
    def prefixed(self) -> Span:
        """The command that this prefix runs, which is empty before a block."""
        if self.prefix and self.prefix.command:
            return self.prefix.command
        return self.main.cut(self.main.end)

    @property
    def restricted(self) -> bool:
        return self.condition is not None or self.range is not None

    def misused(self, span: Span | None = None) -> KnnError:
        return KnnError(
            f"invalid syntax; write: {self.syntax.usage()}",
            ReturnCode.SYNTAX,
            self.main if span is None else span,
        )

    def words(self, least: int, most: float) -> list[Span]:
        found = words.words(self.main)
        if not least <= len(found) <= most:
            raise self.misused()
        return found

    def file(self) -> Span:
        """The file name, which may follow `using`."""
        name = self.using or self.main
        if not words.unquoted(name):
            raise self.misused()
        return name


def parse(syntax: Syntax, rest: Span) -> Call:
    """Parse what follows the command's name."""
    nothing = rest.cut(rest.end)
    if syntax.allows("raw"):
        call = Call(syntax, rest.line.strip(), rest, Options(nothing, ""))
        if syntax.name in prefixes.SPELLINGS:
            call.prefix = prefixes.split(syntax.name, rest)
        return call
    body, given = words.partition(rest, _OPTIONS_COMMA)
    marks = [
        mark
        for mark in words.find_all(body, _QUALIFIER)
        if mark.text[0] != "[" or _WEIGHT.match(mark.text)
    ]
    ends = [mark.start for mark in marks] + [body.end]
    in_stata = stata_names.OPTIONS.get(syntax.name.lower(), "")
    call = Call(syntax, rest.line.strip(), body.cut(end=ends[0]), Options(nothing, ""))
    call.option_text = given
    if not syntax.allows("function"):
        call.options = Options(given or nothing, syntax.options, in_stata)
    if call.main and not syntax.arguments:
        raise call.misused()
    if call.main or not syntax.allows("replay"):
        call.options.check_required(body)
    seen = set()
    for mark, end in zip(marks, ends[1:], strict=True):
        what = "fweight" if mark.text[0] == "[" else mark.text
        argument = body.cut(mark.end, end)
        if not syntax.allows(what):
            _refuse_if_in_stata(syntax, what, mark)
        if not syntax.allows(what) or what in seen:
            name = "weights" if what == "fweight" else what
            problem = "not allowed twice" if what in seen else "not allowed"
            raise KnnError(f"{name} {problem}", ReturnCode.NOT_ALLOWED, mark)
        seen.add(what)
        if what == "if":
            call.condition = parse_expression(argument)
        elif what == "in":
            call.range = argument
        elif what == "using":
            call.using = argument
        elif argument:
            raise call.misused(argument)
        else:
            call.weight_kind, call.weight = _weight(syntax, mark)
    return call


def _refuse_if_in_stata(syntax: Syntax, qualifier: str, span: Span) -> None:
    if stata_names.stata_allows(syntax.name, qualifier):
        what = f"{syntax.name.lower()} with {qualifier}"
        raise stata_names.lacking(what, span, code=ReturnCode.NOT_ALLOWED)


def _weight(syntax: Syntax, brackets: Span) -> tuple[str, Span]:
    """The kind of weight, and its expression."""
    word, expression = words.partition(brackets.cut(brackets.start + 1, brackets.end - 1), "=")
    if expression is not None and words.abbreviates(word.text, "Weight"):
        return syntax.weight_kinds[0], expression  # the first kind declared is the default
    for spelling, kind in _WEIGHT_KINDS.items():
        if expression is not None and words.abbreviates(word.text, spelling):
            if syntax.allows(kind):
                return kind, expression
            _refuse_if_in_stata(syntax, kind, word)
    allowed = ", ".join(f"{kind}s" for kind in syntax.weight_kinds)
    raise KnnError(f"{word.text} not allowed; only {allowed} are", ReturnCode.NOT_ALLOWED, word)
