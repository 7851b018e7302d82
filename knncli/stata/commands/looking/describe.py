"""describe."""

from knncli.report.contents import Description
from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.workspace import Workspace


@command("Describe", "[varlist]", options="Short SImple Fullnames VARList", stores=Stores.R)
def describe(workspace: Workspace, call: Call) -> Result:
    names = varlist(workspace.data, call.main, default_all=True)
    options = call.options
    return Description(
        workspace.data,
        names,
        whole=not call.main,
        short="short" in options,
        simple="simple" in options,
        full_names="fullnames" in options,
        with_sort_list="varlist" in options,
    )
