"""Fitting names, labels and headings into a width. No two are ever cut so that they look alike."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

from knncli.data.formats import SIGNED_NUMBER

FROM_LAST_NUMBER = re.compile(r"[0-9]+[^0-9]*$")


def abbreviated(names: Sequence[str], size: int, known: Iterable[str] = ()) -> list[str]:
    """Shorten names as Stata does, each so that it stands for no other name, shown or `known`."""
    shortener = Shortener([*names, *known])
    return [shortener.shorten(name, size) for name in names]


class Shortener:
    """Puts a ~ for the middle of a name, which is one of the names given."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._tallies: dict[tuple[int, int], Counter[str]] = {}

    def shorten(self, name: str, size: int) -> str:
        """Keep as much of the end as tells the name from others. If nothing does, keep it all."""
        if len(name) <= size:
            return name
        longest_tail = size - len("x~")
        for tail in range(_least_tail(name, longest_tail), longest_tail + 1):
            head = size - tail - 1
            short = _joined_ends(name, head, tail)
            if self._tally(head, tail)[short] == 1:
                return short
        return name

    def _tally(self, head: int, tail: int) -> Counter[str]:
        """Count the names that each short form of this shape could stand for."""
        if (head, tail) not in self._tallies:
            self._tallies[head, tail] = Counter(
                _joined_ends(name, head, tail) for name in self._names if len(name) > head + tail
            )
        return self._tallies[head, tail]


def _joined_ends(name: str, head: int, tail: int) -> str:
    return f"{name[:head]}~{name[-tail:]}"


def _least_tail(name: str, longest: int) -> int:
    """A name keeps its end from its last number, if that fits, and else its last character."""
    ending = FROM_LAST_NUMBER.search(name)
    if ending and len(ending.group()) <= longest:
        return len(ending.group())
    return 1


def cut_labels(labels: Sequence[str], size: int) -> list[str]:
    """Cut labels to a size, but for numbers and for those that would then look alike."""
    sharing = Counter(label[:size].rstrip() for label in set(labels))

    def cut(label: str) -> str:
        is_number = SIGNED_NUMBER.fullmatch(label.replace(",", ""))
        if is_number or sharing[label[:size].rstrip()] > 1:
            return label
        return label[:size]

    return [cut(label) for label in labels]


def with_dots(label: str, size: int) -> str:
    """Cut a label to a size, and end it in two dots if it was cut."""
    return label if len(label) <= size else f"{label[: size - 2]}.."


def wrapped(text: str, size: int, indent: int = 0) -> list[str]:
    """Wrap text into one line or more, and indent those after the first.

    A word that is too long for a line starts a new one, and is broken there.
    """
    if len(text) <= size:
        return [text]
    room = size - indent
    broken = re.sub(rf"(\S{{{room}}})(?=\S)", r"\1 ", text)
    lines = textwrap.wrap(broken, size, subsequent_indent=" " * indent, break_on_hyphens=False)
    return lines or [""]
