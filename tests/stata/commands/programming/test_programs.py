"""Programs, postfile and timers, against logs of real Stata and as people use them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knncli import Session
from knncli.errors import Unsupported

from helpers import column, failure, five_rows, gaussian, printed, stata, with_data


def logged(name):
    """Each command of a log, with the lines of its body, and what it printed."""
    for entry in re.split(r"^\. ", stata(name), flags=re.MULTILINE)[1:]:
        command, _, output = entry.partition("\n")
        if command.startswith("program"):
            yield re.sub(r"(?m)^ *\d+\. ", "", entry), ""
        else:
            yield command, " ".join(output.split())


def test_programs_do_what_stata_logged():
    session = Session()
    for command, output in list(logged("program")):
        if command.startswith("capture noisily"):
            assert failure(session, command.removeprefix("capture noisily")).message == output
        elif command.startswith("set obs"):
            session.run(command)
        else:
            assert printed(session, command) == output


def test_a_definition_is_echoed_as_in_stata():
    Path("a.do").write_text("program define dois\nargs a b\ndisplay \"a=`a' b=`b'\"\nend\n")
    echo = re.search(r"\. program define dois.*end", stata("program"), re.DOTALL)[0]
    assert echo in Session().run("do a").text


def test_postfile_does_what_stata_logged():
    session = Session()
    compared = 0
    for command, output in logged("postfile"):
        shown = printed(session, command)
        if command == "display _rc" or command.endswith("list") or output.startswith("(note"):
            assert shown == output
            compared += 1
    assert compared == 9


def test_a_k_fold_program_agrees_with_scikit_learn():
    frame = gaussian(groups=2).assign(fold=np.arange(200) % 4 + 1)
    session = Session(frame)
    session.run("""
        capture program drop holdout
        program holdout, rclass
            version 14
            syntax varlist(numeric min=2) [if], Group(varname) Fold(integer) [k(integer 5)]
            marksample touse
            tempvar guess
            discrim knn `varlist' if `touse' & fold != `fold', group(`group') k(`k')
            predict `guess' if fold == `fold'
            count if `guess' != `group' & fold == `fold'
            return scalar wrong = r(N)
        end
        tempname handle
        tempfile results
        postfile `handle' int(fold wrong) using `results'
        forvalues f = 1/4 {
            quietly holdout x*, g(y) fold(`f')
            post `handle' (`f') (r(wrong))
        }
        postclose `handle'
    """)
    assert list(session.data) == list(frame)
    session.run("use `results', clear")
    expected = []
    x = frame.filter(like="x")
    for fold in range(1, 5):
        held = frame.fold == fold
        model = KNeighborsClassifier(5).fit(x[~held], frame.y[~held])
        shares = model.predict_proba(x[held]) / np.bincount(frame.y[~held])  # equal priors
        expected.append((shares.argmax(axis=1) != frame.y[held]).sum())
    assert column(session, "wrong") == expected


@pytest.mark.parametrize(
    ("description", "arguments", "macros", "expected"),
    [
        ("[varlist]", "", "varlist", "x g n"),
        ("[varlist(default=none)] [if] [in]", "in 1/2 if x>1", "varlist if in", "|if x>1|in 1/2"),
        ("anything using/", 'a (b c) using "f g"', "anything using", "a (b c)|f g"),
        (", [noLOg Cut(real .5) *]", ", nolo a(1 2) b", "log cut options", "nolog|.5|a(1 2) b"),
        (", K(numlist) [Title(string)]", ', k(1/3) t("a b")', "k title", "1 2 3|a b"),
        (", K(numlist int > 0 <= 5 max = 3 sort)", ", k(5 1/2)", "k", "1 2 5"),
        (", K(numlist descending min=2 >=-.5)", ", k(0 -.5)", "k", "0 -.5"),
        ("varlist(fv min=2)", "x-g i.n c.x##i.n", "varlist", "x g i.n c.x##i.n"),
        ("varlist(fv)", "x i.n", "s(fvops)", "true"),
        ("varlist(fv)", "x n", "varlist s(fvops)", "x n|"),
    ],
)
def test_syntax_sets_locals(description, arguments, macros, expected):
    shown = "|".join(f"`{name}'" for name in macros.split())
    script = f'program p\nsyntax {description}\ndisplay "{shown}"\nend\np {arguments}'
    assert printed(five_rows(), script) == expected


@pytest.mark.parametrize(
    ("body", "arguments", "code"),
    [
        ("syntax varname", "x n", 103),
        ("syntax varlist(numeric)", "g", 109),
        ("syntax varlist(string)", "x", 109),
        ("syntax varlist", "x if n > 1", 101),
        ("syntax, k(integer)", ", k(1.5)", 198),
        ("syntax, k(integer)", "", 198),
        ("syntax varlist(fv)", "i.absent", 111),
        ("syntax varlist", "x i.n", 101),
        ("syntax, k(numlist min=2)", ", k(1)", 122),
        ("syntax, k(numlist max=1)", ", k(1 2)", 123),
        ("syntax, k(numlist ascending)", ", k(1 1)", 124),
        ("syntax, k(numlist >0)", ", k(0 1)", 125),
        ("syntax, k(numlist integer)", ", k(1.5)", 126),
        ("return scalar a = 1", "", 151),
        ("exit 7", "", 7),
        ("continue", "", 198),
        ("p", "", 1000),
    ],
)
def test_failures_reach_the_caller(body, arguments, code):
    script = f"program p\n{body}\nend\nforvalues i = 1/2 {{\np {arguments}\n}}"
    assert failure(five_rows(), script).code == code


@pytest.mark.parametrize("script", ["program p, sclass\nend", "program p\nsyntax [fw]\nend\np"])
def test_what_is_lacking_is_not_captured(script):
    assert isinstance(failure(Session(), f"capture {{\n{script}\n}}"), Unsupported)


def test_marksample_looks_inside_factor_terms():
    session = with_data(a=[1, 2, np.nan, 1], b=[np.nan, 0.5, 1, 2])
    session.run("program p\nsyntax varlist(fv)\nmarksample use\ngenerate kept = `use'\nend")
    session.run("p i.a#c.b")
    assert column(session, "kept") == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("terms", "expected"), [("i.g", [1, 0, 1]), ("g#c.x", [1, 0, 1]), ("g", [0, 0, 0])]
)
def test_marksample_takes_a_string_in_a_factor_term_for_a_category(terms, expected):
    session = with_data(g=["a", "", "b"], x=[1, 2, 3])
    session.run("program p\nsyntax varlist(fv)\nmarksample use\ngenerate kept = `use'\nend")
    session.run(f"p {terms}")
    assert column(session, "kept") == expected


