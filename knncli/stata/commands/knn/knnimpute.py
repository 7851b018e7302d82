"""knnimpute: fill gaps from the nearest rows that have a value."""

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.data.text.amounts import read_amounts
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.geometry import Geometry, Notify, Term
from knncli.model.inputs.categories import is_blank
from knncli.model.neighbor_index import NeighborIndex
from knncli.model.selection.auto_columns import KEPT_KINDS
from knncli.model.uses.filling import USUAL_KS, fill, with_fill
from knncli.neighbors.imputation import FillRule
from knncli.report.knn.selection import PreparationReport
from knncli.report.knn.uses import FillingTable
from knncli.report.result import Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.knn.index_options import (
    QUALIFIERS,
    Source,
    chosen_rows,
    read_by,
    read_source,
    underlining_options,
    without_unusable,
)
from knncli.stata.commands.knn.selection_options import read_k, read_measure, read_transforms
from knncli.stata.language import varlist
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.terms import Terms, parse_terms
from knncli.stata.runtime.workspace import Workspace

MEASURES = {"l2": "nan_euclidean", "l1": "nan_manhattan"}


@command(
    "knnimpute",
    "varlist",
    QUALIFIERS,
    "K(numlist) GENerate(prefix) REPLACE BY(varlist) STATistic(MEAn|MEDian) VOTE(Uniform|Inverse) "
    "MEAsure(measure) NOSTandardize RANKs AUTO",
    stores=Stores.R,
)
def knnimpute(workspace: Workspace, call: Call) -> Result:
    options = call.options
    if options.one_of("generate", "replace") is None:
        raise KnnError("option generate() or replace is required, as in generate(f_)")
    ks = read_k(options["k"]) if "k" in options else USUAL_KS
    limits.check(ks[-1], limits.WIDE_NEIGHBORS, "donors for a gap", span=options.get("k"))
    data = workspace.data
    workers = workspace.workers
    notify = workspace.console.hint
    rows = chosen_rows(workspace, call)
    source = read_source(workspace, call, rows)
    by = read_by(workspace, call)
    with underlining_options(call):
        geometry, dropped = _geometry(workspace, call, source, by)
        copies = _names_of_copies(data, options, geometry)
        matched = source.matching(workspace, geometry.names, by)
        with source.blamed():
            donors = NeighborIndex.learn(geometry, matched, source.rows, workers, notify, by)
    rule = FillRule(
        ks,
        categorical=np.array([term.indicators for term in geometry.column_terms]),
        vote=options.text("vote", "uniform"),
        median=options.text("statistic") == "median",
    )
    queries = donors.reader.placed(data, rows, workers, notify)
    filling = fill(donors, data, rows, queries, rule, workers)
    complete = data
    for column in filling.columns:
        complete = with_fill(complete, column, workspace.default_type)
    if "generate" in options:
        made = {
            copy: complete.variables[name]._replace(header="", indicates="")
            for name, copy in copies.items()
        }
        complete = data.with_value_labels(complete.value_labels).with_variables(made)
    workspace.data = complete
    table = FillingTable(filling, _gaps_of_dropped(data, rows, dropped), was_chosen=len(ks) > 1)
    is_limited = not source.is_file and len(rows) < len(data)
    _explain_what_is_left(table, call, notify, donors_are_limited=is_limited)
    return Several(PreparationReport(dropped), table)


