"""What only workbooks have: dates, merged cells, errors, charts and older formats."""

import shutil
import zipfile
from datetime import date, datetime
from pathlib import Path

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from knncli import Session

from helpers import FIXTURES, cli, column, failure, printed, with_data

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


def rewritten(source, name, member, *changes):
    """Copy a workbook, with changes to the XML of one of its members."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(name, "w") as new:
        for entry in old.namelist():
            content = old.read(entry)
            for before, after in changes if entry == member else ():
                assert before.encode() in content
                content = content.replace(before.encode(), after.encode())
            new.writestr(entry, content)
    return name


def ods_with(*rows):
    """Make a workbook whose first sheet has these rows, as XML."""
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    start = "<office:spreadsheet>"
    sheet = f'{start}<table:table table:name="New">{table}</table:table>'
    return rewritten(HERE / "harvest.ods", "a.ods", "content.xml", (start, sheet))


def ods_cell(text, attributes=""):
    start = f'<table:table-cell office:value-type="string" {attributes}>'
    return f"{start}<text:p>{text}</text:p></table:table-cell>"


def test_durations_and_times_are_seconds_and_a_zero_is_no_date():
    session = Session()
    notes = session.run(f'use "{FIXTURES / "times.xlsx"}"').notes
    assert column(session, "duration") == [6 * 3600, 36 * 3600]
    assert column(session, "time") == [6 * 3600, 12 * 3600]
    assert column(session, "day") == [datetime(2020, 1, 1), None]
    assert any("1 zero among the dates in column D" in note for note in notes)


def test_times_of_a_day_or_more():
    with xlsxwriter.Workbook("a.xlsx") as workbook:
        clock = workbook.add_format({"num_format": "hh:mm"})
        workbook.add_worksheet().write_column(0, 0, ["t", 0, 0.5, 1, 1.5], clock)
    assert column(imported("a.xlsx"), "t") == [0, 43200, 86400, 129600]


@pytest.mark.parametrize("source", ["merged.xlsx", "harvest.xls", "harvest.ods"])
@pytest.mark.parametrize("name", ["a.xls", "a.xlsx", "a.xlsb", "a.ods"])
def test_a_workbook_under_the_extension_of_another(source, name):
    shutil.copy(HERE / source, name)
    assert imported(name).data.equals(imported(HERE / source).data)


def test_a_merged_cell_in_ods_fills_its_rows():
    name = ods_with(
        ods_cell("x") + ods_cell("g"),
        ods_cell(1) + ods_cell("a", 'table:number-rows-spanned="2"'),
        ods_cell(2) + "<table:covered-table-cell/>",
        ods_cell(3) + ods_cell("b"),
    )
    assert column(imported(name), "g") == list("aab")


@pytest.mark.parametrize("value", ["", "<v/>", "<v></v>"])
def test_formulas_with_no_saved_value_are_counted(value):
    with xlsxwriter.Workbook("saved.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["n", 1, 2, 3])
        sheet.write_column(0, 1, ["x", "=A2", "=A3"])
        sheet.write_formula(3, 1, "=A4", None, 3)
    rewritten("saved.xlsx", "a.xlsx", "xl/worksheets/sheet1.xml", ("<v>0</v>", value))
    session = Session()
    [note] = session.run("import excel a, firstrow").notes
    assert "2 formulas" in note
    assert "B2" in note
    assert column(session, "x") == [None, None, 3]
    assert not session.run("import excel a, cellrange(A1:A4)").notes


def test_a_formula_with_no_saved_value_in_ods():
    formula = '<table:table-cell table:formula="of:=1+1"/>'
    name = ods_with(ods_cell("x") + ods_cell("y"), ods_cell(1) + formula)
    assert "1 formula " in Session().run(f"import excel {name}, firstrow").notes[1]


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(monkeypatch):
    gap = '<table:table-cell table:number-columns-repeated="9999"/>'
    name = ods_with(*[ods_cell(1)] * 1000, gap + ods_cell(2))
    monkeypatch.setattr("knncli.files.excel.excel_reader._grid", None)
    for path in (FIXTURES / "far_cell.xlsx", name):
        error = failure(Session(), f'use "{path}"')
        assert error.code == 1000
        assert "stray cell" in error.message


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    with xlsxwriter.Workbook("a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["x", 1])
        sheet.write_blank(900_000, 99, None, workbook.add_format({"bold": True}))
    assert column(imported("a.xlsx"), "x") == [1]
