"""Titles, headers, labels, row names and stray rows, in text files and workbooks alike."""

import csv
import random
import re
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from knncli import KnnError, Session
from knncli.compute.workers import Workers
from knncli.data.text.cells import CellOptions
from knncli.files.dataframes import to_frame
from knncli.files.load import load
from knncli.files.paths import Reader

from helpers import column, loaded

pytestmark = pytest.mark.filterwarnings("error")


def read(name):
    """The dataset, and the notes about it."""
    notes = []
    return load(Path(name), CellOptions(), Reader(notes.append, Workers(1))), " ".join(notes)


def as_text(lines):
    """Here " / " ends a line."""
    Path("a.csv").write_text(lines.replace(" / ", "\n") + "\n", encoding="utf-8")
    return "a.csv"


def as_workbook(lines):
    with xlsxwriter.Workbook("a.xlsx", {"strings_to_numbers": True}) as workbook:
        sheet = workbook.add_worksheet()
        for row, cells in enumerate(csv.reader(lines.split(" / "))):
            sheet.write_row(row, 0, cells)
    return "a.xlsx"


def summary(data):
    """The names, and the rows with an underscore for each missing value."""
    frame = to_frame(data).astype(object)
    rows = frame.where(frame.notna(), "_").to_numpy().tolist()
    return " / ".join(" ".join(map(str, row)) for row in [list(frame), *rows])


