"""The features of a text: its words, and each word's pairs and triples of characters.

Saved models hold features by number, so what this file gives for a text must never change.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.distinct_rows import scramble

CHARACTER_BITS = np.uint64(21)
WORD_BIT = np.uint64(1 << 63)  # three characters take only the bits below it
ACCENTS = range(0x300, 0x370)
# Unicode does not split these into a letter and an accent.
PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
# Apostrophes, and stops other than decimal points: "I.B.M.'s" is the word "ibms".
_SILENT = re.compile(r"['’`]|(?<!\d)\.|\.(?!\d)")


class _Spacing(dict[int, str]):
    """What each character becomes, so that blanks then divide the words."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if code in ACCENTS or category == "Cf":
            spaced = ""
        elif category[0] in "LMN" or character == ".":
            spaced = character
        elif category[0] in "ZC" or category in ("Pd", "Ps", "Pe", "Pc") or character == ",":
            spaced = " "
        else:
            spaced = f" {character} "
        self[code] = spaced
        return spaced


_SPACING = _Spacing({ord(letter): plain for letter, plain in PLAIN_LETTERS.items()})


def words_of(text: str) -> list[str]:
    """Case and accents are ignored. Dashes, commas and brackets divide; other signs are words."""
    plain = _SILENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return plain.translate(_SPACING).split() or text.split()


class Counts(NamedTuple):
    """How often each text has each of the rising `features`, as a sparse matrix."""

    features: Array
    matrix: Any


def count_features(texts: Sequence[str]) -> Counts:
    from scipy import sparse

    words_by_text = [words_of(text) for text in texts]
    all_words = list(chain.from_iterable(words_by_text))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(all_words))}
    columns = np.fromiter(map(numbers.__getitem__, all_words), np.int32, len(all_words))
    starts = np.cumsum([0, *map(len, words_by_text)])
    by_word = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(texts), len(numbers)))
    owners, found = _features_of_words(list(numbers))
    features, places = np.unique(found, return_inverse=True)
    of_words = sparse.csr_array(
        (np.ones(len(found)), (owners, places)), shape=(len(numbers), len(features))
    )
    matrix = by_word @ of_words
    matrix.sort_indices()
    return Counts(features, matrix)


def _features_of_words(words: list[str]) -> tuple[Array, Array]:
    """Each feature's word, and its number. A blank at each end of a word counts as a character."""
    padded = "".join(f" {word} " for word in words).encode("utf-32-le", errors="surrogatepass")
    characters = np.frombuffer(padded, dtype="<u4").astype(np.uint64)
    lengths = np.array([len(word) + 2 for word in words], dtype=np.intp)
    starts = lengths.cumsum() - lengths
    owners = np.repeat(np.arange(len(words)), lengths)
    places = (np.arange(len(characters)) - starts[owners]).astype(np.uint64)
    hashes = np.add.reduceat(scramble(places << CHARACTER_BITS | characters), starts)
    pairs = characters[:-1] << CHARACTER_BITS | characters[1:]
    triples = pairs[:-1] << CHARACTER_BITS | characters[2:]
    is_pair = owners[:-1] == owners[1:]
    is_triple = owners[:-2] == owners[2:]
    return (
        np.concatenate([np.arange(len(words)), owners[:-1][is_pair], owners[:-2][is_triple]]),
        np.concatenate([hashes | WORD_BIT, pairs[is_pair], triples[is_triple]]),
    )
