"""No result depends on how the same data are written down.

Each script runs on real data with unequal groups, and again after a change that means nothing:
another order of the rows or the variables, another scale of the survey weights, frequency weights
written out as rows, or another unit for a standardised predictor. Every number that its commands
store, and every variable that they make, must stay the same. A new estimator or score belongs here.
"""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from knncli import Session

from helpers import SAMPLES

PREDICTORS = ["seniority", "age", "income", "amount"]


@cache
def credit():
    """Loans, of which 28% went bad; the three kinds of job are of unequal size too."""
    frame = pd.read_csv(SAMPLES / "credit.csv").dropna()
    frame = frame[frame.job != "others"].sample(240, random_state=1)
    random = np.random.default_rng(1)
    return frame.assign(
        bad=(frame.status == "bad").astype(int),
        arrears=(frame.records == "yes").astype(int),
        gappy=frame.expenses.mask(frame.id % 7 == 0),
        home_or_gap=frame.home.mask(frame.id % 9 == 0),
        remark=frame.job + " " + frame.marital + " " + frame.home + " " + frame.age.astype(str),
        lat=frame.id % 80 / 7,
        lon=frame.id % 170 / 9,
        w=random.lognormal(0, 0.7, len(frame)),
        n=random.integers(1, 4, len(frame)),
        fold=frame.id % 4,
        branch=frame.id % 15,
        test=(frame.id % 5 == 0).astype(int),
    )


class Script(NamedTuple):
    """In `commands`, {x} stands for the predictors and {w} for the weight, of one of these kinds.

    `in_units` and `by_place` are patterns for the results that are in a predictor's unit, and for
    those that follow the order of the predictors. `of_rows` matches those that count rows, and
    `by_position` those that are observation numbers.
    """

    commands: str
    weights: str
    in_units: str = "$^"
    by_place: str = "$^"
    of_rows: str = "$^"
    by_position: str = "$^"


ANY = "fweight pweight aweight"
EVERYTHING = "."
SCORES = "estat classtable; estat errorrate; estat errorrate, pp; estat metrics; estat calibration"
HELD_OUT = "estat metrics if test {w}; estat errorrate if test {w}; estat calibration if test {w}"
CLASSES = f"predict c; predict p*, pr; {SCORES}; {HELD_OUT}"
LEFT_OUT = "predict l*, loopr; estat classtable, loo; estat metrics, loo"
FOLDED = "predict v*, cvpr; estat metrics, cv; estat calibration, cv"
FITTED = "predict f; predict l, loo; estat metrics; estat metrics if test {w}"
INTERVALS = "predict lo hi, interval level(90)"
SETS = "predict s, set level(80); predict in*, set level(70) bygroup"
COEFFICIENTS = r"/(b|V|table)/.*amount"
DISTANCES = "predict m*, mahalanobis; estat grdistances; estat correlations; estat grsummarize"
MOMENTS = r"/(means?|S\w*|W\w*|sqrtS\w*|[BT]\w*|C|L_\w+|anova_stats|stats|min|max|sd)/"


def knn(options, after=CLASSES, group="job", **exceptions):
    fit = f"discrim knn std({{x}}) arrears if !test {{w}}, group({group}) {options}"
    return Script(f"{fit}; {after}", ANY, **exceptions)


def keyless(commands):
    """Once weights are written out as rows, `auto` would take the id for a repeated key."""
    return Script(f"rename id loan; {commands}; rename loan id", ANY)


def knnregress(options, after=FITTED, **exceptions):
    return Script(
        f"knnregress price std({{x}}) if !test {{w}}, {options}; {after}", ANY, **exceptions
    )


def discrim(method, after, **exceptions):
    fit = f"discrim {method} {{x}} if !test {{w}}, group(job) priors(proportional)"
    return Script(f"{fit}; {after}", "fweight", **exceptions)


def regression(commands, weights="fweight pweight"):
    return Script(commands, weights, in_units=COEFFICIENTS)


def description(commands, weights="fweight aweight", **exceptions):
    return Script(commands, weights, in_units=EVERYTHING, **exceptions)


