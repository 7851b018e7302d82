"""log using a web page, and what a notebook shows."""

import base64
import pickle
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from knncli import Session

from helpers import ENVIRONMENT, cli, failure, with_data

FIT = "sysuse iris; discrim knn petlen petwid, group(species) k(1/5)"
MARKUP = "<script>alert(1)</script> & <b>"


def parsed(html):
    """Parse strictly, as XML, once the tags that HTML leaves open are closed."""
    lines = [
        line.replace(">", "/>", 1) if line.startswith("<meta") else line
        for line in html.removeprefix("<!DOCTYPE html>").splitlines()
    ]
    return ElementTree.fromstring("\n".join(lines).replace("></figure>", "/></figure>").strip())


def page(name="r.html"):
    return parsed(Path(name).read_text(encoding="utf-8"))


def texts(root, kind):
    return [element.text for element in root.findall(f".//pre[@class='{kind}']")]


def rows(table):
    return [["".join(cell.itertext()) for cell in row] for row in table.iter("tr")]


def test_a_table_has_its_cells_and_a_spanning_head():
    session = with_data(a=["p", "p", "q"], b=["u", "v", "v"])
    session.run("log using r.html; tabulate a b; log close")
    assert texts(page(), "command") == [". tabulate a b;", ". log close"]
    assert rows(page().find(".//table")) == [
        ["", "b", ""],
        ["a", "u", "v", "Total"],
        ["p", "1", "1", "2"],
        ["q", "0", "1", "1"],
        ["Total", "1", "2", "3"],
    ]
    assert page().find(".//th[@colspan='2']").text == "b"


def test_labels_stay_text():
    session = with_data(a=[MARKUP, "x\x01y"])
    session.run(f'log using r.html; label variable a "{MARKUP}"; tabulate a; display a; log close')
    assert page().find(".//script") is None
    assert [row[0] for row in rows(page().find(".//table"))] == [MARKUP, MARKUP, "x y", "Total"]
    assert texts(page(), "prose") == [MARKUP]


def test_a_failed_script_leaves_a_whole_page_with_its_picture_and_error():
    run = cli("-q", f"log using r.html; {FIT}; knnplot k; summarize nothing")
    assert run.returncode == 1
    assert len(page().findall(".//table")) == 3
    kind, content = page().find(".//img").get("src").split(",")
    assert kind == "data:image/png;base64"
    assert base64.b64decode(content).startswith(b"\x89PNG")
    note, error = run.stderr.rstrip("\n").split("\n", 1)
    assert texts(page(), "note") == [note]
    assert texts(page(), "error") == [error]
    assert [path.name for path in Path().iterdir()] == ["r.html"]


def test_a_picture_with_nowhere_to_go_is_refused():
    run = cli(f"log using r.log; {FIT}; knnplot k")
    assert run.returncode == 1
    assert "option saving() required" in run.stderr


def test_a_do_file_shows_each_command_once():
    Path("a.do").write_text("log using r.html\ndisplay 1 _continue\nquietly display 2\n")
    assert cli("do a.do").returncode == 0
    assert texts(page(), "command") == [". display 1 _continue", ". quietly display 2"]
    assert texts(page(), "prose") == ["1"]


def test_a_continued_line_is_one_line():
    Session().run("log using r.html\nforvalues i = 1/3 {\ndisplay `i' _continue\n}\nlog close")
    assert texts(page(), "prose") == ["123"]


def test_pausing_and_a_plain_log_beside_the_page():
    with Session() as session:
        session.run("log using r.html, name(web); log using r.log; display 1")
        session.run("log off web; display 2; log on web; display 3")
    assert texts(page(), "prose") == ["1", "3"]
    assert Path("r.log").read_text() == "1\n2\n3\n"


def test_append_and_replace():
    session = Session()
    for number in (1, 2):
        session.run(f"log using r.html, append; display {number}; log close")
    assert texts(page(), "prose") == ["1", "2"]
    assert failure(session, "log using r.html").code == 602
    session.run("log using r.html, replace; display 3; log close")
    assert texts(page(), "prose") == ["3"]


@pytest.mark.parametrize(
    ("options", "reason"), [("append", "not a page that log using wrote"), ("replace text", "drop")]
)
def test_a_refused_page_leaves_the_file(options, reason):
    Path("r.html").write_text("<p>mine</p>")
    assert reason in failure(Session(), f"log using r.html, {options}").message
    assert Path("r.html").read_text() == "<p>mine</p>"


def test_a_notebook_shows_tables_and_pictures():
    session = Session()
    results = session.run(f'{FIT}; knnplot k, title("地図"); export delimited species using - in 1')
    shown = parsed(results._repr_html_())
    assert len(shown.findall(".//table")) == 3
    assert shown.find(".//img").get("alt") == "地図"
    assert shown.find(".//img").get("src").startswith("data:image/svg+xml")
    assert texts(shown, "prose")[-1] == "species\nsetosa"
    assert pickle.loads(pickle.dumps(results)).text == results.text
    assert session.run("display 1")._repr_html_() is None


def test_a_page_does_not_keep_the_figures_that_it_has_shown():
    script = "sysuse iris; discrim knn sep*, group(species) k(3); log using page.html"
    program = f"""
import gc, sys
from matplotlib.figure import Figure
from knncli.cli import main, process
process.leave = lambda status: print(status, sum(type(it) is Figure for it in gc.get_objects()))
sys.argv = ["knncli", "-q", "{script}" + "; knnplot confusion" * 6]
main.main()
"""
    output = subprocess.check_output([sys.executable, "-c", program], env=ENVIRONMENT, text=True)
    assert output.split() in (["0", "1"], ["0", "2"])
