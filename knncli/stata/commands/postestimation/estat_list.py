"""estat list: each row's class and posteriors."""

from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.formats import Format, parse_format
from knncli.errors import KnnError, Span
from knncli.learning.decision import Prediction
from knncli.model.geometry import say_nothing
from knncli.model.scored_by import Scoring
from knncli.report.data.listing import ClassListing, Column, cells_of
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.commands.knn.decision_options import DECIDING, policy_for
from knncli.stata.commands.knn.scored_rows import LEFT_OUT, named_rows
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace

Panel = tuple[str, list[Column]]


@command(
    "estat LIst",
    "",
    "if in",
    "MISclassified CLassification(options) PRobabilities(options) VARlist[(options)] Obs NOObs "
    f"Id(varname) Weight[(options)] SEParator(#) {DECIDING}",
)
def estat_list(workspace: Workspace, call: Call) -> Result:
    listing = _Listing(workspace, call)
    if not len(listing.rows):
        return Note("(no observations)", obs=[])
    panels = [panel for panel in listing.panels() if panel[1]]
    if not panels:
        raise KnnError("these options leave nothing to list")
    options = call.options
    asked = options.one_of("obs", "noobs")
    numbered = asked == "obs" or (asked is None and "id" not in options)
    numbers = listing.rows + 1 if numbered else None
    return ClassListing(numbers, panels, options.integer("separator", 5), listing.stored)


def _suboptions(options: Options, name: str, declaration: str) -> Options:
    return Options(options.get(name, Span.of("")), f"{declaration} FORmat(%fmt)")


def _format(options: Options, of: str | None = "number") -> Format | None:
    if "format" not in options:
        return None
    return parse_format(options.text("format"), of, options["format"])


def _number_column(head: str, values: Array, form: Format) -> Column:
    distinct, codes = np.unique(values, return_inverse=True)
    texts = np.array([form.show(value) for value in distinct.tolist()], dtype=object)
    return Column(head, texts[codes].tolist(), numeric=True)


