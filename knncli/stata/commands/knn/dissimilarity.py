"""matrix dissimilarity: the distances between all rows, or between all variables."""

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.dataset import Dataset
from knncli.data.matrix import Matrix
from knncli.data.subsets import incomplete_rows
from knncli.errors import KnnError, ReturnCode
from knncli.neighbors import all_pairs
from knncli.neighbors.measure_names import measure_named
from knncli.stata.commands import command
from knncli.stata.commands.knn.selection_options import read_measure
from knncli.stata.commands.programming.matrices import row_names
from knncli.stata.commands.programming.programs import valid_name
from knncli.stata.language import stata_names, varlist, words
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

GOWER = "gower"


@command(
    "MATrix DISsimilarity",
    "name = [varlist]",
    "if in",
    "OBServations VARiables NAMEs(varname) DISSIM(ONEminus|STandard) *",
)
def dissimilarity(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    options = call.options
    target, listed = words.partition(call.main, "=")
    if listed is None:
        raise call.misused()
    name = valid_name(target)
    measure = _measure(options)
    names = varlist.numeric_varlist(data, listed)
    scope = selected(workspace, call)
    if measure != GOWER:
        scope = scope.where(~incomplete_rows(data, names)[scope.rows])
    if not scope.size or not names:
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    by_variables = options.one_of("observations", "variables") == "variables"
    size = len(names) if by_variables else scope.size
    limits.check(size, limits.MATRIX_COLUMNS, "rows in a matrix", "knnfind lists the nearest rows")
    columns = np.array([data.variables[each].values[scope.rows] for each in names])
    if by_variables:
        options.one_of("variables", "names")
        if measure == GOWER:
            raise stata_names.lacking("Gower between variables", options.written["variables"])
        values = _between(columns, measure, options)
        labels = names
    else:
        values = _between(np.ascontiguousarray(columns.T), measure, options)
        labels = _row_labels(data, scope.positions, options)
    workspace.matrices[name] = Matrix(missing.cleaned(values), labels, list(labels))


def _measure(options: Options) -> str:
    if not options.others:
        return "l2"
    found = [GOWER if word.text.lower() == GOWER else read_measure(word) for word in options.others]
    if len(found) > 1:
        raise KnnError("name only one measure", span=options.others[1])
    return found[0]


def _row_labels(data: Dataset, rows: Array, options: Options) -> list[str]:
    if "names" in options:
        return row_names(data, options["names"], rows)
    return [f"obs{row + 1}" for row in rows.tolist()]


def _between(rows: Array, name: str, options: Options) -> Array:
    if name == GOWER:
        return all_pairs.gower(rows)
    measure = measure_named(name)
    if not measure.similarity or name == "cosine":  # which is 1 less the cosine already
        return all_pairs.dissimilarities(rows, measure)
    similar = all_pairs.similarities(rows, measure)
    if "dissim" not in options:
        return similar
    if options.text("dissim") == "oneminus":
        return 1 - similar
    return all_pairs.standard_dissimilarities(similar)