SCRIPTS = {
    "knn": knn("k(7)", f"{CLASSES}; {LEFT_OUT}"),
    "knn of two groups": knn("k(9) priors(proportional)", f"{CLASSES}; {LEFT_OUT}", "status"),
    "knn with a cutoff": knn("k(9) cutoff(.3) vote(dudani)", group="status"),
    "knn with indicators": Script(
        "discrim knn std({x}) i.home {w}, group(status) k(5) lootable; predict p*", ANY
    ),
    "knn by dealt folds": knn("k(1/9) folds(5)", "estat metrics, cv"),
    "knn by clusters": knn("k(1/9) cluster(branch)", "estat metrics, cv"),
    "knn by time": knn("k(1/9) time(branch) folds(3)", "estat metrics, cv"),
    "auto by time": Script("knnregress price {x} {w}, auto time(branch); predict f, cv", ANY),
    "knn by forward selection": knn("k(5 9) forward folds(fold)", "predict p*"),
    "auto": keyless("discrim knn {x} home {w}, group(status) auto; predict p*"),
    "auto in regression": keyless("knnregress price {x} home {w}, auto; predict f"),
    "knn adjusted": knn("k(9) adjust folds(fold)", f"{CLASSES}; {FOLDED}"),
    "knn by learned scales": knn("k(9) relevance(learned) folds(fold)", "predict p*", "status"),
    "knnregress adjusted, by learned scales": knnregress(
        "k(9) adjust relevance(learned) vote(kernel) folds(fold)", "predict f; predict v, cv"
    ),
    "importance": knn("k(9)", "estat importance if test {w}; estat importance"),
    "condensing": knn("k(3)", "estat condense", of_rows="^1/"),  # a row has one role
    "knn by radius": knn("radius(1.5) measure(L1) vote(inverse) ties(nearest)"),
    "knn by ranks": knn("k(5) ranks impute(mean) measure(cosine)"),
    "knn by components": knn("k(5) pca(3)"),
    "knn by mahalanobis": knn("k(5) mahalanobis", f"{CLASSES}; {LEFT_OUT}", by_place="/S/"),
    "knn by folds": knn("k(1/15) folds(fold)", f"{CLASSES}; {FOLDED}"),
    "knn by validation": Script(
        "discrim knn std({x}) {w}, group(status) k(1/15) validation(test) select(auc)", ANY
    ),
    "knn by eta": knn("k(9) relevance(eta) folds(fold)", f"{CLASSES}; {FOLDED}"),
    "knn by mi": knn("k(9) relevance(mi) folds(fold)", FOLDED),
    "knn by ridge": knn("k(9) relevance(ridge) folds(fold)", FOLDED),
    "knn's sample": knn("k(5)", "estat summarize; estat grsummarize", in_units=MOMENTS),
    "knnregress": knnregress("k(7)"),
    "knnregress by median": knnregress("k(6) statistic(median) vote(inverse)"),
    "knnregress by folds": knnregress("k(1/12) folds(fold)", "predict v, cv; estat metrics, cv"),
    "intervals": knnregress("k(7)", INTERVALS),
    "intervals by radius": knnregress("radius(1) vote(inverse)", INTERVALS),
    "intervals by dealt folds": knnregress("k(1/9) folds(5)", INTERVALS),
    "sets": knn("k(3)", SETS),
    "sets by radius": knn("radius(1.5) priors(.2 .5 .3)", SETS),
    "sets by dealt folds": knn("k(1/9) folds(5) priors(proportional)", SETS),
    "compare": Script(
        "discrim knn std({x}) if !test {w}, group(bad) k(9); estimates store knn;"
        "logit bad {x} if !test {w}; estimates store logit; estimates compare if test {w}",
        "fweight pweight",
        in_units=COEFFICIENTS,
    ),
    "compare by folds": Script(
        "discrim knn std({x}) {w}, group(bad) k(5 9); estimates store knn;"
        "logit bad {x} {w}; estimates store logit; estimates compare, folds(fold) cutoff(.3);"
        "estimates compare, folds(3) cluster(branch) priors(equal)",
        "fweight pweight",
        in_units=COEFFICIENTS,
    ),
    "compare by dealt folds": Script(
        "knnregress price std({x}) {w}, k(7); estimates store knn;"
        "regress price {x} {w}; estimates store ols; estimates compare, folds(4)",
        ANY,
        in_units=COEFFICIENTS,
    ),
    "drift": Script(
        "discrim knn std({x} gappy) i.home if !test {w}, group(bad) k(5); estat drift if test",
        ANY,
    ),
    "knn with filled gaps": Script(
        "discrim knn std({x} gappy) {w}, group(status) k(5) impute(knn) folds(fold); predict p*",
        ANY,
    ),
    "knn with a place": Script(
        "discrim knn std({x} geo(lat lon)) {w}, group(status) k(5) lootable; predict p*", ANY
    ),
    "knn of text": Script(
        f"discrim knn text(remark) if !test {{w}}, group(status) k(5); {CLASSES}; {LEFT_OUT}", ANY
    ),
    "knn with text": Script(
        "discrim knn std({x}) text(remark) {w}, group(status) k(3 7) folds(3); predict p*", ANY
    ),
    "auto with text": keyless("knnregress price {x} text(remark) {w}, auto; predict f"),
    "uses of text": Script(
        "knnfind text(remark), k(2) id(id) gen(n); knnimpute {x} gappy text(remark), gen(f_);"
        "knnoutlier std({x}) text(remark), gen(s) id(id)",
        "",
        in_units="f_amount",
        by_position="/obs/",
    ),
    "knnfind": Script("knnfind std({x}) if bad, k(3) id(id) among(!bad) by(job) gen(n)", ""),
    "knnfind's ties": Script("knnfind seniority, k(3) id(id) keep(age) generate(n)", ""),
    "knnimpute": Script("knnimpute {x} gappy home_or_gap, generate(f_)", "", in_units="f_amount"),
    "knnoutlier": Script(
        "knnoutlier std({x}) i.job, gen(s) id(id); knnoutlier std({x}), lof gen(t) id(id)",
        "",
        by_position="/obs/",
    ),
    "lda": discrim("lda", f"{CLASSES}; {LEFT_OUT}; {DISTANCES}", in_units=MOMENTS),
    "lda's tests": discrim(
        "lda", "estat canontest; estat manova; estat anova; predict d*, dscore", in_units=MOMENTS
    ),
    "qda": discrim("qda", f"{CLASSES}; {LEFT_OUT}; {DISTANCES}", in_units=MOMENTS),
    "discrim logistic": discrim("logistic", CLASSES, in_units=COEFFICIENTS),
    "candisc": Script("candisc {x} {w}, group(job)", "fweight", in_units=MOMENTS),
    "regress": regression("regress price {x} i.job {w}; predict f; predict s, stdp", ANY),
    "regress, robust": regression("regress price {x} {w}, robust; predict r, residuals", ANY),
    "regress, hc3": regression("regress price {x} {w}, vce(hc3) noconstant", ANY),
    "regress, cluster": regression("regress price {x} {w}, vce(cluster branch)", ANY),
    "logit": regression(
        "logit bad {x} i.job {w}; predict p; predict s, stdp; estat metrics; estat calibration"
    ),
    "logit, cluster": regression("logit bad {x} {w}, vce(cluster branch) noconstant"),
    "logistic": regression("logistic bad {x} {w}, robust; predict p"),
    "mlogit": regression("mlogit job {x} {w}; predict p*"),
    "logit's scores": regression("logit bad {x} {w}; estat classification; lroc", "fweight"),
    "roctab": Script("roctab bad amount {w}; roctab bad age {w}, hanley detail", "fweight"),
    "roccomp": Script("roccomp bad amount age seniority {w}", "fweight"),
    "lsens": regression("logit bad {x} {w}; lsens, gensens(se) genspec(sp); estat ic", "fweight"),
    "interactions": regression("regress price {x} job##c.age arrears#job {w}; predict f", ANY),
    "logit, interactions": regression("logit bad {x} arrears##c.age {w}; predict p"),
    "mode": Script("egen m = mode(age), by(job) minmode; egen a = anycount(age), v(30/40)", ""),
    "codebook": description("codebook {x} gappy; misstable summarize gappy", ""),
    "pca": Script(
        "pca {x} {w}; predict s*; estat loadings", "fweight aweight", in_units="/(means|sds)/"
    ),
    "summarize": description("summarize {x} {w}, detail", by_place=r"^0/\w+$"),
    "tabstat": description("tabstat {x} {w}, by(job) statistics(mean sd p25 median skewness)"),
    "correlate": Script(
        "correlate {x} {w}; pwcorr {x} {w}, sig", "fweight aweight", by_place="/rho$"
    ),
    "covariance": description("correlate {x} {w}, covariance", by_place=r"/(cov_12|Var_\d)$"),
    "tabulate": Script("tabulate job status {w}; tabulate home {w}", "fweight aweight"),
    "tabulate, summarize": description("tabulate job {w}, summarize(amount)", of_rows="/obs/"),
    "percentiles": Script("_pctile age {w}, nquantiles(7); xtile q = amount {w}, n(5)", ANY),
    "centile": description("centile {x}, centile(10 50)", "", by_place=r"^0/\w+$"),
}

