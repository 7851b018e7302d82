"""Blocks hold all that a renderer needs, and no padding."""

import gc
import io
import weakref

import numpy as np
import pytest

from knncli import Session
from knncli.data.matrix import Matrix
from knncli.model.scored_by import Coverage, Scoring
from knncli.report.blocks import Caption, Heading, Table
from knncli.report.data.correlations import Correlations
from knncli.report.data.tabulate import TwoWay
from knncli.report.knn.classification import ClassTable
from knncli.report.result import Result
from knncli.stata.runtime import console

from helpers import SAMPLES, loaded


def test_a_classification_table_has_its_whole_structure():
    counts = np.array([[3.0, 1, 0], [0, 4, 0]])
    result = ClassTable(
        "Summary",
        "a_long_variable_name",
        ["a", "b"],
        counts,
        np.full(2, 0.5),
        Coverage({Scoring.RESUBSTITUTION: counts.sum()}, is_whole_sample=True),
    )
    heading, table = result.blocks()
    assert heading == Heading("Summary")
    assert table.heads == ["True a_long_variable_name", "a", "b", "Total"]
    assert table.captions == [Caption("Classified", first=1, span=2)]
    assert table.key == ["Number", "Percent"]
    assert table.sections == [4]
    assert list(table.rows()) == [
        ("a", "3", "1", "4"),
        ("", "75.00", "25.00", "100.00"),
        ("b", "0", "4", "4"),
        ("", "0.00", "100.00", "100.00"),
        ("Total", "3", "5", "8"),
        ("", "37.50", "62.50", "100.00"),
        ("Priors", "0.5000", "0.5000", ""),
    ]


def test_labels_that_look_like_numbers_are_not_numeric():
    counts = Matrix(np.array([[1.0], [3.0]]), ["007", "1e5"], ["x"])
    (table,) = TwoWay(["code", "kind"], counts, ["column"], key=True, chi2=None).blocks()
    assert [(column.cells, column.numeric) for column in table.columns[:2]] == [
        (["007", "1e5", "Total"], False),
        (["25.00", "75.00", "100.00"], True),
    ]


def test_stars_are_apart_from_the_figures():
    matrix = np.array([[1, 0.9], [0.9, 1]])
    extras = {"Nobs": np.full((2, 2), 20)}
    result = Correlations(["x", "y"], matrix, 20, False, extras, stars=matrix < 1)
    (table,) = result.blocks()
    assert table.key == ["Correlation", "Observations"]
    assert table.columns[1].cells == ["1.0000", "20", "0.9000", "20"]
    assert table.columns[1].stars.tolist() == [False, False, True, False]


@pytest.mark.parametrize(
    "command",
    [
        "describe",
        "list in 1/7",
        "summarize",
        "summarize seplen, detail",
        "tabulate species",
        "tabulate species petwid, row chi2",
        "tabstat seplen sepwid, by(species) statistics(mean sd)",
        "pwcorr, sig obs star(5)",
        "ereturn list",
        "matrix list e(grouppriors)",
        "estat classtable",
        "estat errorrate, pp",
        "estat list in 1/7",
        "estat summarize",
        "estat grsummarize",
        "estat metrics",
        "estat neighbors in 1",
        "estat condense",
    ],
)
def test_tables_are_rectangles_of_unpadded_cells(command, monkeypatch):
    session = loaded(SAMPLES / "iris.csv")
    session.run("discrim knn seplen sepwid, group(species) k(3)")
    blocks = []

    def collect(given, line_size):
        blocks.extend(given)
        return []

    monkeypatch.setattr(console, "render", collect)
    session.run(command)
    tables = [block for block in blocks if isinstance(block, Table)]
    assert tables
    for table in tables:
        cells = [*table.heads, *(cell for row in table.rows() for cell in row)]
        assert [cell for cell in cells if cell != cell.strip()] == []


def test_blocks_are_not_made_for_a_quiet_console():
    class Costly(Result):
        def blocks(self):
            yield pytest.fail("the blocks were made")

    out = io.StringIO()
    screen = console.Console(out, out)
    with screen.quietly():
        screen.report("costly", Costly())
    assert out.getvalue() == ""


@pytest.mark.parametrize(
    "command", ["list seplen in 1", "summarize seplen", "tabstat seplen", "correlate sep*"]
)
def test_results_do_not_keep_the_data_alive_through_a_drawing(command):
    session = Session()
    session.run("sysuse iris")
    column = weakref.ref(session._workspace.data.variables["petwid"].values)
    results = session.run(command)
    session.run("clear\ncount")
    gc.collect()
    assert column() is None
    assert "<table>" in results._repr_html_()
