"""What predict is asked for, and what a family of estimates answers."""

from typing import NamedTuple

from knncli.data.dataset import Dataset, Variable
from knncli.model.geometry import Notify
from knncli.report.result import Result
from knncli.stata.language import varlist
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


class PredictRequest:
    """The rows that the command covers, and the names and the type that it gives."""

    def __init__(self, workspace: Workspace, call: Call) -> None:
        self.storage, self.names = varlist.typed(call.main)
        if self.storage == "str" or not self.names:
            raise call.misused()
        self.workspace = workspace
        self.options = call.options
        self.data: Dataset = workspace.data
        self.scope = selected(workspace, call)
        self.notify: Notify = workspace.console.hint

    @property
    def has_stub(self) -> bool:
        return self.names.text.endswith("*")

    def new_names(self, count: int | None = None, advice: str = "") -> list[str]:
        return varlist.new_names(self.data, self.names, count, advice)


class Predicted(NamedTuple):
    """Variables with a value for each of the request's rows, and what to print around them.

    Those that are `exact`, as classes are, keep their own type unless another is asked for.
    """

    variables: dict[str, Variable]
    notes: list[str]
    exact: bool = False
    table: Result = Result()
