"""What estimates compare shows: the models' measures, the rule behind them, and their gaps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.learning.scores import Hits
from knncli.model.evaluation.assessment import Assessment
from knncli.model.evaluation.fold_comparison import FoldComparison
from knncli.model.evaluation.paired_gaps import Gap
from knncli.model.spec import Policy
from knncli.report.blocks import Block, Heading, Table
from knncli.report.knn.assessment import class_metrics
from knncli.report.knn.metrics import NAMES, UNBOUNDED, MeasureTable
from knncli.report.result import Result

LAST_DECIMAL = 0.00005
TIES = {
    "missing": "ties are unclassified and count as wrong",
    "first": "ties go to the first group",
    "random": "ties are broken at random",
    "nearest": "ties go to the nearest neighbor's group",
}


def _measures(assessment: Assessment, priors: Mapping[str, float]) -> dict[str, float]:
    """Error rates weigh the groups by these `priors`, which are the same for every model."""
    if not assessment.fit.groups:
        return assessment.regression_measures()
    shares = tuple(priors[label] for label in assessment.fit.labels)
    assessment = assessment._replace(policy=assessment.policy._replace(priors=shares))
    measures = class_metrics(assessment).overall()
    if assessment.fit.sample.groups == 2:
        recall = Hits.of(assessment.counts()).recall()
        positive = int(assessment.policy.positive)
        measures["sensitivity"] = float(recall[positive])
        measures["specificity"] = float(recall[1 - positive])
    return measures


def _rule_notes(rule: Policy, labels: list[str], aside: Mapping[str, list[str]]) -> list[str]:
    priors = rule.priors
    if not isinstance(priors, str):
        priors = f"({', '.join(general(share, 6) for share in priors)})"
    positive = labels[int(rule.positive)]
    if rule.cutoff is not None:
        choice = f"{positive} if its posterior is above {rule.cutoff:g}"
    elif rule.costs is not None:
        choice = "the group of least expected cost"
    else:
        choice = "the likeliest group"
    notes = [f"Rule for all: {choice}, under {priors} priors"]
    if rule.cutoff is None:
        notes[0] += f";\n{TIES[rule.ties]}"
    if rule.threshold:
        notes.append(f"A class needs a posterior of {rule.threshold:g}, or counts as wrong")
    if len(labels) == 2:
        notes.append(f"Sensitivity is for group {positive}")
    for name, settings in aside.items():
        options = " and ".join(f"{setting}()" for setting in settings)
        notes.append(f"Note: this sets aside the {options} of {name}")
    if aside:
        notes.append("priors(), cutoff() and costs() set another rule for all")
    return notes


def comparison_table(
    outcome: str,
    assessments: Mapping[str, Assessment | None],
    count: float,
    rule: Policy,
    labels: list[str],
    aside: Mapping[str, list[str]],
) -> MeasureTable:
    """`labels` has the groups in the order of the `rule`, and `aside` what that overrides."""
    scored = [one for one in assessments.values() if one]
    priors = {}
    if labels and scored:
        priors = dict(zip(scored[0].fit.labels, scored[0].priors, strict=True))
    columns = {}
    scored_by = {}
    for name, assessment in assessments.items():
        columns[name] = _measures(assessment, priors) if assessment else {"N": count}
        scored_by[name] = assessment.coverage.ways if assessment else "none"
    notes = _rule_notes(rule, labels, aside) if labels else []
    totals = [one["error_rate"] + one["accuracy"] for one in columns.values() if "accuracy" in one]
    if any(abs(total - 1) >= LAST_DECIMAL for total in totals):
        notes.append(
            "Note: the error rate weighs the groups by their priors, and accuracy by\n"
            "their rows here, so the two do not add up to 1"
        )
    return MeasureTable(f"Comparison of models for {outcome}", columns, scored_by, notes=notes)


def _gap_cells(gap: Gap) -> list[str]:
    numbers = [gap.score, gap.gap, gap.lower, gap.upper]
    if gap.measure in UNBOUNDED:
        cells = [general(number, 7) for number in numbers]
    else:
        cells = [fixed(number, 4) for number in numbers]
    if np.isnan(gap.error):
        return [cells[0], "", "", "", "best"]
    if gap.gap == 0 and gap.error == 0:
        return [*cells, "same"]
    return [*cells, "worse" if gap.lower > 0 else "too close"]


@dataclass(eq=False, repr=False)
class GapTable(Result):
    """By each measure, how far each model is behind the best, and whether that may be chance."""

    comparison: FoldComparison

    def values(self) -> dict[str, Any]:
        found = self.comparison
        numbers = [[gap.score, gap.gap, gap.error, gap.lower, gap.upper] for gap in found.gaps]
        names = [f"{gap.measure}:{gap.model}" for gap in found.gaps]
        values = {
            "gaps": Matrix(np.array(numbers), names, ["score", "gap", "se", "ll", "ul"]),
            "folds": found.fold_count,
            "level": found.level,
        }
        if found.request.cluster:
            values["N_clust"] = found.sampling.units
        return values

    def blocks(self) -> Iterator[Block]:
        found = self.comparison
        rows: list[list[str]] = []
        sections = []
        measure = ""
        for gap in found.gaps:
            is_new = gap.measure != measure
            if is_new and rows:
                sections.append(len(rows))
            measure = gap.measure
            rows.append([NAMES[measure] if is_new else "", gap.model, *_gap_cells(gap)])
        heads = ["Measure", "Model", "Score", "Gap", "Lower", "Upper", "Verdict"]
        yield Heading(f"Gap to the best model, with a paired {found.level:g}% interval")
        table = Table.from_rows(heads, rows, 2, sections=sections, notes=self._notes())
        yield table.with_labels_in(len(heads) - 1)

    def _notes(self) -> list[str]:
        found = self.comparison
        request = found.request
        source = f"rseed({request.seed})" if isinstance(request.folds, int) else request.folds
        notes = [f"Each model was fitted again on the same {found.fold_count} folds, by {source}"]
        if request.cluster:
            clusters = counted(found.sampling.units, "cluster")
            notes.append(f"Folds and intervals allow for {clusters} in {request.cluster}")
        else:
            notes.append("The intervals take observations as independent; if not, add cluster()")
        if found.chosen_again:
            names = " ".join(found.chosen_again)
            notes.append(f"The choice of k or options was repeated in each fold for: {names}")
        for name in found.flattered:
            notes.append(
                f"Note: {name} keeps the predictors that forward selected, which flatters it\n"
                "on the rows that selected them; fit it on these data to repeat the selection"
            )
        return notes
