"""Recognising a label or a level of one file in another."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from knncli.data.headers import folded

Key = TypeVar("Key")
_STRAY_MARKS = " .,;:!*'\"`"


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
