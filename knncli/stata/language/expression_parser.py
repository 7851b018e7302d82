"""Tokenizing and parsing expressions."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from knncli import limits
from knncli.data.formats import NUMBER
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import stata_names
from knncli.stata.language.words import NAME, string_end

_TOKEN = re.compile(
    rf"""\s*(?: (?P<number>{NUMBER.pattern}) | (?P<missing>\.[a-z]?(?!\w))
             | (?P<coefficient>(?:\[[^][]+\])?_(?:b|se|coef)\[[^\]]*\])
             | (?P<name>{NAME.pattern}) | (?P<string>`?") | (?P<symbol>[=!~<>]=|\S) )""",
    re.VERBOSE,
)
_EQUATION_FIRST = re.compile(r"\[#?\w+\]\w")
# Higher binds tighter. All are left-associative, ^ too.
PRECEDENCE = {"|": 1, "&": 2, "+": 4, "-": 4, "*": 5, "/": 5, "^": 7}
PRECEDENCE |= dict.fromkeys(["==", "!=", "~=", "<", ">", "<=", ">="], 3)
PREFIX_PRECEDENCE = {"-": 6, "+": 6, "!": 8, "~": 8}
# "text":labelname is parsed as a function of this name.
LABELED = ":"
# These take a date as it is written, without quotes, as in td(15jun2004).
_DATE_LITERALS = ("tc", "td", "tw", "tm", "tq", "th")


class Token(NamedTuple):
    kind: str  # number, missing, coefficient, name, string, symbol or end
    span: Span


class Subscript(NamedTuple):
    """`target[indices]`. The span is the target's name."""

    target: "Node"
    indices: tuple["Node", ...]
    span: Span


class Function(NamedTuple):
    """`name(arguments)`. The span is the name."""

    span: Span
    arguments: tuple["Node", ...]


class Unary(NamedTuple):
    """A sign or a negation, which is the span, before its operand."""

    span: Span
    operand: "Node"


class Chain(NamedTuple):
    """Operands joined from left to right. The span is the first operator."""

    operands: tuple["Node", ...]
    operators: tuple[Span, ...]
    span: Span


Node: TypeAlias = Token | Subscript | Function | Unary | Chain


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Token):
        return ()
    if isinstance(node, Chain):
        return node.operands
    if isinstance(node, Function):
        return node.arguments
    if isinstance(node, Subscript):
        return node.indices
    return (node.operand,)


def walk(root: Node) -> Iterator[Node]:
    """Yield a node and all that are inside it, in the order in which they are written."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(children(node)))


class _OpenChain(NamedTuple):
    """A chain that is being read. It takes the operators that bind tighter than `floor`."""

    floor: int
    operands: list[Node]
    operators: list[Span]

    def closed(self) -> Node:
        if not self.operators:
            return self.operands[0]
        return Chain(tuple(self.operands), tuple(self.operators), self.operators[0])


class Parser:
    """Reads as much of a span as makes one expression; `rest` is what is left."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.depth = 0
        self.next = self._token_at(span.start)

    @property
    def rest(self) -> Span:
        return self.span.cut(self.next.span.start)

    def _token_at(self, at: int) -> Token:
        line, _, end = self.span
        match = _TOKEN.match(line, at, end)
        if not match or not match.lastgroup:
            return Token("end", Span(line, end, end))
        kind = match.lastgroup
        start = match.start(kind)
        stop = string_end(self.span, start) if kind == "string" else match.end()
        return Token(kind, Span(line, start, stop))

    def _take(self) -> Token:
        token = self.next
        self.next = self._token_at(token.span.end)
        return token

    def expression(self, tighter_than: int = 0) -> Node:
        """Read operands, for as long as the operators between them bind tightly enough."""
        # Each operator opens a chain for its right side. With these in a list, only brackets
        # and signs cost recursion, and those are counted against the limit.
        chains = [_OpenChain(tighter_than, [self._operand()], [])]
        while True:
            precedence = PRECEDENCE.get(self.next.span.text, 0)
            if precedence > chains[-1].floor:
                chains[-1].operators.append(self._take().span)
                chains.append(_OpenChain(precedence, [self._operand()], []))
                continue
            node = chains.pop().closed()
            if not chains:
                return node
            chains[-1].operands.append(node)

    def _operand(self) -> Node:
        self.depth += 1
        limits.check(self.depth, limits.EXPRESSION_DEPTH, "levels in an expression")
        token = self._take()
        text = token.span.text
        node: Node = token
        if text in PREFIX_PRECEDENCE:
            node = Unary(token.span, self.expression(PREFIX_PRECEDENCE[text]))
        elif text == "(":
            node = self.expression()
            self._expect(")")
        elif text == "[" and _EQUATION_FIRST.match(self.span.cut(token.span.start).text):
            raise stata_names.lacking("[equation]name; write _b[equation:name]", token.span)
        elif token.kind in ("symbol", "end"):
            raise KnnError(
                "expected a number, a name or a string here", ReturnCode.SYNTAX, token.span
            )
        elif token.kind == "string" and self.next.span.text == ":":
            self._take()
            node = Function(Span.of(LABELED), (token, self._take()))
        elif text in _DATE_LITERALS and self.next.span.text == "(":
            node = Function(token.span, (self._date_literal(),))
        elif token.kind == "name":
            self._refuse_stata_forms(token.span)
            if self.next.span.text == "(":
                node = Function(token.span, self._list(")"))
            if self.next.span.text == "[":
                node = Subscript(node, self._list("]"), token.span)
        self.depth -= 1
        return node

    def _refuse_stata_forms(self, name: Span) -> None:
        """Fail at L.x, which would otherwise look like a mistake."""
        onwards = self.span.cut(name.start)
        if self.next.span.text.startswith("."):
            stata_names.refuse_operator(onwards)

    def _date_literal(self) -> Token:
        start = self._take().span.end
        while self.next.kind != "end" and self.next.span.text != ")":
            self._take()
        written = self.span.cut(start, self.next.span.start)
        self._expect(")")
        return Token("string", written)

    def _list(self, closer: str) -> tuple[Node, ...]:
        self._take()
        items = [] if self.next.span.text == closer else [self.expression()]
        while self.next.span.text == ",":
            self._take()
            items.append(self.expression())
        self._expect(closer)
        return tuple(items)

    def _expect(self, closer: str) -> None:
        if self.next.span.text != closer:
            raise self.unexpected(f"expected {closer} here")
        self._take()

    def unexpected(self, message: str) -> KnnError:
        if self.next.span.text == "=":
            message = "= assigns; to compare, write =="
        return KnnError(message, ReturnCode.SYNTAX, self.next.span)


@lru_cache(maxsize=256)
def parse_expression(span: Span) -> Node:
    """Parse a span that holds one expression and nothing else."""
    parser = Parser(span)
    node = parser.expression()
    if parser.rest:
        raise parser.unexpected("expected an operator, or the end of the expression")
    return node