QUALTRICS = (
    'Progress,Q1 / Progress,Your age? / "{""ImportId"":""progress""}","{""ImportId"":""QID1""}" / '
    "100,34"
)
WORLD_BANK = (
    '"Source","X", /  / "Updated","2018-01-25", /  / "Name","Code","2014","2015", / '
    '"Peru","PER","1","2",'
)
# The file, the dataset, and words of the note.
TABLES = [
    ("x,g / 1,a / 2,b", "x g / 1 a / 2 b", ""),
    (
        "F,42,peru,4,yes / M,60,chad,2,no / F,25,fiji,3,yes",
        "v1 v2 v3 v4 v5 / F 42 peru 4 yes / M 60 chad 2 no / F 25 fiji 3 yes",
        "looks like data",
    ),
    ("yak,1,0,4,1 / eel,0,1,0,4", "v1 v2 v3 v4 v5 / yak 1 0 4 1 / eel 0 1 0 4", "looks like data"),
    ("low,big / high,big / low,small", "v1 v2 / low big / high big / low small", "looks like data"),
    ("no,yes / no,yes / no,no", "v1 v2 / no yes / no yes / no no", "looks like data"),
    ("?,a / 1,b / 2,a /  / ", "v1 v2 / _ a / 1 b / 2 a", "looks like data"),
    ("2014,5 / 2015,6", "v1 v2 / 2014 5 / 2015 6", "looks like data"),
    ("2020-01-05,a / 2020-01-06,b", "v1 v2 / 2020-01-05 a / 2020-01-06 b", "looks like data"),
    ("pet,home / cat,flat / dog,farm", "pet home / cat flat / dog farm", "could be data"),
    ("size,g / big,a / big,a / big,b", "size g / big a / big a / big b", ""),
    ("Country,Code,2014,2015 / Peru,PER,1,2", "country code v3 v4 / Peru PER 1 2", ""),
    ("g,1999,2000 / a,745,2666 / b,37737,80488", "g v2 v3 / a 745 2666 / b 37737 80488", "header"),
    ("1,a / 2,b / 3,b / 4,b", "v1 v2 / 1 a / 2 b / 3 b / 4 b", "looks like data"),
    ("0,1,2 / 1.5,2.5,3.5", "v1 v2 v3 / 1.5 2.5 3.5", "could be data"),
    (WORLD_BANK, "name code v3 v4 / Peru PER 1 2", "skipped 2"),
    ("Source,X /  / a,b / 1,2", "a b / 1 2", "skipped 1"),
    ("Source,X / a,b,c / 1,2,3", "a b c / 1 2 3", "skipped 1"),
    ("Survey,2020 / a,b / 1,2", "a b / 1 2", "skipped 1"),
    ("Field notes / 1,2,3 / 4,5,6", "v1 v2 v3 / 1 2 3 / 4 5 6", "skipped 1"),
    (",Sepal, / id,tall,wide / 1,2,3", "id tall wide / 1 2 3", "skipped 1"),
    ("# one, two / % three / ; four / a,b / 1,2", "a b / 1 2", "skipped 3"),
    ("# made by hand / 1,2 / 3,4", "v1 v2 / 1 2 / 3 4", "skipped 1"),
    ("# x,y / 1,2", "x y / 1 2", ""),
    ("id,x / #1,2 / #2,3", "id x / #1 2 / #2 3", ""),
    ("a,b / 1,2 / # a pause / 3,4", "a b / 1 2 / 3 4", "of comment"),
    (QUALTRICS, "progress q1 / 100 34", "variable labels"),
    ("g,x,y / ,-,- / a,1,2", "g x y / a 1 2", "variable labels"),
    ("x,y / cm,cm / 1,2", "x y / 1 2", "variable labels"),
    ("g,x,y / ,%,% / a,1,2", "g x y / a 1 2", "variable labels"),
    (
        "id,pets, / ,Cat,Dog / 1,Cat, / 2,,Dog",
        "id petscat petsdog / 1 Cat _ / 2 _ Dog",
        "variable labels",
    ),
    (
        "ID,Member?,Rank these,,,Gender / ,Response,Tea,Milk,Juice,Response / "
        "901,Yes,1,2,3,F / 902,No,3,1,2,M",
        "id member rankthesetea rankthesemilk rankthesejuice gender / "
        "901 Yes 1 2 3 F / 902 No 3 1 2 M",
        "variable labels",
    ),
    ("x,y,g / refused,lost,a / 1,2,b / 3,4,a", "x y g / refused lost a / 1 2 b / 3 4 a", ""),
    ("a,b,c / 1,2,3 / 4,5,6", "a b c / 1 2 3 / 4 5 6", ""),
    ("x,g / ,a / 1,b / 2,c", "x g / _ a / 1 b / 2 c", ""),
    ("x,y,g / 1,2,a / 3,4,b / Source: a yearbook,,", "x y g / 1 2 a / 3 4 b", "of notes"),
    ("s,x,y / New York,1,2 / New Mexico,,", "s x y / New York 1 2 / New Mexico _ _", ""),
    ("s,x,g,y / Guam,1,a,2 / Wake Island,,b,", "s x g y / Guam 1 a 2 / Wake Island _ b _", ""),
    ("s,x,y / Iowa,1,2 / Ohio,,", "s x y / Iowa 1 2 / Ohio _ _", ""),
    ("x,y,g / cm,cm, / ,,a / 1,2,a", "x y g / _ _ a / 1 2 a", "variable labels"),
    ("x,y,g / lost,lost,a / 1,2,a", "x y g / lost lost a / 1 2 a", ""),
    ("n,x,y / Al,-,- / Bo,1,2 / Cy,3,4", "n x y / Al - - / Bo 1 2 / Cy 3 4", ""),
    ("inf,g / 1,a / 2,a / 3,a", "inf g / 1 a / 2 a / 3 a", ""),
    ("x,g / oops,a / 1,b", "x g / oops a / 1 b", ""),
    (
        "name,x,y / p,1,10 / q,2,20 / r,3,30 / Total,6,60",
        "name x y / p 1 10 / q 2 20 / r 3 30",
        "of totals",
    ),
    ("name,x / p,1 / q,2 / Total Recall,7", "name x / p 1 / q 2 / Total Recall 7", ""),
    ("name,x / p,1 / q,2 / r,3", "name x / p 1 / q 2 / r 3", ""),
    ("x,g / 1,a / x,g / 2,b", "x g / 1 a / 2 b", "repeating the header"),
    ("g,x / a,1 / b,: /  / Source: a survey", "g x / a 1 / b _", "of notes"),
]
TEXTS = [
    ("x y g / 1 1.5 2 a / 2 2.5 3 b", "v1 x y g / 1 1.5 2 a / 2 2.5 3 b", "names of the rows"),
    ("A,B / sky,1.5,2.5 / sea,3.1,4.2", "v1 a b / sky 1.5 2.5 / sea 3.1 4.2", "names of the rows"),
    ('"n" "x" / "7" "a, b" 1 / "3" "c, d" 2', "v1 n x / 7 a, b 1 / 3 c, d 2", "names of the rows"),
    ("x,g / ----- / 1,a / \x1a", "x g / 1 a", "of comment"),
    ("a b / 1951 4 5 / 1956 6 7", "v1 a b / 1951 4 5 / 1956 6 7", "names of the rows"),
    ("x\ty\tz / 1\t\t2\t3 / 4\t5\t\t\t6", "x y z / 1 2 3 / 4 5 6", ""),
    ("x\ty\tz / 1\t\t3 / 4\t5\t6", "x y z / 1 _ 3 / 4 5 6", ""),
    (
        '18   8  307\t"ford torino" / 15   6  350\t"vw"',
        "v1 v2 v3 v4 / 18 8 307 ford torino / 15 6 350 vw",
        "looks like data",
    ),
    (
        " id    school  ill /   9  12 years   No /  11  < 9 years  Yes",
        "id school ill / 9 12 years No / 11 < 9 years Yes",
        "two or more blanks",
    ),
    ("note / Fine.  Thanks / so so / not bad", "note / Fine.  Thanks / so so / not bad", "be data"),
    ("# x y /  1  2  /  3  4", "x y / 1 2 / 3 4", ""),
    ("# a comment / " * 300 + "a;b / 1;2", "a b / 1 2", "skipped 300"),
    ('a,b / 2.155,"19,47" / 980,"2,5"', "a b / 2155 19.47 / 980 2.5", "going by the other columns"),
    ('a,b / 2.155,"1,2"', "a b / 2.155 1.2", "reads it as thousands"),
    ('x,picks / 1.5,"1,3" / 2.5,2 / 3.5,"2,10"', "x picks / 1.5 1,3 / 2.5 2 / 3.5 2,10", "as text"),
    ('n,road / 1,""B"" AVE / 2,"C" ST / 3,"a, b"', 'n road / 1 ""B"" AVE / 2 "C" ST / 3 a, b', ""),
    ('n,road / 1,""B"" AVE / 2,"a ""b"" c"', 'n road / 1 ""B"" AVE / 2 a "b" c', ""),
    ("id;v;x / 1;1.2;1,5 / 2;1.3;2,25", "id v x / 1 1.2 1.5 / 2 1.3 2.25", ""),
    ("id / 0047E2 / 12E3", "id / 0047E2 / 12E3", ""),
    ("id / +4412345678", "id / +4412345678", ""),
    ("x / +5 / 12E3", "x / 5 / 12000", ""),
    ("n,t / 1,text/html; charset=windows-1252 é", "n t / 1 text/html; charset=windows-1252 é", ""),
]


