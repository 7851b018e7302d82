"""Rows that end early, and a first worksheet with nothing in it."""

from pathlib import Path

import pandas as pd
import pytest

from knncli import Session
from tests.helpers import column, failure, loaded


@pytest.mark.parametrize("short", [0, 1, 150])
def test_rows_that_end_early_are_padded_when_the_user_says_so(short):
    rows = ["1,a,5"] * 200
    rows[short] = "2,b"
    Path("data.csv").write_text("\n".join(["x,g,y", *rows]))
    assert "padrows" in failure(Session(), "import delimited data.csv").message
    expected = [5] * 200
    expected[short] = None
    assert column(loaded("data.csv", "padrows"), "y") == expected


def test_an_empty_worksheet_is_passed_over():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Cover")
        pd.DataFrame({"x": [1, 2]}).to_excel(book, sheet_name="Data", index=False)
    session = Session()
    assert "read Data" in session.run("import excel book.xlsx, firstrow").notes[0]
    assert column(session, "x") == [1, 2]
