"""Tokenizing and parsing expressions."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from knncli import limits
from knncli.data.formats import NUMBER
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language.words import NAME, string_end, unquoted

_TOKEN = re.compile(
    rf"""\s*(?: (?P<number>{NUMBER.pattern}) | (?P<missing>\.[a-z]?(?!\w))
             | (?P<name>{NAME.pattern}) | (?P<string>`?") | (?P<symbol>[=!~<>]=|\S) )""",
    re.VERBOSE,
)
# Higher binds tighter. All are left-associative, ^ too.
PRECEDENCE = {"|": 1, "&": 2, "+": 4, "-": 4, "*": 5, "/": 5, "^": 7}
PRECEDENCE |= dict.fromkeys(["==", "!=", "~=", "<", ">", "<=", ">="], 3)
NEGATION, NOT = 6, 8
# "text":labelname is parsed as a function of this name.
LABELED = ":"


class Token(NamedTuple):
    kind: str
    span: Span


class Subscript(NamedTuple):
    target: "Node"
    indices: tuple["Node", ...]
    span: Span


class Function(NamedTuple):
    span: Span
    arguments: tuple["Node", ...]


class Unary(NamedTuple):
    span: Span
    operand: "Node"


class Chain(NamedTuple):
    """Operands joined from left to right. Being flat, a long sum costs no recursion."""

    operands: tuple["Node", ...]
    operators: tuple[Span, ...]
    span: Span


Node: TypeAlias = Token | Subscript | Function | Unary | Chain


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Subscript():
            return node.indices
        case Function():
            return node.arguments
        case Unary():
            return (node.operand,)
        case Chain():
            return node.operands
    return ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def literal_text(token: Token) -> str:
    return unquoted(token.span)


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
        line, end = self.span.line, self.span.end
        match = _TOKEN.match(line, at, end)
        if not match or not match.lastgroup:
            return Token("end", Span(line, end, end))
        start = match.start(match.lastgroup)
        stop = string_end(self.span, start) if match.lastgroup == "string" else match.end()
        return Token(match.lastgroup, Span(line, start, stop))

    def _take(self) -> Token:
        token, self.next = self.next, self._token_at(self.next.span.end)
        return token

    def expression(self, tighter_than: int = 0) -> Node:
        operands, operators = [self._operand()], []
        while (level := PRECEDENCE.get(self.next.span.text, 0)) > tighter_than:
            operators.append(self._take().span)
            operands.append(self.expression(level))
        return Chain(tuple(operands), tuple(operators), operators[0]) if operators else operands[0]

    def _operand(self) -> Node:
        self.depth += 1
        limits.check(self.depth, limits.EXPRESSION_DEPTH, "levels in an expression")
        token = self._take()
        text = token.span.text
        node: Node = token
        if text in ("-", "+", "!", "~"):
            node = Unary(token.span, self.expression(NEGATION if text in "+-" else NOT))
        elif text == "(":
            node = self.expression()
            self._expect(")")
        elif token.kind in ("symbol", "end"):
            raise KnnError(
                "expected a number, a name or a string here", ReturnCode.SYNTAX, token.span
            )
        elif token.kind == "string" and self.next.span.text == ":":
            self._take()
            node = Function(Span.of(LABELED), (token, self._take()))
        elif token.kind == "name":
            if self.next.span.text == "(":
                node = Function(token.span, self._list(")"))
            if self.next.span.text == "[":
                node = Subscript(node, self._list("]"), token.span)
        self.depth -= 1
        return node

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
    parser = Parser(span)
    node = parser.expression()
    if parser.rest:
        raise parser.unexpected("expected an operator, or the end of the expression")
    return node
