"""How a search, and the answers that scored it, are written in a model file, key by key."""

import math
from collections.abc import Sequence
from itertools import count

from knncli.engine.folds import Fold
from knncli.engine.recorded import Recorded
from knncli.engine.sample import Sample
from knncli.model.choosing import Rival, Search
from knncli.model.migrations import Arrays, Document
from knncli.model.spec import Space


def saved_search(search: Search) -> Document:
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


def loaded_search(saved: Document) -> Search:
    rivals = []
    for rival in saved["candidates"]:
        space = Space(rival["measure"], rival["relevance"], rival["ranked"])
        score = math.nan if rival["score"] is None else rival["score"]
        rivals.append(Rival(space, rival["vote"], rival["k"], score))
    steps = [(name, score) for name, score in saved["steps"]]
    return Search(rivals, steps, saved["size"], saved["method"])


def outer_fold_arrays(outer_folds: Sequence[Recorded]) -> Arrays:
    arrays: Arrays = {}
    for number, recorded in enumerate(outer_folds):
        arrays |= {
            f"outer{number}/places": recorded.fold.places,
            f"outer{number}/weights": recorded.fold.weights,
            f"outer{number}/values": recorded.values,
            f"outer{number}/sizes": recorded.sizes,
            f"outer{number}/closest": recorded.closest,
        }
    return arrays


def loaded_outer_folds(arrays: Arrays, sample: Sample) -> tuple[Recorded, ...]:
    outer_folds = []
    for number in count():
        if f"outer{number}/places" not in arrays:
            break
        places, weights, values, sizes, closest = (
            arrays[f"outer{number}/{name}"]
            for name in ("places", "weights", "values", "sizes", "closest")
        )
        if not values.shape[-1] == len(weights) == len(sample.y[places]):
            raise ValueError("its outer folds do not agree with its rows")
        outer_folds.append(Recorded(Fold(places, weights), values, sizes, closest))
    return tuple(outer_folds)
