"""Pictures of a classifier's scores: the k curve, the confusion table and ROC curves."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knncli.compute.arrays import Array
from knncli.model.evaluation.assessment import Assessment
from knncli.model.selection.choose_k import KSelection
from knncli.report.knn import coverage_text
from knncli.report.knn.classification import ClassTable
from knncli.report.knn.selection import CRITERIA, SET_NAMES, scored_sentence
from knncli.report.pictures import style
from knncli.report.pictures.roc_curves import roc_curves

MOST_MARKED = 60  # values of k that each get a marker
MOST_ANNOTATED = 12  # groups whose cells show their figures
MOST_NAMED = 40  # groups named along an axis
MOST_LEVEL_CHARACTERS = 36  # in all the names under the table; more are slanted
DARK_PERCENT = 55  # above this, a cell is too dark for black text


def k_curve(selection: KSelection, outcome: str, *, searched: bool) -> Figure:
    """Draw the score of each k. If more than k was `searched`, these are the winner's scores."""
    criterion = CRITERIA[selection.criterion]
    ks = selection.ks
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
            marker=marker if len(ks) <= MOST_MARKED else "",
            markersize=3.5,
            linewidth=1.2,
            label=SET_NAMES[name],
        )
    deciding = curves[selection.deciding]
    errors = selection.scores.get("se")
    if errors:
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
    style.legend_above(axes, *axes.get_legend_handles_labels())
    notes = [scored_sentence(selection)] if selection.sizes else []
    if searched:
        notes.append("These scores chose the model, so they flatter it; see estat metrics")
    style.footnote(figure, ". ".join(notes))
    return figure


def confusion(table: ClassTable, outcome: str) -> Figure:
    values = table.values()
    counts, rows, columns = values["counts"]
    percents = values["percents"].values
    side = float(np.clip(0.7 * len(columns) + 2.5, 4.6, 10))
    figure = style.new_figure(
        coverage_text.titled(table.coverage, "classification table"), width=side + 1.4, height=side
    )
    style.footnote(figure, coverage_text.sentence(table.coverage))
    axes = figure.subplots()
    image = axes.imshow(percents, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    figure.colorbar(image, label="Percent of true group")
    _name_groups(axes, rows, columns)
    axes.set(xlabel=f"Classified: {outcome}", ylabel=f"True: {outcome}")
    if len(columns) <= MOST_ANNOTATED:
        _annotate(axes, counts, percents)
    return figure


def _name_groups(axes: Axes, rows: list[str], columns: list[str]) -> None:
    step = math.ceil(len(columns) / MOST_NAMED)
    slant: dict[str, Any] = {}
    if sum(map(len, columns)) > MOST_LEVEL_CHARACTERS:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(0, len(columns), step), map(style.short, columns[::step]), **slant)
    axes.set_yticks(range(0, len(rows), step), map(style.short, rows[::step]))


def _annotate(axes: Axes, counts: Array, percents: Array) -> None:
    for (row, column), count in np.ndenumerate(counts):
        percent = percents[row, column]
        cell = f"{count:,.0f}"
        if not np.isnan(percent):
            cell += f"\n{percent:.1f}%"
        color = "white" if percent > DARK_PERCENT else "black"
        axes.text(column, row, cell, ha="center", va="center", fontsize=9, color=color)


def draw(assessments: Mapping[str, Assessment], outcome: str) -> Figure:
    """Draw a curve for each name. All have the same rows and the same positive group."""
    first = next(iter(assessments.values()))
    positive = first.fit.labels[int(first.policy.positive)]
    noun = "ROC curve" if len(assessments) == 1 else "ROC curves"
    title = f"{noun} for {outcome} = {style.short(positive)}"
    if len({assessment.coverage.ways for assessment in assessments.values()}) == 1:
        title = coverage_text.titled(first.coverage, title)
    figure = roc_curves({name: own.roc() for name, own in assessments.items()}, title)
    style.footnote(figure, _caption(assessments))
    return figure


def _caption(assessments: Mapping[str, Assessment]) -> str:
    """Say how the rows were scored, naming the models only if they differ in that."""
    names_by_sentence: dict[str, list[str]] = {}
    for name, assessment in assessments.items():
        sentence = coverage_text.sentence(assessment.coverage)
        names_by_sentence.setdefault(sentence, []).append(name)
    if len(names_by_sentence) == 1:
        return next(iter(names_by_sentence))
    return " ".join(
        f"{', '.join(names)}: {sentence}." for sentence, names in names_by_sentence.items()
    )