def check(name, expected, note):
    data, notes = read(name)
    assert summary(data) == expected
    if note:
        assert note in notes
    else:
        assert notes == ""


@pytest.mark.parametrize("save", [as_text, as_workbook])
@pytest.mark.parametrize(("lines", "expected", "note"), TABLES)
def test_tables(save, lines, expected, note):
    check(save(lines), expected, note)


@pytest.mark.parametrize(("lines", "expected", "note"), TEXTS, ids=range(len(TEXTS)))
def test_text_files(lines, expected, note):
    check(as_text(lines), expected, note)


@pytest.mark.parametrize("save", [as_text, as_workbook])
def test_the_second_row_of_a_survey_gives_the_labels(save):
    data, _ = read(save(QUALTRICS))
    assert (data.variables["q1"].label, data.variables["q1"].header) == ("Your age?", "Q1")


@pytest.mark.parametrize("save", [as_text, as_workbook])
def test_strays_far_down(save):
    half = "g,x / " + "a,1 / " * 300
    data, _ = read(save(half + half + "Total,600"))
    assert data.variables["x"].values.tolist() == [1] * 600


def test_wavelengths_in_uneven_steps_are_a_header():
    header = ",".join(str(400 + place**2) for place in range(12))
    data, _ = read(as_text(header + " / " + ",".join(["500", "450"] * 6)))
    assert len(data) == 1


