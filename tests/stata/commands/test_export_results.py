"""export results, read back by other libraries."""

import csv
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook

from knncli import Session
from knncli.report.documents.tex_characters import FOR_PDFLATEX, requirements

from helpers import cli, failure, with_data

LABELS = ["007", "1000", "=1+1", "[a](b) *c* _d_ `e`", "a|b\\", "<i>&amp; ~~$x$~~"]


def sheets():
    book = CalamineWorkbook.from_path("t.xlsx")
    return [
        book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    ]


def csv_rows():
    with open("t.csv", encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def two_way(extension):
    session = with_data(a=["p"] * 1200 + ["q"], b=["u"] * 1200 + ["v"])
    session.run(f'label variable b "=b"; tabulate a b; export results using t.{extension}')


def test_a_workbook_has_numbers_as_numbers_and_no_formula():
    two_way("xlsx")
    assert sheets() == [
        [
            ["", "=b", "", ""],
            ["a", "u", "v", "Total"],
            ["p", 1200, 0, 1200],
            ["q", 0, 1, 1],
            ["Total", 1200, 1, 1201],
        ]
    ]
    with ZipFile("t.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert b'<mergeCell ref="B1:C1"/>' in sheet


@pytest.mark.parametrize("table", ["tabstat x", "matrix list A"])
def test_a_decimal_comma_is_not_read_as_thousands(table):
    session = with_data(x=[1.234])
    session.run(f"matrix A = (1.234); {table}, format(%9,3f)")
    session.run("export results using t.xlsx; export results using t.csv")
    assert sheets()[0][-1][-1] == 1.234
    assert csv_rows()[-1][-1] == "1.234"


def test_csv():
    two_way("csv")
    assert csv_rows()[:3] == [
        ["", "'=b", "'=b", ""],
        ["a", "u", "v", "Total"],
        ["p", "1200", "0", "1200"],
    ]


def test_tex():
    two_way("tex")
    lines = Path("t.tex").read_text().splitlines()
    assert lines[2:9] == [
        r"\noindent\begin{tabular}{lrrr}",
        r"\toprule",
        r"\multicolumn{1}{c}{} & \multicolumn{2}{c}{=b} & \multicolumn{1}{c}{} \\",
        r"\cmidrule(lr){2-3}",
        r"a & u & v & Total \\",
        r"\midrule",
        r"p & 1,200 & 0 & 1,200 \\",
    ]


def test_tex_escapes_labels():
    session = with_data(a=["[1] 5% & a_b", r"\input{x}"], x=[-1, 2])
    session.run("list, noobs; export results using t.tex")
    written = Path("t.tex").read_text()
    assert r"{[}1] 5\% \& a\_b & $-$1 \\" in written
    assert r"{\textbackslash}input\{x\} & 2 \\" in written


def test_labels_stay_text():
    session = with_data(a=LABELS)
    session.run("list, noobs; export results using t.xlsx; export results using t.md")
    assert sheets() == [[["a"], *([label] for label in LABELS)]]
    html = MarkdownIt().enable(["table", "strikethrough"]).render(Path("t.md").read_text())
    assert [cell.text for cell in ElementTree.fromstring(html).iter("td")] == LABELS


@pytest.mark.parametrize(
    "fit", ["discrim knn pet*, group(species) k(1/5) ties(random)", "knnregress seplen pet*, k(3)"]
)
def test_a_fit_that_is_not_shown_exports_the_same_tables(fit):
    Session().run(f"sysuse iris; {fit}; export results using loud.md")
    Session().run(f"sysuse iris; quietly {fit}; export results using quiet.md")
    assert Path("quiet.md").read_text() == Path("loud.md").read_text()


def test_every_by_group_is_exported():
    with_data(g=[1, 2, 2], x=[5, 1, 3]).run("bysort g: tabstat x; export results using t.csv")
    assert csv_rows() == [
        ["-> g = 1"],
        ["Variable", "Mean"],
        ["x", "5"],
        [],
        ["-> g = 2"],
        ["Variable", "Mean"],
        ["x", "2"],
    ]


def test_refusals():
    session = with_data(x=[1, 2])
    assert "no command has run" in failure(session, "export results using t.md").message
    session.run("summarize; export results using t.md")
    assert failure(session, "export results using t.md").code == 602
    assert "must end in" in failure(session, "export results using t.pdf").message
    assert "count, made no table" in failure(session, "count; export results using u.md").message
    assert [path.name for path in Path().iterdir()] == ["t.md"]


def test_an_earlier_table_does_not_stand_in_for_a_skipped_command():
    script = "sysuse iris; summarize; ttest seplen == 5; export results using t.md"
    assert "ttest, made no table" in cli("--skip-unsupported", script).stderr


def exported_to_tex(levels):
    with_data(a=levels).run("tabulate a; export results using t.tex")
    return Path("t.tex").read_text(encoding="utf-8")


def test_tex_asks_for_what_its_letters_need():
    assert r"\usepackage[T1]{fontenc}" in exported_to_tex(["Dąbrowa"]).splitlines()[0]
    Path("t.tex").unlink()
    written = exported_to_tex(["Київ_1"])
    assert r"\usepackage{fontspec}" in written.splitlines()[0]
    assert r"Київ\_1" in written


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_tex_compiles_with_what_its_first_comment_asks_for(engine):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    characters = [chr(code) for code in range(1, 0x10000) if not 0xD800 <= code < 0xE000]
    levels = [f"a{one}b" for one in characters if requirements([one]) == FOR_PDFLATEX]
    if engine == "lualatex":
        levels += ["Київ", "東京", "Nguyễn", "Gəncə", "⅓ ✓ ₹ \N{GRINNING FACE}"]
    comment = exported_to_tex(["Dąbrowa", *levels]).splitlines()[0]
    packages = "".join(re.findall(r"\\usepackage\S*\}", comment))
    Path("main.tex").write_text(
        rf"\documentclass{{article}}{packages}\begin{{document}}\input{{t}}\end{{document}}"
    )
    command = [engine, "-draftmode", "-interaction=nonstopmode", "main.tex"]
    done = subprocess.run(command, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[:3000]
