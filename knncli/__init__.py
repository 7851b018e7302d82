"""Stata's k-nearest-neighbour discriminant analysis, without Stata."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from knncli.errors import KnnError, KnnWarning
from knncli.version import __version__

if TYPE_CHECKING:
    from knncli.estimators import KNNClassifier as KNNClassifier
    from knncli.estimators import KNNImputer as KNNImputer
    from knncli.estimators import KNNRegressor as KNNRegressor
    from knncli.estimators import LocalOutlierFactor as LocalOutlierFactor
    from knncli.estimators import NearestNeighbors as NearestNeighbors
    from knncli.session import Results, Session

# The estimators are left out, so that `import *` works without scikit-learn.
__all__ = ["KnnError", "KnnWarning", "Results", "Session", "__version__"]
_ESTIMATORS = (
    "KNNClassifier",
    "KNNImputer",
    "KNNRegressor",
    "LocalOutlierFactor",
    "NearestNeighbors",
)


def __getattr__(name: str) -> Any:
    """The Python interfaces load on first use, so that the command line starts without pandas."""
    if name in ("Results", "Session"):
        return getattr(import_module("knncli.session"), name)
    if name in _ESTIMATORS:
        if not find_spec("sklearn"):
            raise ImportError(f"{name} needs scikit-learn; run: pip install scikit-learn")
        return getattr(import_module("knncli.estimators"), name)
    raise AttributeError(f"module 'knncli' has no attribute {name!r}")
