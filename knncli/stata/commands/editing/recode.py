"""recode: changing values by rule."""

from knncli.data import recoding
from knncli.data.dataset import Dataset, Variable
from knncli.errors import Span
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.commands.editing.change_counts import plainly_counted
from knncli.stata.commands.editing.new_labels import name_for_labels
from knncli.stata.language import varlist
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.recode_rules import parse_rules, rules_start
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command(
    "recode",
    "varlist (rule) [(rule) ...]",
    "if in",
    "Generate(newvarlist) INTO(newvarlist) PREfix(text) Label(name) COPYrest",
)
def recode(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    start = rules_start(call.main)
    if start is None or start == call.main.start:
        raise call.misused()
    rules = parse_rules(call.main.cut(start))
    sources = varlist.numeric_varlist(data, call.main.cut(end=start))
    scope = selected(workspace, call)
    targets = _targets(data, sources, call)
    labels = recoding.labels_of(rules)
    label_name = ""
    if labels:
        label_name = name_for_labels(workspace, labels, targets[0], call.options.get("label"))
    elif "label" in call.options:
        workspace.console.hint("label() names nothing, as no rule has a label")
    notes = []
    for source, target in zip(sources, targets, strict=True):
        old = data.variables[source]
        values, changes = recoding.recoded(old, scope.rows, rules)
        new = old.with_values_at(scope.rows, values, workspace.default_type)
        if target == source:
            notes.append(f"({plainly_counted(changes, 'change')} made to {source})")
        else:
            all_values = new.values if "copyrest" in call.options else scope.spread(values)
            title = f"RECODE of {source} ({old.label})" if old.label else f"RECODE of {source}"
            new = Variable(all_values, new.type, label=title)
            differences = plainly_counted(changes, "difference")
            notes.append(f"({differences} between {source} and {target})")
        if labels:
            new = new._replace(value_label=label_name)
        data = data.with_variables({target: new})
    if labels:
        data = data.with_value_labels({label_name: labels})
    workspace.data = data
    return Note(*notes)


def _targets(data: Dataset, sources: list[str], call: Call) -> list[str]:
    """The variable that receives each source's new values."""
    choice = call.options.one_of("generate", "into", "prefix")
    if choice is None:
        return sources
    if choice != "prefix":
        names = call.options[choice]
    else:
        prefix = call.options.text("prefix")
        names = Span.of(" ".join(prefix + name for name in sources))
    return varlist.new_names(data, names, len(sources))
