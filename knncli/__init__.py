"""Stata's k-nearest-neighbour discriminant analysis, without Stata."""

from typing import TYPE_CHECKING, Any

from knncli.errors import KnnError

if TYPE_CHECKING:
    from knncli.session import Results, Session

__version__ = "1.0.0"
__all__ = ["KnnError", "Results", "Session"]


def __getattr__(name: str) -> Any:
    """The Python interface loads on first use, so that the command line starts without pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'knncli' has no attribute {name!r}")
    from knncli import session

    return getattr(session, name)
