"""How a column of a model's schema is written in a model file, key by key."""

from knncli.data.amounts import Style
from knncli.model.categories import Categories
from knncli.model.migrations import Document
from knncli.model.number_columns import Numbers
from knncli.model.schema import Column


def saved_column(column: Column) -> Document:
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
    }


def _saved_categories(categories: Categories | None) -> Document | None:
    if categories is None:
        return None
    return {
        "values": categories.values,
        "value_labels": categories.value_labels,
        "type": categories.type,
    }


def loaded_column(saved: Document) -> Column:
    """Only the name and the categories must be there, as format 1 recorded nothing else."""
    amounts = saved.get("amounts")
    numbers = Numbers(
        amounts=Style(amounts["unit"], amounts["decimal"]) if amounts else None,
        labeled=_loaded_categories(saved.get("labeled")),
        only_labels=saved.get("only_labels", False),
        floats=saved.get("floats", False),
    )
    return Column(
        saved["name"],
        _loaded_categories(saved["categories"]),
        header=saved.get("header", ""),
        numbers=numbers,
        indicators=saved.get("indicators", False),
        date_unit=saved.get("date_unit", ""),
    )


def _loaded_categories(saved: Document | None) -> Categories | None:
    if not saved:
        return None
    return Categories(saved["values"], saved["value_labels"], saved["type"])
