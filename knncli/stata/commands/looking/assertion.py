"""assert."""

from knncli.errors import KnnError, ReturnCode, counted
from knncli.stata.commands import command
from knncli.stata.language.evaluate import scalar_number
from knncli.stata.language.expressions import parse_expression
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("ASsert", "exp", "if in by", "Fast~")
def assert_true(workspace: Workspace, call: Call) -> None:
    node = parse_expression(call.main)
    scope = selected(workspace, call)
    if not len(workspace.data) and not call.restricted:
        if not scalar_number(workspace, node):
            raise KnnError("assertion is false", ReturnCode.ASSERTION_FALSE)
        return
    holds = scope.holds(node)
    if holds.all():
        return
    failures = scope.positions[~holds]
    raise KnnError(
        f"assertion is false: {counted(len(failures), 'contradiction')} in "
        f"{counted(scope.size, 'observation')}, first in {failures[0] + 1:,}",
        ReturnCode.ASSERTION_FALSE,
    )
