"""Replacing a part of a matrix."""

from knncli.data.matrix import Matrix


def replaced_from(whole: Matrix, part: Matrix, row: float, column: float) -> Matrix | None:
    """Return a copy with `part` laid over it from this row and column, which count from 1.

    The result is None if the part does not fit there.
    """
    places = []
    for first, size, room in zip((row, column), part.values.shape, whole.values.shape, strict=True):
        start = first - 1
        if not 0 <= start <= room - size:
            return None
        places.append(slice(int(start), int(start) + size))
    values = whole.values.copy()
    values[tuple(places)] = part.values
    return whole._replace(values=values)
