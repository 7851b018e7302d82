"""How often each predictor was missing in training, which the rows that were kept cannot show."""

import numpy as np

from knncli.data.dataset import Dataset
from knncli.model.inputs.categories import is_blank
from knncli.model.inputs.schema import Schema
from knncli.model.weights import WeightedRows


def with_missing_shares(schema: Schema, data: Dataset, offered: WeightedRows) -> Schema:
    """`offered` has the rows that the fit was given, before it dropped the incomplete ones."""
    chosen = offered.index_in(data)
    copies = None if offered.surveyed else offered.weights
    predictors = []
    for column in schema.predictors:
        blank = is_blank(data.variables[column.name], chosen, as_number=column.is_quantity)
        share = float(np.average(blank, weights=copies)) if blank.any() else 0.0
        predictors.append(column._replace(missing_share=share))
    return schema._replace(predictors=tuple(predictors))
