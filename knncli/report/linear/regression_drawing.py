"""Drawing the tables of regress, logit and mlogit."""

from collections.abc import Iterator, Mapping, Sequence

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
from knncli.report.plain_text.shortening import abbreviated, with_dots

PAGE = 78
FIGURES = 64  # the width of a table of coefficients, after its stub
FIGURE_SIZES = (11, 11, 9, 8, 13, 12)
LONGEST_STUB = 35  # unless the line size leaves more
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
        # In Stata, a root MSE with an exponent sticks out by one place.
        size = 10 if name == "Root MSE" and "e" in value else 9
        yield f"{line:<51}{name:<15} = {right(value, size)}"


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
    table: Table,
    line_size: int,
    *,
    error_kind: str,
    confidence: float | None,
    lone_levels: Mapping[str, str],
) -> Iterator[str]:
    """Draw a table whose stub has an equation if there are sections, a variable and any level.

    `confidence` is that of the limits, if the table has them. A factor with a name in `lone_levels`
    goes on one row under that name.
    """
    first = 1 if table.sections else 0
    has_levels = table.stub_columns > first + 1
    rows = [list(row) for row in table.rows()]
    room = max(line_size - FIGURES - 2, LONGEST_STUB)
    for row in rows if has_levels else []:
        if row[first + 1] and lone_levels.get(row[first]):
            row[first : first + 2] = [lone_levels[row[first]], ""]
        row[first + 1] = with_dots(row[first + 1], room - 1)
    names = [cell for row in rows for cell in row[: first + 1]]
    levels = [f"{row[first + 1]} " for row in rows] if has_levels else []
    stub = widest([*names, *levels], NAME_WIDTH)
    [outcome] = abbreviated([table.heads[first]], stub)
    edge = "-" * (stub + 2 + FIGURES)
    yield ""
    if table.title:
        yield right(table.title, len(edge))
    yield edge
    if error_kind:
        yield stub_line("", stub, f"{'':13}{error_kind:^10}".rstrip())
    yield stub_line(outcome, stub, _heads(table, error_kind, confidence))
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
            factor = row[first] if level or "#" in row[first] else ""
            is_set_apart = factor or previous not in lone_levels
            if factor != previous and number != section[0] and is_set_apart:
                yield stub_line("", stub)
            if level and factor != previous:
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
