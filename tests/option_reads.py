"""Finding, from the source, which options a command's handler reads.

The search covers the handler, and every function and class of the commands that it names, directly
or not. A declaration or a message that mentions an option is no read. These are:

    "x" in options          options["x"]          options.text("x"), and the other getters
    helper(options, "x")    choice = options.one_of("x", "y")

In place of "x" there may be a module's constant, or the variable of a loop over one.
"""

import ast
import inspect
import sys
import textwrap
from functools import cache

COMMANDS_PACKAGE = "knncli.stata.commands"
GETTERS = {"get", "text", "integer", "character"}
SET_QUESTIONS = {"one_of", "isdisjoint"}


def options_read_by(handler):
    read = set()
    seen = {handler}
    waiting = [handler]
    while waiting:
        source = _source_of(waiting.pop())
        read |= source.option_names()
        for helper in source.helpers() - seen:
            if helper.__module__.startswith((COMMANDS_PACKAGE, handler.__module__)):
                seen.add(helper)
                waiting.append(helper)
    return read


@cache
def _source_of(definition):
    return Source(definition)


class Source:
    """The code of one function or class, without the decorators that declare its options."""

    def __init__(self, definition):
        [tree] = ast.parse(textwrap.dedent(inspect.getsource(definition))).body
        self.nodes = [node for statement in tree.body for node in ast.walk(statement)]
        self.globals = vars(sys.modules[definition.__module__])

    def helpers(self):
        """The functions and classes that the code names, alone or in a module's table."""
        named = [node for node in self.nodes if isinstance(node, ast.Name | ast.Attribute)]
        values = [value for node in named for value in _flattened(self._constant(node))]
        return {value for value in values if inspect.isfunction(value) or inspect.isclass(value)}

    def option_names(self):
        # A bare `options.one_of("x", "y")` only refuses the pair, and acts on neither.
        discarded = [node.value for node in self.nodes if isinstance(node, ast.Expr)]
        keys = [key for node in self.nodes for key in _keys(node, used=node not in discarded)]
        values = [value for key in keys for value in self._values(key)]
        return {value for value in values if isinstance(value, str)}

    def _values(self, key):
        """What an expression can stand for, in each round of any loop that it is in."""
        if isinstance(key, ast.Starred):
            key = key.value
        values = _flattened(self._constant(key))
        for loop in self._loops_around(key):
            for item in _items(self._constant(loop.iter)):
                values += _flattened(self._constant(key, _bound(loop.target, item)))
        return values

    def _loops_around(self, key):
        for node in self.nodes:
            loops = [node] if isinstance(node, ast.For) else getattr(node, "generators", [])
            if loops and key in ast.walk(node):
                yield from loops

    def _constant(self, node, local_names=None):
        """The value of an expression, or None if it depends on the call."""
        try:
            return eval(ast.unparse(node), self.globals, local_names or {})
        except (NameError, AttributeError, TypeError):
            return None


def _keys(node, *, used):
    """The expressions that name an option, if this node reads options."""
    match node:
        case ast.Compare(key, [ast.In() | ast.NotIn()], [holder]) if _is_options(holder):
            return [key]
        case ast.Subscript(holder, key) if _is_options(holder):
            return [key]
        case ast.Call(ast.Attribute(holder, method), arguments) if _is_options(holder):
            if method in GETTERS:
                return arguments[:1]
            if method in SET_QUESTIONS and used:
                return arguments
        case ast.Call(_, arguments) if any(map(_is_options, arguments)):
            return [argument for argument in arguments if isinstance(argument, ast.Constant)]
    return []


def _is_options(node):
    text = ast.unparse(node).removesuffix(".keys()")
    return text.endswith("options") or text.startswith("Options(")


def _bound(target, item):
    """The names that one round of a loop sets."""
    if isinstance(target, ast.Tuple):
        return dict(zip(map(ast.unparse, target.elts), item, strict=False))
    return {ast.unparse(target): item}


def _items(value):
    return list(value) if hasattr(value, "__len__") else []


def _flattened(value):
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    return [value]
