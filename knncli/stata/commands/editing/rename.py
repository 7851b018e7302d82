"""rename: new names for variables."""

import re

from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, Span, Unsupported, counted
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

ONE_STAR = re.compile(r"\w*\*\w*")


@command("REName", "old new | (old ...) (new ...) | old* new*", options="Lower Upper")
def rename(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    new_names = _new_names(data, call)
    # Renamed variables give up their names, so two of them may swap.
    others = data.keeping(name for name in data.variables if name not in new_names)
    for name in new_names.values():
        varlist.new_name(others, name, call.main)
    if len(set(new_names.values())) < len(new_names):
        raise KnnError(
            "two variables would get the same name", ReturnCode.ALREADY_DEFINED, call.main
        )
    only_case = "lower" in call.options or "upper" in call.options
    workspace.data = data.renamed(new_names, keep_headers=only_case)


def _new_names(data: Dataset, call: Call) -> dict[str, str]:
    """The new name for each old one."""
    case = call.options.one_of("lower", "upper")
    if case:
        recase = str.lower if case == "lower" else str.upper
        return {name: recase(name) for name in varlist.varlist(data, call.main)}
    old, new = (_without_parentheses(part) for part in call.words(2, 2))
    if ONE_STAR.fullmatch(old.text) and ONE_STAR.fullmatch(new.text):
        return _by_wildcard(varlist.varlist(data, old), old.text, new.text)
    if "#" in old.text or re.search(r"[*?#=.]", new.text):
        raise Unsupported(
            "of rename's patterns, knncli has only one * on each side, as in rename old* new*",
            call.main,
            code=ReturnCode.SYNTAX,
        )
    sources = varlist.varlist(data, old)
    targets = new.text.split()
    if len(sources) != len(targets):
        raise KnnError(
            f"there are {counted(len(sources), 'old name')} and {len(targets)} new",
            ReturnCode.SYNTAX,
            new,
        )
    return dict(zip(sources, targets, strict=True))


def _without_parentheses(part: Span) -> Span:
    _, inside = words.called(part)
    return inside or part


def _by_wildcard(names: list[str], old: str, new: str) -> dict[str, str]:
    """Whatever the * matches in an old name takes the place of the * in the new."""
    pattern = re.compile(re.escape(old).replace(r"\*", "(.*)"))
    new_names = {}
    for name in names:
        match = pattern.fullmatch(name)
        if match:
            new_names[name] = new.replace("*", match[1])
    return new_names
