"""The renderer that draws blocks as text. All padding and all rules are made here."""

from collections.abc import Callable, Iterable, Iterator

from knncli.report.blocks import Block, Heading, Paragraph, Table
from knncli.report.layouts import TableStyle
from knncli.report.plain_text import (
    contents,
    counts,
    knn,
    listing,
    multivariate,
    regression,
    sentences,
    summaries,
)

DEFAULT_LINE_SIZE = 79

# These frames fit themselves to the line size.
FITTED_FRAMES: dict[TableStyle, Callable[[Table, int], Iterable[str]]] = {
    TableStyle.LIST: listing.data_list,
    TableStyle.DESCRIBE: contents.describe,
    TableStyle.NAMES: contents.names_in_columns,
    TableStyle.MATRIX: contents.matrix,
    TableStyle.BARRED_MATRIX: multivariate.barred_matrix,
    TableStyle.DISTANCES: multivariate.barred_matrix,
    TableStyle.EIGENVECTORS: multivariate.eigenvectors,
    TableStyle.TWO_WAY: counts.two_way,
    TableStyle.TABSTAT: summaries.tabstat,
    TableStyle.CORRELATIONS: summaries.correlations,
}
FRAMES: dict[TableStyle, Callable[[Table], Iterable[str]]] = {
    TableStyle.PLAIN: knn.plain,
    TableStyle.DISCRIM: knn.discrim,
    TableStyle.MERGE: counts.merge,
    TableStyle.COPIES: counts.copies,
    TableStyle.CANONICAL: multivariate.canonical,
    TableStyle.MANOVA: multivariate.manova,
    TableStyle.PCA_HEADER: multivariate.pca_header,
    TableStyle.EIGENVALUES: multivariate.eigenvalues,
    TableStyle.PANELS: knn.panels,
    TableStyle.ONE_WAY: counts.one_way,
    TableStyle.ONE_WAY_SUMMARY: counts.one_way_summary,
    TableStyle.SUMMARIZE: summaries.summarize,
    TableStyle.WEIGHTED_SUMMARIZE: summaries.weighted_summarize,
    TableStyle.CENTILES: summaries.centiles,
    TableStyle.DETAIL: summaries.detail,
    TableStyle.SAMPLE_SUMMARY: summaries.sample_summary,
    **regression.FRAMES,
    **dict.fromkeys(sentences.TEMPLATES, sentences.sentences),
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
