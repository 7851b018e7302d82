"""Interactions, estat ic, estimates table and _rmcoll, against Stata's logs and statsmodels."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf

from knncli import Session

from helpers import column, excerpt, failure, gaussian, printed, stata, trimmed


def newer(text):
    text = text.replace("     Coef.   Std. Err.", "Coefficient  Std. err.")
    return text.replace("Conf. Interval", "conf. interval")


def replayed(name):
    """A session after the commands that a log starts with."""
    session = Session()
    commands = re.findall(r"(?m)^\. ((?:set|gen|label) .*)", stata(name))
    session.run("\n".join(["set type float", *commands]))
    return session


@pytest.fixture(scope="module")
def frame():
    rows = gaussian(400)
    return rows.assign(g=np.arange(400) % 3, h=np.arange(400) // 7 % 2, b=(rows.y == 1).astype(int))


@pytest.mark.parametrize(
    ("log", "command"),
    [
        ("regress_interaction", "regress y i.g##i.h"),
        ("regress_interaction_alone", "regress y g#h"),
        ("regress_interaction_alone", "regress y i.g#c.x"),
        ("regress_interaction_continuous", "regress y i.h##c.x"),
        ("regress_interaction_continuous", "regress y c.x##c.x"),
    ],
)
def test_tables_as_in_stata(log, command):
    expected = newer(excerpt(log, command).removeprefix("[...]\n"))
    assert trimmed(replayed("regress_interaction").run(command).text).endswith(expected)


@pytest.mark.parametrize(
    ("terms", "formula"),
    [
        ("g##h x0", "C(g) * C(h) + x0"),
        ("g##c.(x0 x1)", "C(g) * (x0 + x1)"),
        ("g##h##c.x0", "C(g) * C(h) * x0"),
        ("ib2.g#c.x0 x0", "C(g):x0"),
        ("i.g g#h", "C(g) + C(g):C(h)"),
        ("g c.x0#g", "g + C(g):x0"),
        ("c.x0##c.x0##c.x0", "x0 + I(x0**2) + I(x0**3)"),
    ],
)
@pytest.mark.parametrize("family", ["regress q", "logit b", "mlogit y"])
def test_fits_and_criteria_agree_with_statsmodels(frame, terms, formula, family):
    command, outcome = family.split()
    model = {"regress": smf.ols, "logit": smf.logit, "mlogit": smf.mnlogit}[command]
    expected = model(f"{outcome} ~ {formula}", frame).fit(disp=False)
    session = Session(frame)
    session.run(f"{family} {terms}; predict p {', outcome(0)' if command == 'mlogit' else ''}")
    fitted = np.asarray(expected.predict()).reshape(len(frame), -1)[:, 0]
    np.testing.assert_allclose(column(session, "p"), fitted, atol=1e-6)
    criteria = session.run("estat ic")["S"].iloc[0]
    assert pytest.approx([expected.aic, expected.bic]) == [criteria.AIC, criteria.BIC]


def test_a_coefficient_is_found_by_any_spelling(frame):
    expected = smf.ols("q ~ C(g) * x0", frame).fit().params["C(g)[T.2]:x0"]
    session = Session(frame)
    session.run("regress q g##c.x0")
    for name in ["2.g#c.x0", "c.x0#2.g"]:
        assert float(printed(session, f"display %12.9f _b[{name}]")) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("command", "bases"),
    [("regress q g##h", ["0 | 0", "0 | 0"]), ("logistic b g#h", ["0#0 | 1"])],
)
def test_baselevels_shows_the_bases_that_no_other_row_implies(frame, command, bases):
    text = printed(Session(frame), f"{command}, baselevels")
    assert re.findall(r"(\S+ \| \d) \(base\)", text) == bases


def test_an_empty_cell_is_named(frame):
    text = printed(Session(frame), "regress q g##h if !(g == 2 & h == 1)")
    assert "2.g#1.h identifies no observations" in text
    assert "2#1 | 0 (empty)" in text or "2 1 | 0 (empty)" in text


def test_a_quantity_needs_its_prefix(frame):
    error = failure(Session(frame), "regress q g#x0")
    assert (error.code, "write c.x0" in error.message) == (452, True)


def test_estat_ic_as_in_stata():
    text = replayed("estat_ic").run("quietly regress price mpg peso; estat ic").text
    assert "           . |         74  -690.1373  -688.9907       3   1383.981   1390.893" in text


def test_estimates_table_has_statas_layout_and_statsmodels_figures(frame):
    session = Session(frame.assign(g=frame.g + 1))
    session.run("regress q x1 x2 i.g; estimates store completo")
    session.run("regress q x1; estimates store simples")
    command = "estimates table completo simples, stats(N r2) b(%9.3f)"
    text = trimmed(session.run(command).text)

    def outline(table):
        return re.sub(r" *-?[\d.]+(?= |$)", lambda n: "#".rjust(len(n[0])), table, flags=re.M)

    assert outline(text) == outline(excerpt("estimates_table_formats", command))
    fit = smf.ols("q ~ x1", frame).fit()
    figures = printed(session, "estimates table simples, b(%9.4f) se t p keep(x1) stats(aic)")
    assert f"x1 | {fit.params.x1:.4f} | {fit.bse.x1:.4f} | {fit.tvalues.x1:.2f} | 0.0000" in figures
    assert f"aic | {fit.aic:.4f}" in figures
    assert "***" in printed(session, "estimates table _all, star")
    assert failure(session, "estimates table nosuch").code == 111


def test_rmcoll_keeps_what_has_full_rank(frame):
    session = Session(frame)
    session.run("generate both = x0 + x1; generate one = 1")
    kept = session.run("_rmcoll x0 x1 x2 both one, forcedrop")["varlist"].split()
    assert len(kept) == np.linalg.matrix_rank(session.data[kept]) == 3
    assert kept == ["x0", "x1", "x2"]


def test_bic_shows_the_n_that_it_used(frame):
    criteria = Session(frame).run("regress q x0; estat ic, n(100)")["S"].iloc[0]
    assert criteria.N == 100
    assert pytest.approx(2 * np.log(100) - 4) == criteria.BIC - criteria.AIC


def test_swapped_labels_get_a_note(frame):
    session = Session(frame)
    session.run('label define g 0 "a" 1 "b" 2 "c"; label values g g; regress q i.g')
    [note] = session.run('label define g 1 "c" 2 "b", modify; predict p').notes
    assert "by its new label" in note


def test_a_long_interaction_does_not_look_like_one_variable(frame):
    session = Session(frame.rename(columns={"x0": "seniority"}))
    session.run("regress q c.seniority##c.seniority")
    fit = smf.ols("q ~ x0 + I(x0**2)", frame).fit()
    shown = printed(session, "estimates table, b(%9.4f)")
    assert f"c.seniority# | c.seniority | {fit.params.iloc[2]:.4f} |" in shown


def test_varlabel_shows_labels_whole(frame):
    session = Session(frame)
    session.run('label variable x0 "Years with the same employer"; regress q x0 x1')
    fit = smf.ols("q ~ x0 + x1", frame).fit()
    shown = printed(session, "estimates table, b(%9.4f) varlabel")
    assert f"Years with the same employer | {fit.params.x0:.4f} x1 | {fit.params.x1:.4f}" in shown


def test_the_equation_may_come_first(frame):
    session = Session(frame)
    session.run("mlogit y x0, baseoutcome(0); generate index = [2]_b[_cons] + [2]_b[x0] * x0")
    fit = smf.mnlogit("y ~ x0", frame).fit(disp=False)
    constant, slope = fit.params[1]
    np.testing.assert_allclose(column(session, "index"), constant + slope * frame.x0, atol=1e-6)
    assert float(printed(session, "display [1]_se[x0]")) == pytest.approx(fit.bse[0].x0)
