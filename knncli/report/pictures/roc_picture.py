"""ROC curves, of one model or of several together."""

from collections.abc import Mapping
from itertools import cycle, product

import numpy as np
from matplotlib.figure import Figure

from knncli.engine.arrays import evenly
from knncli.errors import KnnError, ReturnCode
from knncli.model.assessment import Assessment
from knncli.report import coverage_text
from knncli.report.pictures import style

CURVE_POINTS = 4000
LINE_STYLES = ("-", "-.", ":")  # for more models than there are colours


def draw(assessments: Mapping[str, Assessment]) -> Figure:
    """Draw a curve for each name. All have the same rows and the same positive group."""
    first = next(iter(assessments.values()))
    positive = first.fit.labels[int(first.policy.positive)]
    noun = "ROC curve" if len(assessments) == 1 else "ROC curves"
    title = f"{noun} for {first.fit.spec.outcome} = {style.short(positive)}"
    if len({assessment.coverage.ways for assessment in assessments.values()}) == 1:
        title = coverage_text.titled(first.coverage, title)
    figure = style.new_figure(title, width=5.2, height=5.4)
    style.footnote(figure, _caption(assessments))
    axes = figure.subplots()
    looks = cycle(product(LINE_STYLES, style.COLORS))
    labels = []
    for (name, assessment), (line_style, color) in zip(assessments.items(), looks, strict=False):
        roc = assessment.roc()
        if np.isnan(roc.area()):
            raise KnnError("an ROC curve needs rows of both groups", ReturnCode.NO_OBSERVATIONS)
        false, true = roc.curve()
        shown = np.unique([0, *evenly(len(false), CURVE_POINTS), len(false) - 1])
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
    axes.legend(axes.lines, [*labels, "Chance"], loc="lower right")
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