def test_an_infinite_value_does_not_make_its_row_a_header():
    data = loaded(as_text("inf,2,3 / 4,5,6 / 7,8,9"), "missing(inf)")
    assert column(data, "v2") == [2, 5, 8]


def test_options_overrule_the_judge():
    gaps = as_text("one  b c / two  d e f")
    assert column(loaded(gaps, 'delimiters(",") varnames(1)'), "onebc") == ["two  d e f"]
    totals = as_text("g,x / a,1 / b,2 / Total,3")
    assert column(loaded(totals, "rowrange(2:)"), "x") == [1, 2, 3]
    units = as_text("x,y / cm,kg / 1,2")
    assert column(loaded(units, "rowrange(2:)"), "x") == ["cm", "1"]
    assert column(loaded(units, "varnames(2)"), "kg") == [2]
    words = as_text("a \t b / c\t\td")
    assert column(loaded(words, "delimiters(whitespace) varnames(1)"), "b") == ["d"]


def first_column(session):
    return column(session, session.data.columns[0])


def imported(name, options):
    session = Session()
    session.run(f"import {'excel' if name.endswith('xlsx') else 'delimited'} {name}, {options}")
    return session


def advice(name):
    """The options that a refusal names for keeping a row, and for leaving it out."""
    with pytest.raises(KnnError) as caught:
        read(name)
    return named_options(caught.value)


def named_options(error):
    return re.findall(r"import \w+ with (.*?) (?:keeps|leaves) it", error.message)


def first_texts(session):
    return ["" if value is None else str(value) for value in first_column(session)]


STATES = "Ohio,10,20 / Iowa,30,40 / Utah,50,70"
NAMES = ["Ohio", "Iowa", "Utah"]
SAVERS = pytest.mark.parametrize("save", [as_text, as_workbook])
TITLES = ["", "Field notes,, / ,, / "]
TOPS = ["s,a,b", "s,a,b / ,cm,kg", "s,a, / ,low,high", "s,a, / ,2019,2020"]
ENDS = ["", " / Total,90,130", " / Source: x y,,", " / Total,90,130 / Note: x y,, / Private,,"]


@SAVERS
@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("top", TOPS)
@pytest.mark.parametrize("end", [*ENDS, " / Total,,", " / ,Source: FBI,", " / * provisional,,"])
@pytest.mark.parametrize("repeats", [True, False])
def test_the_parts_of_a_layout_combine(save, title, top, end, repeats):
    body = STATES.replace("Utah", f"{top} / Utah") if repeats else STATES
    data, _ = read(save(f"{title}{top} / {body}{end}"))
    assert to_frame(data).to_numpy().tolist() == [
        ["Ohio", 10, 20],
        ["Iowa", 30, 40],
        ["Utah", 50, 70],
    ]


# The table, and its first column if the doubtful row is data.
DOUBTS = [
    (f"1,2,3 / {STATES}", ["1", *NAMES]),
    (f"Guam,ND,ND / {STATES}", ["Guam", *NAMES]),
    (f"Guam,<0.1,<0.5 / {STATES}", ["Guam", *NAMES]),
    (f"Guam,m,m / {STATES}", ["Guam", *NAMES]),
    (f",1973,1970 / {STATES}", ["", *NAMES]),
    (f"{STATES} / Dune: Three,,", [*NAMES, "Dune: Three"]),
    (f"{STATES} / All of it is from a book,,", [*NAMES, "All of it is from a book"]),
    (STATES.replace("Utah", "East plot,, / s,a,b / Utah"), ["Ohio", "Iowa", "East plot", "Utah"]),
]


