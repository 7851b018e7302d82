"""The reports of codebook."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from knncli import limits
from knncli.data import missing
from knncli.data.codebook import Contents
from knncli.data.dataset import Dataset
from knncli.data.formats import general
from knncli.report import text
from knncli.report.blocks import Block, Table
from knncli.report.plain_text.padding import NAME_WIDTH, left, right, side_by_side, widest, width
from knncli.report.plain_text.shortening import abbreviated
from knncli.report.result import Result

PERCENTS = (10, 25, 50, 75, 90)
STUB = 22
SHORT_FIGURE = 8
SMALLEST_PLAIN_UNIT = 1e-5
# These stand to the right of the item before them, from this column.
BESIDE = {"Units": 54, "Missing .": 50, "Missing .*": 49, 'Missing ""': 50}
# These start a paragraph.
OPENING = ("Type", "Range", "Mean", "Examples", "Warning")


@dataclass(eq=False, repr=False)
class Codebook(Result):
    """A variable with at most `most_tabulated` values gets a table of them."""

    data: Dataset
    contents: dict[str, Contents]
    most_tabulated: int
    compact: bool

    def values(self) -> dict[str, Any]:
        constants = [name for name, own in self.contents.items() if own.distinct <= 1]
        facts = {
            name: {"N": own.known, "N_missing": own.size - own.known, "unique": own.distinct}
            for name, own in self.contents.items()
        }
        return {"cons": " ".join(constants), "variables": facts}

    def blocks(self) -> Iterator[Block]:
        if self.compact:
            yield self._compact()
            return
        for name, own in self.contents.items():
            is_tabulated = own.distinct <= self.most_tabulated
            items = _text_items(own) if own.variable.is_text else _number_items(own)
            if not is_tabulated:
                items += _examples(own) if own.variable.is_text else _moments(own)
            heads = [name, text.one_line(own.variable.label) or "(unlabeled)"]
            yield Table.from_rows(heads, items, draw=_draw_items)
            if is_tabulated:
                yield self._tabulation(name, own)
            elif not own.variable.is_text:
                yield _percentiles(own)
            if own.variable.is_text and (warnings := _blanks(own)):
                rows = _under("Warning", warnings)
                yield Table.from_rows(["", ""], rows, draw=_draw_items, show_heads=False)

    def _tabulation(self, name: str, own: Contents) -> Table:
        limits.check(own.distinct, limits.TABLE_ROWS, "values to tabulate")
        levels, counts = own.tally
        if own.variable.is_text:
            rows = [(own.gaps[0], '""'), *zip(counts, map(_quoted, levels), strict=True)]
            cells = [[text.count(count), value] for count, value in rows if count]
        else:
            kinds = np.flatnonzero(own.gaps)
            levels = np.append(levels, missing.VALUES[kinds])
            counts = np.append(counts, own.gaps[kinds])
            shown = self.data.shown(name, levels, labeled=False)
            cells = [[text.count(count), value] for count, value in zip(counts, shown, strict=True)]
        labels = self.data.labels_of(name)
        if not labels:
            return Table.from_rows(["Freq.", "Value"], cells, 0, draw=_draw_tabulation)
        for row, key in zip(cells, missing.sortable(levels).tolist(), strict=True):
            row.append(text.one_line(labels.get(key, "")))
        heads = ["Freq.", "Numeric", "Label"]
        return Table.from_rows(heads, cells, 0, draw=_draw_tabulation).with_labels_in(2)

    def _compact(self) -> Table:
        rows = []
        for name, own in self.contents.items():
            figures = map(general, (own.summary.mean, own.summary.min, own.summary.max))
            label = text.one_line(own.variable.label)
            rows.append([name, str(own.known), str(own.distinct), *figures, label])
        heads = ["Variable", "Obs", "Unique", "Mean", "Min", "Max", "Label"]
        draw = partial(_draw_compact, known=list(self.data.variables))
        return Table.from_rows(heads, rows, draw=draw).with_labels_in(len(heads) - 1)


def _quoted(value: str) -> str:
    return f'"{text.excerpt(value)}"'


def _under(item: str, lines: list[str]) -> list[list[str]]:
    return [["" if place else item, line] for place, line in enumerate(lines)]


def _share(count: int, own: Contents) -> str:
    return f"{text.count(count)}/{text.count(own.size)}"


def _text_items(own: Contents) -> list[list[str]]:
    longest = own.variable._replace(content=own.tally[0]).text_width()
    return [
        ["Type", f"String (str{longest})"],
        ["Unique values", text.count(own.distinct)],
        ['Missing ""', _share(own.gaps[0], own)],
    ]


def _number_items(own: Contents) -> list[list[str]]:
    variable = own.variable
    ends = (own.summary.min, own.summary.max)
    units = own.units()
    items = [["Type", f"Numeric ({variable.type})"]]
    if variable.value_label:
        items.append(["Label", variable.value_label])
    items.append(["Range", f"[{','.join(general(end, 10) for end in ends)}]"])
    items.append(["Units", f"{units:.3e}" if units < SMALLEST_PLAIN_UNIT else general(units)])
    if variable.display_format().is_date:
        items.append(
            ["Or equivalently", f"[{','.join(map(variable.display_format().show, ends))}]"]
        )
    items.append(["Unique values", text.count(own.distinct)])
    items.append(["Missing .", _share(own.gaps[0], own)])
    if own.gaps[1:].any():
        items.append(["Unique mv codes", str(np.count_nonzero(own.gaps))])
        items.append(["Missing .*", _share(own.gaps[1:].sum(), own)])
    return items


def _moments(own: Contents) -> list[list[str]]:
    return [
        ["Mean", general(own.summary.mean, SHORT_FIGURE)],
        ["Std. dev.", general(own.summary.sd, SHORT_FIGURE)],
    ]


def _examples(own: Contents) -> list[list[str]]:
    return _under("Examples", [_quoted(example) for example in own.examples()])


def _percentiles(own: Contents) -> Table:
    figures = own.summary.percentiles(np.array(PERCENTS)).tolist()
    row = [general(figure, SHORT_FIGURE) for figure in figures]
    return Table.from_rows(
        [f"{percent}%" for percent in PERCENTS], [row], 0, draw=_draw_percentiles
    )


def _blanks(own: Contents) -> list[str]:
    texts = [value for value in own.tally[0].tolist() if " " in value]
    found = {
        "leading": any(value.startswith(" ") for value in texts),
        "embedded": any(" " in value.strip(" ") for value in texts),
        "trailing": any(value.endswith(" ") for value in texts),
    }
    return [f"Variable has {kind} blanks." for kind, is_found in found.items() if is_found]


def _lead(item: str) -> str:
    return f"{right(item, STUB)}{':' if item else ' '} "


def _draw_items(table: Table, line_size: int) -> Iterator[str]:
    lines = []
    if table.show_heads:
        name, label = table.heads
        rule = "-" * line_size
        lines += ["", rule, f"{name}  {right(label, line_size - width(name) - 2)}", rule]
    has_range = "Range" in table.columns[0].cells
    for item, value in table.rows():
        if item in BESIDE:
            lines[-1] = f"{left(lines[-1] + ' ', BESIDE[item])}{item}: {value}"
            continue
        if item in OPENING or (item == "Unique values" and not has_range):
            lines.append("")
        if item in ("Mean", "Std. dev."):
            value = right(value, SHORT_FIGURE - 1)
        lines.append(_lead(item) + value)
    yield from lines


def _draw_tabulation(table: Table, line_size: int) -> Iterator[str]:
    yield ""
    for place, (count, value, *label) in enumerate([tuple(table.heads), *table.rows()]):
        lead = _lead("" if place else "Tabulation").rstrip()
        start = lead + right(count, STUB + len(": Freq.") - len(lead))
        yield f"{start}  {right(value, 8)}  {label[0]}" if label else f"{start}  {value}"


def _draw_percentiles(table: Table, line_size: int) -> Iterator[str]:
    sizes = [SHORT_FIGURE - 1, 10, 10, 10, 10]
    yield ""
    yield _lead("Percentiles") + side_by_side(table.heads, sizes)
    for row in table.rows():
        yield _lead("") + side_by_side(row, sizes)


def _draw_compact(table: Table, line_size: int, *, known: list[str]) -> Iterator[str]:
    names = abbreviated(table.columns[0].cells, NAME_WIDTH, known)
    stub = widest([table.heads[0], *names])
    sizes = [widest([column.head, *column.cells]) + 2 for column in table.columns[1:-1]]
    sizes[1] = widest(table.columns[2].cells, len("Unique") - 1) + 2

    def line(name: str, row: tuple[str, ...] | list[str]) -> str:
        return f"{left(name, stub)}{side_by_side(row[1:-1], sizes)}  {row[-1]}"

    yield ""
    yield line(table.heads[0], table.heads)
    yield "-" * line_size
    yield from map(line, names, table.rows())
    yield "-" * line_size
