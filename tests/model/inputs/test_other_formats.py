"""A model that is fitted on a file of one format scores a file of another."""

from pathlib import Path

import pandas as pd
import pytest

from knncli import Session

from helpers import FIXTURES, column, failure, with_data

LABELLED_TEXT = FIXTURES / "text_labels.sav"  # m, labelled Male, is group a; f, Female, is b


@pytest.fixture
def fitted_on_percent():
    session = with_data(rate=["5%", "10%", "80%", "90%"], g=["lo", "lo", "hi", "hi"])
    session.run("discrim knn rate, group(g) k(1)")
    return session


@pytest.mark.parametrize("load", ['use "{}", clear', 'clear; set obs 1; append using "{}"'])
def test_a_cell_shown_as_a_percentage_is_refused(fitted_on_percent, load):
    fitted_on_percent.run(load.format(FIXTURES / "percent.xlsx"))
    assert "save the sheet as CSV" in failure(fitted_on_percent, "predict p").message
    Path("a.csv").write_text("rate\n85%\n")
    fitted_on_percent.run("use a.csv, clear; predict p")
    assert column(fitted_on_percent, "p") == ["hi"]


def test_a_workbook_without_percentages_is_scored(fitted_on_percent):
    pd.DataFrame({"rate": [85]}).to_excel("a.xlsx", index=False)
    fitted_on_percent.run("use a.xlsx, clear; predict p")
    assert column(fitted_on_percent, "p") == ["hi"]


def test_labelled_text_matches_by_its_code_or_its_label():
    Session().run(f'use "{LABELLED_TEXT}"; discrim knn i.sex, group(g) k(1); estimates save m')
    session = with_data(sex=["Female", "Male", "f", "m"])
    session.run("estimates use m; predict p")
    assert column(session, "p") == list("baba")


def test_labelled_text_matches_a_model_of_its_labels():
    session = with_data(sex=["Male", "Female"] * 2, g=list("abab"))
    session.run(f'discrim knn i.sex, group(g) k(1); use "{LABELLED_TEXT}", clear; predict p')
    assert column(session, "p") == list("abab")
