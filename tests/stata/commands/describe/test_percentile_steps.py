"""Percentiles, ranks, weighted statistics and tables of means, against Stata and libraries."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.weightstats import DescrStatsW

from knncli import Session

from helpers import assert_refused, column, five_rows, printed, stata, trimmed, with_data

SEEDS = pytest.mark.parametrize("seed", range(4))
STATA_RULE = "averaged_inverted_cdf"  # numpy's name for Stata's definition of a percentile


def logged(name, command):
    """What Stata printed for a command."""
    after = f"\n{stata(name)}".split(f"\n. {command}\n")[1]
    return trimmed(after.split("\n. ")[0])


def shown(session, command):
    return trimmed(session.run(command).text)


def ten_rows():
    return with_data(
        grupo=[1, 1, 1, 1, 2, 2, 2, 2, 2, 1],
        x=[10, 12, 9, 15, 20, 18, 25, np.nan, 22, 11],
        peso=[1, 2, 1, 3, 1, 2, 1, 2, 1, 1],
    )


def random_frame(seed, rows=60):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": random.normal(size=rows).round(1),
            "y": random.normal(size=rows),
            "g": random.integers(0, 4, rows),
            "h": random.integers(0, 3, rows),
            "f": random.integers(1, 5, rows),
            "w": random.uniform(0.1, 3, rows),
        }
    )
    return frame.assign(x=frame.x.mask(random.random(rows) < 0.1))


def assert_close(found, expected):
    np.testing.assert_allclose(np.asarray(found, dtype=float), expected, atol=1e-12)


def test_percentiles_as_stata_logged_them():
    session = ten_rows()
    for command in (
        "centile x, centile(25 50 75)",
        "pctile p = x, nq(4)",
        "list p in 1/4",
        "xtile q = x, nq(3)",
        "sort grupo x",
        "list x q",
    ):
        assert shown(session, command) == logged("percentiles", command)


def test_egen_as_stata_logged_it():
    session = with_data(g=[1, 1, 1, 2, 2, 2], x=[2, 4, np.nan, 8, 6, 6])
    commands = [line[2:] for line in stata("egen").splitlines() if line.startswith(". egen")]
    for command in commands:
        assert shown(session, command) == logged("egen", command)
    assert {name: column(session, name) for name in session.data.columns[2:]} == {
        "p25": [4, 4, 4, 4, 4, 4],
        "r": [1, 2, None, 5, 3.5, 3.5],
        "rf": [5, 4, None, 1, 2, 2],
        "tg": [1, 0, 0, 1, 0, 0],
        "ct": [0, 0, None, 5, 5, 5],
        "cg": [0, 0, None, 1, 1, 1],
    }


def test_tab1_as_stata_logged_it():
    session = with_data(sexo=[1] * 5 + [2] * 5, regiao=["norte"] * 4 + ["sul"] * 6)
    session.run('label define s 1 "masc" 2 "fem"; label values sexo s')
    assert shown(session, "tab1 sexo regiao") == logged("tab1", "tab1 sexo regiao")
    assert printed(session, "display r(N), r(r); label dir; display r(names)") == "10 2 s s"


def test_tab2_makes_every_pair():
    session = Session(random_frame(0))
    assert session.run("tab2 g h f").text.count("-> tabulation of") == 3
    assert "h by f" not in session.run("tab2 g h f, firstonly").text
    assert shown(session, "tab g h, row chi2") in shown(session, "tab2 g h, row chi2")


def with_moments(count, mean, sd):
    """Values that have this mean and standard deviation."""
    return mean + sd * stats.zscore(np.arange(count), ddof=1)


def test_one_way_means_as_stata_logged_them():
    # The groups are rebuilt from their sums and sums of squares, which are whole numbers.
    groups = [(7, 53, 725), (5, 43, 765), (8, 190, 5250)]
    change = [with_moments(n, s / n, np.sqrt((q - s * s / n) / (n - 1))) for n, s, q in groups]
    session = with_data(setting_g=np.repeat([1, 2, 3], [7, 5, 8]), change=np.concatenate(change))
    session.run(
        'label define s 1 "Low" 2 "Medium" 3 "High"; label values setting_g s;'
        'label variable setting_g "Social Setting (Grouped)";'
        'label variable change "% Change in CBR between 1965 and 1975"'
    )
    command = "tabulate setting_g, summarize(change)"
    assert shown(session, command) == logged("tabulate_summarize", command)


def test_two_way_means_as_stata_logged_them():
    # These scores have the means and standard deviations of the log's cells.
    first = [14, 24, 30, 18, 20, 28, 10, 16, 18, 22, 30, 34]
    second = [26, 38, 28, 34, 14, 20, 30, 44]
    session = with_data(
        g=[0] * 12 + [1] * 8,
        drug=[*np.repeat([1, 2, 3, 4], 3), *np.repeat([1, 2, 3, 4], 2)],
        score=first + second,
    )
    command = "tabulate g drug, summarize(score)"
    assert shown(session, command) == logged("tabulate_summarize", command)


def test_one_statistic_is_laid_out_as_stata_logged_it():
    session = with_data(setting_g=[1, 1, 3], effort_g=[1, 2, 3], anovafit=[5.3792748, 9.2155437, 1])
    session.run(
        'label define s 1 "Low"; label values setting_g s;'
        'label define e 1 "Weak" 2 "Moderate" 3 "Strong"; label values effort_g e;'
        'label variable setting_g "RECODE of setting (Social Setting)";'
        'label variable effort_g "RECODE of effort (Program Effort)";'
        'label variable anovafit "Two-way anova fit"'
    )
    command = "tabulate setting_g effort_g , summarize(anovafit) means"
    up_to_first_total = " 7."
    expected, _ = logged("tabulate_summarize", command).split(up_to_first_total, 1)
    assert shown(session, command).startswith(expected)


def test_aweights_as_stata_logged_them():
    command = "summarize x [aw=peso], detail"
    # Newer versions write "Std. dev." and "Sum of wgt.".
    assert shown(ten_rows(), command).lower() == logged("aweights", command).lower()

    # Equal weights on 33 values with the log's extremes; its mean and spread are not rebuilt.
    session = with_data(agem=np.arange(15.5, 48), asfr=4.52782704 / 33)
    expected = logged("aweights", "sum agem [aw=asfr]")
    expected = expected.replace("28.6831   7.300789", "   31.5    9.66954")
    assert shown(session, "sum agem [aw=asfr]") == expected


def test_weighted_frequencies_as_stata_logged_them():
    expected = logged("aweights", "tab lastdigit [aw=smooth], matcell(fit)")
    totals = np.array([float(line.split("|")[1].split()[0]) for line in expected.split("\n")[2:12]])
    digits = np.arange(99) % 10
    session = with_data(lastdigit=digits, smooth=7 * (totals / np.bincount(digits))[digits])
    # Stata gave this one figure a digit more than the rest.
    expected = expected.replace("10.59322023", " 10.5932202")
    assert shown(session, "tab lastdigit [aw=smooth], matcell(fit)") == expected
    assert printed(session, "display r(N)") == "99"


@SEEDS
@pytest.mark.parametrize("parts", [2, 4, 8])
def test_percentiles_agree_with_numpy(seed, parts):
    frame = random_frame(seed)
    known = frame.dropna()
    shares = np.arange(1, parts) / parts
    session = Session(frame)
    for qualifiers, values, method in (
        (",", known.x, STATA_RULE),
        ("if g > 0,", known.x[known.g > 0], STATA_RULE),
        ("[fw=f],", known.x.repeat(known.f), STATA_RULE),
        ("[aw=f/7],", known.x.repeat(known.f), STATA_RULE),
        (", altdef", known.x, "weibull"),
    ):
        expected = np.quantile(values, shares, method=method)
        results = session.run(f"_pctile x {qualifiers} nq({parts})")
        assert_close([results[f"r{number}"] for number in range(1, parts)], expected)
    session.run(f"pctile p = y, nq({parts}) genp(at); xtile q = y, nq({parts}); xtile c = y, c(p)")
    cuts = np.quantile(frame.y, shares, method=STATA_RULE)
    assert_close(session.data.p.dropna(), cuts)
    assert_close(session.data["at"].dropna(), 100 * shares)
    assert_close(session.data.q, np.digitize(frame.y, cuts, right=True) + 1)
    assert column(session, "c") == column(session, "q")


def test_rounding_does_not_move_a_cutpoint():
    for parts in range(2, 40):
        session = with_data(x=np.arange(1, parts + 1))
        session.run(f"pctile p = x, nq({parts})")
        assert_close(session.data.p.dropna(), np.arange(1, parts) + 0.5)


@SEEDS
def test_egen_agrees_with_plain_definitions(seed):
    frame = random_frame(seed)
    session = Session(frame)
    session.run(
        "egen p = pctile(x), p(25) by(g h); egen t = tag(g x) if h; egen m = tag(x), missing;"
        "egen r = rank(x), by(g); egen k = rank(x), track; egen u = rank(x), unique;"
        "egen c = cut(x), at(-1, 0, .5, 1) icodes"
    )
    made = session.data
    quartile = frame.groupby(["g", "h"]).x.transform(
        lambda x: np.nanquantile(x, 0.25, method=STATA_RULE) if x.count() else np.nan
    )
    assert_close(made.p, quartile)
    firsts = frame[frame.h > 0].dropna().drop_duplicates(["g", "x"]).index
    assert_close(made.t, frame.index.isin(firsts))
    assert_close(made.m, ~frame.x.duplicated())
    assert_close(made.r, frame.groupby("g").x.transform(stats.rankdata, nan_policy="omit"))
    assert_close(made.k, stats.rankdata(frame.x, "min", nan_policy="omit"))
    assert_close(made.u, stats.rankdata(frame.x, "ordinal", nan_policy="omit"))
    assert_close(made.c, pd.cut(frame.x, [-1, 0, 0.5, 1], right=False, labels=False))


def test_cut_labels_its_intervals():
    session = five_rows()
    session.run("egen c = cut(x), at(0 2.5 10) label")
    assert printed(session, "label list c") == "c: 0 0- 1 2.5-"


@SEEDS
def test_centile_limits(seed):
    y = random_frame(seed).y
    session = with_data(y=y)
    exact = session.run("centile y, centile(30) cci level(90)")
    assert_close(exact["c_1"], np.quantile(y, 0.3, method="weibull"))
    assert_close(
        [exact["lb_1"], exact["ub_1"]], stats.quantile_test(y, p=0.3).confidence_interval(0.9)
    )
    z = stats.norm.ppf(0.975)
    normal = session.run("centile y, normal")
    error = 0.5 / np.sqrt(len(y)) / stats.norm.pdf(y.median(), y.mean(), y.std())
    assert_close(normal["ub_1"], y.median() + z * error)
    assert_close(session.run("centile y, meansd")["lb_1"], y.mean() - z * y.sem())


@SEEDS
def test_aweights_agree_with_statsmodels(seed):
    frame = random_frame(seed)
    session = Session(frame)

    def reference(rows, names="x"):
        return DescrStatsW(rows[names].to_numpy(), rows.w / rows.w.mean(), ddof=1)

    known = frame.dropna()
    results = session.run("summarize x [aw=w]")
    assert_close(
        [results[name] for name in ("N", "sum_w", "sum", "mean", "sd")],
        [len(known), known.w.sum(), known.w @ known.x, reference(known).mean, reference(known).std],
    )
    first = known[known.g == 0]
    expected = [len(first), reference(first).mean, reference(first).std]
    assert_close(session.run("tabstat x [aw=w], by(g) s(n mean sd)")["Stat1"].x, expected)
    table = session.run("tabulate g h [aw=w], summarize(x)")
    assert_close([table[name].loc["0", "Total"] for name in ("obs", "means", "standard")], expected)
    assert_close(table["standard"].loc["Total", "Total"], reference(known).std)
    both = reference(known, ["x", "y"])
    assert_close(session.run("correlate x y [aw=w], covariance")["C"], both.cov)
    pairwise = session.run("pwcorr x y [aw=w]")
    assert_close([pairwise["rho"], pairwise["N"]], [both.corrcoef[0, 1], len(known)])
    counts = known.groupby("x").w.sum() / known.w.mean()
    assert_close(session.run("tabulate x [aw=w]")["counts"].Freq, counts)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("xtile q = g", 109),
        ("xtile q = x, nq(7)", 198),
        ("xtile q = x if n > 9", 2000),
        ("xtile q = x, nq(2) cutpoints(n)", 184),
        ("pctile p = x [aw=n], altdef", 198),
        ("pctile p = x, genp(p)", 110),
        ("_pctile x, p(100)", 198),
        ("centile x, centile(101)", 198),
        ("egen c = cut(x)", 198),
        ("egen c = cut(x), at(3 1)", 121),
        ("egen c = rank(x), field track", 184),
        ("bysort g: egen c = tag(x)", 190),
        ("tabulate g n [aw=n], chi2", 198),
        ("tabulate g, means", 198),
        ("tabulate g, summarize(x) sort", 198),
    ],
)
def test_mistakes_are_refused(command, code):
    assert_refused(five_rows(), command, code)
