"""Filling a dataset's gaps from donors, and measuring how well that works on known cells."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.data import missing
from knncli.data.dataset import Dataset, Variable
from knncli.errors import KnnError, ReturnCode
from knncli.learning.folds import order_by_value
from knncli.learning.sample import Sample
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.schema import ModelColumn
from knncli.model.neighbor_index import NeighborIndex, PlacedRows
from knncli.neighbors.imputation import FillRule, Gaps, filled

USUAL_KS = (1, 2, 3, 5, 7, 10, 15, 20, 30)
# About so many known cells are hidden in all, but in no column fewer than it has or than this.
HIDDEN_CELLS = 4_000
FEWEST_HIDDEN = 200
SCORE_TIE = 1e-9


class ColumnFill(NamedTuple):
    """A variable's `gaps`, by position, and their `values` as the index has them, or NaN.

    `error` is that of its hidden cells, and `plain_error` that of its mean or commonest level: the
    root mean square for a number, and the share that are wrong for a category.
    """

    column: ModelColumn
    gaps: Array
    values: Array
    error: float
    plain_error: float

    @property
    def filled_count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))


class Filling(NamedTuple):
    """`kept_missing` counts the cells that hold .a to .z, which are no gaps.

    Of the gaps that stay open, some are in rows `without_stratum`, which lack a by() value, and
    some in rows `without_values` to go by. The others had too few donors.
    """

    k: int
    columns: list[ColumnFill]
    kept_missing: int
    without_stratum: int
    without_values: int


def fill(
    donors: NeighborIndex,
    data: Dataset,
    rows: Array,
    queries: PlacedRows,
    rule: FillRule,
    workers: Workers,
) -> Filling:
    """Fill the gaps of these rows, of which `queries` have something to go by, with the best k."""
    reader = donors.reader
    x = reader.matrix(data, rows, workers)
    is_gap = np.isnan(x) & ~reader.geometry.metric().recipe.function_inputs()
    is_coded = is_gap & _has_codes(data, reader.geometry.names, rows)
    is_gap &= ~is_coded
    counts = is_gap.sum(axis=0)
    columns = np.flatnonzero(counts)
    errors, plain_errors = _errors_on_hidden_cells(donors, columns, rule, workers)
    best = _best_k(errors, plain_errors, counts[columns])
    rule = rule._replace(ks=[rule.ks[best]])

    placed = rows.searchsorted(queries.positions)
    is_unplaced = np.ones(len(rows), dtype=bool)
    is_unplaced[placed] = False
    is_empty = np.isnan(x).all(axis=1)
    without_stratum = int(is_gap[is_unplaced & ~is_empty].sum())
    without_values = int(is_gap[is_empty].sum())
    lines, places = np.nonzero(is_gap[placed])
    x[placed[lines], places] = _values(donors, queries, lines, places, rule, workers)[0]
    fills = []
    for place, column in enumerate(columns):
        gaps = is_gap[:, column]
        # If no gap was filled, hidden cells got the mean too, which is no error of neighbours.
        error = np.nan if np.isnan(x[gaps, column]).all() else errors[best, place]
        scores = (error, plain_errors[place])
        fills.append(ColumnFill(reader.columns[column], rows[gaps], x[gaps, column], *scores))
    return Filling(rule.ks[0], fills, int(is_coded.sum()), without_stratum, without_values)


def _has_codes(data: Dataset, names: list[str], rows: Array) -> Array:
    """As in Stata's mi, .a to .z say why there is no value, so none is made up for them."""
    has_codes = np.zeros((len(rows), len(names)), dtype=bool)
    for place, name in enumerate(names):
        variable = data.variables[name]
        if not variable.is_text:
            has_codes[:, place] = missing.sortable(variable.values[rows]) > missing.FIRST
    return has_codes


def _values(
    donors: NeighborIndex,
    queries: PlacedRows,
    lines: Array,
    columns: Array,
    rule: FillRule,
    workers: Workers,
) -> Array:
    """The values for these cells of the queries, as ks by cells. The lines must rise."""
    values = np.full((len(rule.ks), len(lines)), np.nan)
    if not len(lines):
        return values
    firsts = lines.searchsorted(np.arange(len(queries.x) + 1))
    for rows, _, index in donors.by_stratum(queries, workers, wanted=np.diff(firsts) > 0):
        counts = firsts[rows + 1] - firsts[rows]
        own_lines = np.repeat(np.arange(len(rows)), counts)
        cells = np.arange(len(own_lines)) + (firsts[rows] - (counts.cumsum() - counts))[own_lines]
        gaps = Gaps(queries.x[rows], queries.ids[rows], own_lines, columns[cells])
        values[:, cells] = filled(index, gaps, rule, workers)
    return values


