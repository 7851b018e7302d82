"""`estimates table` and `estat ic`: fits side by side, and their information criteria."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from knncli.data.dataset import Dataset
from knncli.data.formats import Format, fixed, general
from knncli.data.matrix import Matrix
from knncli.model.linear.side_by_side import Coefficient, SideBySide
from knncli.report.blocks import Block, Heading, Table, VariableName
from knncli.report.documents.variable_labels import with_labels
from knncli.report.plain_text.padding import (
    NAME_WIDTH,
    left,
    right,
    side_by_side,
    stub_line,
    stub_rule,
    widest,
    width,
)
from knncli.report.plain_text.shortening import Shortener, abbreviated, with_dots
from knncli.report.result import Ready, Result, Several

COUNTS = ("N", "N_clust", "N_groups", "df_m", "df_r", "rank", "k")
STARS = 3


class TableStyle(NamedTuple):
    """`forms` has a format for each of b, se, t and p that is shown. `stars` has the p-values."""

    forms: dict[str, Format]
    statistics_form: Format
    stars: Sequence[float]
    exponentiated: bool
    stub_width: int
    model_width: int


@dataclass(eq=False, repr=False)
class EstimatesTable(Result):
    fits: SideBySide
    style: TableStyle
    labeled_by: Dataset | None

    def values(self) -> dict[str, Any]:
        fits = self.fits
        values: dict[str, Any] = {"names": " ".join(fits.names)}
        if fits.rows:
            cells = [
                [(own.estimate, own.error**2) if own else (np.nan, np.nan) for own in line]
                for line in fits.rows.values()
            ]
            rows = [f"{key.equation}:{key.name}".removeprefix(":") for key in fits.rows]
            columns = [f"{name}:{part}" for name in fits.names for part in ("b", "var")]
            values["coef"] = Matrix(np.reshape(cells, (len(rows), -1)), rows, columns)
        if fits.statistics:
            table = np.array(list(fits.statistics.values()))
            values["stats"] = Matrix(table, list(fits.statistics), fits.names)
        return values

    def _cell(self, found: Coefficient | None, part: str) -> str:
        if found is None:
            return ""
        if found.absence:
            return found.absence if part == "b" else ""
        factor = np.exp(found.estimate) if self.style.exponentiated else 1.0
        figures = {
            "b": factor if self.style.exponentiated else found.estimate,
            "se": found.error * factor,
            "t": found.ratio,
            "p": found.p_value,
        }
        stars = "*" * sum(found.p_value < level for level in self.style.stars)
        return self.style.forms[part].show(float(figures[part])).strip() + stars

    def _statistic(self, name: str, value: float) -> str:
        if math.isnan(value):
            return ""
        if name in COUNTS and value.is_integer():
            return fixed(value, 0)
        return self.style.statistics_form.show(value).strip()

    def _legend(self) -> list[str]:
        if self.style.stars:
            levels = enumerate(self.style.stars, start=1)
            return ["Legend: " + "; ".join(f"{'*' * count} p<{own:g}" for count, own in levels)]
        return [f"Legend: {'/'.join(self.style.forms)}"] if len(self.style.forms) > 1 else []

    def blocks(self) -> Iterator[Block]:
        """The stub has the equation, the variable and the level, on the line of the estimate."""
        rows: list[list[str]] = []
        sections = []
        equation = None
        for key, line in self.fits.rows.items():
            if rows and key.equation != equation:
                sections.append(len(rows))
            equation = key.equation
            named = next(own for own in line if own)
            stub = [equation, VariableName(named.variable), named.label]
            for part in self.style.forms:
                rows.append([*stub, *(self._cell(own, part) for own in line)])
                stub = ["", "", ""]
        if rows and self.fits.statistics:
            sections.append(len(rows))
        for name, figures in self.fits.statistics.items():
            rows.append(["", name, "", *(self._statistic(name, own) for own in figures)])
        heads = ["Equation", "Variable", "Level", *self.fits.names]
        table = Table.from_rows(heads, rows, 3, sections=sections, notes=self._legend())
        stub_columns = [
            column for column in table.columns[:3] if column.head == "Variable" or any(column.cells)
        ]
        table = table._replace(
            columns=[*stub_columns, *table.columns[3:]],
            stub_columns=len(stub_columns),
            draw=partial(_draw, style=self.style),
        )
        yield table if self.labeled_by is None else with_labels(table, self.labeled_by)


def _name_lines(cells: Sequence[str], size: int) -> dict[str, list[str]]:
    """A label stays whole. A long interaction, which would look like one variable if it were
    shortened, has a line for each of its parts.
    """
    parts = {cell: cell.split("#") for cell in cells if isinstance(cell, VariableName)}
    shortener = Shortener(chain.from_iterable(parts.values()))
    lines = {cell: [cell] for cell in cells}
    for name, (*first_parts, last) in parts.items():
        if len(name) > size:
            lines[name] = [f"{shortener.shorten(part, size - 1)}#" for part in first_parts]
            lines[name].append(shortener.shorten(last, size))
    return lines


def _draw(table: Table, line_size: int, *, style: TableStyle) -> Iterator[str]:
    stubs = {column.head: column.cells for column in table.columns[: table.stub_columns]}
    models = table.columns[table.stub_columns :]
    blanks = [""] * len(stubs["Variable"])
    star_room = STARS if style.stars else 0
    figures = [cell.rstrip("*") for column in models for cell in column.cells]
    size = widest(figures, max(style.model_width, *(form.width for form in style.forms.values())))
    names = stubs["Variable"]
    name_lines = _name_lines(names, style.stub_width)
    stub = widest(list(chain.from_iterable(name_lines.values())), style.stub_width)
    span = len(models) * (size + star_room + 3)

    def padded(cell: str) -> str:
        figure = cell.rstrip("*")
        return f" {right(figure, size)}{left(cell[len(figure) :], star_room)}  "

    heads = abbreviated([column.head for column in models], size + star_room)
    centered = [
        left(" " * ((size + star_room - width(own)) // 2) + own, size + star_room) for own in heads
    ]
    yield ""
    yield "-" * (stub + 2 + span)
    yield stub_line("Variable", stub, "".join(f" {head}  " for head in centered)).rstrip()
    factor = ""
    was_split = False
    for number, (equation, name, level) in enumerate(
        zip(stubs.get("Equation", blanks), names, stubs.get("Level", blanks), strict=True)
    ):
        is_first = number == 0 or number in table.sections
        if is_first:
            yield stub_rule(stub, span)
            if equation:
                yield f"{left(with_dots(equation, stub), stub)} |"
        if name:
            previous = factor
            factor = name if level else ""
            is_split = not factor and len(name_lines[name]) > 1
            if (factor != previous or is_split or was_split) and not is_first:
                yield stub_line("", stub)
            was_split = is_split
            if factor and (factor != previous or is_first):
                yield from (stub_line(line, stub) for line in name_lines[name])
            elif is_split:
                yield from (stub_line(line, stub) for line in name_lines[name][:-1])
        label = f"{with_dots(level, stub - 1)} " if level else name_lines[name][-1]
        yield stub_line(label, stub, "".join(padded(own.cells[number]) for own in models)).rstrip()
    yield "-" * (stub + 2 + span)
    for note in table.notes:
        yield right(note, stub + 2 + span)


def information_criteria(name: str, figures: Matrix, *, is_own_n: bool) -> Result:
    """`figures` is r(S)."""
    size, null, fitted, freedom, aic, bic = figures.values[0].tolist()
    row = [name, fixed(size, 0, commas=True), *map(general, (null, fitted)), fixed(freedom, 0)]
    meaning = f"{size:,.0f}, as given in n()" if is_own_n else "number of observations"
    table = Table.from_rows(
        ["Model", "N", "ll(null)", "ll(model)", "df", "AIC", "BIC"],
        [[*row, general(aic), general(bic)]],
        draw=_draw_criteria,
        notes=[f"Note: BIC uses N = {meaning}."],
    )
    title = Heading("Akaike's information criterion and Bayesian information criterion")
    return Several(Ready(title), Ready(table, S=figures))


def _draw_criteria(table: Table, line_size: int) -> Iterator[str]:
    sizes = (11, 11, 11, 8, 11, 11)
    edge = "-" * (NAME_WIDTH + 2 + sum(sizes))
    [(name, *cells)] = table.rows()
    yield ""
    yield edge
    yield stub_line(table.heads[0], NAME_WIDTH, side_by_side(table.heads[1:], sizes))
    yield stub_rule(NAME_WIDTH, sum(sizes))
    yield stub_line(abbreviated([name], NAME_WIDTH)[0], NAME_WIDTH, side_by_side(cells, sizes))
    yield edge
    yield from table.notes
