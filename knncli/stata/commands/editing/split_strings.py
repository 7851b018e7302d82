"""split."""

from knncli import limits
from knncli.data.dataset import Variable
from knncli.data.string_parts import split_columns
from knncli.errors import KnnError, ReturnCode
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.editing.destring import convert_to_numbers
from knncli.stata.language import words
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import new_name, variable_name
from knncli.stata.runtime.workspace import Workspace

DESTRING_OPTIONS = ("ignore", "force", "float", "percent")


@command(
    "split",
    "varname",
    "if in",
    "Generate(stub) Parse(strings) Limit(#) NOTrim DESTRING Ignore(characters) FORCE FLOAT PERCENT",
    stores=Stores.R,
)
def split(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    source = variable_name(data, call.words(1, 1)[0])
    if not data.variables[source].is_text:
        raise KnnError(
            f"{source} is not a string; convert it with tostring",
            ReturnCode.NOT_A_STRING,
            call.main,
        )
    for name in DESTRING_OPTIONS:
        if name in options and "destring" not in options:
            raise KnnError(f"option {name} needs option destring", span=options.written[name])
    scope = selected(workspace, call)
    columns = split_columns(
        data.variables[source].values[scope.rows],
        _separators(options),
        options.integer("limit", 1, 1, limits.VARIABLES) if "limit" in options else None,
        trim="notrim" not in options,
        beside=len(data.variables),
    )
    if not columns:
        raise KnnError(f"no observations: {source} is empty", ReturnCode.NO_OBSERVATIONS, call.main)
    stub = options.text("generate", source)
    made = {
        new_name(data, f"{stub}{number}"): Variable(scope.spread(column), "str")
        for number, column in enumerate(columns, start=1)
    }
    workspace.data = data.with_variables(made)
    noun = "variable" if len(made) == 1 else "variables"
    lines = [f"{noun} created as string:", "  ".join(made)]
    if "destring" in options:
        lines += convert_to_numbers(workspace, {name: name for name in made}, options).text
    return Note(*lines, nvars=len(made), k_new=len(made), varlist=" ".join(made))


def _separators(options: Options) -> list[str]:
    """The strings in parse(), or none if strings are to be cut at blanks."""
    given = words.free_words(options["parse"].text) if "parse" in options else []
    separators = [separator for separator in given if separator]
    if set(separators) - {" "}:
        return separators
    if "notrim" in options:
        raise KnnError("notrim not allowed with parsing on spaces", span=options.written["notrim"])
    return []