@SAVERS
@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("end", ENDS)
@pytest.mark.parametrize(("body", "with_row"), DOUBTS)
def test_each_option_of_a_refusal_settles_that_row_alone(save, title, end, body, with_row):
    if body.endswith(",,"):  # such a row follows the totals
        body = body.replace(STATES, f"{STATES} / Total,90,130")
        end = end.replace(" / Total,90,130", "")
    name = save(f"{title}s,a,b / {body}{end}")
    keep, skip = advice(name)
    assert first_texts(imported(name, keep)) == with_row
    assert imported(name, skip).data.to_dict("list") == {
        "s": NAMES,
        "a": [10, 30, 50],
        "b": [20, 40, 70],
    }


@SAVERS
@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        ("lead,zinc / <0.1,<0.5 / 1.2,3 / 2.2,4 / 3.1,5", 3),
        ("lead,zinc / ND,ND / 1.2,3 / 2.2,4 / 3.1,5", 3),
        ("lead,zinc / refused,unknown / 1.2,3 / 2.2,4 / 3.1,5", 3),
        ("ID,Smoke?,Drink? / ,Response,Response / 901,Yes,No / 902,No,Yes", 2),
        ("name,city, / ,Paris,late / Bob,Rome,moved / Cy,Oslo,", 2),
        ("name,x / p,1 / q,2 / Total,7", 2),
        ("name,dose / Ann,in / Bob,3 / Cy,4", 2),
        ("comment,x / good,1 / bad,2 / Note: late,7", 2),
        ("g,x,y / ,cm,- / a,1,2 / b,3,4 / Source: FBI,2020,", 2),
        ("x,g / 1,a / 2,b / Not for release,", 2),
        ("Field notes,, / 1,5,2 / 3,9,4 / 7,8,1 / Not for release,,", 3),
    ],
)
def test_an_odd_row_is_refused(save, lines, rows):
    name = save(lines)
    assert [len(imported(name, option).data) for option in advice(name)] == [rows + 1, rows]


@SAVERS
def test_a_second_refusal_keeps_the_first_answer(save):
    name = save(f"s,a,b / Guam,ND,ND / {STATES} / Updated: today,, / Private,,")
    with pytest.raises(KnnError) as caught:
        imported(name, advice(name)[0])
    assert first_column(imported(name, named_options(caught.value)[1])) == ["Guam", *NAMES]


@SAVERS
@pytest.mark.parametrize(
    "lines",
    [
        "name,city,job, / ,Paris,cook,no name given / Bob,Rome,vet, / Cy,Oslo,nurse,",
        "id,age,sex,smoker, / ,refused,F,yes,late entry / 1,30,M,no, / 2,40,F,yes, / 3,35,M,no,",
        "x,g / 1,a / 3,b / 5,a / not recorded,",
        "id,x,y,g / 1,1,2,a / 2,3,4,b / 3,5,6,a / 4 b,,,",
        f"s,a,b / {STATES} / Puerto Rico,,",
        f"s,a,b / {STATES} / Prefer not to say,,",
        f"s,a,b / {STATES} / * Guam,1,",
        "s,a,b,c / ,Both,, / F,Left,x,y / M,Left,x,y / F,Left,x,y",
        "name,score / Ann,3 / Bob,4 / Mary Ann,",
        "id,x,comment / 1,3,good / 2,4, / ,,did not come to the second visit",
        "s,a,b,c / Ohio,x,, / Total,,, / Iowa,,, / Utah,y,,",
    ],
)
def test_odd_observations_are_kept(save, lines):
    data, _ = read(save(lines))
    assert len(data) == lines.count(" / ")
    assert list(data.variables)[:2] == lines.split(" / ")[0].split(",")[:2]


