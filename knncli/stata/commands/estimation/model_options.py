"""The options of the estimation commands, read into a Spec."""

import numpy as np

from knncli import limits
from knncli.engine.decide import Decision
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.model.fit import Fit
from knncli.model.spec import Spec, parse_measure
from knncli.stata.language import words
from knncli.stata.language.matrix_expressions import matrix_value
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

DECIDING = "PRIors(priors) TIEs(Missing|Random|First|Nearest)"
SEARCHING = (
    "K(numlist) RADius(#) MEAsure(measure) S2D(STandard|ONEminus) MAHalanobis "
    "VOTE(Uniform|Inverse|Dudani) "
    "FOLDs(#|varname) RSEED(#) VALidation(varname) IMPute(mean) PCA(#)"
)
PRIOR_SLACK = 0.01


def _positive(span: Span) -> float:
    if (value := words.number(span, 0)) == 0:
        raise KnnError("expected a number above 0 here", ReturnCode.SYNTAX, span)
    return value


def read_k(span: Span) -> list[int]:
    values = words.numlist(span)
    if any(value < 1 or value % 1 or value > limits.TOTAL_WEIGHT for value in values):
        raise KnnError("k() takes whole numbers of at least 1", ReturnCode.SYNTAX, span)
    limits.check(
        len(set(values)), limits.K_VALUES, "values of k", "use a step, as in k(1(10)5000)", span
    )
    return sorted({int(value) for value in values})


def read_spec(method: str, call: Call) -> tuple[Spec, list[int]]:
    """All that can be checked without the data, and the values of k to try."""
    options = call.options
    spec = Spec(method, call.line, weight=call.weight.text if call.weight else "")
    if not spec.is_knn:
        return spec, [1]
    if options.one_of("k", "radius") is None:
        raise KnnError("option k() is required, as in k(5), or k(1/25) to choose among several")
    options.one_of("folds", "validation")
    ks = read_k(options["k"]) if "k" in options else [1]
    name, measure = parse_measure(options.get("measure", Span.of("L2")))
    if "impute" in options:
        words.keyword(options["impute"], ["mean"], "impute()")
    spec = spec._replace(
        k=ks[-1],
        radius=words.number(options["radius"], 0) if "radius" in options else None,
        vote=options.text("vote", "uniform"),
        measure=name,
        s2d=options.text("s2d"),
        statistic=options.text("statistic", "mean"),
        impute="impute" in options,
        pca=_positive(options["pca"]) if "pca" in options else None,
        mahalanobis="mahalanobis" in options,
    )
    if spec.pca and spec.pca > 1 and spec.pca % 1:
        raise KnnError(
            "pca() takes a whole number of components, or a share below 1",
            ReturnCode.SYNTAX,
            options["pca"],
        )
    if spec.radius is not None and spec.vote == "dudani":
        raise KnnError(
            "vote(dudani) needs the kth distance, so it cannot go with radius()",
            ReturnCode.OPTIONS_CONFLICT,
            options["vote"],
        )
    if spec.s2d == "standard" and name == "cosine":
        raise KnnError(
            "cosine means s2d(oneminus); for s2d(standard), use measure(angular)",
            ReturnCode.OPTIONS_CONFLICT,
            options["s2d"],
        )
    if "rseed" in options and not words.SIGNED_NUMBER.fullmatch(options.text("folds")):
        raise KnnError(
            "rseed() seeds folds(#); for ties(random), use set seed",
            ReturnCode.SYNTAX,
            options.written["rseed"],
        )
    for option in ("mahalanobis", "pca"):
        if option in options and (measure.binary or measure.categorical):
            raise KnnError(
                f"{option} makes continuous values, so it cannot go with measure({name})",
                ReturnCode.OPTIONS_CONFLICT,
                options.written[option],
            )
    return spec, ks


def with_decision(workspace: Workspace, spec: Spec, options: Options, groups: int) -> Spec:
    """The spec with any priors() and ties() that were given."""
    if options.text("ties") == "nearest" and not spec.is_knn:
        raise KnnError("ties(nearest) is for discrim knn only", ReturnCode.SYNTAX, options["ties"])
    priors = _priors(workspace, options["priors"], groups) if "priors" in options else spec.priors
    return spec._replace(priors=priors, ties=options.text("ties", spec.ties))


def decision_for(workspace: Workspace, fit: Fit, options: Options) -> Decision | None:
    if fit.groups is None:
        for name in {"priors", "ties"} & options.keys():
            raise KnnError(
                f"option {name}() not allowed after knnregress",
                ReturnCode.SYNTAX,
                options.written[name],
            )
        return None
    return with_decision(workspace, fit.spec, options, fit.sample.groups).decision(fit.sample)


def _priors(workspace: Workspace, span: Span, groups: int) -> str | list[float]:
    for name in ("EQual", "PROPortional"):
        if words.abbreviates(span.text.lower(), name):
            return name.lower()
    if words.NAME.fullmatch(span.text) and span.text not in workspace.matrices:
        advice = suggestion(
            span.text,
            ["equal", "proportional", *workspace.matrices],
            "; use equal, proportional or a matrix",
        )
        raise KnnError(f"unknown priors {span.text}{advice}", ReturnCode.SYNTAX, span)
    listed = words.words(span)
    if all(words.SIGNED_NUMBER.fullmatch(word.text) for word in listed):
        values = np.array([[words.number(word) for word in listed]])
    else:
        values = matrix_value(workspace, span).values
    if min(values.shape) != 1 or values.size != groups:
        raise KnnError(
            f"priors() needs one value for each of the {groups} groups, not {values.size}",
            ReturnCode.SYNTAX,
            span,
        )
    if not (values >= 0).all():
        raise KnnError("priors may not be negative or missing", ReturnCode.SYNTAX, span)
    if abs(values.sum() - 1) > PRIOR_SLACK + 1e-12:
        raise KnnError(f"priors must sum to 1, not {values.sum():g}", ReturnCode.SYNTAX, span)
    return values.ravel().tolist()
