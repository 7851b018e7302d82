"""candisc, and the estat commands of lda and qda."""

from collections.abc import Iterator
from typing import NamedTuple

from knncli.data.formats import Format, parse_format
from knncli.data.matrix import Matrix
from knncli.errors import KnnError
from knncli.learning.transform import Imputing
from knncli.linear import canonical
from knncli.model.linear.discriminant import Discriminant, LinearDiscriminant
from knncli.report.linear import discriminant as tables
from knncli.report.linear.discriminant import MatrixTable
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.decision_options import policy_for
from knncli.stata.commands.knn.discrim import QUALIFIERS, REPLAY_OPTIONS, SHARED, report
from knncli.stata.commands.knn.model_options import estimate
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.inference import f_tail
from knncli.stats.scatter import Spread

OMITTING = {"nostats", "nocoef", "nostruct", "nomeans"}
LOADINGS = {"unstandardized": "L_unstd", "standardized": "L_std", "totalstandardized": "L_totalstd"}
STANDARDIZED_MEANS = {
    "totalstd": ("stdmeans", "total", "Total-sample standardized group means"),
    "withinstd": ("wstdmeans", "within", "Pooled within-group standardized group means"),
}
SPREADS = "Within Between Total Groups ALL NOHAlf FORmat(%fmt)"
# For each kind of spread, the title of its table and the end of its name in r().
KINDS = {
    "within": ("Pooled within-group {} matrix", ""),
    "between": ("Between-groups {} matrix", "_between"),
    "total": ("Total-sample {} matrix", "_total"),
    "groups": ("Group {} matrices", "_{}"),
}


@command(
    "candisc",
    "varlist",
    QUALIFIERS,
    f"{SHARED} LOOtable NOSTats NOCOef NOSTRuct NOMeans {Imputing.option}",
    stores=Stores.E,
)
def candisc(workspace: Workspace, call: Call) -> Result:
    options = call.options
    if call.main:
        estimate(workspace, call, "lda", options["group"], call.main)
    elif call.restricted or call.weight or not options.keys() <= REPLAY_OPTIONS | OMITTING:
        raise call.misused()
    model = workspace.current_model()
    fitted = LinearDiscriminant(model, "candisc with no variables")
    parts: list[Result] = []
    if "nostats" not in options:
        parts.append(tables.CanonicalTests(fitted))
    if "nocoef" not in options:
        parts.append(tables.loading_table(fitted, "L_std"))
    if "nostruct" not in options:
        parts.append(tables.structure_table(fitted))
    if "nomeans" not in options:
        parts.append(tables.canonical_means_table(fitted))
    parts.append(report(workspace, model, options, titled=False))
    return Several(*parts)


def linear_fit(workspace: Workspace, call: Call) -> LinearDiscriminant:
    return LinearDiscriminant(workspace.current_model(), call.syntax.name.lower())


def display_format(options: Options, usual: str = "%9.0g") -> Format:
    return parse_format(options.text("format", usual), "number", options.get("format"))


@command("estat ANova", stores=Stores.R)
def anova(workspace: Workspace, call: Call) -> Result:
    return tables.Anovas(linear_fit(workspace, call))


@command("estat MANova", stores=Stores.R)
def manova(workspace: Workspace, call: Call) -> Result:
    return tables.Manova(linear_fit(workspace, call))


@command("estat CANontest", stores=Stores.R)
def canontest(workspace: Workspace, call: Call) -> Result:
    return tables.CanonicalTests(linear_fit(workspace, call))


@command("estat STRucture", options="FORmat(%fmt)", stores=Stores.R)
def structure(workspace: Workspace, call: Call) -> Result:
    return tables.structure_table(linear_fit(workspace, call), display_format(call.options))


@command(
    "estat LOAdings",
    options="STandardized TOTalstandardized UNSTandardized ALL FORmat(%fmt)",
    stores=Stores.R,
)
def loadings(workspace: Workspace, call: Call) -> Result:
    fitted = linear_fit(workspace, call)
    options = call.options
    form = display_format(options)
    names = [LOADINGS[option] for option in LOADINGS if option in options or "all" in options]
    return Several(*(tables.loading_table(fitted, name, form) for name in names or ["L_std"]))


@command(
    "estat CLASSFunctions",
    options="ADJUSTEQual PRIors(priors) NOPRIors FORmat(%fmt)",
    stores=Stores.R,
)
def classfunctions(workspace: Workspace, call: Call) -> Result:
    fitted = linear_fit(workspace, call)
    options = call.options
    policy = policy_for(workspace, fitted.model.fit, options)
    priors = Matrix.row(fitted.priors(policy), "Priors", fitted.labels)
    table = tables.MatrixTable(
        "C",
        "Classification functions",
        fitted.classification_functions(policy, even_if_equal="adjustequal" in options),
        display_format(options),
        caption=fitted.group_variable,
        footer=None if "nopriors" in options else priors,
    )
    return Several(table, Note(priors=priors))


