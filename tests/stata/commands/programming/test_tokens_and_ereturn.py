"""unab, gettoken, ereturn, vecdiag() and the distributions."""

import pytest
from scipy import stats

from knncli import Session

from helpers import excerpt, failure, five_rows, printed, trimmed


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        ("one two three", "", "one| two three"),
        ('"two words" next', "", "two words| next"),
        ("a,b c", ', parse(",")', "a|,b c"),
        (",b c", ', parse(", ")', ",|b c"),
        ("(a b) c", ", match(bracket)", "a b| c"),
        ("f(a b) c", ", bind", "f(a b)| c"),
        ("", "", "|"),
    ],
)
def test_gettoken(source, options, expected):
    script = f"local all `\"{source}\"'\ngettoken a b : all{options}\ndisplay `\"`a'|`b'\"'"
    assert Session().run(script).text.strip() == expected


def test_unab():
    session = five_rows()
    assert printed(session, 'unab all : x-n; display "`all\'"') == "x g n"
    assert failure(session, "unab all : x, min(2)").code == 102
    assert failure(session, "unab all : x n, max(1)").code == 103
    assert failure(session, "unab all : nosuch").code == 111


def test_ereturn_as_in_stata():
    script = 'program e1, eclass\nereturn clear\nereturn scalar N = 42\nereturn local cmd "e1"\nend'
    text = Session().run(f"{script}\ne1\nereturn list").text
    assert trimmed(text) == excerpt("ereturn", "ereturn list")


def test_posted_estimates_serve_as_any_others():
    session = five_rows()
    session.run("""
        program mine, eclass
            matrix b = (2, 3)
            matrix V = (4, 0 \\ 0, 9)
            matrix colnames b = x _cons
            matrix colnames V = x _cons
            matrix rownames V = x _cons
            generate used = x < .
            ereturn post b V, obs(3) esample(used)
        end
        mine
    """)
    assert printed(session, "display _b[x], _se[_cons], e(N)") == "2 3 3"
    assert printed(session, "count if e(sample)") == "3"
    assert "x | 2 | 2" in printed(session, "estimates table, se")
    assert "x | 2 2 1.00 0.317 -1.919928 5.919928" in printed(session, "ereturn display")
    assert failure(session, "ereturn scalar k = 1").code == 152


def test_a_program_adds_to_a_fit_but_not_to_its_stored_copy():
    session = five_rows()
    session.run("program more, eclass\nereturn scalar extra = 7\nend")
    session.run("regress x n; estimates store plain; more; predict p")
    assert printed(session, "display e(extra), e(N)") == "7 3"
    assert "extra" not in printed(session, "estimates restore plain; ereturn list")


def test_vecdiag():
    text = Session().run("matrix S = (4,2\\2,3); matrix v = vecdiag(S); matrix list v").text
    assert trimmed(text) == excerpt("vecdiag", "matrix list v")


@pytest.mark.parametrize(
    ("name", "degrees", "law"),
    [("t", "7.5", stats.t(7.5)), ("chi2", "3", stats.chi2(3)), ("F", "3, 9", stats.f(3, 9))],
)
def test_distributions_against_scipy(name, degrees, law):
    expected = {
        name: law.cdf,
        f"{name}tail": law.sf,
        f"inv{name}": law.ppf,
        f"inv{name}tail": law.isf,
    }
    for function, reference in expected.items():
        found = printed(Session(), f"display %20.14f {function}({degrees}, .3)")
        assert float(found) == pytest.approx(reference(0.3))


def test_distributions_as_in_real_logs():
    text = printed(Session(), "display ttail(10,1.2), invttail(170,.025), invchi2tail(909,.05)")
    assert text == ".12889815 1.9740167 980.25178"
    assert printed(Session(), "display chi2tail(2, -1), ttail(0, 1), invt(5, 2)") == "1 . ."
