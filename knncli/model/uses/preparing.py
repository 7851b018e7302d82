"""What `auto` does to the variables where there is no outcome to weigh them by."""

from collections.abc import Collection

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset, factorize
from knncli.data.quantities import holds_dates
from knncli.learning.transform import Imputing
from knncli.model.geometry import Geometry
from knncli.model.inputs.categories import is_blank
from knncli.model.selection.auto_columns import Preparation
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


def without_swamping(found: Preparation, asked: Geometry, filling: str) -> Preparation:
    """Take back what would put a rare level, or a gap, far from all other rows.

    A model can weigh standardised indicators down by its outcome, but nothing here can.
    `asked` is what the user wrote, and `filling` the setting of impute() if they gave none.
    """
    terms = tuple(
        term._replace(standardized=False) if term.indicators and term not in asked.terms else term
        for term in found.geometry.terms
    )
    geometry = found.geometry._replace(terms=terms)
    if geometry.imputes and not asked.imputes:
        if geometry.has_text:  # it cannot go with donors
            filling = "mean"
        geometry = geometry._replace(transforms={**geometry.transforms, Imputing.name: filling})
    done = dict(found.done)
    done["number"] = [term.title for term in terms if term.standardized]
    in_places = {name for term in terms for name in term.arguments}
    done["filled"] = [name for name in done.pop("imputed", []) if name not in in_places]
    return Preparation(geometry, {kind: names for kind, names in done.items() if names})
