"""Reading a variable that divides rows into training, validation and test sets."""

import numpy as np

from knncli.data.dataset import Dataset
from knncli.engine.arrays import Array
from knncli.model.categories import Categories
from knncli.model.spec import SpecError

SETS = ("training", "validation", "test")
TRAINING, VALIDATION, TEST = range(3)
SET_PREFIXES = {"train": TRAINING, "valid": VALIDATION, "test": TEST}


def _set_named(label: str) -> int | None:
    for prefix, role in SET_PREFIXES.items():
        if label.lower().startswith(prefix):
            return role
    return None


def validation_sets(data: Dataset, name: str, rows: Array) -> tuple[Array, list[tuple[str, str]]]:
    """Each row's set, as a place in SETS, and which value became which set."""
    values = Categories.of(data, name, rows)
    labels = values.labels()
    if not values.is_text and not 2 <= len(labels) <= 3:
        raise SpecError(
            f"{name} must have two or three values (training, validation, test), not "
            f"{len(labels):,}",
            part="validation",
        )
    named = [_set_named(label) for label in labels]
    if None not in named:
        # encode numbers "test" before "train", so labels that name the sets outrank their codes.
        roles = [role for role in named if role is not None]
    elif values.is_text:
        raise SpecError(
            f'{name} has the value "{labels[named.index(None)]}"; '
            "text must start with train, valid or test",
            part="validation",
        )
    else:
        roles = list(range(len(labels)))
    if TRAINING not in roles or VALIDATION not in roles:
        raise SpecError(
            f"{name} needs training and validation rows, as test rows are never used to choose k; "
            "to score a test set alone, fit with if and then use estat classtable if",
            part="validation",
        )
    meanings = [(label, SETS[role]) for role, label in sorted(zip(roles, labels, strict=True))]
    return np.array(roles)[values.codes(data, name, rows).astype(np.intp)], meanings
