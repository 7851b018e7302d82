"""Labels for the dataset, its variables and their values."""

import math

from knncli.data import formats, missing, names
from knncli.data.dataset import INTEGER_TYPES, Dataset
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.edit import new_labels
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

QUOTED_OR_BARE_WORD = r'`?"\0*["\']|[^\s"`]+'


@command("LAbel VARiable", 'varname ["label"]')
def label_variable(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    first = call.words(1, math.inf)[0]
    name = varlist.variable_name(data, first)
    label = words.unquoted(call.main.cut(first.end))
    workspace.data = data.with_variables({name: data.variables[name]._replace(label=label)})


@command("LAbel DAta", '["label"]')
def label_data(workspace: Workspace, call: Call) -> None:
    workspace.data = workspace.data.edited(label=words.unquoted(call.main))


@command("LAbel DEFine", 'name # "label" [# "label" ...]', options="Add MODIFY REPLACE")
def label_define(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    parts = list(words.find_all(call.main, QUOTED_OR_BARE_WORD))
    values = parts[1::2]
    texts = parts[2::2]
    if not values or len(values) != len(texts) or not names.is_valid(parts[0].text):
        raise call.misused()
    name = parts[0].text
    may_change = "add" in call.options or "modify" in call.options or "replace" in call.options
    if name in data.value_labels and not may_change:
        raise KnnError(
            f"label {name} already defined; give the option add, modify or replace",
            ReturnCode.ALREADY_DEFINED,
            parts[0],
        )
    labels = {} if "replace" in call.options else dict(data.value_labels.get(name, {}))
    for value, text in zip(values, texts, strict=True):
        key = _label_key(value)
        if key in labels and "modify" not in call.options:
            raise KnnError(
                f"{value.text} has a label already; add the modify option",
                ReturnCode.LABEL_EXISTS,
                value,
            )
        labels[key] = words.unquoted(text)
    # An empty text removes a label.
    kept = {key: text for key, text in sorted(labels.items()) if text}
    workspace.data = data.with_value_labels({name: kept})


def _label_key(value: Span) -> float:
    if value.text in missing.BY_NAME:
        return missing.sortable(missing.BY_NAME[value.text])
    lowest, highest = INTEGER_TYPES["long"]
    return float(words.integer(value, lowest, highest))


@command("LAbel VALues", "varlist [name | .]")
def label_values(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    parts = call.words(1, math.inf)
    if len(parts) == 1:
        label_name = ""
        variables = call.main
    else:
        label_name = "" if parts[-1].text == "." else new_labels.label_name(parts[-1])
        variables = call.main.cut(end=parts[-1].start)
    labelled = {
        name: data.variables[name]._replace(value_label=label_name)
        for name in varlist.numeric_varlist(data, variables)
    }
    workspace.data = data.with_variables(labelled)


def _label_names(data: Dataset, span: Span) -> list[str]:
    known = data.value_labels
    for word in words.words(span):
        if word.text not in known and word.text != "_all":
            raise KnnError(
                f"value label {word.text} not found{suggestion(word.text, known)}",
                ReturnCode.NOT_FOUND,
                word,
            )
    names = span.text.split()
    return list(known) if not names or "_all" in names else names


@command("LAbel List", "[names]", stores=Stores.R)
def label_list(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    listed = {}
    for name in _label_names(data, call.main):
        labels = data.value_labels[name]
        values = [formats.exact(value) for value in missing.from_sortable(list(labels))]
        listed[name] = dict(zip(values, labels.values(), strict=True))
    lines = []
    for name, texts in listed.items():
        lines.append(f"{name}:")
        lines += [f"{value:>12} {text}" for value, text in texts.items()]
    return Note(*lines, labels=listed)


@command("LAbel DIr", stores=Stores.ALL_OF_R)
def label_dir(workspace: Workspace, call: Call) -> Result:
    defined = list(workspace.data.value_labels)
    return Note(*defined, names=" ".join(defined))


@command("LAbel drop", "names | _all")
def label_drop(workspace: Workspace, call: Call) -> None:
    if not call.main:
        raise call.misused()
    data = workspace.data
    gone = _label_names(data, call.main)
    kept = {name: labels for name, labels in data.value_labels.items() if name not in gone}
    workspace.data = data.edited(value_labels=kept)