def test_a_program_reads_what_it_will_return():
    script = """
        program p, rclass
            return scalar a = 2
            return local word two
            matrix m = (4, 5)
            return matrix m = m
            display return(a) * 3, "`return(word)'", return(absent), el(return(m), 1, 2)
        end
        p
    """
    assert printed(Session(), script) == "6 two . 5"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("sort x", [3, 1, 2]),
        ("sort x\nerror 9", [3, 1, 2]),
        ("sort x\ndrop in 1", [3, 2]),
        ("set obs 4\nreplace x = 0 in 4\nsort x", [3, 1, 2, 0]),
    ],
)
def test_sortpreserve_puts_the_rows_back(body, expected):
    session = with_data(x=[3, 1, 2])
    session.run(f"program p, sortpreserve\n{body}\nend\ncapture p")
    assert column(session, "x") == expected
    session.run("sort x")
    assert column(session, "x") == sorted(expected)


def test_returns_survive_exit_and_locals_are_private():
    session = five_rows()
    session.run("""
        program p, rclass
            local mine 2
            summarize n
            return add
            tempname m
            matrix `m' = (1, 2)
            return matrix m = `m', copy
            macro shift
            return local rest `*'
            exit
            return clear
        end
        local mine 1
        quietly p a b c
    """)
    assert printed(session, "display \"`mine' `r(rest)' \" r(mean) el(r(m), 1, 2)") == "1 b c 32"
    assert failure(session, "program p\nend").code == 110
    assert failure(session, "clear all\nprogram drop p").code == 111


