"""The pictures of importance, and of calibration and lift."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from knncli.learning.calibration import Bins
from knncli.model.evaluation.importance import Importance
from knncli.report.knn import coverage_text
from knncli.report.knn.calibration import CalibrationTable
from knncli.report.knn.importance import importance_notes
from knncli.report.knn.selection import CRITERIA
from knncli.report.pictures import style

MOST_BARS = 30
ROOM_FOR_LEGEND = 26  # points
INCHES_PER_BAR = 0.26
INCHES_AROUND_BARS = 2.0


def importance_bars(importance: Importance, titles: Mapping[str, str]) -> Figure:
    # Labels that were cut short could look alike.
    fitting = {name: own for name, own in titles.items() if len(own) <= style.LONGEST_LABEL}
    names = [fitting.get(name, name) for name in importance.names[:MOST_BARS]]
    outcome = titles[importance.outcome]
    title = coverage_text.titled(importance.coverage, f"importance for {outcome}")
    figure = style.new_figure(title, height=INCHES_AROUND_BARS + INCHES_PER_BAR * len(names))
    notes = [*importance_notes(importance), "Lines span ± 1 std. dev. of the shuffles"]
    if len(names) < len(importance.names):
        notes.append(f"The first {len(names)} of {len(importance.names):,} predictors are shown")
    style.footnote(figure, ". ".join(notes))
    axes = figure.subplots()
    places = np.arange(len(names))
    axes.barh(
        places,
        importance.means()[:MOST_BARS],
        xerr=importance.spreads()[:MOST_BARS],
        height=0.7,
        color=style.COLORS[0],
        error_kw={"linewidth": 1, "capsize": 2},
    )
    axes.axvline(0, color="gray", linewidth=1)
    axes.set_yticks(places, map(style.short, names))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_xlabel(f"Loss in {CRITERIA[importance.criterion]} when shuffled")
    axes.locator_params(axis="x", nbins=5)  # or long numbers would touch
    axes.grid(axis="x", alpha=0.25)
    axes.set_axisbelow(True)
    return figure


def calibration_curves(table: CalibrationTable, outcome: str) -> Figure:
    calibration = table.calibration._replace(outcome=outcome)
    table = replace(table, calibration=calibration)
    bins = calibration.bins
    if calibration.groups:
        figure = style.new_figure(table.title(), width=9.2, height=5)
        left, right = figure.subplots(1, 2)
        _against_observed(left, bins)
        left.set(xlabel="Mean posterior in each bin", ylabel="Observed share")
        left.set_title(f"Calibration: Brier score = {calibration.brier:.4f}", pad=ROOM_FOR_LEGEND)
        _lift(right, bins)
        title = "Lift" if np.isnan(calibration.ks) else f"Lift: KS = {calibration.ks:.4f}"
        right.set_title(title, pad=ROOM_FOR_LEGEND)
    else:
        figure = style.new_figure(table.title(), width=5.2, height=5.4)
        axes = figure.subplots()
        _against_observed(axes, bins)
        axes.set(xlabel="Mean fitted value in each bin", ylabel=f"Mean {calibration.outcome}")
        axes.locator_params(nbins=6)  # or long numbers would touch
    style.footnote(figure, ". ".join(table.notes()))
    return figure


def _against_observed(axes: Axes, bins: Bins) -> None:
    both = np.concatenate([bins.predicted, bins.observed])
    ends = [both.min(), both.max()]
    axes.plot(bins.predicted, bins.observed, "o-", color=style.COLORS[0], label="Model")
    axes.plot(ends, ends, color="gray", linestyle="--", linewidth=1, label="Perfect")
    axes.grid(alpha=0.25)
    style.legend_above(axes, *axes.get_legend_handles_labels())


def _lift(axes: Axes, bins: Bins) -> None:
    depth = bins.depth()
    widths = np.diff(depth, prepend=0)
    axes.bar(
        depth - widths / 2,
        bins.lift(),
        widths,
        color=style.COLORS[0],
        alpha=0.3,
        edgecolor="white",
        label="In each bin",
    )
    axes.plot(
        depth,
        bins.cumulative_lift(),
        "s-",
        color=style.COLORS[1],
        clip_on=False,
        label="Cumulative",
    )
    axes.axhline(1, color="gray", linestyle="--", linewidth=1, label="Chance")
    axes.set(
        xlabel="Rows, from the highest posterior down",
        ylabel="Observed share over that of all rows",
        xlim=(0, 1),
    )
    axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.grid(alpha=0.25)
    style.legend_above(axes, *axes.get_legend_handles_labels())
