"""The measures by name. To add one, add a row to MEASURES."""

from collections.abc import Callable
from functools import partial

import numpy as np

from knncli.compute.arrays import ComputeError
from knncli.neighbors.binary_measures import BINARY_MEASURES
from knncli.neighbors.measures import Angular, Canberra, Hamming, Measure, Minkowski
from knncli.neighbors.shared_columns import SharedColumns
from knncli.neighbors.sphere import Haversine

# Names and aliases, with the shortest form in capitals; "(#)" passes a number of at least 1.
MEASURES: dict[str, Callable[..., Measure]] = {
    "L2 EUClidean": partial(Minkowski, 2),
    "L2SQUARED": partial(Minkowski, 2, rooted=False),
    "L1 ABSolute CITYBlock MANHATtan": partial(Minkowski, 1),
    "LINFinity MAXimum CHEBYSHEV": partial(Minkowski, np.inf),
    "L(#) MINKOWSKI(#)": Minkowski,
    "LPOWer(#)": partial(Minkowski, rooted=False),
    "CANBerra": Canberra,
    "ANGular ANGle": Angular,
    "COSINE": partial(Angular, one_minus=True),
    "CORRelation": partial(Angular, centered=True),
    "HAMMING": Hamming,
    **BINARY_MEASURES,
}
# No option names these. They serve knnimpute, and scikit-learn's metrics of the same names.
UNLISTED: dict[str, Callable[..., Measure]] = {
    "haversine": Haversine,
    "nan_euclidean": partial(SharedColumns, 2),
    "nan_manhattan": partial(SharedColumns, 1),
}


def measure_named(name: str) -> Measure:
    """A new measure from its name or alias, in full and in any case, such as "L2" or "l(3)"."""
    builders = {
        spelling: build
        for spellings, build in (MEASURES | UNLISTED).items()
        for spelling in spellings.lower().split()
    }
    stem, bracket, rest = name.strip().lower().partition("(")
    if not bracket and stem in builders:
        return builders[stem]()
    if rest.endswith(")") and f"{stem}(#)" in builders:
        return builders[f"{stem}(#)"](_power(rest.removesuffix(")"), name))
    raise ComputeError(f"unknown measure {name}; choose one of {', '.join(builders)}")


def _power(text: str, name: str) -> float:
    complaint = f"the power in measure {name} must be a finite number of at least 1"
    try:
        power = float(text)
    except ValueError:
        raise ComputeError(complaint) from None
    if not 1 <= power < np.inf:
        raise ComputeError(complaint)
    return power
