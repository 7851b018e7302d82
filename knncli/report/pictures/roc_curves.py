"""ROC curves, and sensitivity and specificity by cutoff."""

from collections.abc import Mapping
from itertools import cycle, product

import numpy as np
from matplotlib.figure import Figure

from knncli.compute.arrays import Array, evenly
from knncli.errors import KnnError, ReturnCode
from knncli.learning.roc import Ratings, Roc
from knncli.report.pictures import style

CURVE_POINTS = 4000
LINE_STYLES = ("-", "-.", ":")  # for more curves than there are colours


def _thinned(count: int) -> Array:
    return np.unique([0, *evenly(count, CURVE_POINTS), count - 1])


def roc_curves(curves: Mapping[str, Roc], title: str) -> Figure:
    figure = style.new_figure(title, width=5.2, height=5.6 + 0.2 * len(curves))
    axes = figure.subplots()
    looks = cycle(product(LINE_STYLES, style.COLORS))
    labels = []
    for (name, roc), (line_style, color) in zip(curves.items(), looks, strict=False):
        if np.isnan(roc.area()):
            raise KnnError("an ROC curve needs rows of both groups", ReturnCode.NO_OBSERVATIONS)
        false, true = roc.curve()
        shown = _thinned(len(false))
        axes.plot(false[shown], true[shown], color=color, linestyle=line_style, clip_on=False)
        labels.append(f"{style.short(name)}, AUC = {roc.area():.4f}")
    axes.plot([0, 1], [0, 1], color="gray", linestyle="--", linewidth=1)
    axes.set(
        xlabel="False positive rate (1 - specificity)",
        ylabel="True positive rate (sensitivity)",
        xlim=(0, 1),
        ylim=(0, 1),
    )
    axes.grid(alpha=0.25)
    style.legend_above(axes, axes.lines, [*labels, "Chance"], columns=1)
    return figure


def rates_by_cutoff(ratings: Ratings, title: str) -> Figure:
    figure = style.new_figure(title)
    axes = figure.subplots()
    # Each rate holds for the cutoffs above the level before its own.
    cutoffs = np.concatenate([[0], ratings.levels, [1]])
    rates = np.vstack([[1, 0], ratings.by_cutpoint()[:, :2] / 100])
    shown = _thinned(len(cutoffs))
    for place, (name, line_style) in enumerate([("Sensitivity", "-"), ("Specificity", "--")]):
        axes.step(
            cutoffs[shown],
            rates[shown, place],
            where="pre",
            color=style.COLORS[place],
            linestyle=line_style,
            clip_on=False,
            label=name,
        )
    axes.set(xlabel="Probability cutoff", ylabel="Sensitivity and specificity")
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.grid(alpha=0.25)
    style.legend_above(axes, *axes.get_legend_handles_labels())
    return figure
