"""The model that `auto` fits or, if the user has chosen a part that rules it out, what it tries."""

from collections.abc import Collection

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.learning.adjusting import LEARNED, Adjusting
from knncli.learning.transform import Imputing, Ranking, Weighing, Whitening
from knncli.model.selection import keys
from knncli.model.selection.auto_columns import main_date
from knncli.model.spec import Space, Spec, Tuning
from knncli.neighbors.measure_names import measure_named

CHOSEN_STEPS = (Imputing, Ranking, Weighing)
MEASURES = ("l2", "l1")
VOTES = ("uniform", "dudani")
# Each is a relevance, and whether values are ranked first. More than these gained nothing.
SHAPES = (("none", False), ("ridge", False), ("ridge", True), ("mi", True))
MOST_RIDGE_PREDICTORS = 500  # past this, its cubic cost would outgrow the searches


def can_adjust(spec: Spec) -> bool:
    """Whether the parts that a user can give are still those of adjusted neighbours."""
    own_steps = {Imputing.name, Adjusting.name, Weighing.name}
    is_l2 = spec.measure in ("l2", "l(2)")
    return (
        is_l2
        and spec.statistic == "mean"
        and spec.transforms.keys() <= own_steps
        and spec.space.relevance in ("none", LEARNED)
        and spec.vote in ("uniform", "kernel")
    )


def adjusted(spec: Spec) -> Spec:
    """Adjusted neighbours, in a learned space."""
    transforms = {**spec.transforms, Adjusting.name: True, Weighing.name: LEARNED}
    return spec._replace(measure="l2", vote="kernel", transforms=transforms)


def with_honest_folds(tuning: Tuning, spec: Spec, data: Dataset, rows: Array | slice) -> Tuning:
    """Unless the user has said how to divide the rows, go by any repeated key and any date."""
    if tuning.splitter or tuning.time:
        return tuning
    cluster = tuning.cluster or keys.repeated_key(data, rows, {spec.outcome, *spec.names})
    return tuning._replace(cluster=cluster, latest_by=main_date(data, rows, spec.outcome))


def spaces(spec: Spec, measures: Collection[str], relevances: Collection[str]) -> tuple[Space, ...]:
    """Those worth trying, given what the user chose."""
    always_ranked = Ranking.name in spec.transforms
    if relevances:
        shapes = [(relevance, ranked) for relevance in relevances for ranked in (False, True)]
    elif Whitening.name in spec.transforms:  # it would undo any weights
        shapes = [("none", False), ("none", True)]
    elif len(spec.terms) > MOST_RIDGE_PREDICTORS:
        shapes = [("none", False), ("eta", False), ("mi", True)]
    else:
        shapes = list(SHAPES)
    found = []
    needs_l2 = spec.geometry.has_a_place or spec.geometry.has_text
    for name in measures or (["l2"] if needs_l2 else MEASURES):
        measure = measure_named(name)
        if measure.binary or measure.categorical:
            found += [Space(name, relevance) for relevance in relevances or ["none"]]
        else:
            found += [Space(name, weights, ranked or always_ranked) for weights, ranked in shapes]
    return tuple(dict.fromkeys(found))
