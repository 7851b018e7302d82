"""What makes output readable: labels, prose on a page, legends, and warnings."""

import re

import numpy as np
import pytest

from knncli import Session
from knncli.report.blocks import Picture

from helpers import failure, gaussian, with_data

LABELS = 'label variable x0 "Net income"; label variable y "Kind of loan"; label variable q "Price"'
KNN = "discrim knn x0 x1, group(y) k(5 9)"
PICTURES = [
    (KNN, "knnplot map", "Net income"),
    (KNN, "knnplot k", "Kind of loan"),
    (KNN, "knnplot confusion", "True: Kind of loan"),
    (KNN, "knnplot roc", "Kind of loan"),
    (KNN, "knnplot importance", "Net income"),
    (KNN, "knnplot calibration", "Kind of loan"),
    ("knnregress q x0, k(5)", "knnplot fitted", "Actual: Price"),
    ("logit y x0", "lsens", "Kind of loan"),
]


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = Session(gaussian(120, groups=2))
    session.run(LABELS)
    return session


@pytest.mark.parametrize(("fit", "command", "words"), PICTURES)
def test_pictures_have_labels_and_no_legend_over_the_data(session, fit, command, words):
    from matplotlib.text import Text

    results = session.run(f"quietly {fit}; {command}")
    [figure] = [block.figure for block in results._blocks if isinstance(block, Picture)]
    assert any(words in text.get_text() for text in figure.findobj(Text))
    figure.draw_without_rendering()
    for legend in filter(None, [*figure.legends, *(axes.get_legend() for axes in figure.axes)]):
        box = legend.get_window_extent()
        assert not any(box.overlaps(axes.get_window_extent()) for axes in figure.axes)


@pytest.mark.parametrize(
    "command",
    [
        "summarize x0",
        "correlate x0 x1",
        "tabstat x0, by(y)",
        "regress q c.x0##y",
        "regress q x0; estimates table",
        "discrim lda x0 x1, group(y); estat loadings",
        f"{KNN}; estat importance",
        "list x0 in 1",
    ],
)
def test_exported_tables_have_labels_unless_told_not_to(session, tmp_path, command):
    session.run(f"{command}; export results using a.md; export results using b.md, nolabel")
    labeled, plain = ((tmp_path / name).read_text(encoding="utf-8") for name in ("a.md", "b.md"))
    assert ("Net income" in labeled, "x0" in labeled) == (True, False)
    assert ("Net income" in plain, "x0" in plain) == (False, True)


def test_only_names_of_variables_become_labels_and_never_two_alike(session, tmp_path):
    session.run('generate s = cond(y, "x0", "b"); tabulate s; export results using a.md')
    assert "Net income" not in (tmp_path / "a.md").read_text(encoding="utf-8")
    session.run("clonevar copy = x0; summarize x0 copy; export results using b.md")
    assert "Net income" not in (tmp_path / "b.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("options", ["k(5) folds(3)", "k(3 5)", "k(5) validation(v)"])
def test_the_flattering_table_comes_last_with_a_warning(session, options):
    text = session.run(f"generate v = mod(_n, 2); discrim knn x0, group(y) {options}").text
    titles = re.findall(r"(?m)^(.*) classification summary\n(.*)", text)
    assert titles[-1][0] == "Resubstitution"
    assert "flatters" in titles[-1][1]
    assert "flatters" not in session.run("discrim knn x0, group(y) k(5) lootable").text


def test_comments_are_prose_on_a_page(session, tmp_path):
    (tmp_path / "a.do").write_text(
        'log using a.html, title("A <b> title")\n'
        "**# First <part>\n"
        "* One sentence, with 2 * 3\n// and <i>more</i>.\n\n"
        "/* A block\n   of two lines */\n"
        "*-----------\n"
        "count // not prose\n"
        "**## Last\n"
        "log close\n"
    )
    session.run("do a.do")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert re.findall(r"(?s)<(h1|h2|p|pre)\b[^>]*>(.*?)</", page) == [
        ("h1", "A &lt;b&gt; title"),
        ("h2", "First &lt;part&gt;"),
        ("p", "One sentence, with 2 * 3\nand &lt;i&gt;more&lt;/i&gt;."),
        ("p", "A block\nof two lines"),
        ("pre", ". count // not prose"),
        ("pre", "  120"),
        ("h2", "Last"),
        ("pre", ". log close"),
    ]


def test_use_takes_words_for_missing(session, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n-99,3\n")
    assert session.run("use a.csv, clear missing(-99); count if missing(x)")["N"] == 1


@pytest.mark.parametrize(
    ("fit", "statistic", "option"),
    [
        ("discrim knn x*, group(y) auto", "", "cvclass"),
        ("discrim knn x*, group(y) k(5) vote(inverse)", "pr group(1)", "loopr"),
        ("knnregress q x*, k(5)", "residuals", "loo"),
    ],
)
def test_predict_says_when_it_flatters_and_its_advice_works(session, fit, statistic, option):
    session.run(fit.replace(",", " in 1/100,"))
    [note] = session.run(f"predict flattered, {statistic}").notes
    assert "too good for 100 rows" in note
    assert note.endswith(option)
    assert not session.run(f"predict fair, {statistic.removeprefix('pr')} {option}").notes
    assert not session.run(f"predict new in 101/l, {statistic}").notes


def test_predict_after_statas_own_fit_has_no_note(session):
    assert not session.run("discrim knn x0, group(y) k(5); predict guess").notes


def test_no_group_is_always_on_top_in_a_map():
    from matplotlib.colors import to_rgb

    from knncli.report.pictures.style import COLORS

    groups = np.repeat([0, 1], [240, 160])
    session = with_data(y=groups, a=np.arange(400) % 2, b=np.arange(400) % 3)
    results = session.run("quietly discrim knn a b, group(y) k(5); knnplot map")
    [figure] = [block.figure for block in results._blocks if isinstance(block, Picture)]
    [dots] = figure.axes[0].collections
    is_second = (dots.get_facecolors()[:, :3] == to_rgb(COLORS[1])).all(axis=1)
    assert is_second.sum() == 160
    assert 0.25 < is_second[-100:].mean() < 0.55


@pytest.mark.parametrize("fit", ["logit y x0", "discrim logistic x0, group(y)"])
def test_exported_tables_leave_out_the_iterations(session, tmp_path, fit):
    assert "Iteration" in session.run(f"{fit}; export results using a.md").text
    assert "Iteration" not in (tmp_path / "a.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("lroc", "knnplot roc"),
        ("predict low high, interval", "set, with one new name"),
        ("esttab", "export results"),
        ("graph export a.png", "knnplot"),
        ("count if y == yes", 'as in "yes"'),
        ("export delimited loans; use loans, clear", "loans.csv"),
        ("log using a.pdf", "change the extension"),
    ],
)
def test_a_newcomers_mistake_gets_advice(session, mistake, advice):
    assert advice in failure(session, f"{KNN}; {mistake}").message
