"""Frames with no rules, in which each row fills in a template."""

from collections.abc import Iterator

from knncli.report.blocks import Table
from knncli.report.layouts import Frame

TEMPLATES = {
    Frame.MEASURES: "    {:<17} = {}",
    Frame.TEST: "{:>25} = {:>8}   Pr = {}",
    Frame.DATA_SIZE: "{:>13}:{:>14}                  {}",
    Frame.SAMPLE_SIZE: "  Estimation sample {:<23}Number of obs ={:>11}",
    Frame.SCALARS: "{:>10} = {:>10}",
    Frame.STORED_SCALARS: "{:>22} =  {}",
    Frame.STORED_MACROS: '{:>22} : "{}"',
    Frame.STORED_MATRICES: "{:>22} :  {}",
    Frame.STORED_FUNCTIONS: "{:>22}",
}
AFTER_A_BLANK_LINE = {Frame.MEASURES, Frame.TEST, Frame.SAMPLE_SIZE}


def sentences(table: Table) -> Iterator[str]:
    frame = table.layout.frame
    if frame in AFTER_A_BLANK_LINE:
        yield ""
    for row in table.rows():
        yield TEMPLATES[frame].format(*row)
    for note in table.notes:
        yield f"    {note}"
