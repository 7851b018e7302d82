"""The ways of drawing a table as text. Stata has a different one for nearly every command."""

from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

# The least widths that Stata gives to columns of counts, and of other figures.
COUNT_WIDTH = 6
FIGURE_WIDTH = 9


class TableStyle(Enum):
    """Each of these has a function in `plain_text/` that draws it."""

    PLAIN = auto()  # our own, for tables that Stata does not have
    DISCRIM = auto()
    LIST = auto()
    PANELS = auto()
    ONE_WAY = auto()
    ONE_WAY_SUMMARY = auto()
    TWO_WAY = auto()
    SUMMARIZE = auto()
    WEIGHTED_SUMMARIZE = auto()
    CENTILES = auto()
    DETAIL = auto()
    SAMPLE_SUMMARY = auto()
    TABSTAT = auto()
    CORRELATIONS = auto()
    DESCRIBE = auto()
    NAMES = auto()
    MATRIX = auto()
    SUMS_OF_SQUARES = auto()
    ROBUST_SUMMARY = auto()
    LIKELIHOOD_SUMMARY = auto()
    COEFFICIENTS = auto()
    CUTOFF_COUNTS = auto()
    CUTOFF_RATES = auto()
    LOGIT_AREA = auto()
    ROC_AREA = auto()
    CUTPOINTS = auto()
    MERGE = auto()
    COPIES = auto()
    BARRED_MATRIX = auto()
    DISTANCES = auto()
    CANONICAL = auto()
    MANOVA = auto()
    PCA_HEADER = auto()
    EIGENVALUES = auto()
    EIGENVECTORS = auto()
    # The rest have no rules, and read as a sentence to a row.
    MEASURES = auto()
    TEST = auto()
    DATA_SIZE = auto()
    SAMPLE_SIZE = auto()
    SCALARS = auto()
    STORED_SCALARS = auto()
    STORED_MACROS = auto()
    STORED_MATRICES = auto()
    STORED_FUNCTIONS = auto()


def every(rows: int, among: int) -> range:
    """Return where sections start if each has this many rows. With 0, there is one section."""
    return range(rows, among, rows) if rows else range(0)


class Layout(NamedTuple):
    """A frame and its settings. The comments name the frames that read each setting."""

    frame: TableStyle
    least_width: int = 0  # DISCRIM, TWO_WAY and BARRED_MATRIX: of each column of figures
    least_stub: int = 0  # ONE_WAY, TWO_WAY and TABSTAT
    odd_column: int | None = None  # DISCRIM: one that does not share the width of the others
    head_width: int = 0  # LIST: heads wider than this, and than their cells, are shortened
    boxed: bool = True  # LIST and DESCRIBE: whether there are rules around the table
    may_fold: bool = False  # LIST and BARRED_MATRIX: whether a table too wide is broken up
    full_names: bool = False  # DESCRIBE and NAMES: whether long names are left whole
    name_width: int = 0  # NAMES: longer names are shortened; 0 stands for the usual width
    gap: int = 2  # NAMES: the blanks between columns
    grouped: bool = False  # TABSTAT: whether the first column names groups
    known_names: Collection[str] = ()  # any frame: names that a shortened one must not stand for
