"""The function cut() of egen."""

from itertools import pairwise

import numpy as np

from knncli import limits
from knncli.data.formats import general
from knncli.engine.arrays import Array
from knncli.engine.quantiles import even_breaks, intervals
from knncli.errors import KnnError, ReturnCode
from knncli.stata.language import words
from knncli.stata.language.syntax import Options

LABEL_WIDTH = 12  # of the number in an interval's label


def cut(values: Array, options: Options) -> tuple[Array, dict[float, str]]:
    """Give each value's interval, and the labels of the intervals if they were asked for."""
    breaks = _breaks(values, options)
    coded = "icodes" in options or "group" in options or "label" in options
    labels = {}
    if "label" in options:
        for code, left_end in enumerate(breaks[:-1].tolist()):
            labels[float(code)] = f"{general(left_end, LABEL_WIDTH)}-"
    return intervals(values, breaks, coded=coded), labels


def _breaks(values: Array, options: Options) -> Array:
    given = options.one_of("at", "group")
    if given is None:
        raise KnnError("cut() needs the option at() or group(), as in at(0 18 65 120)")
    if given == "group":
        return even_breaks(values, options.integer("group", 1, lowest=1, highest=limits.NUMLIST))
    breaks = words.numlist(options["at"])
    if len(breaks) < 2 or any(left >= right for left, right in pairwise(breaks)):
        raise KnnError(
            "at() needs two or more numbers, in rising order",
            ReturnCode.INVALID_NUMLIST,
            options["at"],
        )
    return np.array(breaks)
