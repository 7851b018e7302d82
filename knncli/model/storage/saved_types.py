"""The type of every value in a model file's document, so that a wrong one is found on loading.

A shape is a type, None, a dict of shapes by key, or one of the classes here. A key that is absent
is left for the loader to miss.
"""

from typing import Any, NamedTuple

from knncli.data.dataset import NUMERIC_TYPES
from knncli.model.storage.migrations import Document


class Either:
    def __init__(self, *shapes: Any) -> None:
        self.shapes = shapes


class Row:
    """A list with one item of each of these shapes."""

    def __init__(self, *shapes: Any) -> None:
        self.shapes = shapes


class ListOf(NamedTuple):
    item: Any


class ByName(NamedTuple):
    """An object with any keys, whose values all have one shape."""

    item: Any


class Exactly(NamedTuple):
    choices: tuple[str, ...]


NUMBER = Either(int, float)
NUMBER_OR_NONE = Either(int, float, None)
CATEGORIES = Either(
    None,
    {"type": Exactly(("str",)), "values": ListOf(str), "value_labels": ListOf(str)},
    {"type": Exactly(tuple(NUMERIC_TYPES)), "values": ListOf(NUMBER), "value_labels": ListOf(str)},
)
COLUMN = {
    "name": str,
    "header": str,
    "indicators": bool,
    "categories": CATEGORIES,
    "amounts": Either(None, {"unit": str, "decimal": str}),
    "labeled": CATEGORIES,
    "only_labels": bool,
    "floats": bool,
    "date_unit": str,
    "missing_share": NUMBER_OR_NONE,
}
SPEC = {
    "method": str,
    "k": int,
    "radius": NUMBER_OR_NONE,
    "vote": str,
    "measure": str,
    "statistic": str,
    "cmdline": str,
}
POLICY = {
    "priors": Either(Exactly(("equal", "proportional")), ListOf(NUMBER)),
    "ties": str,
    "seed": int,
    "costs": Either(None, ListOf(ListOf(NUMBER))),
    "cutoff": NUMBER_OR_NONE,
    "positive": int,
    "threshold": NUMBER,
}
TRANSFORMS = {
    "adjust": bool,
    "impute": str,
    "ranks": bool,
    "relevance": str,
    "pca": NUMBER,
    "mahalanobis": bool,
}
SELECTION = {
    "criterion": str,
    "deciding": str,
    "ks": ListOf(int),
    "scores": ByName(ListOf(NUMBER_OR_NONE)),
    "sizes": ByName(NUMBER),
    "best": int,
    "radius": NUMBER_OR_NONE,
    "folds": int,
    "splitter": str,
    "meanings": ListOf(Row(str, str)),
}
CANDIDATE = {
    "measure": str,
    "relevance": str,
    "ranked": bool,
    "vote": str,
    "k": int,
    "score": NUMBER_OR_NONE,
}
SEARCH = {
    "candidates": ListOf(CANDIDATE),
    "steps": ListOf(Row(str, NUMBER)),
    "size": NUMBER,
    "method": str,
}
WEIGHTING = {"kind": str, "text": str, "column": Either(None, COLUMN), "scale": NUMBER}
IN_EVERY_VERSION = {
    "version": int,
    "written_by": str,
    "predictors": ListOf(COLUMN | {"standardized": bool}),
    "selection": Either(None, SELECTION),
    "measures": ByName(ByName(NUMBER_OR_NONE)),
}
SPEC_OF_VERSION_1 = {
    "outcome": str,
    "weight": str,
    "s2d": str,
    "impute": bool,
    "pca": NUMBER_OR_NONE,
    "mahalanobis": bool,
}
BY_VERSION: dict[int, dict[str, Any]] = {
    1: {"spec": SPEC | POLICY | SPEC_OF_VERSION_1, "groups": CATEGORIES},
    2: {
        "spec": SPEC | {"one_minus": bool, "transforms": TRANSFORMS, "refit": str},
        "policy": POLICY,
        "outcome": COLUMN,
        "weighting": Either(None, WEIGHTING),
        "surveyed": bool,
        "steps": ListOf(str),
        "search": Either(None, SEARCH),
        "prepared": ByName(ListOf(str)),
    },
}
TERM = {"name": str, "standardized": bool, "indicators": bool, "arguments": ListOf(str)}
BY_VERSION[3] = BY_VERSION[2] | {"terms": ListOf(TERM)}
BY_VERSION[4] = BY_VERSION[3] | {"texts": ListOf(Row(float, str))}


def check_types(document: Document) -> None:
    shapes = IN_EVERY_VERSION | BY_VERSION[document["version"]]
    for key, shape in shapes.items():
        if key in document and not _fits(document[key], shape):
            raise ValueError(f'"{key}" holds a value of the wrong type')


def _fits(value: Any, shape: Any) -> bool:
    if shape is None:
        return value is None
    if isinstance(shape, Either):
        return any(_fits(value, one) for one in shape.shapes)
    if isinstance(shape, Exactly):
        return value in shape.choices
    if isinstance(shape, ListOf):
        return isinstance(value, list) and all(_fits(item, shape.item) for item in value)
    if isinstance(shape, Row):
        is_as_long = isinstance(value, list) and len(value) == len(shape.shapes)
        return is_as_long and all(map(_fits, value, shape.shapes))
    if isinstance(shape, ByName):
        return isinstance(value, dict) and all(_fits(item, shape.item) for item in value.values())
    if isinstance(shape, dict):
        if not isinstance(value, dict):
            return False
        return all(_fits(value[key], shape[key]) for key in shape.keys() & value.keys())
    return type(value) is shape  # isinstance would take true for an integer
