"""Functions of one predictor each, held as tables: straight between knots, or one row for a level.

A predictor's table has a row for each of its knots or levels, then one for a missing value, and
last one for a level that was never seen. Beyond the outer knots a function is flat.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array

OTHER_ROWS = 2


class Located(NamedTuple):
    """Where values fall in a table: at these rows, or a `fraction` of the way to the next."""

    rows: Array
    fraction: Array | None

    def read(self, table: Array) -> Array:
        """No matrix product is used, as its rounding would depend on the other rows."""
        values = table.take(self.rows, axis=0)
        if self.fraction is not None:
            values += np.diff(table, axis=0).take(self.rows, axis=0) * self.fraction[:, None]
        return values


@dataclass(frozen=True, eq=False, repr=False)
class Knots:
    """Predictor j is column columns[j], and has values[starts[j]:starts[j + 1]], which rise."""

    columns: Array
    is_category: Array
    starts: Array
    values: Array

    def __len__(self) -> int:
        return len(self.columns)

    def of(self, predictor: int) -> Array:
        return self.values[self.starts[predictor] : self.starts[predictor + 1]]

    def split(self, tables: Array) -> list[Array]:
        """Each predictor's rows, of tables that stand one under another."""
        return np.split(tables, (np.diff(self.starts) + OTHER_ROWS).cumsum()[:-1])

    def locate(self, x: Array, predictor: int) -> Located:
        knots = self.of(predictor)
        values = x[:, self.columns[predictor]]
        absent = np.isnan(values)
        if self.is_category[predictor]:
            rows = knots.searchsorted(values)
            is_seen = np.append(knots, np.nan)[rows] == values
            return Located(np.where(is_seen, rows, len(knots) + ~absent), None)
        if len(knots) < 2:
            return Located(np.where(absent, len(knots), 0), None)
        places = np.where(absent, len(knots), np.interp(values, knots, np.arange(len(knots))))
        rows = places.astype(np.intp)
        return Located(rows, places - rows)