@pytest.mark.parametrize("export", ["delimited b.csv", "excel b.xlsx"])
def test_an_export_that_ends_in_a_name_alone_loads(export):
    session = loaded(as_text("s,a,b / Ohio,1,2 / Iowa,3,4 / New York,.,."), "")
    session.run(f"export {export}")
    data, _ = read(export.split()[1])
    assert summary(data) == "s a b / Ohio 1 2 / Iowa 3 4 / New York _ _"


VISITS = "2020-01-01,30,M / 2020-01-02,40,F / 2020-01-03,45,F"
QUESTIONS = "StartDate,Q1,Q2 / Start Date,How old are you?,Your sex?"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ["startDate", "QID1", "QID2"])


@SAVERS
@pytest.mark.parametrize(
    ("top", "body", "names"),
    [
        (
            "Date,Temp,Rain / yyyy-mm-dd,degC,mm",
            "2020-01-01,3,4 / 2020-01-02,5,6",
            "date temp rain",
        ),
        ("height,weight,sex / cm,kg,M/F", "170,60,M / 160,50,F", "height weight sex"),
        ("name,height,weight / units,cm,kg", STATES, "name height weight"),
        ("s,age,inc / State,Age in years,Net income", STATES, "s age inc"),
        ("s,a,b / ,(mg/L),per 100k", STATES, "s a b"),
        (QUESTIONS, VISITS, "startdate q1 q2"),
        (f"{QUESTIONS} / {IMPORT_IDS}", VISITS, "startdate q1 q2"),
        (
            "State,Sales,,Cost, / ,2019,2020,2019,2020",
            "Ohio,1,2,3,4 / Iowa,5,6,7,9",
            "state sales2019 sales2020 cost2019 cost2020",
        ),
        (
            "State,Crime,,Other, / ,Murder,Assault,Urban,Rape",
            "Ohio,1,2,3,4 / Iowa,5,6,7,9",
            "state crimemurder crimeassault otherurban otherrape",
        ),
    ],
)
def test_further_rows_of_a_header_are_no_data(save, top, body, names):
    data, _ = read(save(f"{top} / {body} / Source: x y,,"))
    assert summary(data) == f"{names} / {body.replace(',', ' ')}"


@SAVERS
@pytest.mark.parametrize("index", [["cyl"], ["cyl", "make"]])
@pytest.mark.parametrize("levels", [["am"], ["make2"], ["am", "make2"]])
def test_a_pivot_table_of_pandas(save, index, levels):
    cars = pd.DataFrame({"cyl": [4, 6, 8] * 4, "am": [0, 1] * 6, "mpg": range(20, 32)})
    cars = cars.assign(make="ford", make2=["a"] * 6 + ["b"] * 6)
    table = cars.pivot_table(index=index, columns=levels, values=["mpg"])
    data, _ = read(save(" / ".join(table.to_csv().splitlines())))
    assert list(data.variables) == index + ["".join(map(str, name)) for name in table.columns]
    assert to_frame(data).to_numpy().tolist() == table.reset_index().to_numpy().tolist()


@SAVERS
@pytest.mark.parametrize(
    ("top", "names"),
    [(",mpg,hp / ,mean,max", "cyl mpgmean hpmax"), ("am,a,a / vs,x,y", "cyl ax ay")],
)
def test_other_headers_of_pandas(save, top, names):
    data, _ = read(save(f"{top} / cyl,, / 4,26,113 / 6,19,175"))
    assert summary(data) == f"{names} / 4 26 113 / 6 19 175"


@SAVERS
def test_a_range_keeps_totals_and_notes_but_for_the_rows_skipped(save):
    name = save(f"s,a,b / {STATES} / Total,90,130 / Source: x,,")
    whole = "rowrange(2:)" if save is as_text else "cellrange(A1) firstrow"
    assert first_column(imported(name, whole)) == [*NAMES, "Total", "Source: x"]
    assert first_column(imported(name, f"{whole} skiprows(2/4)")) == ["Total", "Source: x"]


