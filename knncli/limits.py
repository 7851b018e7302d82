"""Limits, set well above real use so that a runaway input is refused at once. See man/limits.md."""

from knncli.errors import KnnError, ReturnCode, Span

EXPRESSION_DEPTH = 100
NESTING = 100  # do-files, blocks and prefixes, together
TEXT_LENGTH = 1_000_000  # a macro, a command after expansion, or a computed string
VARIABLES = 32_767
OBSERVATIONS = 200_000_000
UNPACKED_BYTES = 100_000_000  # Past this, a compressed file may grow only so many times:
UNPACKED_GROWTH = 200
GROUPS = 1_000
LEVELS = 2_000  # of one variable, when each becomes a variable or a column of a table
TABLE_ROWS = 100_000
NUMLIST = 100_000
PAIRS = 20_000_000  # of a row and a neighbour, in one look-up
WIDE_NEIGHBORS = 1_000  # of one row, when each becomes a variable
K_VALUES = 2_500
FOLDS = 1_000
MATRIX_COLUMNS = 5_000  # for a covariance matrix
SPARSE_CELLS = 50_000_000  # in sparse ARFF, with those that it leaves out
# A larger workbook or JSON table must have a value in one cell out of CELLS_PER_VALUE.
MOSTLY_EMPTY_CELLS = 5_000_000
CELLS_PER_VALUE = 100
TOTAL_WEIGHT = 2**53  # Up to here, a float counts exactly.


def check(amount: float, limit: int, what: str, advice: str = "", span: Span | None = None) -> None:
    """Raise an error if an amount is past its limit. `what` is a plural noun."""
    if amount > limit:
        message = f"too many {what}: the limit is {limit:,}"
        if advice:
            message += f"; {advice}"
        raise KnnError(message, ReturnCode.PAST_LIMIT, span)


def check_mostly_empty(name: str, cells: int, filled: int, advice: str) -> None:
    """Raise an error if a file with few values would make a huge table."""
    if cells > filled * CELLS_PER_VALUE:
        check(cells, MOSTLY_EMPTY_CELLS, f"cells in {name}, nearly all of them empty", advice)
