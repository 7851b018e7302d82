"""The frames of descriptive statistics."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from knncli.report.blocks import Column, Table
from knncli.report.layouts import FIGURE_WIDTH
from knncli.report.plain_text.padding import (
    NAME_WIDTH,
    column_runs,
    filled,
    left,
    right,
    sections,
    side_by_side,
    stub_line,
    stub_rule,
    widest,
    width,
)
from knncli.report.plain_text.shortening import abbreviated, cut_labels
from knncli.report.text import one_line

# Stata sets the head "Std. dev." one place to the right of its figures.
SUMMARIZE_HEAD_SIZES = (11, 12, 13, 10, 11)
SUMMARIZE_SIZES = (11, 12, 12, 11, 11)
WEIGHTED_HEAD_SIZES = (8, 12, 12, 12, 10, 11)
WEIGHTED_SIZES = (8, 12, 12, 11, 11, 11)
CENTILE_HEAD_SIZES = (10, 12, 11, 28)
CENTILE_SIZES = (10, 11, 12, 16, 12)
SAMPLE_HEAD_SIZES = (13, 15, 12, 13)
SAMPLE_SIZES = (13, 14, 13, 13)
DETAIL_WIDTH = 61
HEAD_WIDTH = 8  # of a variable's name over a column
LEAST_STUB = 8
GROUP_LABEL_WIDTH = 16


def summarize(table: Table) -> Iterator[str]:
    return _summary_rows(table, SUMMARIZE_HEAD_SIZES, SUMMARIZE_SIZES)


def weighted_summarize(table: Table) -> Iterator[str]:
    return _summary_rows(table, WEIGHTED_HEAD_SIZES, WEIGHTED_SIZES)


def _summary_rows(table: Table, head_sizes: Sequence[int], sizes: Sequence[int]) -> Iterator[str]:
    title, *heads = table.heads
    names = abbreviated(table.columns[0].cells, NAME_WIDTH, table.layout.known_names)
    stub = widest(names, NAME_WIDTH)
    rows = list(table.rows())
    yield ""
    yield stub_line(title, stub, side_by_side(heads, head_sizes))
    for section in sections(table):
        yield stub_rule(stub, sum(sizes))
        for number in section:
            figures = side_by_side(filled(rows[number][1:]), sizes)
            yield stub_line(names[number], stub, figures)


def centiles(table: Table) -> Iterator[str]:
    """Draw `centile`. The caption stands in for the heads of the two limits."""
    title, *heads = table.heads[:-2]
    heads.append(f"[{table.captions[0].text}]")
    names = abbreviated(table.columns[0].cells, NAME_WIDTH, table.layout.known_names)
    stub = widest(names, NAME_WIDTH)
    rule = stub_rule(stub, sum(CENTILE_SIZES))
    stars = table.columns[-1].stars
    yield ""
    yield right(f"-- {table.title} --", len(rule))
    yield stub_line(title, stub, side_by_side(heads, CENTILE_HEAD_SIZES))
    yield rule
    for number, (_, *cells) in enumerate(table.rows()):
        star = "*" if stars is not None and stars[number] else ""
        yield stub_line(names[number], stub, side_by_side(cells, CENTILE_SIZES) + star)
    for note in table.notes:
        yield ""
        yield note


def detail(table: Table) -> Iterator[str]:
    """Set four sections side by side: percentiles, smallest, largest and other statistics."""
    yield ""
    yield " " * ((DETAIL_WIDTH - width(table.title)) // 2) + table.title
    yield "-" * DETAIL_WIDTH
    rows = list(table.rows())
    if not rows:
        yield from table.notes
        return
    percentiles, smallest, largest, others = (
        rows[section.start : section.stop] for section in sections(table)
    )
    # The three lists below have an entry for each line.
    shares = [f"{name:>3}{figure:>13}" for name, figure in percentiles]
    lefts = [*shares[:4], "", shares[4], "", *shares[5:]]
    middles = [figure for _, figure in smallest]
    middles += ["", "", "Largest", *(figure for _, figure in largest)]
    named = [f"{name:<12}{figure:>11}" for name, figure in others]
    rights = ["", "", *named[:2], "", *named[2:4], "", *named[4:]]
    yield "      Percentiles      Smallest"
    for start, middle, end in zip(lefts, middles, rights, strict=True):
        yield f"{start:<16}{middle:>15}       {end}".rstrip()


def sample_summary(table: Table) -> Iterator[str]:
    """Draw `estat summarize`. A column of labels, if there is one, hangs outside the rules."""
    names = abbreviated(table.columns[0].cells, NAME_WIDTH, table.layout.known_names)
    stub = widest(names, NAME_WIDTH)
    border = "  " + "-" * (stub + 2 + sum(SAMPLE_SIZES))

    def line(name: str, cells: list[str], sizes: tuple[int, ...]) -> str:
        ruled = stub_line(name, stub, side_by_side(cells[: len(sizes)], sizes))
        return "  " + "  ".join([ruled, *cells[len(sizes) :]])

    title, *heads = table.heads
    yield ""
    yield border
    yield line(title, heads, SAMPLE_HEAD_SIZES)
    yield "  " + stub_rule(stub, sum(SAMPLE_SIZES))
    for name, (_, *cells) in zip(names, table.rows(), strict=True):
        yield line(name, cells, SAMPLE_SIZES)
    yield border


def tabstat(table: Table, line_size: int) -> Iterator[str]:
    title, *labels = _tabstat_stub(table)
    stub = width(title)
    columns = table.columns[table.stub_columns :]
    heads = abbreviated(table.heads[table.stub_columns :], HEAD_WIDTH, table.layout.known_names)
    figures = chain.from_iterable(column.cells for column in columns)
    size = widest([*heads, *figures], FIGURE_WIDTH) + 1
    edge = width(stub_line("", stub))
    for run in column_runs(len(columns), size, line_size - edge):
        rows = list(zip(*(column.cells for column in columns[run]), strict=True))
        span = size * len(heads[run])
        yield ""
        yield stub_line(title, stub, side_by_side(heads[run], repeat(size)))
        for section in sections(table):
            yield stub_rule(stub, span)
            for number in section:
                yield stub_line(labels[number], stub, side_by_side(rows[number], repeat(size)))
        yield "-" * (edge + span)


def _tabstat_stub(table: Table) -> list[str]:
    """Return the stub's head and cells, padded. It has groups, names, or groups and then names."""
    first = table.columns[0]
    if not table.layout.grouped:
        return _stub_of_names(table, first)
    labels = cut_labels([one_line(label) for label in first.cells], GROUP_LABEL_WIDTH)
    size = widest(labels, LEAST_STUB)
    groups = [*abbreviated([first.head], size, table.layout.known_names), *labels]
    size = widest(groups, size)
    if table.stub_columns == 1:
        return [right(group, size) for group in groups]
    names = _stub_of_names(table, table.columns[1])
    return [f"{left(group, size)} {name}" for group, name in zip(groups, names, strict=True)]