def test_skipping_a_row_of_one_column_leaves_no_missing_value():
    assert column(loaded(as_text("x / 1 / 2 / 3 / 4"), "skiprows(2 4)"), "x") == [2, 4]


@pytest.mark.parametrize("options", ["skiprows(0)", "keeprows(1.5)", "keeprows(2) skiprows(2)"])
def test_rows_that_cannot_be_meant_are_refused(options):
    with pytest.raises(KnnError, match=r"whole numbers|in both"):
        loaded(as_text("x,y / 1,2"), options)


def test_short_lines_below_totals_are_named_together():
    name = as_text(f"s,a,b / {STATES} / Total,90,130 / Private / 2021")
    with pytest.raises(KnnError, match=r"skiprows\(6 7\)"):
        read(name)
    assert first_column(loaded(name, "skiprows(6 7)")) == NAMES


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("A,B / sky,1.5,2 / sky,3.1,4", ["sky", "sky"]),
        ("a,b / 1,5,7 / 2,6,8", [1, 2]),
        ("2,5,ill / 1,2,3,4,5,0 / 6,7,8,9,1,1", [1, 6]),
        ("Results / 1,2,3 / 4,5,6", [1, 4]),
    ],
)
def test_a_short_first_line_that_nothing_explains_is_refused(lines, expected):
    with pytest.raises(KnnError, match=r"varnames\(nonames\) skiprows\(1\)"):
        read(as_text(lines))
    assert first_column(loaded("a.csv", "varnames(nonames) skiprows(1)")) == expected


@SAVERS
@pytest.mark.parametrize(
    "lines",
    [
        "school,county / Adams School,Adams County / Lincoln High,Boulder / East High,Denver",
        "school,county / Adams School,Adams County / PS 12,Area 4 / PS 9,Area 7",
        "team,city,coach / Team Sky,Mexico City,Ann / Movistar,Madrid,Bob / Astana,Almaty,Cy",
        "product,category,price / Product A,Category 1, / Widget,Tools,5 / Gadget,Toys,7",
        "title,body,votes / Why so blue?,Can you say?, / Slow,Takes long,7 / Bad,Unclear,2",
    ],
)
def test_words_over_words_are_no_labels(save, lines):
    data, _ = read(save(lines))
    assert len(data) == lines.count(" / ")


@SAVERS
def test_questions_over_answers_that_recur_are_refused(save):
    name = save("q1,q2 / Do you smoke?,Do you drink? / yes,no / no,no / yes,yes / no,yes")
    assert [len(imported(name, option).data) for option in advice(name)] == [5, 4]


@SAVERS
@pytest.mark.parametrize("word", ["Fuente", "Notes", "Source", "NOTA"])
def test_a_word_without_a_colon_starts_no_notes(save, word):
    data, _ = read(save(f"s,a,b / {STATES} / {word},, / Zapata,,"))
    assert to_frame(data)["s"].tolist() == [*NAMES, word, "Zapata"]


@SAVERS
def test_an_empty_total_takes_no_row_with_it(save):
    data, _ = read(save(f"s,a,b / {STATES} / Total,, / Zapata,,"))
    assert to_frame(data)["s"].tolist() == [*NAMES, "Zapata"]


@SAVERS
def test_a_heading_of_notes_is_refused_with_them(save):
    name = save(f"s,a,b / {STATES} / Notes,, / Figures are rounded,,")
    assert first_column(imported(name, advice(name)[1])) == NAMES


