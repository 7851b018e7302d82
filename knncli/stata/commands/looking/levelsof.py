"""levelsof."""

from knncli import limits
from knncli.data.formats import exact
from knncli.data.frequencies import Factor
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace


@command(
    "levelsof", "varname", "if in", "Local(name) Clean MISSing Separate(text)", stores=Stores.R
)
def levelsof(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    variable = data.variables[variable_name(data, call.words(1, 1)[0])]
    factor = Factor.of(variable.values[selected(workspace, call).rows])
    levels = factor.levels if "missing" in options else factor.levels[~factor.missing_levels()]
    limits.check(len(levels), limits.TABLE_ROWS, "levels")
    if not variable.is_text:
        shown = [exact(level) for level in levels.tolist()]
    elif "clean" in options:
        shown = levels.tolist()
    else:
        shown = [f'`"{level}"\'' for level in levels.tolist()]
    text = options.text("separate", " ").join(shown)
    if "local" in options:
        workspace.frame.locals[options.text("local")] = text
    return Note(text, r=len(levels), levels=text)
