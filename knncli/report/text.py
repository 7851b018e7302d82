"""The text of cells, which is the same for every renderer."""

from knncli.data.formats import Format
from knncli.data.matrix import Matrix

LONGEST_EXCERPT = 60


def one_line(text: str) -> str:
    """Blank out line breaks and other control characters, which would tear a table."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def excerpt(text: str) -> str:
    """As much of a free text as a table has room for."""
    line = one_line(text)
    return line if len(line) <= LONGEST_EXCERPT else line[: LONGEST_EXCERPT - 3] + "..."


def count(value: float) -> str:
    """Survey weights make fractions of a row, which get two decimals."""
    return f"{value:,.2f}".removesuffix(".00")


def matrix_rows(matrix: Matrix, form: Format, *, half: bool) -> list[list[str]]:
    """Give each row's name and figures. With `half`, a row stops at the diagonal."""
    rows = []
    for place, (name, values) in enumerate(zip(matrix.rows, matrix.values.tolist(), strict=True)):
        shown = values[: place + 1] if half else values
        rows.append([name, *map(form.show, shown)])
    return rows
