"""The tables that an assessment can be shown as. Each says how its rows were scored."""

from knncli.compute.arrays import Array
from knncli.learning import scores
from knncli.model.evaluation.assessment import Assessment
from knncli.model.scored_by import Coverage, Scoring
from knncli.report.knn.classification import ClassTable, ErrorRates
from knncli.report.knn.coverage_text import titled
from knncli.report.knn.metrics import ClassMetrics, MeasureTable

CAPTIONS = {Scoring.LEAVE_ONE_OUT: "LOO Classified", Scoring.CROSS_VALIDATED: "CV Classified"}


def _stata_title(coverage: Coverage, noun: str) -> str:
    """Stata speaks of resubstitution only for the whole sample, and never of held-out rows."""
    if coverage.is_whole_sample or coverage.name or coverage.only in CAPTIONS:
        return titled(coverage, noun)
    return noun.capitalize()


def _source(coverage: Coverage, what: str) -> str:
    return f"{coverage.only} {what}" if coverage.only in CAPTIONS else what


def _class_table(assessment: Assessment, title: str) -> ClassTable:
    fit = assessment.fit
    counts = assessment.counts()
    return ClassTable(
        title, fit.spec.outcome, fit.labels, counts, assessment.priors, assessment.coverage
    )


def class_summary(assessment: Assessment) -> ClassTable:
    """As a fit prints it."""
    return _class_table(assessment, _stata_title(assessment.coverage, "classification summary"))


def class_table(assessment: Assessment) -> ClassTable:
    """As estat prints it."""
    coverage = assessment.coverage
    table = _class_table(assessment, _stata_title(coverage, "classification table"))
    table.expected_cost = assessment.expected_cost(table.counts)
    if coverage.only in CAPTIONS:
        table.caption = CAPTIONS[coverage.only]
    return table


def error_table(assessment: Assessment, counts: Array) -> ErrorRates:
    priors = assessment.priors
    return ErrorRates(
        title=f"Error rate estimated by {_source(assessment.coverage, 'error count')}",
        variable=assessment.fit.spec.outcome,
        labels=assessment.fit.labels,
        rates={"count": scores.Hits.of(counts).error_rates(priors)},
        priors=priors,
        unclassified=assessment.unclassified(),
        rate_among_classified=scores.Hits.of(counts[:, :-1]).error_rates(priors)[-1],
        coverage=assessment.coverage,
        expected_cost=assessment.expected_cost(counts),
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
    source = _source(assessment.coverage, "posterior probabilities")
    table.title = f"Error rate estimated from {source}"
    table.rates = {kind: rates(kind, counts) for kind in kinds}
    table.rate_among_classified = rates(kinds[0], counts[:, :-1])[-1]
    return table


def class_metrics(assessment: Assessment) -> ClassMetrics:
    fit = assessment.fit
    counts = assessment.counts()
    hits = scores.Hits.of(counts)
    return ClassMetrics(
        coverage=assessment.coverage,
        variable=fit.spec.outcome,
        labels=fit.labels,
        hits=hits,
        unclassified=assessment.unclassified(),
        error_rate=hits.error_rates(assessment.priors)[-1],
        auc=assessment.roc().area() if fit.sample.groups == 2 else None,
        expected_cost=assessment.expected_cost(counts),
    )


def metrics_table(assessment: Assessment) -> ClassMetrics | MeasureTable:
    if assessment.fit.groups:
        return class_metrics(assessment)
    columns = {assessment.fit.spec.outcome: assessment.regression_measures()}
    coverage = assessment.coverage
    return MeasureTable(titled(coverage, "metrics"), columns, coverage=coverage)