@SAVERS
@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("Price,Close,High / Ticker,AAPL,AAPL / Date,,", "2024-01-02,5,8 / 2024-01-03,4,7"),
        ("a,b,y / continuous,continuous,discrete / ,,class", "5,3,p / 4,2,q / 7,1,p"),
    ],
)
def test_a_refusal_names_all_the_doubtful_rows_of_a_header(save, top, body):
    name = save(f"{top} / {body}")
    keep, skip = advice(name)
    assert skip.endswith("skiprows(2 3)")
    assert len(imported(name, skip).data) == len(body.split(" / "))
    assert len(imported(name, keep).data) == len(body.split(" / ")) + 2


@SAVERS
@pytest.mark.parametrize(
    ("top", "body", "names"),
    [
        ("a,b,c / -,-,-", "1,2,3 / 4,5,6 / 7,8,9", "a b c"),
        ("s,a,b / ----,--,--", STATES, "s a b"),
        ("time,speed,torque / [s],[km/h],[Nm]", "0,20,100 / 1,24,200", "time speed torque"),
        ("time,temp,rpm / s,degC,1/min", "0,20,100 / 1,24,200", "time temp rpm"),
        ("s,mass,mass / ,mean,std", STATES, "s massmean massstd"),
        ("s,Male, / ,N,%", STATES, "s malen male"),
        ("s,t,rh / TS,Deg C,% / ,Avg,Smp", STATES, "s t rh"),
        ("s,day,flow / 5s,20d,14n", "USGS,2020-01-01,9 / USGS,2020-01-02,7", "s day flow"),
    ],
)
def test_header_rows_that_programs_write(save, top, body, names):
    data, _ = read(save(f"{top} / {body}"))
    assert summary(data) == f"{names} / {body.replace(',', ' ')}"


@SAVERS
def test_durations_are_no_formats(save):
    data, _ = read(save("wait,age / 5s,20d / 7s,3d / 9s,4d"))
    assert len(data) == 3


@SAVERS
def test_an_average_is_skipped_only_below_a_total(save):
    data, _ = read(save(f"s,a,b / {STATES} / Total,90,130 / Average,30,43.3"))
    assert to_frame(data)["s"].tolist() == NAMES
    data, _ = read(save("rating,n / Good,3 / Poor,5 / Average,4"))
    assert len(data) == 3


def test_the_merged_headers_of_pandas_name_each_column():
    frame = pd.DataFrame({"g": list("aabb"), "x": [1, 3, 5, 9], "y": [2, 4, 6, 8]})
    frame.groupby("g").agg(["min", "max"]).to_excel("a.xlsx")
    assert summary(read("a.xlsx")[0]) == "g xmin xmax ymin ymax / a 1 3 2 4 / b 5 9 6 8"


def random_table(generator):
    """A column of names, one of numbers, and up to four more of any kind."""
    kinds = [
        lambda: generator.randint(1, 99),
        lambda: generator.randint(1, 9999) / 8,
        lambda: generator.choice(["low", "high", "very high"]),
    ]
    makers = [generator.choice(kinds[:2]), *generator.choices(kinds, k=generator.randint(0, 4))]
    rows = range(generator.randint(8, 130))
    columns = {"name": [f"case{row}" for row in rows]}
    for letter, make in zip("abcde", makers, strict=False):
        columns[letter] = [make() for _ in rows]
    return pd.DataFrame(columns)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("title", ["", "Field notes / ", "Field notes /  / "])
@pytest.mark.parametrize("has_totals", [True, False])
def test_a_table_is_the_same_as_text_and_as_a_workbook(seed, has_header, title, has_totals):
    table = random_table(random.Random(f"{seed} {has_header} {title} {has_totals}"))
    lines = table.to_csv(index=False, header=has_header).splitlines()
    if has_totals:
        sums = table.sum(numeric_only=True)
        lines.append(",".join(["Total", *(str(sums.get(name, "")) for name in table.columns[1:])]))
    if not has_header:
        table.columns = [f"v{place + 1}" for place in range(table.shape[1])]
    for save in (as_text, as_workbook):
        data, _ = read(save(title + " / ".join(lines)))
        assert to_frame(data).to_dict("list") == table.to_dict("list")
