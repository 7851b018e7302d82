"""The tables that an assessment can be shown as."""

from collections.abc import Mapping

from knncli.engine import scores
from knncli.engine.arrays import Array
from knncli.model.assessment import Assessment
from knncli.report.classification import ClassTable, ErrorRates
from knncli.report.metrics import ClassMetrics, MeasureTable


def _title(assessment: Assessment, noun: str) -> str:
    return f"{assessment.kind} {noun}".strip().capitalize()


def _source(assessment: Assessment, what: str) -> str:
    return f"leave-one-out {what}" if assessment.kind == "Leave-one-out" else what


def class_table(assessment: Assessment, noun: str) -> ClassTable:
    """`noun` ends the title: Stata calls it a summary after a fit, and a table after estat."""
    fit = assessment.fit
    title = _title(assessment, f"classification {noun}")
    return ClassTable(title, fit.spec.outcome, fit.labels, assessment.counts(), assessment.priors)


def error_table(assessment: Assessment, counts: Array) -> ErrorRates:
    priors = assessment.priors
    return ErrorRates(
        title=f"Error rate estimated by {_source(assessment, 'error count')}",
        variable=assessment.fit.spec.outcome,
        labels=assessment.fit.labels,
        rates={"count": scores.Hits.of(counts).error_rates(priors)},
        priors=priors,
        unclassified=counts[:, -1].sum(),
        rate_among_classified=scores.Hits.of(counts[:, :-1]).error_rates(priors)[-1],
    )


def posterior_error_table(assessment: Assessment, kinds: list[str]) -> ErrorRates:
    """`kinds` has "strat", "unstrat" or both."""
    counts = assessment.counts()
    winning = assessment.winning_sums()

    def rates(kind: str, counts: Array) -> Array:
        return scores.posterior_error_rates(
            winning, counts.sum(axis=1), assessment.priors, stratified=kind == "strat"
        )

    table = error_table(assessment, counts)
    table.title = f"Error rate estimated from {_source(assessment, 'posterior probabilities')}"
    table.rates = {kind: rates(kind, counts) for kind in kinds}
    table.rate_among_classified = rates(kinds[0], counts[:, :-1])[-1]
    return table


def _class_metrics(assessment: Assessment) -> ClassMetrics:
    fit = assessment.fit
    hits = scores.Hits.of(assessment.counts())
    return ClassMetrics(
        title=_title(assessment, "metrics"),
        variable=fit.spec.outcome,
        labels=fit.labels,
        hits=hits,
        error_rate=hits.error_rates(assessment.priors)[-1],
        auc=scores.area_under(*assessment.roc()) if fit.sample.groups == 2 else None,
    )


def metrics_table(assessment: Assessment) -> ClassMetrics | MeasureTable:
    if assessment.fit.groups:
        return _class_metrics(assessment)
    columns = {assessment.fit.spec.outcome: assessment.regression_measures()}
    return MeasureTable(_title(assessment, "metrics"), columns)


def comparison_table(
    outcome: str, assessments: Mapping[str, Assessment | None], count: float
) -> MeasureTable:
    columns = {}
    scored_by = {}
    for name, assessment in assessments.items():
        if assessment is None:
            columns[name] = {"N": count}
        elif assessment.fit.groups:
            columns[name] = _class_metrics(assessment).overall()
        else:
            columns[name] = assessment.regression_measures()
        scored_by[name] = assessment.kind.lower() if assessment else "none"
    return MeasureTable(f"Comparison of models for {outcome}", columns, scored_by)
