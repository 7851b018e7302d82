"""Labels, formats and storage types."""

from knncli.data import formats, missing, names
from knncli.data.dataset import NUMERIC_TYPES, Variable, smallest_type
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import numeric_varlist, variable_name, varlist
from knncli.stata.runtime.workspace import Workspace


@command("LAbel VARiable", 'varname ["label"]')
def label_variable(workspace: Workspace, call: Call) -> None:
    first, data = call.words(1, float("inf"))[0], workspace.data
    name = variable_name(data, first)
    workspace.data = data.with_variables(
        {name: data.variables[name]._replace(label=words.unquoted(call.main.cut(first.end)))}
    )


@command("LAbel DAta", '["label"]')
def label_data(workspace: Workspace, call: Call) -> None:
    workspace.data = workspace.data.edited(label=words.unquoted(call.main))


@command("LAbel DEFine", 'name # "label" [# "label" ...]', options="Add MODIFY REPLACE")
def label_define(workspace: Workspace, call: Call) -> None:
    parts = list(words.find_all(call.main, r'`?"\0*["\']|[^\s"`]+'))
    if len(parts) < 3 or len(parts) % 2 == 0 or not names.is_valid(parts[0].text):
        raise call.misused()
    name, data, how = parts[0].text, workspace.data, call.options.keys()
    if name in data.value_labels and not how:
        raise KnnError(
            f"label {name} already defined; add the modify or replace option",
            ReturnCode.ALREADY_DEFINED,
            parts[0],
        )
    labels = {} if "replace" in how else dict(data.value_labels.get(name, {}))
    for value, text in zip(parts[1::2], parts[2::2], strict=True):
        key = missing.sortable(
            missing.BY_NAME.get(value.text)
            or float(words.integer(value, -2_147_483_647, 2_147_483_620))
        )
        if key in labels and "modify" not in how:
            raise KnnError(
                f"{value.text} has a label already; add the modify option",
                ReturnCode.LABEL_EXISTS,
                value,
            )
        labels[key] = words.unquoted(text)
    workspace.data = data.with_value_labels(
        {name: {key: text for key, text in sorted(labels.items()) if text}}
    )


@command("LAbel VALues", "varlist [name | .]")
def label_values(workspace: Workspace, call: Call) -> None:
    parts, data = call.words(1, float("inf")), workspace.data
    label, variables = (
        (parts[-1].text, call.main.cut(end=parts[-1].start)) if parts[1:] else (".", call.main)
    )
    workspace.data = data.with_variables(
        {
            name: data.variables[name]._replace(value_label=label.strip("."))
            for name in numeric_varlist(data, variables)
        }
    )


def _label_names(workspace: Workspace, span: Span) -> list[str]:
    known = workspace.data.value_labels
    for word in words.words(span):
        if word.text not in known and word.text != "_all":
            raise KnnError(
                f"value label {word.text} not found{suggestion(word.text, known)}",
                ReturnCode.NOT_FOUND,
                word,
            )
    return list(known) if span.text in ("", "_all") else span.text.split()


@command("LAbel List", "[names]")
def label_list(workspace: Workspace, call: Call) -> Result:
    labels = {
        name: {
            formats.exact(missing.from_sortable([key])[0]): text
            for key, text in workspace.data.value_labels[name].items()
        }
        for name in _label_names(workspace, call.main)
    }
    lines = (
        line
        for name, texts in labels.items()
        for line in [f"{name}:", *(f"{value:>12} {text}" for value, text in texts.items())]
    )
    return Note(*lines, labels=labels)


@command("LAbel drop", "names | _all")
def label_drop(workspace: Workspace, call: Call) -> None:
    call.words(1, float("inf"))
    gone, data = _label_names(workspace, call.main), workspace.data
    workspace.data = data.edited(
        value_labels={
            name: labels for name, labels in data.value_labels.items() if name not in gone
        }
    )


@command("FORMat", "varlist %fmt | %fmt varlist")
def set_format(workspace: Workspace, call: Call) -> None:
    parts, data = call.words(2, float("inf")), workspace.data
    form, rest = (
        (parts[0], call.main.cut(parts[0].end))
        if parts[0].text[0] == "%"
        else (parts[-1], call.main.cut(end=parts[-1].start))
    )
    chosen = {name: data.variables[name] for name in varlist(data, rest)}
    for variable in chosen.values():
        formats.parse_format(form.text, "string" if variable.is_text else "number", form)
    workspace.data = data.with_variables(
        {name: variable._replace(format=form.text) for name, variable in chosen.items()}
    )


@command("compress", "[varlist]")
def compress(workspace: Workspace, call: Call) -> None:
    data, smaller = workspace.data, dict[str, Variable]()
    for name in varlist(data, call.main, default_all=True):
        variable = data.variables[name]
        if not variable.is_text and NUMERIC_TYPES.index(
            kind := smallest_type(variable.values)
        ) < NUMERIC_TYPES.index(variable.type):
            smaller[name] = variable._replace(type=kind)
    if smaller:
        workspace.data = data.with_variables(smaller)
