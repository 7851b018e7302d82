"""Numbers that stand for texts, so that a text fits in a table of floats.

A key is a hash of its text. So equal texts are equal numbers in any file, and no order of rows
changes them.
"""

from collections.abc import Iterable, Mapping
from hashlib import blake2b

import numpy as np

from knncli.compute.arrays import Array

KEY_BITS = 52  # a float holds these exactly
MOST_PASSING_TEXTS = 200_000


def _hash(text: str) -> float:
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return float(int.from_bytes(digest) >> (64 - KEY_BITS))


class TextKeys:
    """Gives texts their keys, and keys their texts.

    Texts that were kept are known for good. Others are needed only while their rows are scored,
    and are forgotten in batches, so that a model which scores for months does not grow.
    """

    def __init__(self, kept: Mapping[float, str] = {}) -> None:
        self._kept = dict(kept)
        self._passing: dict[float, str] = {}
        self._earlier: dict[float, str] = {}

    def _text(self, key: float) -> str:
        return self._kept.get(key) or self._passing.get(key) or self._earlier.get(key, "")

    def _key(self, text: str) -> float:
        if not text.strip():
            return np.nan
        key = _hash(text)
        while self._text(key) not in ("", text):  # another text has this hash
            key += 1
        if key not in self._kept:
            self._passing[key] = text
        return key

    def keys(self, texts: Iterable[str]) -> Array:
        """Blank text is missing."""
        return np.array([self._key(text) for text in texts], dtype=float)

    def texts(self, keys: Array) -> list[str]:
        return [self._text(key) for key in keys.tolist()]

    def keep_all(self) -> None:
        self._kept |= self._passing
        self._passing = {}

    def make_room(self) -> None:
        """Before new rows are read. The rows that were read last can still be scored after it."""
        if len(self._passing) > MOST_PASSING_TEXTS:
            self._earlier = self._passing
            self._passing = {}
