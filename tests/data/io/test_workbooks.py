"""What only workbooks have: dates, merged cells, errors, charts and older formats."""

from datetime import date, datetime
from pathlib import Path

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from knncli import Session

from helpers import cli, column, failure, printed, with_data

HERE = Path(__file__).parent


def imported(path, options=""):
    session = Session()
    session.run(f'import excel "{path}", firstrow {options}')
    return session


def listed(session, names):
    return printed(session, f"list {names}, clean noobs noheader")


@pytest.mark.parametrize("name", ["harvest.xls", "harvest.ods"])
def test_other_kinds_of_workbook(name):
    """Each has a title, a header, two farms and their total."""
    session = imported(HERE / name)
    assert listed(session, "Farm Tons Day") == "north 1.5 01jan2020 south 2 02jan1960"


def test_a_merged_cell_fills_its_rows():
    assert column(imported(HERE / "merged.xlsx"), "g") == list("aaabbb")


def test_a_chart_is_no_worksheet():
    assert imported(HERE / "chart_first.xlsx").data.to_dict("list") == {"a": [1], "b": [2]}


def test_a_stray_cell_is_not_called_damage():
    message = failure(Session(), f'import excel "{HERE / "stray_cell.xlsx"}"').message
    assert "stray cell" in message
    assert "damaged" not in message


def test_error_cells_are_missing_and_counted():
    with xlsxwriter.Workbook("a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["n", 1, 2, 3])
        sheet.write_column(0, 1, ["x", 5])
        sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")
        sheet.write_formula(3, 1, "=NA()", None, "#N/A")
    assert column(imported("a.xlsx"), "x") == [5, None, None]
    assert "2 error cells" in cli("-d", "a.xlsx", "count").stderr


def test_date_cells_become_stata_dates():
    with xlsxwriter.Workbook("a.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm"}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["day", "time", "typed", "mixed"])
        sheet.write_row(1, 0, [date(2020, 1, 1), date(1960, 1, 2), "2020-01-01", date(2020, 1, 1)])
        sheet.write_row(2, 0, ["NA", datetime(1960, 1, 1, 0, 1), "2020-01-02", "soon"])
    session = imported("a.xlsx")
    session.run("assert day[1] == 21915 & day[2] == .; assert time[1] == 86400000 & time[2] == 6e4")
    assert listed(session, "day time in 1") == "01jan2020 02jan1960 00:00:00"
    assert column(session, "typed") == ["2020-01-01", "2020-01-02"]
    assert column(session, "mixed") == ["2020-01-01", "soon"]
    assert column(imported("a.xlsx", "allstring"), "day") == ["2020-01-01", "NA"]


def test_dates_are_exported_as_date_cells():
    session = with_data(day=[21915, -36524], time=[60_000, None], month=[721, None], year=[2020, 1])
    session.run("format day %td; format time %tc; format month %tm; export excel a")
    rows = CalamineWorkbook.from_path("a.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert rows.to_python()[1:] == [
        [date(2020, 1, 1), datetime(1960, 1, 1, 0, 1), date(2020, 2, 1), 2020],
        ["01jan1860", "", "", 1],  # Excel's calendar starts in 1900
    ]
