"""Lining up text, counting wide characters as the terminal does."""

from collections.abc import Iterable, Iterator, Sequence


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


def one_line(text: str) -> str:
    """Line breaks and other control characters in users' text would tear a table."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def abbreviate(name: str, size: int) -> str:
    return name if len(name) <= size else f"{name[: size - 2]}~{name[-1]}"


def abbreviated(names: Sequence[str], size: int) -> list[str]:
    """As Stata shortens names, unless two would then look alike."""
    short = [abbreviate(name, size) for name in names]
    return short if len(set(short)) == len(set(names)) else list(names)


def count(value: float) -> str:
    return f"{value:,.0f}"


def key_box(entries: Sequence[str], indent: str = "", centered: bool = False) -> Iterator[str]:
    size = widest(entries)
    yield f"{indent}+-{'-' * size}-+"
    yield f"{indent}| {left('Key', size)} |"
    yield f"{indent}|-{'-' * size}-|"
    for entry in entries:
        yield f"{indent}| {left(' ' * ((size - len(entry)) // 2 * centered) + entry, size)} |"
    yield f"{indent}+-{'-' * size}-+"


def plain_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1
) -> Iterator[str]:
    """A table whose layout is ours and not Stata's. The first columns are aligned left."""
    from tabulate import tabulate

    alignment = ["left"] * text_columns + ["right"] * (len(headers) - text_columns)
    cells = [[one_line(cell) for cell in row] for row in rows]
    table = tabulate(
        cells,
        headers,
        disable_numparse=True,
        colalign=alignment if cells else None,
        preserve_whitespace=True,
    )
    return (f"    {line}".rstrip() for line in table.splitlines())


def ruled_table(
    stub_heads: Sequence[str],
    caption: str,
    heads: Sequence[str],
    sections: Sequence[Sequence[tuple[str, Sequence[str]]]],
    least_width: int,
    total: bool = True,
    odd_column: int | None = None,
) -> Iterator[str]:
    """The frame of discrim's tables: a stub, columns under a caption, and perhaps a last one for
    totals.

    Columns share one width, but for `odd_column`. A row with no cells is a blank line.
    """
    heads = [one_line(head) for head in heads]
    rows = [("", heads), *(row for section in sections for row in section)]
    shared = widest(
        (cell for _, cells in rows for at, cell in enumerate(cells) if at != odd_column),
        least_width,
    )
    sizes = [shared] * len(heads)
    if odd_column is not None:
        sizes[odd_column] = widest(cells[odd_column] for _, cells in rows if cells)
    stub = widest([*stub_heads, *(one_line(label) for label, _ in rows)], 12)
    inner = len(heads) - total
    span = sum(sizes[:inner]) + 2 * inner

    def line(label: str, cells: Sequence[str]) -> str:
        padded = [
            right(cell, size) for cell, size in zip(cells or [""] * len(sizes), sizes, strict=True)
        ]
        return f"    {label} | {'  '.join(padded[:inner])}" + f" | {padded[-1]}" * total

    yield left(f"    {left(stub_heads[0], stub)} | {caption}", width(line(" " * stub, heads)))
    yield line(left(stub_heads[1], stub), heads)
    for section in sections:
        yield (
            f"    {'-' * (stub + 1)}+{'-' * (span - (not total))}"
            + f"+{'-' * (shared + 1)}" * total
        )
        for label, cells in section:
            yield line(right(one_line(label), stub), cells)
