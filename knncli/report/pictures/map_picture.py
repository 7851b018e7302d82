"""Maps of predictions, with the data on top."""

import math
import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from knncli.engine.arrays import Array
from knncli.engine.condense import ABSORBED, OUTLIER, PROTOTYPE, ROLES
from knncli.report.pictures import style

MOST_POINTS = 3000
MOST_IN_LEGEND = 20
MOST_HELD_NAMED = 6
ROLE_STYLES: dict[int, dict[str, Any]] = {
    ABSORBED: {"marker": "o", "scale": 0.5, "linewidths": 0, "alpha": 0.6},
    OUTLIER: {"marker": "x", "scale": 1.3, "linewidths": 1},
    PROTOTYPE: {"marker": "s", "scale": 1.6, "linewidths": 0.6, "edgecolors": "black"},
}


class Survey(NamedTuple):
    """Each panel has a group number (-1 for none) or a fitted value at every point of the grid."""

    outcome: str
    labels: list[str]
    names: list[str]
    across: Array
    up: Array
    panels: dict[str, Array]
    points: Array
    outcomes: Array
    roles: Array | None
    held: list[str]


def _shown_rows(survey: Survey) -> Array:
    """A fixed random sample, in which a small group or role still gets its share of the ink."""
    order = np.random.default_rng(0).permutation(len(survey.points))
    if len(order) <= MOST_POINTS or not survey.labels:
        return order[:MOST_POINTS]
    kinds = (
        survey.outcomes if survey.roles is None else survey.outcomes * len(ROLES) + survey.roles
    )[order]
    sizes = np.bincount(kinds)
    quotas = np.maximum(
        sizes * MOST_POINTS // len(order), MOST_POINTS // (10 * np.count_nonzero(sizes)) + 1
    )
    return order[
        np.sort(
            np.concatenate(
                [np.flatnonzero(kinds == kind)[: quotas[kind]] for kind in np.flatnonzero(sizes)]
            )
        )
    ]


def draw(survey: Survey) -> Figure:
    count = len(survey.panels)
    columns = count if count <= 3 else 2 if count == 4 else 3
    rows = math.ceil(count / columns)
    title = (
        f"{'Predicted' if survey.labels else 'Fitted'} {survey.outcome}"
        + f", {next(iter(survey.panels))}" * (count == 1)
    )
    figure = style.new_figure(
        title, *((7, 5) if count == 1 else (3.1 * columns + 1.6, 2.9 * rows + 0.9))
    )
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    shown = _shown_rows(survey)
    size = float(np.clip(4000 / len(shown), 9, 24)) / (1 if count == 1 else 1.8)
    for place, (axes, (name, values)) in enumerate(zip(grid, survey.panels.items(), strict=False)):
        (_draw_groups if survey.labels else _draw_values)(axes, survey, values, shown, size)
        axes.set(title=name * (count > 1), ylabel=survey.names[1] * (place % columns == 0))
        if place >= count - columns:
            axes.set_xlabel(survey.names[0])
            axes.tick_params(labelbottom=True)
    for axes in grid[count:]:
        axes.remove()
    if survey.labels:
        figure.legend(*_legend(survey), title=survey.outcome, loc="outside right center")
    else:
        figure.colorbar(grid[0].images[0], ax=list(grid[:count]), label=survey.outcome)
    notes = [f"Showing {len(shown):,} of {len(survey.points):,} observations."] * (
        len(shown) < len(survey.points)
    )
    if survey.held:
        named = ", ".join(survey.held[:MOST_HELD_NAMED]) + ", ..." * (
            len(survey.held) > MOST_HELD_NAMED
        )
        notes.append(f"Other predictors are held at their medians or commonest levels: {named}.")
    figure.supxlabel(textwrap.fill(" ".join(notes), int(figure.get_figwidth() * 15)), fontsize=8)
    return figure


def _pale(colors: Array) -> Array:
    return 0.74 + 0.26 * colors


def _paint(axes: Axes, survey: Survey, image: Array, **settings: Any) -> None:
    extent = survey.across[0], survey.across[-1], survey.up[0], survey.up[-1]
    axes.imshow(
        image, extent=extent, origin="lower", aspect="auto", interpolation="nearest", **settings
    )
    axes.set_autoscale_on(False)


def _draw_groups(axes: Axes, survey: Survey, classes: Array, shown: Array, size: float) -> None:
    colors = style.group_colors(len(survey.labels))
    _paint(axes, survey, np.vstack([_pale(colors), np.ones(3)])[classes])
    groups = survey.outcomes[shown]
    if survey.roles is not None:
        for role, look in ROLE_STYLES.items():
            rows, look = shown[survey.roles[shown] == role], dict(look)
            axes.scatter(
                survey.points[rows, 0],
                survey.points[rows, 1],
                s=size * look.pop("scale"),
                c=colors[survey.outcomes[rows]],
                **look,
            )
        return
    # The smaller groups go on top, where the larger cannot hide them.
    for group in np.argsort(-np.bincount(groups, minlength=len(colors)), kind="stable"):
        marker = style.MARKERS[group % len(style.MARKERS)]
        x, y = survey.points[shown[groups == group]].T
        axes.scatter(
            x,
            y,
            s=size,
            color=colors[group],
            marker=marker,
            edgecolors="white",
            linewidths=0.2,
        )


def _draw_values(axes: Axes, survey: Survey, fitted: Array, shown: Array, size: float) -> None:
    scale = Normalize(*np.percentile(survey.outcomes, [0.5, 99.5]))
    _paint(axes, survey, fitted, norm=scale, cmap="viridis")
    axes.scatter(
        survey.points[shown, 0],
        survey.points[shown, 1],
        s=size,
        c=survey.outcomes[shown],
        norm=scale,
        cmap="viridis",
        edgecolors="white",
        linewidths=0.3,
    )


def _legend(survey: Survey) -> tuple[list[Any], list[str]]:
    colors, entries = style.group_colors(len(survey.labels)), list[tuple[Any, str]]()
    for group, label in enumerate(survey.labels[:MOST_IN_LEGEND]):
        marker = style.MARKERS[group % len(style.MARKERS)] if survey.roles is None else "o"
        dot = Line2D([], [], color=colors[group], marker=marker, linestyle="")
        entries.append(((Patch(color=tuple(_pale(colors[group]))), dot), style.short(label)))
    if len(survey.labels) > MOST_IN_LEGEND:
        entries.append((Patch(color="none"), f"and {len(survey.labels) - MOST_IN_LEGEND} more"))
    if any((classes < 0).any() for classes in survey.panels.values()):
        entries.append((Patch(facecolor="white", edgecolor="gray"), "unclassified"))
    for role, look in reversed(ROLE_STYLES.items()) if survey.roles is not None else ():
        edge = look.get("edgecolors", "gray")
        entries.append(
            (
                Line2D(
                    [],
                    [],
                    color="gray",
                    marker=look["marker"],
                    markersize=5 * look["scale"] ** 0.5,
                    markeredgecolor=edge,
                    linestyle="",
                ),
                ROLES[role],
            )
        )
    return [handle for handle, _ in entries], [label for _, label in entries]