def test_marksample_leaves_out_missing_values():
    script = "program p\nsyntax varlist [if]\nmarksample use\ncount if `use'\nend\np x if n > 1"
    assert printed(five_rows(), script) == "2"


def test_include_shares_locals_and_names_its_file():
    Path("part.do").write_text("local b = `a' + 1\n")
    Path("bad.do").write_text("\nerror 9\n")
    assert printed(Session(), "local a 1\nquietly include part\ndisplay `b'") == "2"
    assert failure(Session(), "include bad.do").location == "bad.do, line 2"


def test_timers_count_laps_and_keep_other_results():
    script = "count\ntimer on 2\ntimer off 2\ntimer on 2\ntimer off 2\ntimer list"
    session = five_rows()
    session.run(script)
    assert printed(session, "display r(nt2) r(N) (r(t2) < .)") == "251"
    assert printed(session, "timer clear\ntimer list") == ""


def test_macro_list_and_tokenize():
    assert printed(Session(), "global a 1\ntokenize x y\nmacro list a _2") == "a: 1 _2: y"


def test_svmat_does_what_stata_logged():
    session = Session()
    session.run("matrix FrenchSkiiers = (31, 109 \\ 17, 122)")
    for command, output in list(logged("svmat"))[1:]:
        pause = "Press any key to continue, or Break to abort "
        assert printed(session, command) == output.replace(pause, "")


def test_least_squares_by_matrices():
    session = with_data(y=[3, 5, 7, None], x=[1, 2, 3, 4], one=[1] * 4, id=["a b", "c", "d", "e"])
    session.run("""
        mkmat x one in 1/3, matrix(X) rownames(id)
        mkmat y, nomissing
        matrix XX = X' * X
        matrix b = (invsym(XX) * X' * y, inv(XX) * X' * y)
        svmat b, names(fit)
    """)
    assert column(session, "fit2")[:2] == pytest.approx([2, 1])
    assert column(session, "fit1")[:2] == pytest.approx([2, 1])
    assert column(session, "fit1")[2:] == [None, None]
    shown = 'display round(det(XX)) rownumb(X, "a_b") colnumb(X, "one") colnumb(X, "z")'
    assert printed(session, shown) == "612."
    assert failure(session, "matrix A = inv(J(2, 2, 1))").code == 506
    assert failure(session, "matrix A = invsym((1, 2 \\ 3, 4))").code == 505


def test_a_confidence_level_is_95_unless_given():
    session = Session()
    session.run("program show\nsyntax [, Level(cilevel)]\ndisplay `level'\nend")
    assert printed(session, "show; show, l(99.5)") == "95 99.5"
    assert "99.99" in failure(session, "show, level(.95)").message


@pytest.mark.parametrize("mistake", ["error 9", "post h (1) (2)", "postutil clear; error 9"])
def test_postfile_leaves_an_old_file_whole_until_postclose(mistake):
    session = with_data(x=[1, 2, 3])
    session.run("save old")
    before = Path("old.dta").read_bytes()
    failure(session, f"postfile h a using old, replace; post h (7); {mistake}")
    assert Path("old.dta").read_bytes() == before
    session.run("postutil clear; postfile h a using old, replace; post h (7); postclose h")
    assert pd.read_stata("old.dta")["a"].tolist() == [7]
    assert [path.name for path in Path().iterdir()] == ["old.dta"]