def _stub_of_names(table: Table, column: Column) -> list[str]:
    names = [column.head, *abbreviated(column.cells, NAME_WIDTH, table.layout.known_names)]
    size = widest(names, max(table.layout.least_stub, LEAST_STUB))
    return [right(name, size) for name in names]


def correlations(table: Table, line_size: int) -> Iterator[str]:
    """Draw a lower triangle in panels, each of which starts at its first column's own row."""
    stub_column, *columns = table.columns
    known = table.layout.known_names
    heads = abbreviated(table.heads[1:], HEAD_WIDTH, known)
    names = abbreviated(stub_column.cells, NAME_WIDTH, known)
    stub = widest(names, NAME_WIDTH)
    size = widest(heads, HEAD_WIDTH) + 1
    entry_rows = len(names) // len(columns)
    for run in column_runs(len(columns), size, line_size - width(stub_line("", stub))):
        yield ""
        yield stub_line("", stub, side_by_side(heads[run], repeat(size)))
        yield stub_rule(stub, size * len(heads[run]))
        for number in range(run.start * entry_rows, len(names)):
            yield stub_line(names[number], stub, _starred(columns[run], number, size))
            if table.key and (number + 1) % entry_rows == 0:  # a tall entry ends in a gap
                yield stub_line("", stub)


def _starred(columns: Sequence[Column], row: int, size: int) -> str:
    """Join the figures of a row. A star takes the blank that the next figure starts with."""
    line = " "
    for column in columns:
        has_star = column.stars is not None and column.stars[row]
        line += right(column.cells[row], size - 1) + ("*" if has_star else " ")
    return line.rstrip()
