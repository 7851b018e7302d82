"""Lining up text, counting wide characters as the terminal does."""

from collections.abc import Iterable, Sequence

NAME_WIDTH = 12  # the room that most of Stata's tables give to a variable's name


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    import wcwidth

    return wcwidth.width(text)


def widest(texts: Iterable[str], least: int = 0) -> int:
    return max([least, *map(width, texts)])


def right(text: str, size: int) -> str:
    return " " * (size - width(text)) + text


def left(text: str, size: int) -> str:
    return text + " " * (size - width(text))


def side_by_side(cells: Sequence[str], sizes: Iterable[int]) -> str:
    """Join the cells, each aligned right in its size. There may be more sizes than cells."""
    return "".join(right(cell, size) for cell, size in zip(cells, sizes, strict=False))


def column_width(cells: Sequence[str], least: int = 0) -> int:
    """Do what `widest` does, quickly for a long column."""
    if "".join(cells).isascii():
        return max(least, max(map(len, cells), default=0))
    return widest(set(cells), least)


def right_column(cells: Sequence[str], size: int) -> list[str]:
    """Do what `right` does, quickly for a long column."""
    return [cell.rjust(size) if cell.isascii() else right(cell, size) for cell in cells]
