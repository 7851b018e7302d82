"""Reading a validation() variable."""

import numpy as np

from knncli.data.dataset import Dataset
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, Span
from knncli.model.categories import Categories

SETS = ("training", "validation", "test")
SET_PREFIXES = ("train", "valid", "test")


def validation_sets(
    data: Dataset, name: str, rows: Array, span: Span
) -> tuple[Array, list[tuple[str, str]]]:
    """Each row's set, as a place in SETS, and which value became which set."""
    values = Categories.of(data, name, rows)
    labels = values.labels()
    if not values.is_text and not 2 <= len(labels) <= 3:
        raise KnnError(
            f"{name} must have two or three values (training, validation, test), not "
            f"{len(labels):,}",
            ReturnCode.SYNTAX,
            span,
        )
    named = [
        next((n for n, start in enumerate(SET_PREFIXES) if label.lower().startswith(start)), -1)
        for label in labels
    ]
    if values.is_text and -1 in named:
        raise KnnError(
            f'{name} has the value "{labels[named.index(-1)]}"; '
            "text must start with train, valid or test",
            ReturnCode.SYNTAX,
            span,
        )
    # encode numbers "test" before "train", so labels that name the sets outrank their codes.
    roles = list(range(len(labels))) if -1 in named else named
    if not {0, 1} <= set(roles):
        raise KnnError(
            f"{name} needs training and validation rows, as test rows are never used to choose k; "
            "to score a test set alone, fit with if and then use estat classtable if",
            ReturnCode.SYNTAX,
            span,
        )
    meanings = [(label, SETS[role]) for role, label in sorted(zip(roles, labels, strict=True))]
    return np.array(roles)[values.codes(data, name, rows).astype(np.intp)], meanings
