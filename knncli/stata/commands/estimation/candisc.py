"""candisc: linear discriminant analysis, shown by its canonical functions."""

from knncli.engine.transform import Imputing
from knncli.model.discriminant import LinearDiscriminant
from knncli.report import discriminant_tables as tables
from knncli.report.result import Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.estimation.discrim import QUALIFIERS, REPLAY_OPTIONS, SHARED, report
from knncli.stata.commands.estimation.model_options import estimate
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

OMITTING = {"nostats", "nocoef", "nostruct", "nomeans"}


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
        workspace.model = estimate(workspace, call, "lda", options["group"], call.main)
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
    return Several([("", part) for part in parts])
