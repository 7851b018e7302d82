"""The reports of estat classification, lroc and roctab."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from knncli.data import missing
from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.learning.roc import Ratings, classification_rates
from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.layouts import Layout, TableStyle
from knncli.report.result import Ready, Result, Several
from knncli.stats.inference import Inference

RATES = [
    ("Sensitivity", "Pr( +| D)", "P_p1"),
    ("Specificity", "Pr( -|~D)", "P_n0"),
    ("Positive predictive value", "Pr( D| +)", "P_1p"),
    ("Negative predictive value", "Pr(~D| -)", "P_0n"),
    ("False + rate for true ~D", "Pr( +|~D)", "P_p0"),
    ("False - rate for true D", "Pr( -| D)", "P_n1"),
    ("False + rate for classified +", "Pr(~D| +)", "P_0p"),
    ("False - rate for classified -", "Pr( D| -)", "P_1n"),
    ("Correctly classified", "", "P_corr"),
]


def _percent(value: float) -> str:
    return f"{fixed(value, 2)}%"


class CutoffTable(Result):
    """`success` is the condition that makes a row a true case, such as `y != 0`."""

    def __init__(self, outcome: str, success: str, ratings: Ratings, cutoff: float) -> None:
        self.outcome = outcome
        self.success = success
        self.cutoff = cutoff
        self.counts = ratings.classified(cutoff)
        self.rates = classification_rates(self.counts)

    def values(self) -> dict[str, Any]:
        return {**self.rates, "ctable": Matrix(self.counts, ["+", "-", "Total"], self._heads)}

    @property
    def _heads(self) -> list[str]:
        return ["D", "~D", "Total"]

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"Logistic model for {self.outcome}")
        rows = [
            [name, *(fixed(count, 0) for count in counts)]
            for name, counts in zip(["+", "-", "Total"], self.counts, strict=True)
        ]
        yield Table.from_rows(
            ["Classified", *self._heads],
            rows,
            layout=Layout(TableStyle.CUTOFF_COUNTS),
            sections=[2],
            total_column=True,
        )
        yield Paragraph(
            f"Classified + if predicted Pr(D) >= {general(self.cutoff)}",
            f"True D defined as {self.success}",
            spaced=True,
        )
        yield Table.from_rows(
            ["Rate", "Definition", "Percent"],
            [[name, meaning, _percent(self.rates[key])] for name, meaning, key in RATES],
            2,
            layout=Layout(TableStyle.CUTOFF_RATES),
            sections=[4, 8],
        )


def logit_area(outcome: str, ratings: Ratings) -> Result:
    rows = [
        ["Number of observations", fixed(ratings.size, 0)],
        ["Area under ROC curve", fixed(ratings.area(), 4)],
    ]
    table = Table.from_rows(["Statistic", "Value"], rows, layout=Layout(TableStyle.LOGIT_AREA))
    heading = Ready(Heading(f"Logistic model for {outcome}"))
    return Several([("", heading), ("", Ready(table, N=ratings.size, area=ratings.area()))])


def area_table(ratings: Ratings, level: float, *, hanley: bool) -> Result:
    area = ratings.area()
    error = ratings.hanley_error() if hanley else ratings.delong_error()
    inference = Inference.of(np.array(area), np.array(error), level)
    lower = float(np.maximum(inference.lower, 0))
    upper = float(np.minimum(inference.upper, 1))
    error_head = "Hanley std. err." if hanley else "Std. err."
    heads = ["Obs", "ROC area", error_head, f"{level:g}% lower", f"{level:g}% upper"]
    row = [fixed(ratings.size, 0, commas=True), fixed(area, 4), fixed(error, 4)]
    row += [fixed(lower, 5), fixed(upper, 5)]
    table = Table.from_rows(heads, [row], 0, layout=Layout(TableStyle.ROC_AREA))
    return Ready(table, N=ratings.size, area=area, se=error, lb=lower, ub=upper, level=level)


def cutpoint_table(ratings: Ratings, labels: list[str]) -> Result:
    names = [*(f"( >= {label} )" for label in labels), f"( >  {labels[-1]} )"]
    rows = []
    by_cutpoint = ratings.by_cutpoint()
    for name, figures in zip(names, by_cutpoint, strict=True):
        ratios = [fixed(ratio, 4) if math.isfinite(ratio) else "" for ratio in figures[3:]]
        rows.append([name, *map(_percent, figures[:3]), *ratios])
    heads = ["Cutpoint", "Sensitivity", "Specificity", "Correctly classified", "LR+", "LR-"]
    title = "Detailed report of sensitivity and specificity"
    table = Table.from_rows(heads, rows, layout=Layout(TableStyle.CUTPOINTS), title=title)
    cutpoints = np.append(ratings.levels, np.nan)
    detail = Matrix(
        missing.cleaned(np.column_stack([cutpoints, by_cutpoint])),
        [f"r{place + 1}" for place in range(len(cutpoints))],
        ["cutpoint", "sensitivity", "specificity", "correct", "LRplus", "LRminus"],
    )
    return Ready(table, detail=detail)