def _hidden_cells(donors: NeighborIndex, columns: Array) -> tuple[Array, Array]:
    """Draw known cells of each column, by the rows' values and not by their order."""
    members = donors.members
    by_name = np.argsort(donors.reader.geometry.names)
    keys = np.hstack([members.x[:, by_name], members.strata])
    in_order, _ = order_by_value(
        Sample.of_rows(keys, members.ids), np.arange(keys.shape[1]), np.zeros(len(keys))
    )
    shuffled = np.random.default_rng(0).permutation(in_order)
    known = ~np.isnan(members.x[shuffled])
    most = max(HIDDEN_CELLS // max(len(columns), 1), FEWEST_HIDDEN)
    hides = known & (known.sum(axis=1, keepdims=True) > 1)  # something must be left to go by
    hides = hides[:, columns]
    lines, places = np.nonzero(hides & (hides.cumsum(axis=0) <= most))
    return shuffled[lines], columns[places]


def _errors_on_hidden_cells(
    donors: NeighborIndex, columns: Array, rule: FillRule, workers: Workers
) -> tuple[Array, Array]:
    """Each column's error as ks by columns, and that of its mean or commonest level.

    One cell of a row is hidden at a time. If it cannot be filled, it counts as getting the mean.
    """
    rows, cell_columns = _hidden_cells(donors, columns)
    queries = donors.members.take(rows)
    lines = np.arange(len(rows))
    truth = queries.x[lines, cell_columns]
    queries.x[lines, cell_columns] = np.nan
    guesses = _values(donors, queries, lines, cell_columns, rule, workers)
    errors = np.full((len(rule.ks) + 1, len(columns)), np.nan)
    for place, column in enumerate(columns):
        own = cell_columns == column
        known = donors.members.x[:, column]
        known = known[~np.isnan(known)]
        if len(known) < 2 or not own.any():
            continue
        if rule.categorical[column]:
            plain = np.full(own.sum(), np.bincount(known.astype(np.intp)).argmax())
        else:
            plain = known.mean() + (known.mean() - truth[own]) / (len(known) - 1)
        all_guesses = np.vstack(
            [np.where(np.isnan(guesses[:, own]), plain, guesses[:, own]), plain]
        )
        if rule.categorical[column]:
            errors[:, place] = (all_guesses != truth[own]).mean(axis=1)
        else:
            errors[:, place] = (
                np.hypot.reduce(np.abs(all_guesses - truth[own]), axis=1) / own.sum() ** 0.5
            )
    return errors[:-1], errors[-1]


def _best_k(errors: Array, plain_errors: Array, gap_counts: Array) -> int:
    """The first with the least error beside the mean's, where each gap counts once."""
    scored = plain_errors > 0
    losses = (errors[:, scored] / plain_errors[scored]) @ gap_counts[scored]
    return int((losses <= losses.min() * (1 + SCORE_TIE)).argmax())


def with_fill(data: Dataset, fill: ColumnFill, decimal_type: str) -> Dataset:
    """The data with this variable's gaps filled."""
    name = fill.column.name
    variable = data.variables[name]
    is_filled = ~np.isnan(fill.values)
    values = fill.values[is_filled]
    if fill.column.categories:
        data, values = _as_written(data, name, fill.column.categories, values.astype(np.intp))
    variable = variable.with_values_at(fill.gaps[is_filled], values, decimal_type)
    return data.with_variables({name: variable})


def _as_written(
    data: Dataset, name: str, categories: Categories, levels: Array
) -> tuple[Dataset, Array]:
    """Levels as the variable spells or codes them, which a file of donors may not do."""
    variable = data.variables[name]
    recoded, labels = categories.as_coded_in(data, name)
    choices = np.full(len(categories.values), variable.blank, dtype=variable.values.dtype)
    if variable.is_text:
        choices[:] = categories.labels()
    elif not categories.is_text:
        choices[:] = recoded.values
    codes = categories.codes(data, name, slice(None))
    is_known = codes < len(choices)
    choices[codes[is_known].astype(np.intp)] = variable.values[is_known]
    values = choices[levels]
    unwritten = levels[Variable(values, variable.type).is_missing()]
    if len(unwritten):
        raise KnnError(
            f'{name} has no code for the donors\' level "{categories.labels()[unwritten[0]]}"; '
            f"make {name} text first, as decode does",
            ReturnCode.TYPE_MISMATCH,
        )
    if labels and variable.value_label:
        data = data.with_value_labels({variable.value_label: labels})
    return data, values
