"""knnoutlier: how unusual each row is, among the others or beside a file of normal rows."""

import numpy as np

from knncli import limits
from knncli.data.dataset import Variable
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.uses.finding import in_order_of, require_key
from knncli.model.uses.outliers import Scorer, reasons
from knncli.report.knn.selection import PreparationReport
from knncli.report.knn.uses import OutlierTable
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.index_options import (
    QUALIFIERS,
    SPACE,
    chosen_rows,
    indexed,
    read_source,
)
from knncli.stata.language import varlist
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

USUAL_K = 20
USUAL_LISTED = 10
MOST_LISTED = 1_000


@command(
    "knnoutlier",
    "varlist",
    QUALIFIERS,
    f"K(#) GENerate(newvar) LOF PValue(newvar) ID(varname) TOP(#) {SPACE}",
    stores=Stores.R,
)
def knnoutlier(workspace: Workspace, call: Call) -> Result:
    options = call.options
    data = workspace.data
    workers = workspace.workers
    k = options.integer("k", USUAL_K, 1, limits.WIDE_NEIGHBORS)
    listed = options.integer("top", USUAL_LISTED, 0, MOST_LISTED)
    id_name = varlist.variable_name(data, options["id"]) if "id" in options else ""
    names = _new_names(workspace, call)
    rows = chosen_rows(workspace, call)
    if id_name:
        in_order = in_order_of(data, id_name, rows)
        require_key(data, id_name, in_order, "name another id(), or leave id() out")
    source = read_source(workspace, call, rows)
    # A mean can be odd beside a row's other values, and the gap would then make it an outlier.
    found = indexed(workspace, call, source, [], [id_name], filling="knn")
    normal = found.neighbors.without_horizon()
    scorer = Scorer(normal, k, "lof" in options, workers)
    if call.using:
        queries = normal.reader.placed(data, rows, workers, workspace.console.hint)
        figures = {"Score": scorer.of_new_rows(queries.x)}
    else:
        queries = normal.members
        figures = {"Score": scorer.of_own_rows()}
    if "pvalue" in options:
        figures["P-value"] = scorer.p_values(queries.x, figures["Score"])

    meaning = "local outlier factor" if scorer.lof else "mean distance to the neighbors"
    labels = {"Score": f"{meaning}, k = {k}", "P-value": f"p-value of the {meaning}"}
    for head, name in names.items():
        values = np.full(len(data), np.nan)
        values[queries.positions] = figures[head]
        variable = Variable.of(values, workspace.default_type)._replace(label=labels[head])
        workspace.data = workspace.data.with_variables({name: variable})
    highest = np.argsort(-figures["Score"], kind="stable")[:listed]
    table = OutlierTable(
        f"The most unusual observations, by {labels['Score']}",
        data,
        id_name,
        queries.positions[highest],
        {head: values[highest] for head, values in figures.items()},
        reasons(normal, queries.take(highest), k, workers),
    )
    summary = _summary(len(rows), len(queries.x), len(normal.members.x), k)
    return Several(PreparationReport(found.prepared), table, summary)


def _new_names(workspace: Workspace, call: Call) -> dict[str, str]:
    """By the head of the figure that each variable will hold."""
    options = call.options
    if "pvalue" in options and not call.using:
        raise KnnError(
            "pvalue() needs rows that are known to be normal; name their file with using",
            span=options.written["pvalue"],
        )
    names = {}
    if "generate" in options:
        names["Score"] = varlist.new_name(
            workspace.data, options.text("generate"), options["generate"]
        )
    if "pvalue" in options:
        names["P-value"] = varlist.new_name(
            workspace.data, options.text("pvalue"), options["pvalue"]
        )
    if len(set(names.values())) < len(names):
        raise KnnError(
            "a new variable is named twice", ReturnCode.ALREADY_DEFINED, options["pvalue"]
        )
    return names


def _summary(chosen: int, scored: int, normal: int, k: int) -> Result:
    lines = [f"({counted(scored, 'observation')} scored against {normal:,})"]
    if scored < chosen:
        lines.append(f"({counted(chosen - scored, 'observation')} not scored, for missing values)")
    return Note(*lines, N=scored, N_normal=normal, N_missing=chosen - scored, k=k)
