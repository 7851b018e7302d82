"""Between strings and labelled numbers: encode and decode."""

from knncli.data.dataset import Variable
from knncli.data.text import conversion
from knncli.errors import KnnError, ReturnCode
from knncli.stata.commands import command
from knncli.stata.commands.edit import new_labels
from knncli.stata.language import varlist
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("ENcode", "varname", "if in", "Generate(newvar)! Label(name) NOExtend")
def encode(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    source_name = varlist.variable_name(data, call.words(1, 1)[0])
    source = data.variables[source_name]
    if not source.is_text:
        raise KnnError(
            f"{source_name} is numeric already, and encode takes a string variable",
            ReturnCode.NOT_A_STRING,
            call.main,
        )
    name = varlist.new_name(data, call.options.text("generate"), call.options["generate"])
    scope = selected(workspace, call)
    label_name = new_labels.label_name(call.options.get("label", call.options["generate"]))
    known_labels = data.value_labels.get(label_name, {})
    values, labels = conversion.encoded(source.values[scope.rows], known_labels)
    added = [text for key, text in labels.items() if key not in known_labels]
    if added and "noextend" in call.options:
        raise KnnError(
            f'{source_name} has "{added[0]}", which the value label {label_name} lacks; add it '
            "with label define, or leave out noextend",
            ReturnCode.AMBIGUOUS_DATA,
            call.main,
        )
    variable = Variable(scope.spread(values), "long", label=source.label, value_label=label_name)
    workspace.data = data.with_variables({name: variable}).with_value_labels({label_name: labels})


@command("DECode", "varname", "if in", "Generate(newvar)!")
def decode(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    source_name = varlist.variable_name(data, call.words(1, 1)[0])
    source = data.variables[source_name]
    labels = data.labels_of(source_name)
    if not labels:
        raise KnnError(
            f"{source_name} has no value labels to decode; for its numbers as text, use tostring",
            ReturnCode.NOT_LABELED,
            call.main,
        )
    name = varlist.new_name(data, call.options.text("generate"), call.options["generate"])
    scope = selected(workspace, call)
    texts = conversion.decoded(source.values[scope.rows], labels)
    variable = Variable(scope.spread(texts), "str", label=source.label)
    workspace.data = data.with_variables({name: variable})
