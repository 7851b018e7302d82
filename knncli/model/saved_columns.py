"""How a column of a model's schema is written in a model file, key by key."""

from knncli.model.categories import Categories
from knncli.model.migrations import Document
from knncli.model.schema import Column


def saved_column(column: Column) -> Document:
    categories = None
    if column.categories:
        categories = {
            "values": column.categories.values,
            "value_labels": column.categories.value_labels,
            "type": column.categories.type,
        }
    return {"name": column.name, "header": column.header, "categories": categories}


def loaded_column(saved: Document) -> Column:
    categories = saved["categories"]
    if categories:
        categories = Categories(
            categories["values"], categories["value_labels"], categories["type"]
        )
    return Column(saved["name"], categories, saved.get("header", ""))
