"""Actual against fitted values, after a regression."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from knncli.compute.arrays import Array
from knncli.data.formats import general
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.evaluation.assessment import Assessment
from knncli.report.knn import coverage_text
from knncli.report.pictures import style

MOST_POINTS = 5000  # more would hide each other, so they are counted in cells
CELLS = 120  # along each side
SPANNED_PERCENTILES = (0.05, 99.95)  # so that a few far rows do not squeeze all others into a cell
MARGIN = 0.04


def draw(assessment: Assessment, outcome: str) -> Figure:
    answered = ~np.isnan(assessment.prediction.values)
    if not answered.any():
        raise KnnError("no row has a fitted value; widen the radius", ReturnCode.NO_OBSERVATIONS)
    points = np.column_stack([assessment.prediction.values, assessment.truth])[answered]
    weights = assessment.weights[answered]
    title = coverage_text.titled(assessment.coverage, f"fit of {outcome}")
    figure = style.new_figure(title, width=6, height=5.6)
    axes = figure.subplots()
    if len(points) <= MOST_POINTS:
        low, high = _with_margin(points.min(), points.max())
        _draw_points(axes, points, weights)
    else:
        low, high = _with_margin(*_bulk(points))
        _draw_cells(figure, axes, points, weights, (low, high))
    axes.plot([low, high], [low, high], "--", color=style.COLORS[1])
    axes.set(xlabel=f"Fitted: {outcome}", ylabel=f"Actual: {outcome}")
    axes.set(xlim=(low, high), ylim=(low, high))
    axes.grid(alpha=0.25)
    style.legend_above(axes, axes.lines, [f"Actual = fitted; {_measures(assessment)}"])

    notes = [coverage_text.sentence(assessment.coverage)]
    if not answered.all():
        notes.append(f"No neighbors, so not drawn: {counted(np.count_nonzero(~answered), 'row')}")
    beyond = np.count_nonzero(((points < low) | (points > high)).any(axis=1))
    if beyond:
        notes.append(f"Beyond the axes: {counted(beyond, 'row')}")
    style.footnote(figure, ". ".join(notes))
    return figure


def _measures(assessment: Assessment) -> str:
    measures = assessment.regression_measures()
    lines = [f"RMSE = {general(measures['rmse'])}"]
    if not np.isnan(measures["r2"]):
        lines.append(f"R-squared = {measures['r2']:.4f}")
    return ", ".join(lines)


def _bulk(points: Array) -> tuple[float, float]:
    """Find the range of all but the farthest values."""
    low, high = np.percentile(points, SPANNED_PERCENTILES)
    if low == high:
        return points.min(), points.max()
    return low, high


def _with_margin(low: float, high: float) -> tuple[float, float]:
    margin = MARGIN * ((high - low) or abs(high) or 1)
    return low - margin, high + margin


def _draw_points(axes: Axes, points: Array, weights: Array) -> None:
    """A point's area follows its weight."""
    size = np.clip(6000 / len(points), 6, 24)  # the more points, the smaller
    areas = size * np.clip(weights / weights.mean(), 0.2, 20)
    fitted, actual = points.T
    axes.scatter(fitted, actual, s=areas, color=style.COLORS[0], alpha=0.5, linewidths=0)


def _draw_cells(
    figure: Figure, axes: Axes, points: Array, weights: Array, limits: tuple[float, float]
) -> None:
    fitted, actual = points.T
    counts, _, _ = np.histogram2d(actual, fitted, CELLS, range=[limits, limits], weights=weights)
    image = axes.imshow(
        np.ma.masked_equal(counts, 0),
        extent=(*limits, *limits),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        cmap="viridis_r",
        norm=LogNorm(),
    )
    # The usual labels of a log scale are formulas, which our settings do not parse.
    bar = figure.colorbar(image, label="Observations in a cell", format="{x:,.10g}")
    bar.ax.yaxis.set_minor_formatter(LogFormatter())
