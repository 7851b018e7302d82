"""What all pictures share."""

import base64
import io
import logging
import os
import re
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from knncli.compute.arrays import Array

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ too.
COLORS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442", "#000000"]
FOOTNOTE_CHARACTERS_PER_INCH = 15
TITLE_CHARACTERS_PER_INCH = 10
MARKERS = "o^sDvP<"
SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a label is a dollar
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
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
# A file with no date in it is the same each time that it is written.
UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
SCREEN_PIXELS_PER_INCH = 100
LONGEST_LABEL = 30
LONGEST_AXIS_LINE = 45
LABEL_TAIL = 8  # what is kept of the end of a longer one

# matplotlib keeps its settings, and Python its warning filters, for the whole process. So only one
# thread may draw at a time.
_drawing = threading.RLock()


def _renew_lock() -> None:
    """Give a forked child a new lock, as the thread that held the old one is not there."""
    global _drawing
    _drawing = threading.RLock()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_renew_lock)


@contextmanager
def applied() -> Iterator[None]:
    """Use our settings, with matplotlib's log quiet, and then put both back as they were."""
    logger = logging.getLogger("matplotlib")
    with _drawing, mpl.rc_context(SETTINGS):
        level = logger.level
        logger.setLevel(logging.ERROR)
        try:
            yield
        finally:
            logger.setLevel(level)


def group_colors(count: int) -> Array:
    if count <= len(COLORS):
        return np.array([to_rgb(color) for color in COLORS[:count]])
    return mpl.colormaps["viridis"](np.linspace(0, 1, count))[:, :3]


def new_figure(title: str, width: float = 6.4, height: float = 4.6) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title)
    return figure


def footnote(figure: Figure, text: str) -> None:
    figure.supxlabel(
        textwrap.fill(text, int(figure.get_figwidth() * FOOTNOTE_CHARACTERS_PER_INCH)), fontsize=8
    )


def legend_above(axes: Axes, handles: Sequence[Any], labels: list[str], columns: int = 4) -> None:
    """Inside the axes, a legend could cover data."""
    axes.legend(
        handles,
        labels,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        borderaxespad=0.2,
        columnspacing=1.2,
    )


def short(label: str) -> str:
    """Cut the middle out of a long label."""
    if len(label) <= LONGEST_LABEL:
        return label
    return f"{label[: LONGEST_LABEL - LABEL_TAIL - 1]}…{label[-LABEL_TAIL:]}"


def marker(group: int) -> str:
    return MARKERS[group % len(MARKERS)]


def _wrap_texts(figure: Figure) -> None:
    """matplotlib's own wrapping takes text between dollar signs for a formula."""
    width = int(figure.get_figwidth() * TITLE_CHARACTERS_PER_INCH)
    lines = figure.get_suptitle().split("\n")
    figure.suptitle("\n".join(textwrap.fill(line, width) for line in lines))
    for axes in figure.axes:
        axes.set_xlabel(textwrap.fill(axes.get_xlabel(), LONGEST_AXIS_LINE))
        axes.set_ylabel(textwrap.fill(axes.get_ylabel(), LONGEST_AXIS_LINE))


def _rendered(figure: Figure, suffix: str) -> tuple[bytes, bool]:
    """Give the content of a picture file, and whether the font lacked some of its characters."""
    _wrap_texts(figure)
    buffer = io.BytesIO()
    # matplotlib tells of a missing character only by a warning.
    with _drawing, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(buffer, format=suffix.removeprefix("."), metadata=UNDATED.get(suffix))
    if suffix == ".svg":
        # matplotlib copies control characters from labels, and no viewer would open the file.
        text = NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", buffer.getvalue().decode())
        return text.encode(), False
    return buffer.getvalue(), any("Glyph" in str(warning.message) for warning in caught)


def save(figure: Figure, path: Path, hint: Callable[[str], None]) -> None:
    """Write the figure, with a hint if the font lacks some of its characters."""
    content, lacks_characters = _rendered(figure, path.suffix.lower())
    path.write_bytes(content)
    if lacks_characters:
        hint(
            "the picture's font lacks some characters of the labels; "
            "save it as .svg, which leaves fonts to the viewer"
        )


def as_data_url(figure: Figure) -> str:
    """Give the figure as an address that holds it: a PNG, or an SVG if our font falls short."""
    media_type = "image/png"
    with applied():
        content, lacks_characters = _rendered(figure, ".png")
        if lacks_characters:
            media_type = "image/svg+xml"
            content, _ = _rendered(figure, ".svg")
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
