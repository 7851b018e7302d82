"""What a variable holds: its distinct values, its gaps and its precision."""

import math
from functools import cached_property

import numpy as np

from knncli.compute.arrays import Array, evenly, run_starts
from knncli.data import missing
from knncli.data.dataset import Variable, factorize
from knncli.stats.summary import Summary

EXAMPLES = 4
FLOAT_DIGITS = 7
DOUBLE_DIGITS = 15
GLANCE = 5000  # values that are looked at before all are


class Contents:
    """The chosen rows of a variable. Each fact is worked out when it is first asked for."""

    def __init__(self, variable: Variable, rows: Array | slice) -> None:
        self.variable = variable._replace(content=variable.values[rows])
        self.size = len(self.variable.values)
        self._absent = self.variable.is_missing()
        self.known = self.size - int(np.count_nonzero(self._absent))

    @cached_property
    def summary(self) -> Summary:
        """Text has no statistics, so its are all missing."""
        return Summary(np.empty(0) if self.variable.is_text else self.variable.values)

    @cached_property
    def tally(self) -> tuple[Array, Array]:
        """The distinct values that are not missing, in order, and how many rows have each."""
        if self.variable.is_text:
            codes, levels = factorize(self.variable.values[~self._absent])
            return levels, np.bincount(codes)
        if not self.known:
            return np.empty(0), np.empty(0, dtype=int)
        starts = run_starts(self.summary.ordered)
        return self.summary.ordered[starts[:-1]], np.diff(starts)

    @cached_property
    def distinct(self) -> int:
        if self.variable.is_text:  # counting them needs no sort
            return len(factorize(self.variable.values[~self._absent], ordered=False)[1])
        return len(self.tally[0])

    def has_more_values_than(self, count: int) -> bool:
        return len(np.unique(self.summary.values[:GLANCE])) > count or self.distinct > count

    @cached_property
    def gaps(self) -> Array:
        """How many rows have each of the missing values, from . to .z. An empty text counts as ."""
        if self.variable.is_text:
            return np.array([self.size - self.known])
        return np.bincount(missing.codes(self.variable.values[self._absent]), minlength=1)

    def examples(self) -> list[str]:
        """Texts from even steps through the sorted rows, in which the empty ones come first."""
        levels, counts = self.tally
        ranks = np.arange(1, EXAMPLES + 1) * self.size // (EXAMPLES + 1)
        places = np.append(self.gaps[0], counts).cumsum().searchsorted(ranks)
        return np.append("", levels)[places].tolist()

    def units(self) -> float:
        """The largest power of ten that divides every value, as far as the type can tell."""
        sizes = np.abs(self.tally[0])
        sizes = sizes[sizes > 0]
        if not len(sizes):
            return 1 if self.known else math.nan
        digits = FLOAT_DIGITS if self.variable.type == "float" else DOUBLE_DIGITS
        few = sizes[evenly(len(sizes), GLANCE)]
        highest = math.ceil(math.log10(sizes.min()))
        for power in range(highest, highest - digits - 1, -1):
            unit = 10.0**power
            if _divides(unit, few, digits) and _divides(unit, sizes, digits):
                break
        return unit


def _divides(unit: float, sizes: Array, digits: int) -> bool:
    multiples = sizes / unit
    return bool((np.abs(multiples - multiples.round()) <= multiples * 10.0**-digits).all())
