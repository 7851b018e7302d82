"""Drawing the tables after lda and qda, and of pca."""

from collections.abc import Iterator, Sequence

from knncli.report.blocks import Column, Table
from knncli.report.plain_text.padding import (
    GAP,
    MARGIN,
    NAME_WIDTH,
    column_runs,
    filled,
    left,
    right,
    sections,
    side_by_side,
    widest,
)
from knncli.report.plain_text.shortening import abbreviated
from knncli.report.text import one_line

CANONICAL_HEAD = (
    "      |                                 | Like-",
    "      | Canon.   Eigen-     Variance    | lihood",
    "  Fcn | Corr.    value   Prop.   Cumul. | Ratio     F      df1    df2  Prob>F",
    "  ----+---------------------------------+------------------------------------",
)
CANONICAL_ROW = "{:>5} | {:>6} {:>8} {:>7} {:>7} | {:>6} {:>7} {:>5} {:>6} {:>7} {}"
MANOVA_HEAD = "              Source | Statistic        df    F(df1,     df2) =   F   Prob>F"
MANOVA_ROW = "{:>20} |{:1} {:>8} {:>9} {:>8} {:>8} {:>8} {:>6} {}"
EIGENVALUE_ROW = "{:>16} |{:>13}{:>13}{:>19}{:>13}"


def _stub(table: Table) -> tuple[list[str], int]:
    """Give the head of the stub and then its labels, with the width that they need."""
    column = table.columns[0]
    labels = [one_line(label) for label in (column.head, *column.cells)]
    return labels, widest(labels, NAME_WIDTH)


def _size(column: Column, least: int) -> int:
    return widest([one_line(column.head), *column.cells], least)


def barred_matrix(
    table: Table,
    line_size: int,
    *,
    least_width: int,
    may_fold: bool = True,
    of_distances: bool = False,
) -> Iterator[str]:
    """Draw a matrix with a bar after its stub, in as many panels as the line needs."""
    _, stub = _stub(table)
    columns = table.columns[1:]
    runs = [slice(None)]
    if may_fold:
        size = max(_size(column, least_width) for column in columns) + GAP
        runs = column_runs(len(columns), size, line_size - len(MARGIN) - stub - 1)
    if table.title:
        yield ""
        yield f"  {one_line(table.title)}"
    for run in runs:
        yield ""
        yield from _panel(table, columns[run], least_width, of_distances=of_distances)
    for note in table.notes:
        yield ""
        yield MARGIN + note


def _panel(
    table: Table, columns: Sequence[Column], least_width: int, *, of_distances: bool
) -> Iterator[str]:
    (corner, *labels), stub = _stub(table)
    sizes = [_size(column, least_width) + GAP for column in columns]
    span = sum(sizes)
    sizes[0] -= 1
    if of_distances:
        corner = left(corner, stub)
        span -= 1

    def line(label: str, cells: Sequence[str]) -> str:
        return f"{MARGIN}{right(label, stub)} |{side_by_side(filled(cells), sizes)}"

    for caption in table.captions:
        yield f"{line('', [])} {one_line(caption.text)}"
    yield line(corner, [one_line(column.head) for column in columns])
    for section in sections(table):
        yield f"{MARGIN}{'-' * (stub + 1)}+{'-' * span}"
        for row in section:
            cells = [column.cells[row] for column in columns]
            if any(cells):  # a later panel of a triangle starts lower down
                yield line(labels[row], cells)


def canonical(table: Table, line_size: int) -> Iterator[str]:
    yield ""
    yield from CANONICAL_HEAD
    for row in table.rows():
        yield CANONICAL_ROW.format(*row)
    rule = CANONICAL_HEAD[-1].replace("+", "-")
    yield rule
    hypothesis, legend = table.notes
    start = f"  {hypothesis} "
    yield start + right(legend, len(rule) - len(start))


def manova(table: Table, line_size: int) -> Iterator[str]:
    rule = f"{' ' * 10}{'-' * 11}+{'-' * 55}"
    rules = [rule, f"{' ' * 21}|{'-' * 55}", rule]
    rows = list(table.rows())
    yield ""
    yield MANOVA_HEAD
    for above, section in zip(rules, sections(table), strict=True):
        yield above
        for number in section:
            source, *cells = rows[number]
            yield MANOVA_ROW.format(*abbreviated([source], NAME_WIDTH), *cells).rstrip()
    yield rule.replace("+", "-")
    for note in table.notes:
        yield " " * 23 + note


def pca_header(table: Table, line_size: int) -> Iterator[str]:
    yield ""
    for number, (remark, name, value) in enumerate(table.rows()):
        start = MARGIN + remark if number else remark
        yield f"{start:<49}{name:<17}= {value:>10}"


def _between_rules(head: str, lines: list[str], spans: list[int]) -> Iterator[str]:
    """Draw rules above, below and under the head. `spans` are the widths between the bars."""
    rule = MARGIN + "+".join("-" * span for span in spans)
    border = rule.replace("+", "-")
    yield from ("", border, head, rule, *lines, border)


def eigenvalues(table: Table, line_size: int) -> Iterator[str]:
    head, *lines = (EIGENVALUE_ROW.format(*row) for row in (table.heads, *table.rows()))
    yield from _between_rules(head, lines, [NAME_WIDTH + 1, 60])


def eigenvectors(table: Table, line_size: int, *, least_width: int) -> Iterator[str]:
    """Draw panels of components. A column of totals, if there is one, ends each panel."""
    labels, stub = _stub(table)
    columns = list(table.columns[1:])
    ends = [""] * len(labels)
    end_spans = []
    if table.total_column:
        last = columns.pop()
        ends = [f" |{right(cell, NAME_WIDTH)}" for cell in (last.head, *last.cells)]
        end_spans.append(NAME_WIDTH + 1)
    size = max(_size(column, least_width) for column in columns) + GAP
    room = line_size - len(MARGIN) - stub - 1 - len(ends[0])
    for run in column_runs(len(columns), size, room):
        rows = zip(*([column.head, *column.cells] for column in columns[run]), strict=True)
        sizes = [size] * len(columns[run])
        spans = [stub + 1, sum(sizes), *end_spans]
        sizes[0] -= 1
        head, *lines = (
            f"{MARGIN}{right(label, stub)} |{side_by_side(cells, sizes)}{end}"
            for label, cells, end in zip(labels, rows, ends, strict=True)
        )
        yield from _between_rules(head, lines, spans)
