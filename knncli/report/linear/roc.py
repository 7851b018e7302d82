"""The reports of estat classification, lroc, roctab and roccomp."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.learning.roc import AreaComparison, Ratings, classification_rates
from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.plain_text.common_tables import sentences
from knncli.report.plain_text.padding import (
    NAME_WIDTH,
    filled,
    left,
    right,
    ruled_sections,
    side_by_side,
    widest,
)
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
            draw=_draw_cutoff_counts,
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
            draw=_draw_cutoff_rates,
            sections=[4, 8],
        )


def _draw_cutoff_counts(table: Table, line_size: int) -> Iterator[str]:
    rule = "-----------+--------------------------+-----------"
    yield ""
    yield "              -------- True --------"
    for place, (name, case, control, total) in enumerate([tuple(table.heads), *table.rows()]):
        if place % 2:
            yield rule
        yield f"{name:^11}|{case:>10}{control:>14}  |{total:>11}"


def _draw_cutoff_rates(table: Table, line_size: int) -> Iterator[str]:
    rule = "-" * 50
    lines = [f"{name:<32}{meaning:<9}{percent:>9}" for name, meaning, percent in table.rows()]
    yield from ruled_sections(table, rule, lines)
    yield rule


def logit_area(outcome: str, ratings: Ratings) -> Result:
    rows = [
        ["Number of observations", fixed(ratings.size, 0)],
        ["Area under ROC curve", fixed(ratings.area(), 4)],
    ]
    draw = sentences("{:<22} = {:>8}", spaced=True)
    table = Table.from_rows(["Statistic", "Value"], rows, draw=draw)
    heading = Ready(Heading(f"Logistic model for {outcome}"))
    return Several(heading, Ready(table, N=ratings.size, area=ratings.area()))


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
    table = Table.from_rows(heads, [row], 0, draw=partial(_draw_area, level=level, hanley=hanley))
    return Ready(table, N=ratings.size, area=area, se=error, lb=lower, ub=upper, level=level)


def _draw_area(table: Table, line_size: int, *, level: float, hanley: bool) -> Iterator[str]:
    kind = "Hanley" if hanley else ""
    error = "std. err." if hanley else "Std. err."
    interval = f"[{level:g}% conf. interval]"
    yield ""
    yield f"{'ROC':>25}{kind:>12}{'Asymptotic normal':>27}"
    yield f"{'Obs':>14}{'area':>11}{error:>14}{interval:>26}"
    yield " " * 5 + "-" * 60
    for row in table.rows():
        yield side_by_side(row, (14, 11, 13, 15, 12))


def comparison_table(
    names: list[str], found: AreaComparison, contrasts: Array, level: float, *, named_matrix: str
) -> Result:
    from scipy.special import chdtrc

    errors = np.sqrt(np.diag(found.covariances))
    inference = Inference.of(found.areas, errors, level)
    rows = []
    for place, name in enumerate(names):
        figures = [fixed(found.areas[place], 4), fixed(errors[place], 4)]
        ends = np.clip([inference.lower[place], inference.upper[place]], 0, 1)
        rows.append(
            [
                name,
                fixed(found.sizes[place], 0, commas=True),
                *figures,
                *(fixed(x, 5) for x in ends),
            ]
        )
    names = list(map(str, names))
    chi2, freedom = found.test(contrasts)
    p_value = float(chdtrc(freedom, chi2))
    hypothesis = " = ".join(f"area({name})" for name in names)
    if named_matrix:
        hypothesis = f"Comparison as defined by contrast matrix: {named_matrix}"
    test = f"    chi2({freedom}) = {fixed(chi2, 2):>8}       Prob>chi2 = {fixed(p_value, 4):>8}"
    heads = ["Score", "Obs", "ROC area", "Std. err.", f"{level:g}% lower", f"{level:g}% upper"]
    draw = partial(_draw_comparison, level=level)
    return Ready(
        Table.from_rows(heads, rows, draw=draw, notes=[f"H0: {hypothesis}", test]),
        N_g=len(names),
        chi2=chi2,
        df=freedom,
        p=p_value,
        V=Matrix(found.covariances, names, names),
        areas=Matrix.row(found.areas, "area", names),
    )


def _draw_comparison(table: Table, line_size: int, *, level: float) -> Iterator[str]:
    stub = widest(table.columns[0].cells, NAME_WIDTH)
    sizes = (10, 11, 13, 15, 12)
    rule = "-" * (stub + sum(sizes))
    interval = f"[{level:g}% conf. interval]"
    yield ""
    yield " " * stub + f"{'ROC':>21}{'Asymptotic normal':>39}"
    yield " " * stub + f"{'Obs':>10}{'area':>11}{'Std. err.':>14}{interval:>26}"
    yield rule
    for name, *figures in table.rows():
        yield left(name, stub) + side_by_side(figures, sizes)
    yield rule
    yield from table.notes


def cutpoint_table(ratings: Ratings, labels: list[str]) -> Result:
    names = [*(f"( >= {label} )" for label in labels), f"( >  {labels[-1]} )"]
    rows = []
    by_cutpoint = ratings.by_cutpoint()
    for name, figures in zip(names, by_cutpoint, strict=True):
        ratios = [fixed(ratio, 4) if math.isfinite(ratio) else "" for ratio in figures[3:]]
        rows.append([name, *map(_percent, figures[:3]), *ratios])
    heads = ["Cutpoint", "Sensitivity", "Specificity", "Correctly classified", "LR+", "LR-"]
    title = "Detailed report of sensitivity and specificity"
    table = Table.from_rows(heads, rows, draw=_draw_cutpoints, title=title)
    cutpoints = np.append(ratings.levels, np.nan)
    detail = Matrix(
        missing.cleaned(np.column_stack([cutpoints, by_cutpoint])),
        [f"r{place + 1}" for place in range(len(cutpoints))],
        ["cutpoint", "sensitivity", "specificity", "correct", "LRplus", "LRminus"],
    )
    return Ready(table, detail=detail)


def _draw_cutpoints(table: Table, line_size: int) -> Iterator[str]:
    stub = widest(table.columns[0].cells, NAME_WIDTH)
    sizes = (13, 14, 13, 13, 13)
    rule = "-" * (stub + sum(sizes))
    heads = table.heads
    heads[3] = "classified"  # its first word is on the line above
    yield from ("", table.title, rule, right("Correctly", stub + sum(sizes[:3])))
    yield left(heads[0], stub) + side_by_side(heads[1:], sizes)
    yield rule
    for row in table.rows():
        yield left(row[0], stub) + side_by_side(filled(row[1:]), sizes)
    yield rule
