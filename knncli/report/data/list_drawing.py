"""Drawing `list`: one table if it fits the line, and else a box for each observation."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from knncli.report.blocks import Column, Table
from knncli.report.plain_text.padding import left, right_column, widest, width
from knncli.report.plain_text.shortening import Shortener

NUMBER_WIDTH = 3  # the least room for an observation's number
GAP = "   "
CELL_EDGES = len("|  ")  # a bar, and a blank on each side of the cell

# A padded head, followed by the padded cells under it.
Padded = list[str]


def draw_list(
    table: Table,
    line_size: int,
    *,
    head_width: int,
    clean: bool,
    may_fold: bool,
    known: Collection[str],
) -> Iterator[str]:
    """Draw `list`. The stub, if there is one, has the observations' numbers."""
    shortener = Shortener([*table.heads, *known])
    columns = [
        _padded(table, column, shortener, head_width)
        for column in table.columns[table.stub_columns :]
    ]
    leads = _leads(table)
    room = line_size - len(leads[0])
    if clean:
        return _clean(table, columns, leads)
    if may_fold and len(columns) > 1 and _box_width(columns) > room:
        return _boxes(columns, leads, room)
    return _table(table, columns, leads)


def _padded(table: Table, column: Column, shortener: Shortener, head_width: int) -> Padded:
    size = widest(column.cells)
    head = ""
    if table.show_heads:
        head = shortener.shorten(column.head, max(size, head_width))
    size = max(size, width(head))
    if column.left_aligned:
        return [left(cell, size) for cell in (head, *column.cells)]
    return right_column([head, *column.cells], size)


def _leads(table: Table) -> list[str]:
    """Return what stands to the left of each row."""
    cells = table.columns[0].cells
    if not table.stub_columns:
        return ["  "] * len(cells)
    size = widest(cells, NUMBER_WIDTH)
    return [number.rjust(size) + ". " for number in cells]


def _box_width(columns: Sequence[Padded]) -> int:
    return sum(width(column[0]) + CELL_EDGES for column in columns) + 1


def _clean(table: Table, columns: list[Padded], leads: list[str]) -> Iterator[str]:
    head, *body = map(GAP.join, zip(*columns, strict=True))
    yield ""
    if table.show_heads:
        yield f"{' ' * len(leads[0])}  {head}  "
    for lead, line in zip(leads, body, strict=True):
        yield f"{lead}  {line}  "


def _table(table: Table, columns: list[Padded], leads: list[str]) -> Iterator[str]:
    head, *body = map(GAP.join, zip(*columns, strict=True))
    margin = " " * len(leads[0])
    dashes = "-" * (width(head) + 2)
    border = f"{margin}+{dashes}+"
    rule = f"{margin}|{dashes}|"
    yield ""
    yield border
    if table.show_heads:
        yield f"{margin}| {head} |"
        yield rule
    ruled = set(table.sections)
    for place, (lead, line) in enumerate(zip(leads, body, strict=True)):
        if place in ruled:
            yield rule
        yield f"{lead}| {line} |"
    yield border


class _Tier:
    """The variables that share a line of an observation's box, spread to the box's width."""

    def __init__(self, columns: list[Padded], box_width: int) -> None:
        self.columns = columns
        count = len(columns)
        each_side, spare = divmod(box_width - _box_width(columns), 2 * count)
        # Spare blanks go after the cells, from the last cell back, and then before them.
        slots = []
        sizes = []
        for place, column in enumerate(columns):
            from_end = count - place
            after = each_side + (2 if from_end <= spare else 1)
            before = each_side + (2 if from_end + count <= spare else 1)
            slots.append(" " * before + "{}" + " " * after)
            sizes.append(before + width(column[0]) + after + 1)
        self.template = f"|{'|'.join(slots)}|"
        self.bars = set(accumulate(sizes[:-1]))
        self.head = self.line(0)

    def line(self, place: int) -> str:
        return self.template.format(*(column[place] for column in self.columns))


def _folded(columns: list[Padded], room: int) -> list[list[Padded]]:
    """Put as many columns on each line as fit."""
    lines = [[columns[0]]]
    for column in columns[1:]:
        if _box_width([*lines[-1], column]) <= room:
            lines[-1].append(column)
        else:
            lines.append([column])
    return lines


def _rule_between(upper: _Tier, lower: _Tier, box_width: int) -> str:
    crossings = upper.bars & lower.bars
    marks = ("+" if place in crossings else "-" for place in range(1, box_width - 1))
    return f"|{''.join(marks)}|"


def _boxes(columns: list[Padded], leads: list[str], room: int) -> Iterator[str]:
    lines = _folded(columns, room)
    box_width = max(map(_box_width, lines))
    tiers = [_Tier(line, box_width) for line in lines]
    first, *others = tiers
    rules = [_rule_between(*pair, box_width) for pair in zip(tiers, others, strict=False)]
    margin = " " * len(leads[0])
    border = f"{margin}+{'-' * (box_width - 2)}+"
    for place, lead in enumerate(leads, start=1):
        yield ""
        yield border
        yield lead + first.head
        yield margin + first.line(place)
        for rule, tier in zip(rules, others, strict=True):
            yield margin + rule
            yield margin + tier.head
            yield margin + tier.line(place)
        yield border
