"""The frames of regress, logit and mlogit, and of the commands that judge a score."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from knncli.report.blocks import Table
from knncli.report.layouts import TableStyle
from knncli.report.plain_text.padding import (
    NAME_WIDTH,
    filled,
    left,
    right,
    sections,
    side_by_side,
    stub_line,
    stub_rule,
    widest,
)

PAGE = 78
FIGURES = 64  # the width of a table of coefficients, after its stub
FIGURE_SIZES = (11, 11, 9, 8, 13, 12)
LIMITS = 25  # the width of the two confidence limits


def sums_of_squares(table: Table) -> Iterator[str]:
    """Draw the analysis of variance, with its notes as a column of statistics beside it."""
    rows = [
        stub_line(row[0], NAME_WIDTH, side_by_side(row[1:], (12, 10, 12))) for row in table.rows()
    ]
    rule = stub_rule(NAME_WIDTH, 34)
    lines = ["      Source |       SS           df       MS", rule, *rows[:2], rule, rows[2]]
    yield ""
    for line, note in zip(lines, table.notes, strict=True):
        name, value = note.split(" = ")
        yield f"{line:<51}{name:<15} = {value:>9}"


def robust_summary(table: Table) -> Iterator[str]:
    yield ""
    for place, (name, value) in enumerate(table.rows()):
        title = "" if place else table.title
        yield f"{title:<48}{name:<17} = {value:>10}"


def likelihood_summary(table: Table) -> Iterator[str]:
    names, values = (column.cells for column in table.columns)
    beside = [table.title, *[""] * (len(names) - 2), *table.notes]
    yield ""
    for text, name, value in zip(beside, names, values, strict=True):
        statistic = f"{left(name, widest(names))} = {right(value, widest(values))}"
        yield text + right(statistic, PAGE - len(text))


def coefficients(table: Table) -> Iterator[str]:
    """Draw a table whose stub has an equation if there are sections, a variable and any level."""
    first = 1 if table.sections else 0
    has_levels = table.stub_columns > first + 1
    outcome = table.heads[first]
    names = [cell for column in table.columns[: first + 1] for cell in column.cells]
    levels = [f"{cell} " for cell in table.columns[first + 1].cells] if has_levels else []
    stub = widest([outcome, *names, *levels], NAME_WIDTH)
    edge = "-" * (stub + 2 + FIGURES)
    yield ""
    if table.title:
        yield right(table.title, len(edge))
    yield edge
    yield from _coefficient_heads(outcome, table.heads[table.stub_columns :], stub)
    rows = list(table.rows())
    for section in sections(table):
        yield stub_rule(stub, FIGURES)
        if table.sections:
            opening = rows[section[0]]
            if not opening[first]:
                yield f"{left(opening[0], stub)} |  {opening[table.stub_columns]}"
                continue
            yield f"{left(opening[0], stub)} |"
        factor = ""
        for number in section:
            row = rows[number]
            level = row[first + 1] if has_levels else ""
            previous = factor
            factor = row[first] if level else ""
            if factor != previous and number != section[0]:
                yield stub_line("", stub)
            if factor and factor != previous:
                yield stub_line(factor, stub)
            name = f"{level} " if level else row[first]
            yield stub_line(name, stub, _figures(row[table.stub_columns :]))
    yield edge
    yield from table.notes


def _figures(cells: Sequence[str]) -> str:
    shown = filled(cells)
    if len(shown) == 2:  # a coefficient, and why it was not estimated
        return f"{shown[0]:>11}  {shown[1]}"
    sizes = FIGURE_SIZES if len(shown) == len(FIGURE_SIZES) else (*FIGURE_SIZES[:4], LIMITS)
    return side_by_side(shown, sizes)


def _interval(lower_head: str) -> str:
    return f"[{lower_head.split()[0]} conf. interval]"


def _error_heads(head: str) -> tuple[str, str]:
    """Split a head such as "Robust std. err." over two lines."""
    kind, found, _ = head.partition(" std. err.")
    return (kind, "std. err.") if found else ("", head)


def _coefficient_heads(outcome: str, heads: list[str], stub: int) -> Iterator[str]:
    estimate, error, ratio, p_value, *limits = heads
    kind, error = _error_heads(error)
    if kind:
        yield stub_line("", stub, f"{'':13}{kind:^10}".rstrip())
    last = _interval(limits[0]) if len(limits) == 2 else limits[0]
    cells = [f" {estimate:>10}".ljust(12), error, ratio, p_value, last]
    yield stub_line(outcome, stub, side_by_side(cells, (12, 11, 7, 9, LIMITS)))


def cutoff_counts(table: Table) -> Iterator[str]:
    rule = "-----------+--------------------------+-----------"
    yield ""
    yield "              -------- True --------"
    for place, (name, case, control, total) in enumerate([tuple(table.heads), *table.rows()]):
        if place % 2:
            yield rule
        yield f"{name:^11}|{case:>10}{control:>14}  |{total:>11}"


def cutoff_rates(table: Table) -> Iterator[str]:
    rule = "-" * 50
    for place, (name, meaning, percent) in enumerate(table.rows()):
        if place in (0, *table.sections):
            yield rule
        yield f"{name:<32}{meaning:<9}{percent:>9}"
    yield rule


def logit_area(table: Table) -> Iterator[str]:
    yield ""
    for name, value in table.rows():
        yield f"{name:<22} = {value:>8}"


def roc_area(table: Table) -> Iterator[str]:
    kind, error = _error_heads(table.heads[2])
    yield ""
    yield f"{'ROC':>25}{kind:>12}{'Asymptotic normal':>27}"
    yield f"{'Obs':>14}{'area':>11}{error:>14}{_interval(table.heads[3]):>26}"
    yield " " * 5 + "-" * 60
    for row in table.rows():
        yield side_by_side(row, (14, 11, 13, 15, 12))


def cutpoints(table: Table) -> Iterator[str]:
    stub = widest(table.columns[0].cells, NAME_WIDTH)
    sizes = (13, 14, 13, 13, 13)
    rule = "-" * (stub + sum(sizes))
    heads = [head.removeprefix("Correctly ") for head in table.heads]
    yield from ("", table.title, rule, right("Correctly", stub + sum(sizes[:3])))
    yield left(heads[0], stub) + side_by_side(heads[1:], sizes)
    yield rule
    for row in table.rows():
        yield left(row[0], stub) + side_by_side(filled(row[1:]), sizes)
    yield rule


FRAMES: dict[TableStyle, Callable[[Table], Iterable[str]]] = {
    TableStyle.SUMS_OF_SQUARES: sums_of_squares,
    TableStyle.ROBUST_SUMMARY: robust_summary,
    TableStyle.LIKELIHOOD_SUMMARY: likelihood_summary,
    TableStyle.COEFFICIENTS: coefficients,
    TableStyle.CUTOFF_COUNTS: cutoff_counts,
    TableStyle.CUTOFF_RATES: cutoff_rates,
    TableStyle.LOGIT_AREA: logit_area,
    TableStyle.ROC_AREA: roc_area,
    TableStyle.CUTPOINTS: cutpoints,
}
