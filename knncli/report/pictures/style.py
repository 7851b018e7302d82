"""What all pictures share."""

import logging
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from knncli.engine.arrays import Array

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ too.
COLORS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442", "#000000"]
MARKERS = "o^sDvP<"
SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a label is a dollar
    "svg.fonttype": "none",
    "svg.hashsalt": "knncli",
    "pdf.fonttype": 42,
    "font.size": 10,
    "figure.titlesize": 12,
    "axes.titlesize": 10,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 9),
    "legend.frameon": False,
    "savefig.dpi": 200,
}


def applied() -> AbstractContextManager[None]:
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    return mpl.rc_context(SETTINGS)


def group_colors(count: int) -> Array:
    if count <= len(COLORS):
        return np.array([to_rgb(color) for color in COLORS[:count]])
    return mpl.colormaps["viridis"](np.linspace(0, 1, count))[:, :3]


def new_figure(title: str, width: float = 6.4, height: float = 4.6) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title, wrap=True)
    return figure


def short(label: str, size: int = 30) -> str:
    return label if len(label) <= size else f"{label[: size - 9]}…{label[-8:]}"


def save(figure: Figure, path: Path, hint: Callable[[str], None]) -> None:
    """Without dates, so that the same command writes the same file."""
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(path.suffix.lower())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(path, metadata=undated)
    if path.suffix.lower() != ".svg" and any("Glyph" in str(warning.message) for warning in caught):
        hint(
            "the picture's font lacks some characters of the labels; "
            "save it as .svg, which leaves fonts to the viewer"
        )
