"""Frames with no rules, in which each row fills in a template."""

from collections.abc import Iterator

from knncli.report.blocks import Table
from knncli.report.layouts import TableStyle

TEMPLATES = {
    TableStyle.MEASURES: "    {:<17} = {}",
    TableStyle.TEST: "{:>25} = {:>8}   Pr = {}",
    TableStyle.DATA_SIZE: "{:>13}:{:>14}                  {}",
    TableStyle.SAMPLE_SIZE: "  Estimation sample {:<23}Number of obs ={:>11}",
    TableStyle.SCALARS: "{:>10} = {:>10}",
    TableStyle.STORED_SCALARS: "{:>22} =  {}",
    TableStyle.STORED_MACROS: '{:>22} : "{}"',
    TableStyle.STORED_MATRICES: "{:>22} :  {}",
    TableStyle.STORED_FUNCTIONS: "{:>22}",
}
AFTER_A_BLANK_LINE = {TableStyle.MEASURES, TableStyle.TEST, TableStyle.SAMPLE_SIZE}


def sentences(table: Table) -> Iterator[str]:
    frame = table.layout.frame
    if frame in AFTER_A_BLANK_LINE:
        yield ""
    for row in table.rows():
        yield TEMPLATES[frame].format(*row)
    for note in table.notes:
        yield f"    {note}"
