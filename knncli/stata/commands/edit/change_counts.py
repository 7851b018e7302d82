"""Counts as the notes of recode, destring, mvdecode and mvencode write them."""


def plainly_counted(number: int, noun: str) -> str:
    """Write a count with its noun and with no commas, as in "2000 changes"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number} {noun}s"
