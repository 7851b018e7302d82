"""The text of single cells, which is the same for every renderer."""


def one_line(text: str) -> str:
    """Blank out line breaks and other control characters, which would tear a table."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def count(value: float) -> str:
    """Survey weights make fractions of a row, which get two decimals."""
    return f"{value:,.2f}".removesuffix(".00")