def _geometry(
    workspace: Workspace, call: Call, source: Source, by: list[str]
) -> tuple[Geometry, dict[str, list[str]]]:
    """Also gives the variables that `auto` dropped, by their kind."""
    options = call.options
    measure = read_measure(options["measure"]) if "measure" in options else "l2"
    if measure not in MEASURES:
        raise KnnError("rows with gaps are compared by L2 or L1 only", span=options["measure"])
    parsed = parse_terms(workspace.data, call.main, takes_text=True, reserved=by)
    terms = parsed.terms
    dropped = {}
    if "auto" in options:
        kept, done = without_unusable(workspace, source, Geometry(terms), parsed)
        terms = tuple(term for term in terms if set(term.variables) <= set(kept.names))
        dropped = {kind: names for kind, names in done.items() if kind not in KEPT_KINDS}
    if len(terms) < 2:
        raise KnnError(
            "name at least two variables, so that the others can say which rows are near",
            ReturnCode.TOO_FEW_VARIABLES,
            call.main,
        )
    standardize = "nostandardize" not in options
    terms = tuple(
        _in_its_form(workspace.data, term, parsed, standardize=standardize) for term in terms
    )
    return Geometry(terms, MEASURES[measure], transforms=read_transforms(options)), dropped


def _in_its_form(data: Dataset, term: Term, parsed: Terms, *, standardize: bool) -> Term:
    """Text and labelled codes are categories, as no mean could be written among them."""
    if not term.arguments and not term.indicators:
        variable = data.variables[term.name]
        is_settled = term.name in parsed.settled
        if variable.is_text and (is_settled or _holds_amounts(data, term.name)):
            raise KnnError(
                f"{term.name} is text, so no mean can be written in it; make numbers of it with "
                f"destring, or for categories write i.{term.name}",
                ReturnCode.TYPE_MISMATCH,
            )
        if variable.is_text or (_is_all_labeled(data, term.name) and not is_settled):
            term = term._replace(indicators=True)
    # Two levels are then as far apart as two standardised values are on average.
    return term._replace(standardized=term.standardized or (standardize and not term.indicators))


def _holds_amounts(data: Dataset, name: str) -> bool:
    reading = read_amounts(data.variables[name].values)
    return reading.stray is None and not np.isnan(reading.numbers).all()


def _is_all_labeled(data: Dataset, name: str) -> bool:
    labels = data.labels_of(name)
    values = data.variables[name].values
    return bool(labels) and bool(np.isin(values[~np.isnan(values)], list(labels)).all())


def _names_of_copies(data: Dataset, options: Options, geometry: Geometry) -> dict[str, str]:
    if "generate" not in options:
        return {}
    prefix = options.text("generate")
    return {
        term.name: varlist.new_name(data, prefix + term.name, options["generate"])
        for term in geometry.terms
        if not term.arguments
    }


def _gaps_of_dropped(data: Dataset, rows: Array, dropped: dict[str, list[str]]) -> dict[str, int]:
    counts = {
        name: int(is_blank(data.variables[name], rows).sum())
        for names in dropped.values()
        for name in names
    }
    return {name: count for name, count in counts.items() if count}


def _too_few_donors(k: int, call: Call, *, are_limited: bool) -> str:
    donors = "no donor" if k == 1 else f"fewer than {k} donors"
    cause = f"with {donors} to compare the row with"
    if "by" in call.options:
        cause += " in its by() group"
    if are_limited:
        cause += "; if and in limit the donors too, so leave them out, or name donors with using"
    return cause


def _explain_what_is_left(
    table: FillingTable, call: Call, notify: Notify, *, donors_are_limited: bool
) -> None:
    filling = table.filling
    unfilled = sum(len(column.gaps) - column.filled_count for column in filling.columns)
    short = unfilled - filling.without_stratum - filling.without_values
    causes = {
        _too_few_donors(filling.k, call, are_limited=donors_are_limited): short,
        "in rows with a missing by() value": filling.without_stratum,
        "in rows where all these variables are missing": filling.without_values,
    }
    for name, count in table.gaps_of_dropped.items():
        causes[f"in {name}, which auto dropped; to fill it, leave auto out"] = count
    for cause, count in causes.items():
        if count:
            notify(f"{counted(count, 'gap')} left open, {cause}")
    if filling.kept_missing:
        notify(
            f"{counted(filling.kept_missing, 'cell')} with .a to .z left alone; to fill those too, "
            "first replace them with ."
        )
