"""Naming the value labels that a command makes, so that it overwrites none."""

from collections.abc import Mapping
from itertools import count

from knncli.data import names
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.runtime.workspace import Workspace

LONGEST_STEM = 26  # leaves room in a name for a number


def label_name(written: Span) -> str:
    """Read the name of a value label."""
    name = words.unquoted(written)
    if not names.is_valid(name):
        raise KnnError(f"{name} is not a valid name for a value label", ReturnCode.SYNTAX, written)
    return name


def name_for_labels(
    workspace: Workspace, labels: Mapping[float, str], variable: str, asked: Span | None
) -> str:
    """Give the name that was asked for, or else the variable's, numbered if that is taken."""

    def is_free(name: str) -> bool:
        return workspace.data.value_labels.get(name, labels) == labels

    if asked:
        name = label_name(asked)
        if not is_free(name):
            raise KnnError(
                f"label {name} already defined; choose another name, or first: label drop {name}",
                ReturnCode.ALREADY_DEFINED,
                asked,
            )
        return name
    if is_free(variable):
        return variable
    numbered = (f"{variable[:LONGEST_STEM]}_{number}" for number in count(2))
    name = next(filter(is_free, numbered))
    workspace.console.hint(f"value label {variable} exists, so the new one is named {name}")
    return name
