"""Drawing the tables of regress, logit and mlogit."""

from collections.abc import Iterator, Sequence

from knncli.report.blocks import Table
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


def sums_of_squares(table: Table, line_size: int, *, statistics: list[list[str]]) -> Iterator[str]:
    """Draw the analysis of variance, with the names and values of statistics beside it."""
    rows = [
        stub_line(row[0], NAME_WIDTH, side_by_side(row[1:], (12, 10, 12))) for row in table.rows()
    ]
    rule = stub_rule(NAME_WIDTH, 34)
    lines = ["      Source |       SS           df       MS", rule, *rows[:2], rule, rows[2]]
    yield ""
    for line, (name, value) in zip(lines, statistics, strict=True):
        yield f"{line:<51}{name:<15} = {value:>9}"


def robust_summary(table: Table, line_size: int) -> Iterator[str]:
    yield ""
    for place, (name, value) in enumerate(table.rows()):
        title = "" if place else table.title
        yield f"{title:<48}{name:<17} = {value:>10}"


def likelihood_summary(table: Table, line_size: int) -> Iterator[str]:
    names, values = (column.cells for column in table.columns)
    beside = [table.title, *[""] * (len(names) - 2), *table.notes]
    yield ""
    for text, name, value in zip(beside, names, values, strict=True):
        statistic = f"{left(name, widest(names))} = {right(value, widest(values))}"
        yield text + right(statistic, PAGE - len(text))


def coefficients(
    table: Table, line_size: int, *, error_kind: str, confidence: float | None
) -> Iterator[str]:
    """Draw a table whose stub has an equation if there are sections, a variable and any level.

    `confidence` is that of the limits, if the table has them.
    """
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
    if error_kind:
        yield stub_line("", stub, f"{'':13}{error_kind:^10}".rstrip())
    yield stub_line(outcome, stub, _heads(table, error_kind, confidence))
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


def _heads(table: Table, error_kind: str, confidence: float | None) -> str:
    estimate, error, ratio, p_value, last, *_ = table.heads[table.stub_columns :]
    if error_kind:
        error = "std. err."  # the kind is on the line above
    if confidence is not None:
        last = f"[{confidence:g}% conf. interval]"
    cells = [f" {estimate:>10}".ljust(12), error, ratio, p_value, last]
    return side_by_side(cells, (12, 11, 7, 9, LIMITS))


def _figures(cells: Sequence[str]) -> str:
    shown = filled(cells)
    if len(shown) == 2:  # a coefficient, and why it was not estimated
        return f"{shown[0]:>11}  {shown[1]}"
    sizes = FIGURE_SIZES if len(shown) == len(FIGURE_SIZES) else (*FIGURE_SIZES[:4], LIMITS)
    return side_by_side(shown, sizes)
