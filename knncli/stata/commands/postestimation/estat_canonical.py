"""The estat commands that only lda has: its functions, and tests of the groups' means."""

from knncli.data.formats import Format, parse_format
from knncli.data.matrix import Matrix
from knncli.model.discriminant import LinearDiscriminant
from knncli.report import discriminant_tables as tables
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.estimation.policy_options import policy_for
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

LOADINGS = {"unstandardized": "L_unstd", "standardized": "L_std", "totalstandardized": "L_totalstd"}
STANDARDIZED_MEANS = {
    "totalstd": ("stdmeans", "total", "Total-sample standardized group means"),
    "withinstd": ("wstdmeans", "within", "Pooled within-group standardized group means"),
}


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
    return Several([("", tables.loading_table(fitted, name, form)) for name in names or ["L_std"]])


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
    return Several([("", table), ("", Note(priors=priors))])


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
    return Several([("", part) for part in parts])
