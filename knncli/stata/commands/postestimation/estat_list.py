"""estat list: each row's class and posteriors."""

from typing import Any

import numpy as np

from knncli.data.formats import Format, parse_format
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, Span
from knncli.model.assessment import named_rows
from knncli.model.predictors import column_name
from knncli.report.listing import ClassListing, Column, cells_of
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.commands.estimation.model_options import DECIDING, decision_for
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace

OPTIONS = (
    f"MISclassified CLassification(options) PRobabilities(options) VARlist[(options)] Obs NOObs "
    f"Id(varname) Weight[(options)] SEParator(#) {DECIDING}"
)


def _format(options: Options, default: str = "", of: str | None = "number") -> Format | None:
    text = options.text("format", default)
    return parse_format(text, of, options.get("format")) if text else None


@command("estat LIst", "", "if in", OPTIONS)
def estat_list(workspace: Workspace, call: Call) -> Result:
    fit, options, data = workspace.current_model(), call.options, workspace.data
    groups, nothing = fit.require_groups("estat list"), Span.of("")
    classes = Options(
        options.get("classification", nothing),
        "NOClass LOOclass NOTrue NOStar NOLabel FORmat(%fmt)",
    )
    chances = Options(options.get("probabilities", nothing), "NOPr LOOpr FORmat(%fmt)")
    variables = Options(options.get("varlist", nothing), "NONe First Last FORmat(%fmt)")
    weight = Options(options.get("weight", nothing), "NONe FORmat(%fmt)")
    scope, weights, _ = named_rows(workspace, fit, call)
    decision, every_group = decision_for(workspace, fit, options), list(range(len(groups.values)))
    own, shown = fit.predict(data, scope.rows, decision, workspace.console.hint, every_group)
    predictions, covered = {"": own}, dict[str, Array]()
    if "looclass" in classes or "loopr" in chances:
        predictions["LOO "], covered["LOO Cl."] = fit.predict(
            data, scope.rows, decision, lambda text: None, every_group, leave_out=True
        )
    has_truth = fit.outcome_in(data) is not None or "misclassified" in options
    truth = fit.truth(data, scope.rows) if has_truth else np.full(scope.size, np.nan)
    classified = {
        head: predictions[kind].values
        for head, kind, wanted in (
            ("Class.", "", "noclass" not in classes),
            ("LOO Cl.", "LOO ", "looclass" in classes),
        )
        if wanted
    }
    wrong = {
        head: (codes != truth) & ~np.isnan(truth) & covered.get(head, True)
        for head, codes in (classified or {"": own.values}).items()
    }
    if "misclassified" in options:
        shown &= np.logical_or.reduce(list(wrong.values()))
    rows = scope.positions[shown]
    if not len(rows):
        return Note("(no observations)", obs=[])
    labeled, form = "nolabel" not in classes, _format(classes)
    labels = groups.labels(labeled)
    if form and not groups.is_text and not (labeled and any(groups.value_labels)):
        labels = [form.show(value) for value in groups.values]
    names = np.array([*labels, "."], dtype=object)
    stored: dict[str, Any] = {"obs": rows + 1, "groups": labels}
    columns = []
    if has_truth and "notrue" not in classes:
        true = np.array(
            cells_of(data, column_name(data, fit.spec.outcome, "group"), rows, labeled, form),
            dtype=object,
        )
        known = truth[shown] < len(labels)
        true[known] = names[truth[shown][known].astype(int)]
        stored["true"] = true
        columns.append(Column("True", true.tolist()))
    starred = has_truth and classes.keys().isdisjoint({"notrue", "nostar"})
    for head, codes in classified.items():
        stored["class" if head == "Class." else "looclass"] = np.array(
            [*labels, None], dtype=object
        )[codes[shown]]
        columns.append(
            Column(head, names[codes[shown]].tolist(), wrong[head][shown] if starred else None)
        )
    panels = [("Classification", columns)]
    for kind, prediction in predictions.items():
        if "loopr" in chances if kind else "nopr" not in chances:
            stored["loopr" if kind else "pr"] = posteriors = prediction.posteriors[shown]
            panels.append(
                (f"{kind}Probabilities", _numbers(labels, posteriors.T, _format(chances, "%6.4f")))
            )
    if "varlist" in options and "none" not in variables:
        own_names = [column_name(data, name, "predictor") for name in fit.predictors.names]
        panel = (
            "Data",
            [
                Column(name, cells_of(data, name, rows, True, _format(variables)))
                for name in own_names
            ],
        )
        panels.insert(len(panels) if "last" in variables else 0, panel)
    if "weight" in options and not fit.spec.weight and "none" not in weight:
        raise KnnError(
            "the model has no weights to list", ReturnCode.SYNTAX, options.written["weight"]
        )
    if fit.spec.weight and "none" not in weight:
        panels.append(("", _numbers(["Weight"], weights[None, shown], _format(weight, "%12.0g"))))
    if "id" in options:
        name, rest = words.first_word(options["id"])
        identifier = variable_name(data, name)
        cells = cells_of(
            data, identifier, rows, True, _format(Options(rest, "FORmat(%fmt)"), of=None)
        )
        panels.insert(0, ("", [Column(identifier, cells, least_width=0)]))
    numbered = options.one_of("obs", "noobs") == "obs" or options.keys().isdisjoint({"noobs", "id"})
    panels = [panel for panel in panels if panel[1]]
    if not panels:
        raise KnnError("these options leave nothing to list")
    return ClassListing(
        rows + 1 if numbered else None, panels, options.integer("separator", 5), stored
    )


def _numbers(heads: list[str], columns: Array, form: Format | None) -> list[Column]:
    assert form
    shown = []
    for head, column in zip(heads, columns, strict=True):
        distinct, codes = np.unique(column, return_inverse=True)
        shown.append(
            Column(
                head,
                np.array([form.show(value) for value in distinct.tolist()], dtype=object)[
                    codes
                ].tolist(),
            )
        )
    return shown
