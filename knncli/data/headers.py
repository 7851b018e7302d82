"""Recognising a column, a label or a level of one file in another.

A name alone proves little: `30 days late` and `60 days late` both give dayslate, and whichever
comes second is named after its place. So headers decide wherever both sides have one.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from knncli.data import names

Key = TypeVar("Key")
_STRAY_MARKS = " .,;:!*'\"`"
LONGEST_IN_DTA = 80  # a .dta file keeps this many characters of a header, as the variable's label
# Blanks and punctuation that only part words. Between digits, or as a sign, they mean something.
_SEPARATORS = re.compile(
    r"""(?<!\d)[\s.,_]+|[\s.,_]+(?!\d)|(?<=[^\W\d])-(?=[^\W\d])|[()\[\]?:'"]|\*$"""
)


def composed(text: str) -> str:
    """The text without outer blanks, and with é as one character however it was typed."""
    return unicodedata.normalize("NFC", text.strip())


class Spellings(Generic[Key]):
    """Finds the keys of a mapping by their text."""

    def __init__(self, texts: Mapping[Key, str]) -> None:
        self._exact: dict[str, list[Key]] = defaultdict(list)
        self._folded: dict[str, list[Key]] = defaultdict(list)
        for key, text in texts.items():
            if text:
                self._exact[text].append(key)
                self._folded[folded(text)].append(key)

    def find(self, text: str) -> list[Key]:
        """The keys with this very text, or else those that differ in case, blanks or form."""
        same = self._exact.get(text) or self._exact.get(composed(text))
        return same or self._folded.get(folded(text), [])


def look_alikes(texts: Iterable[str]) -> tuple[str, str] | None:
    """The first two texts that differ only in case, accents, blanks or stray punctuation."""
    seen: dict[str, str] = {}
    for text in texts:
        unaccented = re.sub(r"[\u0300-\u036f\u200b\ufeff]", "", unicodedata.normalize("NFKD", text))
        outline = " ".join(unaccented.casefold().split()).rstrip(_STRAY_MARKS).lstrip("'\"")
        other = seen.setdefault(outline, text)
        if outline and other != text:
            return other, text
    return None


def folded(text: str) -> str:
    """The text without regard to case, outer blanks or Unicode form."""
    return unicodedata.normalize("NFC", text.strip().casefold())


def _gist(header: str) -> str:
    """What `Sepal.Length` and `sepal length` share, and `Cost ($)` and `Cost (%)` do not."""
    return _SEPARATORS.sub("", folded(header)) or header


def headers_in_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """Each variable's header, or "", from the labels by name that a .dta file has."""
    headers = {}
    for name, label in labels.items():
        gave_the_name = names.is_positional(name) or names.from_header(label) == name.lower()
        headers[name] = label if gave_the_name else ""
    # A header that equals its name leaves no label, but shows where it displaced another.
    for name in {names.from_header(header) for header in headers.values()}:
        if labels.get(name) == "":
            headers[name] = name
    return headers


class ColumnTitle(NamedTuple):
    """A variable's name, and its file's header, or "" if it had none or the user named it."""

    name: str
    header: str = ""

    def __str__(self) -> str:
        if self.header in ("", self.name):
            return self.name
        return f'{self.name} ("{self.header}")'

    @property
    def is_bare(self) -> bool:
        """Whether the header adds nothing to the name, as in a file that knncli exported."""
        return self.header in ("", self.name)

    def is_guess_for(self, other: "ColumnTitle") -> bool:
        """Whether only a name ties the two, though that name could have come from other headers."""
        if self.header == other.header or (self.is_bare and other.is_bare):
            return False
        if not (self.header and other.header):
            return names.is_positional(self.name)
        return _gist(self.header[:LONGEST_IN_DTA]) != _gist(other.header[:LONGEST_IN_DTA])


def for_export(headings: list[ColumnTitle]) -> list[str]:
    """The names, but the headers of columns that only their order would tell apart.

    The file must still load under the same names, or else it has names alone.
    """
    spellings = defaultdict(set)
    for heading in headings:
        spellings[names.from_header(heading.header)].add(heading.header)
    plain = [heading.name for heading in headings]
    texts = []
    for heading in headings:
        own_name = names.from_header(heading.header)
        is_contested = bool(own_name) and len(spellings[own_name]) > 1
        needs_header = is_contested or names.is_positional(heading.name)
        texts.append(_as_text(heading.header) if needs_header and heading.header else heading.name)
    return texts if names.from_headers(texts) == plain else plain


def _as_text(header: str) -> str:
    """In brackets, which matching ignores, if it might load as data or run as a formula."""
    is_wordy = header[0].isalnum() and any(map(str.isalpha, header))
    return header if is_wordy or header.startswith("[") else f"[{header}]"


class Headings:
    """The headings of a dataset, indexed so that a look-up does not go through them all."""

    def __init__(self, headings: Iterable[ColumnTitle]) -> None:
        self._by_name: dict[str, list[ColumnTitle]] = defaultdict(list)
        self._by_gist: dict[str, list[ColumnTitle]] = defaultdict(list)
        self._by_start: dict[str, list[ColumnTitle]] = defaultdict(list)
        for heading in headings:
            self._by_name[folded(heading.name)].append(heading)
            if heading.header:
                self._by_gist[_gist(heading.header)].append(heading)
                self._by_start[heading.header[:LONGEST_IN_DTA]].append(heading)

    def candidates(self, wanted: ColumnTitle) -> list[ColumnTitle]:
        """The columns with the best claim to be the wanted one. More than one is a doubt."""
        namesakes = self.namesakes(wanted)
        if wanted in namesakes:
            return [wanted]
        by_header = self._with_header(wanted.header)
        if names.is_positional(wanted.name):
            # The headers X and x may be exported as x and v2, which no longer say which is which.
            if all(found.is_bare for found in by_header):
                if ColumnTitle(wanted.name) in namesakes:
                    return [ColumnTitle(wanted.name)]
                if ColumnTitle(wanted.name, wanted.name) in namesakes and not wanted.is_bare:
                    return []
        elif ColumnTitle(wanted.name) in namesakes:
            return [ColumnTitle(wanted.name)]  # the user chose this name
        return by_header or self._with_name(wanted)

    def namesakes(self, wanted: ColumnTitle) -> list[ColumnTitle]:
        """The columns of this name, in any case, whatever their headers."""
        return self._by_name.get(folded(wanted.name), [])

    def _with_header(self, header: str) -> list[ColumnTitle]:
        if not header:
            return []
        alike = self._by_gist.get(_gist(header), [])
        same = [found for found in alike if found.header == header]
        if same or alike:
            return same or alike
        return [
            found
            for found in self._by_start.get(header[:LONGEST_IN_DTA], [])
            if LONGEST_IN_DTA in (len(header), len(found.header))
        ]

    def _with_name(self, wanted: ColumnTitle) -> list[ColumnTitle]:
        """A name counts only where one side has no header that says more."""
        allowed = [
            found
            for found in self.namesakes(wanted)
            if wanted.is_bare or found.is_bare or found.header == wanted.name
        ]
        if names.is_positional(wanted.name) and wanted.header:
            # Under different headers, v2 and v2 share nothing but a place.
            allowed = [found for found in allowed if not found.header]
        same = [found for found in allowed if found.name == wanted.name]
        if same or allowed or not wanted.is_bare:
            return same or allowed
        return self._with_header(wanted.name)
