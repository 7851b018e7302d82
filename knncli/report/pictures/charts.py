"""The k curve, the confusion table and the ROC curve."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knncli.engine.arrays import Array, evenly
from knncli.engine.scores import area_under
from knncli.errors import KnnError, ReturnCode
from knncli.report.classification import ClassTable
from knncli.report.pictures import style
from knncli.report.tuning_table import CRITERIA, SET_NAMES, Selection

MOST_ANNOTATED, MOST_NAMED = 12, 40
CURVE_POINTS = 4000


def k_curve(selection: Selection, outcome: str) -> Figure:
    criterion, ks = CRITERIA[selection.criterion], selection.ks
    figure = style.new_figure(f"Choice of k for {outcome}, by {selection.method}")
    axes = figure.subplots()
    curves = {name: np.array(scores) for name, scores in selection.scores.items() if name != "se"}
    for (name, scores), color, marker in zip(
        curves.items(), style.COLORS, style.MARKERS, strict=False
    ):
        axes.plot(
            ks,
            scores,
            color=color,
            marker=marker if len(ks) <= 60 else "",
            markersize=3.5,
            linewidth=1.2,
            label=SET_NAMES[name],
        )
    deciding = curves[selection.deciding]
    if errors := selection.scores.get("se"):
        axes.fill_between(
            ks,
            deciding - errors,
            deciding + errors,
            color=style.COLORS[0],
            alpha=0.15,
            linewidth=0,
            label="± 1 std. err.",
        )
    axes.plot(
        selection.best,
        deciding[ks.index(selection.best)],
        "k*",
        markersize=13,
        label=f"Best: k = {selection.best}",
    )
    axes.set(xlabel="Number of neighbors, k", ylabel=criterion[0].upper() + criterion[1:])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.grid(alpha=0.25)
    axes.legend()
    return figure


def confusion(table: ClassTable) -> Figure:
    values = table.values()
    (counts, rows, columns), percents = values["counts"], values["percents"].values
    side = float(np.clip(0.7 * len(columns) + 2.5, 4.6, 10))
    figure = style.new_figure(table.title, side + 1.4, side)
    axes = figure.subplots()
    image = axes.imshow(percents, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    figure.colorbar(image, label="Percent of true group")
    step = -(-len(columns) // MOST_NAMED)
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        if sum(map(len, columns)) > 36
        else {}
    )
    axes.set_xticks(range(0, len(columns), step), map(style.short, columns[::step]), **slant)
    axes.set_yticks(range(0, len(rows), step), map(style.short, rows[::step]))
    axes.set(xlabel=f"Classified {table.variable}", ylabel=f"True {table.variable}")
    for (row, column), count in np.ndenumerate(counts) if len(columns) <= MOST_ANNOTATED else ():
        percent = percents[row, column]
        cell = f"{count:,.0f}" + f"\n{percent:.1f}%" * (not np.isnan(percent))
        axes.text(
            column,
            row,
            cell,
            ha="center",
            va="center",
            fontsize=9,
            color="white" if percent > 55 else "black",
        )
    return figure


def roc_curve(false: Array, true: Array, kind: str, outcome: str, labels: list[str]) -> Figure:
    if np.isnan(false[0] + true[0]):
        raise KnnError("an ROC curve needs rows of both groups", ReturnCode.NO_OBSERVATIONS)
    figure = style.new_figure(
        f"{kind} ROC curve for {outcome} = {style.short(labels[1])}".strip(), 5.2, 5.2
    )
    axes = figure.subplots()
    shown = np.unique([0, *evenly(len(false), CURVE_POINTS), len(false) - 1])
    axes.plot(
        false[shown],
        true[shown],
        color=style.COLORS[0],
        label=f"Model, AUC = {area_under(false, true):.4f}",
        clip_on=False,
    )
    axes.plot([0, 1], [0, 1], color="gray", linestyle="--", linewidth=1, label="Chance")
    axes.set(
        xlabel="False positive rate (1 - specificity)",
        ylabel="True positive rate (sensitivity)",
        xlim=(0, 1),
        ylim=(0, 1),
    )
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    return figure