@command("estat GRMeans", options="Raw Totalstd Withinstd Canonical ALL", stores=Stores.R)
def grmeans(workspace: Workspace, call: Call) -> Result:
    fitted = linear_fit(workspace, call)
    options = call.options
    everything = "all" in options
    means = []
    if "raw" in options or everything or not options:
        means.append(("means", "Group means", fitted.scatter.means))
    for option, (name, kind, title) in STANDARDIZED_MEANS.items():
        if option in options or everything:
            means.append((name, title, fitted.scatter.standardized_means(kind)))
    parts: list[Result] = [
        tables.MatrixTable(
            name, title, fitted.by_group(values), caption=fitted.group_variable, transposed=True
        )
        for name, title, values in means
    ]
    if "canonical" in options or everything:
        parts.append(tables.canonical_means_table(fitted))
    return Several(*parts)


class Asked(NamedTuple):
    """A spread to show. Its `title` has a place for the word covariance or correlation."""

    spread: Spread
    title: str
    subtitle: str
    suffix: str


def _fitted(workspace: Workspace, call: Call) -> Discriminant:
    return Discriminant(workspace.current_model(), call.syntax.name.lower())


def _asked(fitted: Discriminant, options: Options) -> Iterator[Asked]:
    kinds = [kind for kind in KINDS if kind in options or "all" in options]
    usual = "within" if fitted.model.fit.spec.method == "lda" else "groups"
    for kind in kinds or [usual]:
        title, suffix = KINDS[kind]
        for number, (label, spread) in enumerate(fitted.spreads(kind).items(), start=1):
            subtitle = f"{fitted.group_variable}: {label}" if label else ""
            yield Asked(spread, title if number == 1 else "", subtitle, suffix.format(number))


def _triangle(name: str, title: str, matrix: Matrix, form: Format, options: Options) -> MatrixTable:
    return MatrixTable(name, title, matrix, form, half="nohalf" not in options, of_variables=True)


@command("estat COVariance", options=SPREADS, stores=Stores.R)
def covariance(workspace: Workspace, call: Call) -> Result:
    fitted = _fitted(workspace, call)
    options = call.options
    form = display_format(options)
    parts: list[Result] = []
    for spread, title, subtitle, suffix in _asked(fitted, options):
        matrix = fitted.square(spread.covariance)
        table = _triangle(f"S{suffix}", title.format("covariance"), matrix, form, options)
        table.subtitle = subtitle
        parts.append(table)
    return Several(*parts)


@command("estat CORrelations", options=f"{SPREADS} P", stores=Stores.R)
def correlations(workspace: Workspace, call: Call) -> Result:
    fitted = _fitted(workspace, call)
    options = call.options
    form = display_format(options, "%8.5f")
    parts: list[Result] = []
    for spread, title, subtitle, suffix in _asked(fitted, options):
        matrix = fitted.square(spread.correlation)
        table = _triangle(f"Rho{suffix}", title.format("correlation"), matrix, form, options)
        table.subtitle = subtitle
        parts.append(table)
        if "p" in options:
            table = _triangle(f"P{suffix}", "", fitted.square(spread.p_values()), form, options)
            table.subtitle = "Two-sided p-values"
            parts.append(table)
    return Several(*parts)


@command(
    "estat GRDistances",
    options="MAHalanobis[(f p)] GENeralized ALL PRIors(priors) FORmat(%fmt)",
    stores=Stores.R,
)
def grdistances(workspace: Workspace, call: Call) -> Result:
    fitted = _fitted(workspace, call)
    options = call.options
    fit = fitted.model.fit
    form = display_format(options)
    is_linear = fit.spec.method == "lda"
    generalized = "generalized" in options or "all" in options
    if "priors" in options and not generalized:
        raise KnnError(
            "priors() changes only generalized distances; add the option generalized",
            span=options.written["priors"],
        )
    parts: list[Result] = []
    if "mahalanobis" in options or "all" in options or not generalized:
        title = "Mahalanobis squared distances between groups"
        parts.append(MatrixTable("sqdist", title, fitted.mean_distances(), form, half=is_linear))
    tests = _tests_named(options)
    if "all" in options and is_linear:
        tests = {"f", "p"}
    if tests:
        linear = LinearDiscriminant(fitted.model, "a test of distances")
        parts += _distance_tests(linear, tests, form)
    if generalized:
        distances = fitted.generalized_distances(policy_for(workspace, fit, options))
        title = "Generalized squared distances between groups"
        parts.append(MatrixTable("gsqdist", title, distances, form))
    for part in parts:
        if isinstance(part, MatrixTable):
            part.corner = fitted.group_variable
            part.caption = fitted.group_variable
            part.of_distances = True
    return Several(*parts)


def _tests_named(options: Options) -> set[str]:
    if "mahalanobis" not in options:
        return set()
    named = words.words(options["mahalanobis"])
    for word in named:
        if word.text.lower() not in ("f", "p"):
            raise KnnError("mahalanobis() takes f, p or both", span=word)
    return {word.text.lower() for word in named}


def _distance_tests(fitted: LinearDiscriminant, tests: set[str], form: Format) -> Iterator[Result]:
    distances = fitted.mean_distances()
    f, df1, df2 = canonical.distance_tests(fitted.scatter, distances.values)
    yield Note(df1=df1, df2=df2)
    if "f" in tests:
        title = f"F statistics of the distances, with {df1} and {df2:.0f} degrees of freedom"
        yield MatrixTable("F_sqdist", title, distances._replace(values=f), form, half=True)
    if "p" in tests:
        p_values = distances._replace(values=f_tail(f, df1, df2))
        yield MatrixTable("P_sqdist", "p-values of the distances", p_values, form, half=True)
