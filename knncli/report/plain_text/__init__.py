"""The renderer that draws blocks as text. All padding and all rules are made here."""

from collections.abc import Callable, Iterable, Iterator

from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.layouts import Frame
from knncli.report.plain_text import (
    content_frames,
    count_frames,
    list_frames,
    model_frames,
    multivariate_frames,
    panel_frames,
    sentence_frames,
    statistic_frames,
    step_frames,
    yardstick_frames,
)

DEFAULT_LINE_SIZE = 79

# These frames fit themselves to the line size.
FITTED_FRAMES: dict[Frame, Callable[[Table, int], Iterable[str]]] = {
    Frame.LIST: list_frames.data_list,
    Frame.DESCRIBE: content_frames.describe,
    Frame.NAMES: content_frames.names_in_columns,
    Frame.MATRIX: content_frames.matrix,
    Frame.BARRED_MATRIX: multivariate_frames.barred_matrix,
    Frame.DISTANCES: multivariate_frames.barred_matrix,
    Frame.EIGENVECTORS: multivariate_frames.eigenvectors,
    Frame.TWO_WAY: count_frames.two_way,
    Frame.TABSTAT: statistic_frames.tabstat,
    Frame.CORRELATIONS: statistic_frames.correlations,
}
FRAMES: dict[Frame, Callable[[Table], Iterable[str]]] = {
    Frame.PLAIN: model_frames.plain,
    Frame.DISCRIM: model_frames.discrim,
    Frame.MERGE: step_frames.merge,
    Frame.COPIES: step_frames.copies,
    Frame.CANONICAL: multivariate_frames.canonical,
    Frame.MANOVA: multivariate_frames.manova,
    Frame.PCA_HEADER: multivariate_frames.pca_header,
    Frame.EIGENVALUES: multivariate_frames.eigenvalues,
    Frame.PANELS: panel_frames.panels,
    Frame.ONE_WAY: count_frames.one_way,
    Frame.ONE_WAY_SUMMARY: count_frames.one_way_summary,
    Frame.SUMMARIZE: statistic_frames.summarize,
    Frame.WEIGHTED_SUMMARIZE: statistic_frames.weighted_summarize,
    Frame.CENTILES: statistic_frames.centiles,
    Frame.DETAIL: statistic_frames.detail,
    Frame.SAMPLE_SUMMARY: statistic_frames.sample_summary,
    **yardstick_frames.FRAMES,
    **dict.fromkeys(sentence_frames.TEMPLATES, sentence_frames.sentences),
}


def render(blocks: Iterable[Block], line_size: int = DEFAULT_LINE_SIZE) -> Iterator[str]:
    """Yield lines, each with its line break. No work is done until the first is asked for."""
    for block in blocks:
        if isinstance(block, Heading):
            if block.spaced:
                yield "\n"
            if block.ruled:
                yield "-" * line_size + "\n"
            yield block.text + "\n"
        elif isinstance(block, Paragraph):
            yield from _paragraph(block)
        elif isinstance(block, Table):
            for line in _table(block, line_size):
                yield line + "\n"


def _table(table: Table, line_size: int) -> Iterable[str]:
    frame = table.layout.frame
    if frame in FITTED_FRAMES:
        return FITTED_FRAMES[frame](table, line_size)
    return FRAMES[frame](table)


def _paragraph(paragraph: Paragraph) -> Iterator[str]:
    if paragraph.spaced:
        yield "\n"
    margin = " " * paragraph.indent
    for number, line in enumerate(paragraph.lines, start=1):
        left_open = paragraph.continued and number == len(paragraph.lines)
        yield margin + line + ("" if left_open else "\n")
