"""Maps of predictions, with the data on top."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch

from knncli.compute.arrays import Array
from knncli.model.evaluation.decision_map import Survey
from knncli.neighbors.condense import ABSORBED, OUTLIER, PROTOTYPE, ROLES
from knncli.report.pictures import style

MOST_IN_LEGEND = 20
LONGEST_LEGEND_LINE = 20
MOST_HELD_NAMED = 6
# The area of each role's marker, against that of an ordinary point.
ROLE_SCALES = {ABSORBED: 0.5, OUTLIER: 1.3, PROTOTYPE: 1.6}
ROLE_STYLES: dict[int, dict[str, Any]] = {
    ABSORBED: {"marker": "o", "linewidths": 0, "alpha": 0.6},
    OUTLIER: {"marker": "x", "linewidths": 1},
    PROTOTYPE: {"marker": "s", "linewidths": 0.6, "edgecolors": "black"},
}


def draw(survey: Survey) -> Figure:
    count = len(survey.panels)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    size = float(np.clip(4000 / max(len(survey.points), 1), 9, 24))  # the more points, the smaller
    title = f"Predicted: {survey.outcome}" if survey.labels else f"Fitted: {survey.outcome}"
    where = ", in a slice" if survey.held else ""
    if count == 1:
        (panel_name,) = survey.panels
        figure = style.new_figure(f"{title}, {panel_name}{where}", width=7, height=5)
    else:
        figure = style.new_figure(title + where, width=3.1 * columns + 1.6, height=2.9 * rows + 0.9)
        size /= 1.8

    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    draw_panel = _draw_groups if survey.labels else _draw_values
    for place, name in enumerate(survey.panels):
        axes = grid[place]
        draw_panel(axes, survey, name, size)
        if count > 1:
            axes.set_title(name)
        if place % columns == 0:
            axes.set_ylabel(survey.names[1])
        if place >= count - columns:
            axes.set_xlabel(survey.names[0])
            axes.tick_params(labelbottom=True)
    for axes in grid[count:]:
        axes.remove()

    if survey.labels:
        handles, labels = zip(*_legend(survey), strict=True)
        heading = textwrap.fill(survey.outcome, LONGEST_LEGEND_LINE)
        figure.legend(handles, labels, title=heading, loc="outside right center")
    else:
        figure.colorbar(grid[0].images[0], ax=list(grid[:count]), label=survey.outcome)
    style.footnote(figure, _caption(survey))
    return figure


def _caption(survey: Survey) -> str:
    notes = []
    if len(survey.points) < survey.observations:
        notes.append(f"Showing {len(survey.points):,} of {survey.observations:,} observations.")
    if survey.held:
        named = ", ".join(survey.held[:MOST_HELD_NAMED])
        if len(survey.held) > MOST_HELD_NAMED:
            named += f" and {len(survey.held) - MOST_HELD_NAMED:,} more typical values"
        notes.append(f"The background is a slice, held at {named}.")
        notes.append("Observations lie off it, so their own predictions can differ from it.")
    if len(survey.displaced) == 1:
        (displaced,) = survey.displaced.values()
        notes.append(f"They do for {np.count_nonzero(displaced):,} of {len(displaced):,}.")
    return " ".join(notes)


def _pale(colors: Array) -> Array:
    return 0.74 + 0.26 * colors


def _paint(axes: Axes, survey: Survey, image: Array, **settings: Any) -> None:
    extent = survey.across[0], survey.across[-1], survey.up[0], survey.up[-1]
    axes.imshow(
        image, extent=extent, origin="lower", aspect="auto", interpolation="nearest", **settings
    )
    axes.set_autoscale_on(False)


def _draw_groups(axes: Axes, survey: Survey, panel: str, size: float) -> None:
    colors = style.group_colors(len(survey.labels))
    white = np.ones(3)  # comes last, where the class of -1 finds it
    _paint(axes, survey, np.vstack([_pale(colors), white])[survey.panels[panel]])
    groups = survey.outcomes
    if survey.roles is not None:
        for role, look in ROLE_STYLES.items():
            rows = survey.roles == role
            x, y = survey.points[rows].T
            axes.scatter(x, y, s=size * ROLE_SCALES[role], c=colors[groups[rows]], **look)
        return
    displaced = survey.displaced.get(panel, np.zeros(len(groups), dtype=bool))
    # In a mixed order, so that where points overlap, each group shows by its share.
    order = np.random.default_rng(0).permutation(len(groups))
    groups = groups[order]
    is_hollow = displaced[order]
    faces = np.column_stack([colors[groups], np.where(is_hollow, 0.0, 1.0)])
    edges = np.where(is_hollow[:, None], colors[groups], white).tolist()
    widths = np.where(is_hollow, 0.6, 0.2).tolist()
    x, y = survey.points[order].T
    dots = axes.scatter(x, y, s=size, facecolors=faces, edgecolors=edges, linewidths=widths)
    markers = [MarkerStyle(style.marker(group)) for group in range(len(colors))]
    outlines = [marker.get_path().transformed(marker.get_transform()) for marker in markers]
    dots.set_paths([outlines[group] for group in groups])


def _draw_values(axes: Axes, survey: Survey, panel: str, size: float) -> None:
    fitted = survey.panels[panel]
    # With gaps on the axes, there may be no rows to draw.
    spanned = survey.outcomes if len(survey.outcomes) else fitted
    scale = Normalize(*np.percentile(spanned, [0.5, 99.5]))
    _paint(axes, survey, fitted, norm=scale, cmap="viridis")
    axes.scatter(
        survey.points[:, 0],
        survey.points[:, 1],
        s=size,
        c=survey.outcomes,
        norm=scale,
        cmap="viridis",
        edgecolors="white",
        linewidths=0.3,
    )


def _legend(survey: Survey) -> Iterator[tuple[Any, str]]:
    """Yield each entry's symbol and label."""
    colors = style.group_colors(len(survey.labels))
    for group, label in enumerate(survey.labels[:MOST_IN_LEGEND]):
        marker = style.marker(group) if survey.roles is None else "o"
        region = Patch(color=tuple(_pale(colors[group])))
        dot = Line2D([], [], color=colors[group], marker=marker, linestyle="")
        yield (region, dot), style.short(label)
    if len(survey.labels) > MOST_IN_LEGEND:
        yield Patch(color="none"), f"and {len(survey.labels) - MOST_IN_LEGEND} more"
    if any((classes < 0).any() for classes in survey.panels.values()):
        yield Patch(facecolor="white", edgecolor="gray"), "unclassified"
    if survey.roles is not None:
        for role in reversed(ROLE_STYLES):
            yield _role_symbol(role), ROLES[role]
    elif any(displaced.any() for displaced in survey.displaced.values()):
        hollow = Line2D([], [], color="gray", marker="o", markerfacecolor="none", linestyle="")
        yield hollow, "classified unlike\nits background"


def _role_symbol(role: int) -> Line2D:
    look = ROLE_STYLES[role]
    return Line2D(
        [],
        [],
        color="gray",
        marker=look["marker"],
        markersize=5 * ROLE_SCALES[role] ** 0.5,
        markeredgecolor=look.get("edgecolors", "gray"),
        linestyle="",
    )
