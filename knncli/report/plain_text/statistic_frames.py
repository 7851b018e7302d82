"""The frames of descriptive statistics."""

from collections.abc import Iterator
from itertools import chain, repeat

from knncli.report.blocks import Column, Table
from knncli.report.layouts import FIGURE_WIDTH
from knncli.report.plain_text.frame_parts import filled, sections, stub_line, stub_rule
from knncli.report.plain_text.padding import NAME_WIDTH, abbreviated, side_by_side, widest, width
from knncli.report.text import one_line

# Stata sets the head "Std. dev." one place to the right of its figures.
SUMMARIZE_HEAD_SIZES = (11, 12, 13, 10, 11)
SUMMARIZE_SIZES = (11, 12, 12, 11, 11)
SAMPLE_HEAD_SIZES = (13, 15, 12, 13)
SAMPLE_SIZES = (13, 14, 13, 13)
DETAIL_WIDTH = 61
CORRELATION_WIDTH = 8


def summarize(table: Table) -> Iterator[str]:
    title, *heads = table.heads
    names = abbreviated(table.columns[0].cells, NAME_WIDTH)
    stub = widest(names, NAME_WIDTH)
    rows = list(table.rows())
    yield ""
    yield stub_line(title, stub, side_by_side(heads, SUMMARIZE_HEAD_SIZES))
    for section in sections(table):
        yield stub_rule(stub, sum(SUMMARIZE_SIZES))
        for number in section:
            figures = side_by_side(filled(rows[number][1:]), SUMMARIZE_SIZES)
            yield stub_line(names[number], stub, figures)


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
    names = abbreviated(table.columns[0].cells, NAME_WIDTH)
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


def tabstat(table: Table) -> Iterator[str]:
    title, *heads = table.heads
    stub_column, *columns = table.columns
    stub = widest([title, *stub_column.cells], table.layout.least_width)
    figures = chain.from_iterable(column.cells for column in columns)
    size = widest([*heads, *figures], FIGURE_WIDTH) + 1
    span = size * len(heads)
    rows = list(table.rows())
    yield ""
    yield stub_line(title, stub, side_by_side(heads, repeat(size)))
    for section in sections(table):
        yield stub_rule(stub, span)
        for number in section:
            label, *cells = rows[number]
            yield stub_line(one_line(label), stub, side_by_side(cells, repeat(size)))
    yield "-" * (stub + 2 + span)


def correlations(table: Table) -> Iterator[str]:
    stub_column, *columns = table.columns
    heads = abbreviated(table.heads[1:], CORRELATION_WIDTH)
    stub = widest(stub_column.cells, NAME_WIDTH)
    size = widest(heads, CORRELATION_WIDTH) + 1
    gaps = set(table.gaps)
    yield ""
    yield stub_line("", stub, side_by_side(heads, repeat(size)))
    yield stub_rule(stub, size * len(heads))
    rows = zip(stub_column.cells, *map(_starred, columns), strict=True)
    for number, (name, *cells) in enumerate(rows):
        if number in gaps:
            yield stub_line("", stub)
        yield stub_line(name, stub, side_by_side(filled(cells), repeat(size)))
    if table.key:  # entries of several rows each end in a gap, the last one too
        yield stub_line("", stub)


def _starred(column: Column) -> list[str]:
    """Follow each figure with a star or a blank, if the column can have stars."""
    if column.stars is None:
        return list(column.cells)
    marks = ["*" if star else " " for star in column.stars]
    return [cell + mark if cell else "" for cell, mark in zip(column.cells, marks, strict=True)]
