"""How a model file holds a schema's columns and a model selection, key by key."""

import math

from knncli.data.text.amounts import Style
from knncli.learning.folds import Fold, looking_forward
from knncli.learning.recorded_answers import Recorded
from knncli.learning.sample import Sample
from knncli.model.inputs.categories import Categories
from knncli.model.inputs.numbers import Numbers
from knncli.model.inputs.schema import ModelColumn
from knncli.model.selection.choose_model import CandidateScore, ModelSelection
from knncli.model.spec import Space
from knncli.model.storage.migrations import Arrays, Document


def saved_column(column: ModelColumn) -> Document:
    numbers = column.numbers
    amounts = None
    if numbers.amounts:
        amounts = {"unit": numbers.amounts.unit, "decimal": numbers.amounts.decimal}
    return {
        "name": column.name,
        "header": column.header,
        "indicators": column.indicators,
        "categories": _saved_categories(column.categories),
        "amounts": amounts,
        "labeled": _saved_categories(numbers.labeled),
        "only_labels": numbers.only_labels,
        "floats": numbers.floats,
        "date_unit": column.date_unit,
        "missing_share": column.missing_share,
    }


def _saved_categories(categories: Categories | None) -> Document | None:
    if categories is None:
        return None
    return {
        "values": categories.values,
        "value_labels": categories.value_labels,
        "type": categories.type,
    }


def loaded_column(saved: Document) -> ModelColumn:
    """Only the name and the categories must be there, as format 1 recorded nothing else."""
    amounts = saved.get("amounts")
    numbers = Numbers(
        amounts=Style(amounts["unit"], amounts["decimal"]) if amounts else None,
        labeled=_loaded_categories(saved.get("labeled")),
        only_labels=saved.get("only_labels", False),
        floats=saved.get("floats", False),
    )
    return ModelColumn(
        saved["name"],
        _loaded_categories(saved["categories"]),
        header=saved.get("header", ""),
        numbers=numbers,
        indicators=saved.get("indicators", False),
        date_unit=saved.get("date_unit", ""),
        missing_share=saved.get("missing_share"),
    )


def _loaded_categories(saved: Document | None) -> Categories | None:
    if not saved:
        return None
    return Categories(saved["values"], saved["value_labels"], saved["type"])


def saved_model_selection(search: ModelSelection) -> Document:
    candidates = [
        {
            "measure": rival.space.measure,
            "relevance": rival.space.relevance,
            "ranked": rival.space.ranked,
            "vote": rival.vote,
            "k": rival.k,
            "score": rival.score if math.isfinite(rival.score) else None,
        }
        for rival in search.rivals
    ]
    return {
        "candidates": candidates,
        "steps": search.steps,
        "size": search.size,
        "method": search.method,
    }


def loaded_model_selection(saved: Document) -> ModelSelection:
    rivals = []
    for rival in saved["candidates"]:
        space = Space(rival["measure"], rival["relevance"], rival["ranked"])
        score = math.nan if rival["score"] is None else rival["score"]
        rivals.append(CandidateScore(space, rival["vote"], rival["k"], score))
    steps = [(name, score) for name, score in saved["steps"]]
    return ModelSelection(rivals, steps, saved["size"], saved["method"])


def recorded_arrays(folder: str, recorded: Recorded) -> Arrays:
    return {
        f"{folder}/places": recorded.fold.places,
        f"{folder}/weights": recorded.fold.weights,
        f"{folder}/values": recorded.values,
        f"{folder}/sizes": recorded.sizes,
        f"{folder}/closest": recorded.closest,
    }


def loaded_recorded(folder: str, arrays: Arrays, sample: Sample) -> Recorded | None:
    if f"{folder}/places" not in arrays:
        return None
    places, weights, values, sizes, closest = (
        arrays[f"{folder}/{name}"] for name in ("places", "weights", "values", "sizes", "closest")
    )
    if not values.shape[-1] == len(weights) == len(sample.y[places]):
        raise ValueError("its outer folds do not agree with its rows")
    return Recorded(looking_forward(Fold(places, weights), sample.times), values, sizes, closest)


def loaded_outer_folds(arrays: Arrays, sample: Sample) -> tuple[Recorded, ...]:
    outer_folds: list[Recorded] = []
    while recorded := loaded_recorded(f"outer{len(outer_folds)}", arrays, sample):
        outer_folds.append(recorded)
    return tuple(outer_folds)
