"""collapse."""

from knncli.data.dataset import Dataset
from knncli.data.edit.collapsing import PICKS, Target, collapsed
from knncli.data.lookup import require_numbers
from knncli.data.subsets import incomplete_rows
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.expressions.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name, variable_name, varlist
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.grouped import GROUP_STATISTICS

# Percentiles are left out, so that a hint need not list all 99.
NAMED_STATISTICS = "mean MEDian sd SEMean sum rawsum count percent min max iqr p50"
# A statistic in parentheses, new = old, or one item of a varlist.
_ITEM = r"\(\0*\)|[^\s(=]+\s*=\s*[^\s(=]+|[^\s(=-]+(?:\s*-\s*[^\s(=-]+)?|\S"


@command(
    "collapse",
    "[(stat)] varlist | newvar=varname ...",
    "if in aweight fweight pweight",
    "BY(varlist) CW FAST~",
)
def collapse(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    by = varlist(data, call.options["by"]) if "by" in call.options else []
    targets = _targets(data, call)
    _check_targets(targets, by, call)
    sources = [target.source for target in targets]
    scope = selected(workspace, call)
    if "cw" in call.options:
        scope = scope.where(~incomplete_rows(data, sources)[scope.rows])
    weights = None
    if call.weight is not None:
        scope, weights = weighted(scope, call)
    if not scope.size:
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    workspace.data = collapsed(
        data.keeping([*by, *sources]).rows(scope.rows),
        targets,
        by,
        weights,
        analytic=call.weight_kind == "aweight",
        default_type=workspace.default_type,
    )


def _targets(data: Dataset, call: Call) -> list[Target]:
    targets = []
    statistic = "mean"
    for item in words.find_all(call.main, _ITEM):
        if item.text.startswith("("):
            statistic = _statistic(item.cut(item.start + 1, item.end - 1))
            continue
        new, old = words.partition(item, "=")
        if old is None:
            found = [Target(name, statistic, name) for name in varlist(data, item)]
        else:
            name = new_name(Dataset(), new.text, item)
            found = [Target(name, statistic, variable_name(data, old))]
        if statistic not in PICKS:
            for target in found:
                require_numbers(target.source, data.variables[target.source], item)
        targets += found
    if not targets:
        raise call.misused()
    return targets


def _statistic(word: Span) -> str:
    if word.text in GROUP_STATISTICS:
        return word.text
    return words.keyword(word, [*NAMED_STATISTICS.split(), *PICKS], "statistic of collapse")


def _check_targets(targets: list[Target], by: list[str], call: Call) -> None:
    taken = set(by)
    for target in targets:
        if target.name in taken:
            raise KnnError(
                f"the result would have two variables named {target.name}; leave one out, "
                f"or name it, as in ({target.statistic}) new={target.source}",
                ReturnCode.SYNTAX,
                call.main,
            )
        taken.add(target.name)
        if call.weight_kind == "pweight" and target.statistic in ("sd", "semean"):
            raise KnnError(
                f"{target.statistic} not allowed with pweights", ReturnCode.NOT_ALLOWED, call.weight
            )
