"""Between strings and numbers: encode, decode, destring and tostring."""

import numpy as np

from knncli.data import cells, formats, missing
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.formats import real
from knncli.errors import KnnError, ReturnCode, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.words import free_words
from knncli.stata.runtime.workspace import Workspace


@command("ENcode", "varname", "if in", "Generate(newvar)! Label(name)")
def encode(workspace: Workspace, call: Call) -> None:
    data, options = workspace.data, call.options
    source = varlist.variable_name(data, call.words(1, 1)[0])
    if not data.variables[source].is_text:
        raise KnnError(
            f"{source} is numeric already, and encode takes a string variable",
            ReturnCode.NOT_A_STRING,
            call.main,
        )
    name, scope = (
        varlist.new_name(data, options.text("generate"), options["generate"]),
        selected(workspace, call),
    )
    label_name = options.text("label", name)
    numbers = {text: value for value, text in data.value_labels.get(label_name, {}).items()}
    codes, texts = factorize(data.variables[source].values[scope.rows])
    last = max((value for value in numbers.values() if value < missing.FIRST), default=0)
    new = [text for text in texts.tolist() if text and text not in numbers]
    added = {float(last + place): text for place, text in enumerate(new, start=1)}
    numbers |= {text: value for value, text in added.items()}
    values = missing.from_sortable([numbers.get(text, missing.FIRST) for text in texts.tolist()])[
        codes
    ]
    variable = Variable(scope.spread(values), "long", data.variables[source].label, label_name)
    labels = {**data.value_labels.get(label_name, {}), **added}
    workspace.data = data.with_variables({name: variable}).with_value_labels({label_name: labels})


@command("DECode", "varname", "if in", "Generate(newvar)!")
def decode(workspace: Workspace, call: Call) -> None:
    data, options = workspace.data, call.options
    source = varlist.variable_name(data, call.words(1, 1)[0])
    if not (labels := data.labels_of(source)):
        raise KnnError(
            f"{source} has no value labels to decode; for its numbers as text, use tostring",
            ReturnCode.NOT_LABELED,
            call.main,
        )
    name, scope = (
        varlist.new_name(data, options.text("generate"), options["generate"]),
        selected(workspace, call),
    )
    codes, values = factorize(data.variables[source].values[scope.rows], ordered=False)
    texts = np.array(
        [labels.get(key, "") for key in missing.sortable(values).tolist()], dtype=object
    )
    workspace.data = data.with_variables(
        {name: Variable(scope.spread(texts[codes]), "str", data.variables[source].label)}
    )


def _targets(data: Dataset, call: Call) -> dict[str, str]:
    """Each variable to convert, and the name for its result."""
    sources, choice = (
        varlist.varlist(data, call.main, default_all=True),
        call.options.one_of("generate", "replace"),
    )
    if choice is None:
        raise KnnError("add either the generate() or the replace option")
    targets = (
        sources
        if choice == "replace"
        else varlist.new_names(data, call.options["generate"], len(sources))
    )
    return dict(zip(sources, targets, strict=True))


@command(
    "destring",
    "[varlist]",
    options="Generate(newvarlist) REPLACE Ignore(characters) FORCE FLOAT PERCENT DPCOMMA",
)
def destring(workspace: Workspace, call: Call) -> Result:
    data, options, notes, made = workspace.data, call.options, [], {}
    ignored = "".join(free_words(options["ignore"].text)) if "ignore" in options else ""
    table = str.maketrans(
        {
            **({",": "."} if "dpcomma" in options else {}),
            **dict.fromkeys(ignored + "%" * ("percent" in options)),
        }
    )
    for source, target in _targets(data, call).items():
        old, action = data.variables[source], "replace" if source == target else "generate"
        if not old.is_text:
            notes.append(f"{source} already numeric; no {action}")
            continue
        codes, distinct = factorize(old.values, ordered=False)
        texts = [text.translate(table).strip() for text in distinct.tolist()]
        numbers = np.array([real(text) for text in texts], dtype=float)
        stray = next(
            (
                texts[at]
                for at in np.flatnonzero(np.isnan(numbers))
                if not cells.means_missing(texts[at])
            ),
            None,
        )
        long = next(
            (
                texts[at]
                for at in np.flatnonzero(np.abs(numbers) >= cells.EXACT_INTEGERS)
                if cells.is_identifier(texts[at])
            ),
            None,
        )
        if (stray or long) and "force" not in options:
            problem = (
                f'contains nonnumeric characters, as in "{stray[:40]}"'
                if stray
                else f"has more digits than a number holds, as in {long}"
            )
            notes.append(f"{source}: {problem}; no {action}")
            continue
        if "percent" in options and any("%" in text for text in distinct):
            numbers /= 100
        new = Variable.of(numbers[codes])
        new = (
            Variable.of(new.values, "float") if "float" in options and new.type == "double" else new
        )
        made[target] = new._replace(label=old.label, header=old.header * (source == target))
        outcome = (
            f"replaced as {new.type}" if source == target else f"{target} generated as {new.type}"
        )
        notes.append(
            f"{source}: "
            f"{'contains nonnumeric characters' if stray else 'all characters numeric'}; "
            f"{outcome}"
        )
        notes += (
            [f"({counted(absent, 'missing value')} generated)"]
            if (absent := new.is_missing().sum())
            else []
        )
    if made:
        workspace.data = data.with_variables(made)
    return Note(*notes, converted=list(made))


@command("tostring", "varlist", options="Generate(newvarlist) REPLACE FORMAT(%fmt) FORCE")
def tostring(workspace: Workspace, call: Call) -> Result:
    data, made = workspace.data, {}
    show = (
        formats.parse_format(call.options.text("format"), "number", call.options["format"]).show
        if "format" in call.options
        else formats.exact
    )
    for source, target in _targets(data, call).items():
        if not (old := data.variables[source]).is_text:
            codes, values = factorize(old.values, ordered=False)
            made[target] = Variable(
                np.array([show(value) for value in values.tolist()], dtype=object)[codes],
                "str",
                old.label,
            )
    workspace.data = data.with_variables(made)
    return Note(*(f"{name} is now a string" for name in made), converted=list(made))
