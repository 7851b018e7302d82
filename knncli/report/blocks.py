"""The blocks that every result is made of. They hold no padding, which is a renderer's work.

A result's `blocks()` yields them in reading order:

    yield Heading("Choice of k")
    yield Paragraph("A first line.", "A second line.")
    yield Table.from_rows(["k", "Error"], [["1", "0.04"]], stub_columns=0, notes=["* best"])

As text, a heading and a plain table each start with a blank line, and a paragraph does not.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from knncli.compute.arrays import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class VariableName(str):
    """A cell or a head that names a variable, after any `prefix`. Documents may show its label."""

    name: str
    prefix: str

    def __new__(cls, name: str, prefix: str = "") -> "VariableName":
        text = super().__new__(cls, prefix + name)
        text.name = name
        text.prefix = prefix
        return text


class Heading(NamedTuple):
    """The title of what follows.

    As text, it comes after a blank line if it is `spaced`, and under a rule if it is `ruled`.
    """

    text: str
    spaced: bool = True
    ruled: bool = False


class Paragraph:
    """Lines of prose. As text, they may be indented, and follow a blank line if `spaced`.

    If the paragraph is `continued`, the next output carries on from the end of its last line.
    """

    def __init__(
        self, *lines: str, spaced: bool = False, indent: int = 0, continued: bool = False
    ) -> None:
        self.lines = lines
        self.spaced = spaced
        self.indent = indent
        self.continued = continued


class Iterations(Paragraph):
    """The steps of a fit on its way to the result. Exported tables leave them out."""


class Column(NamedTuple):
    """A head and the cells under it.

    `stars` says which cells are starred. Only in a `numeric` column may a cell that looks like a
    number be taken for one; elsewhere it is a label. `least_width` is for the text of `estat list`.
    """

    head: str
    cells: Sequence[str]
    stars: Array | None = None
    least_width: int = 6
    numeric: bool = False
    left_aligned: bool = False


class Caption(NamedTuple):
    """Text over the heads of `span` columns, of which the leftmost is number `first`, from 0."""

    text: str
    first: int
    span: int


# Gives the lines of a table as text, given the table and the line size.
Drawing: TypeAlias = Callable[["Table", int], Iterable[str]]


class Table(NamedTuple):
    """Columns of equal length, with their structure.

    Only text needs `draw`, for a table that must look like Stata's. With none, the table is plain.
    """

    columns: Sequence[Column]
    draw: Drawing | None = None
    stub_columns: int = 1  # how many columns, from the left, name the rows
    title: str = ""
    captions: Sequence[Caption] = ()
    show_heads: bool = True
    total_column: bool = False  # whether the last column holds totals
    sections: Sequence[int] = ()  # the rows, other than the first, that have a rule above them
    gaps: Sequence[int] = ()  # the rows that have a space above them
    key: Sequence[str] = ()  # what each row of an entry holds, where one entry takes several rows
    notes: Sequence[str] = ()  # a line break in a note marks a good place to wrap it

    @staticmethod
    def from_rows(
        heads: Sequence[str],
        rows: Iterable[Sequence[str]],
        stub_columns: int = 1,
        *,
        draw: Drawing | None = None,
        **details: Any,
    ) -> "Table":
        """Make a table whose columns after the stub are numeric. Short rows end in empty cells.

        `details` are any other fields of the table.
        """
        filled = [[*row, *[""] * (len(heads) - len(row))] for row in rows]
        columns = [
            Column(head, [row[place] for row in filled], numeric=place >= stub_columns)
            for place, head in enumerate(heads)
        ]
        return Table(columns, draw, stub_columns, **details)

    def with_labels_in(self, *places: int) -> "Table":
        """Say that the columns at these places, counted from 0, are not numeric."""
        columns = list(self.columns)
        for place in places:
            columns[place] = columns[place]._replace(numeric=False)
        return self._replace(columns=columns)

    @property
    def heads(self) -> list[str]:
        return [column.head for column in self.columns]

    def rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*(column.cells for column in self.columns), strict=True)


def every(rows: int, among: int) -> range:
    """Return where sections start if each has this many rows. With 0, there is one section."""
    return range(rows, among, rows) if rows else range(0)


class Picture(NamedTuple):
    """A figure, and words for those who cannot see it. Text leaves it out."""

    figure: "Figure"
    description: str = ""


Block: TypeAlias = Heading | Paragraph | Table | Picture
