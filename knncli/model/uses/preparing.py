"""What `auto` does to the variables where there is no outcome to weigh them by."""

from collections.abc import Collection

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, factorize
from knncli.data.quantities import holds_dates
from knncli.model.geometry import Geometry
from knncli.model.inputs.categories import is_blank
from knncli.neighbors.measure_names import measure_named


def keeping_constants(
    geometry: Geometry, data: Dataset, rows: Array, settled: Collection[str]
) -> tuple[Geometry, set[str]]:
    """Give each constant a form, so that `auto` keeps it. Also gives all the settled names."""
    takes_categories = measure_named(geometry.measure).categorical
    terms = list(geometry.terms)
    all_settled = set(settled)
    for place, term in enumerate(geometry.terms):
        if term.arguments or term.name in settled:
            continue
        variable = data.variables[term.name]
        known = variable.values[rows][~is_blank(variable, rows, as_number=True)]
        _, distinct = factorize(known, ordered=False)
        if len(distinct) != 1 or (variable.is_text and holds_dates(distinct)):
            continue
        is_category = variable.is_text or distinct[0] in data.labels_of(term.name)
        terms[place] = term._replace(indicators=is_category and not takes_categories)
        all_settled.add(term.name)
    return geometry._replace(terms=tuple(terms)), all_settled