# Stata gives these in the unit of the weights.
IN_WEIGHTS = r"/(ll|ll_0|sum|sum_w)$|/freq/"


def numbers(value, path):
    """Flatten results into numbers by name, so that the order of a matrix's rows is no matter."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict()
    if isinstance(value, dict):
        for name, part in value.items():
            yield from numbers(part, f"{path}/{name}")
    elif isinstance(value, int | float):
        yield path, float(value)


def results(script, frame, weight="", predictors=PREDICTORS, threads=None):
    session = Session(frame, threads=threads)
    found = {}
    commands = script.commands.format(x=" ".join(predictors), w=weight)
    for place, command in enumerate(commands.split(";")):
        found.update(numbers(dict(session.run(command)), place))
        for stored in ("return list", "ereturn list"):
            found.update(numbers(dict(session.run(stored)), place))
    made = session.data.drop_duplicates("id").set_index("id").drop(columns=frame.columns[1:])
    for name, values in made.items():
        if values.dtype.kind != "f":
            values = values.astype("category").cat.codes
        found.update(numbers(values.to_dict(), f"made/{name}"))
    return found


def assert_same(first, second, *exceptions):
    # A count of iterations is no result, and missing values are counted by rows.
    passed_over = re.compile("|".join([r"/(ic|N_missing|N_passed_over)$", *exceptions]))
    names = [name for name in first | second if not passed_over.search(name)]
    assert len(names) > 3
    different = {
        name: (first.get(name), second.get(name))
        for name in names
        if name not in first
        or second.get(name) != pytest.approx(first[name], rel=1e-6, abs=1e-9, nan_ok=True)
    }
    assert not list(different.items())[:5]


def cases(*kinds):
    """Each script, under each of these kinds of weight that it takes."""
    return [
        pytest.param(script, kind, id=f"{name}, {kind or 'unweighted'}")
        for name, script in SCRIPTS.items()
        for kind in kinds
        if not kind or kind in script.weights
    ]


def weight_of(kind):
    return {"": "", "fweight": "[fweight=n]"}.get(kind, f"[{kind}=w]")


@pytest.mark.parametrize(("script", "kind"), cases("pweight", "aweight"))
def test_the_scale_of_survey_weights(script, kind):
    expected = results(script, credit(), weight_of(kind))
    for factor in (0.001, 100_000):
        scaled = credit().assign(w=credit().w * factor)
        assert_same(expected, results(script, scaled, weight_of(kind)), IN_WEIGHTS)


@pytest.mark.parametrize(("script", "kind"), cases("fweight"))
def test_frequency_weights_written_out_as_rows(script, kind):
    frame = credit()
    expanded = frame.loc[frame.index.repeat(frame.n)]
    assert_same(results(script, frame, weight_of(kind)), results(script, expanded), script.of_rows)


@pytest.mark.parametrize(("script", "kind"), cases("", "pweight"))
def test_the_order_of_the_rows(script, kind):
    shuffled = credit().sample(frac=1, random_state=2)
    weight = weight_of(kind)
    assert_same(
        results(script, credit(), weight), results(script, shuffled, weight), script.by_position
    )


@pytest.mark.parametrize(("script", "kind"), cases(""))
def test_the_order_of_the_variables(script, kind):
    frame = credit()
    reordered = frame[["id", *frame.columns[:0:-1]]]
    found = results(script, reordered, predictors=PREDICTORS[::-1])
    assert_same(results(script, frame), found, script.by_place)


@pytest.mark.parametrize(
    ("script", "kind"), [case for case in cases("") if case.values[0].in_units != EVERYTHING]
)
def test_the_unit_of_a_predictor(script, kind):
    expected = results(script, credit())
    for factor in (1e-6, 1e6):
        converted = credit().assign(amount=credit().amount * factor)
        assert_same(expected, results(script, converted), script.in_units)


@pytest.mark.parametrize("name", [name for name in SCRIPTS if re.search("auto|adjust|learn", name)])
def test_the_number_of_threads(name):
    alone, together = (results(SCRIPTS[name], credit(), threads=count) for count in (1, 4))
    np.testing.assert_equal(alone, together)
