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
    (
        "West plot,, / s,x,y / oak,1,2 / East plot,, / s,x,y / elm,3,4",
        "s x y / oak 1 2 / elm 3 4",
        "of notes",
    ),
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
    ("name,x / p,1 / q,2 / Total,7", "name x / p 1 / q 2 / Total 7", "does not hold the sums"),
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


# The file, and the first column that each option in the refusal gives.
DOUBTS = [
    (
        "ID,Smoke?,Drink? / ,Response,Response / 901,Yes,No / 902,No,Yes",
        [[None, 901, 902], [901, 902], [901, 902]],
    ),
    (
        "State,Y1990,Y2000,Y2010 / 1,2,3,4 / Ohio,510,620,700 / Iowa,310,320,330",
        [["1", "Ohio", "Iowa"], ["Ohio", "Iowa"], ["Ohio", "Iowa"]],
    ),
    ("n,x,y / Al,ill,away / Bo,1,2 / Cy,3,4", [["Al", "Bo", "Cy"], ["Bo", "Cy"], ["Bo", "Cy"]]),
    ("x,y,g / cm,cm,kind / 1,2,a / 3,4,a", [["cm", "1", "3"], [1, 3], [1, 3]]),
    ("s,x,y / New York,1,2 / Source: us,,", [["New York"], ["New York", "Source: us"]]),
    ("s,x,y / oak,1,2 / East,, / s,x,y / elm,3,4", [["oak"], ["oak", "East"]]),
]


def first_column(session):
    return column(session, session.data.columns[0])


@pytest.mark.parametrize(("lines", "readings"), DOUBTS)
def test_a_doubtful_row_is_refused_with_an_option_for_each_reading(lines, readings):
    with pytest.raises(KnnError) as caught:
        read(as_text(lines))
    options = re.findall(r"\w+\(.*?\)", caught.value.message)
    assert [first_column(loaded("a.csv", option)) for option in options] == readings


@pytest.mark.parametrize(("lines", "readings"), DOUBTS)
def test_a_doubtful_row_of_a_sheet_is_refused_alike(lines, readings):
    with pytest.raises(KnnError) as caught:
        read(as_workbook(lines))
    options = re.findall(r"cellrange\(.*?\) firstrow", caught.value.message)
    for option, expected in zip(options, [readings[0], readings[-1]], strict=True):
        session = Session()
        session.run(f"import excel a.xlsx, {option}")
        assert first_column(session) == expected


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
    with pytest.raises(KnnError, match=r"varnames\(nonames\) rowrange\(2:\)"):
        read(as_text(lines))
    assert first_column(loaded("a.csv", "varnames(nonames) rowrange(2:)")) == expected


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