class _Listing:
    """Making it picks the rows; `panels` then fills `stored` with the values behind them."""

    def __init__(self, workspace: Workspace, call: Call) -> None:
        self.model = workspace.current_model()
        self.fit = self.model.fit
        self.groups = self.fit.require_groups("estat list")
        self.data = workspace.data
        self.options = call.options
        self.classes = _suboptions(
            self.options, "classification", "NOClass LOOclass CVclass NOTrue NOStar NOLabel"
        )
        self.chances = _suboptions(self.options, "probabilities", "NOPr LOOpr CVpr")
        self.variables = _suboptions(self.options, "varlist", "NONe First Last")
        self.weight = _suboptions(self.options, "weight", "NONe")
        self.policy = policy_for(workspace, self.fit, self.options)
        self.positions, self.weights, _ = named_rows(workspace, self.model, call)
        self.has_truth = (
            self.fit.schema.outcome.find(self.data) is not None or "misclassified" in self.options
        )
        self.truth = np.full(len(self.positions), np.nan)
        if self.has_truth:
            self.truth = self.fit.schema.truth(self.data, self.positions)
        # Both are by the prefix that the options have: "", "loo" or "cv".
        self.predictions: dict[str, Prediction] = {}
        self.wrong: dict[str, Array] = {}
        self.shown = self._predict("", workspace)
        for kind in LEFT_OUT:
            if f"{kind}class" in self.classes or f"{kind}pr" in self.chances:
                self._predict(kind, workspace)
        is_flattered = self.fit.usual_scoring == Scoring.CROSS_VALIDATED and "cv" not in self.wrong
        if is_flattered and self.model.in_sample(self.data)[self.positions].any():
            workspace.console.hint(
                "training rows are listed by resubstitution; for the answers that scored the "
                "model, add classification(cvclass noclass) probabilities(cvpr nopr)"
            )
        if "misclassified" in self.options:
            judged = self._class_kinds() or [""]
            self.shown &= np.logical_or.reduce([self.wrong[kind] for kind in judged])
        self.rows = self.positions[self.shown]
        self.labels = self._labels()
        self.stored: dict[str, Any] = {"obs": self.rows + 1, "groups": self.labels}

    def _predict(self, kind: str, workspace: Workspace) -> Array:
        """Returns which rows have a prediction."""
        prediction, covered = self.model.predict(
            self.data,
            self.positions,
            self.policy,
            posteriors=range(len(self.groups.values)),
            scoring=LEFT_OUT.get(kind, Scoring.RESUBSTITUTION),
            notify=say_nothing if kind else workspace.console.hint,
        )
        self.predictions[kind] = prediction
        self.wrong[kind] = covered & ~np.isnan(self.truth) & (prediction.values != self.truth)
        return covered

    def _class_kinds(self) -> list[str]:
        kinds = [] if "noclass" in self.classes else [""]
        return kinds + [kind for kind in LEFT_OUT if f"{kind}class" in self.classes]

    def _labels(self) -> list[str]:
        labeled = "nolabel" not in self.classes
        form = _format(self.classes)
        shows_text = self.groups.is_text or (labeled and any(self.groups.value_labels))
        if form and not shows_text:
            return [form.show(value) for value in self.groups.values]
        return self.groups.labels(labeled=labeled)

    def panels(self) -> list[Panel]:
        panels = [self._classes()]
        if "nopr" not in self.chances:
            panels.append(("Probabilities", self._posteriors("")))
        for kind in LEFT_OUT:
            if f"{kind}pr" in self.chances:
                panels.append((f"{kind.upper()} Probabilities", self._posteriors(kind)))
        if "varlist" in self.options and "none" not in self.variables:
            panels.insert(len(panels) if "last" in self.variables else 0, self._predictors())
        if "none" not in self.weight:
            panels.append(("", self._weights()))
        if "id" in self.options:
            panels.insert(0, self._identifier())
        return panels

    def _classes(self) -> Panel:
        columns = []
        shows_truth = self.has_truth and "notrue" not in self.classes
        if shows_truth:
            self.stored["true"] = self._true_groups()
            columns.append(Column("True", self.stored["true"].tolist()))
        starred = shows_truth and "nostar" not in self.classes
        for kind in self._class_kinds():
            codes = self.predictions[kind].values[self.shown]
            self.stored[f"{kind}class"] = np.array([*self.labels, None], dtype=object)[codes]
            cells = np.array([*self.labels, "."], dtype=object)[codes].tolist()
            stars = self.wrong[kind][self.shown] if starred else None
            columns.append(Column(f"{kind.upper()} Cl." if kind else "Class.", cells, stars))
        return "Classification", columns

    def _true_groups(self) -> Array:
        """By the model's labels; a group that the model lacks, as the data have it."""
        name = self.fit.schema.outcome.require(self.data, "group")
        labeled = "nolabel" not in self.classes
        texts = cells_of(self.data, name, self.rows, labeled=labeled, form=_format(self.classes))
        cells = np.array(texts, dtype=object)
        truth = self.truth[self.shown]
        known = truth < len(self.labels)
        cells[known] = np.array(self.labels, dtype=object)[truth[known].astype(int)]
        return cells

    def _posteriors(self, kind: str) -> list[Column]:
        posteriors = self.predictions[kind].posteriors[self.shown]
        self.stored[f"{kind}pr"] = posteriors
        form = _format(self.chances) or parse_format("%6.4f")
        return [
            _number_column(label, column, form)
            for label, column in zip(self.labels, posteriors.T, strict=True)
        ]

    def _predictors(self) -> Panel:
        names = [column.require(self.data, "predictor") for column in self.fit.schema.predictors]
        form = _format(self.variables)
        return "Data", [
            Column(name, cells_of(self.data, name, self.rows, form=form)) for name in names
        ]

    def _weights(self) -> list[Column]:
        if self.fit.weighting:
            form = _format(self.weight) or parse_format("%12.0g")
            return [_number_column("Weight", self.weights[self.shown], form)]
        if "weight" in self.options:
            raise KnnError("the model has no weights to list", span=self.options.written["weight"])
        return []

    def _identifier(self) -> Panel:
        word, rest = words.first_word(self.options["id"])
        name = variable_name(self.data, word)
        form = _format(Options(rest, "FORmat(%fmt)"), of=None)
        cells = cells_of(self.data, name, self.rows, form=form)
        return "", [Column(name, cells, least_width=0)]
