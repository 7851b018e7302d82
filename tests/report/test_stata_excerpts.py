"""Our tables against those that real Stata printed, to the character but for trailing blanks.

The logs' data are not public, so each test builds data that have the figures in its excerpt.
"""

import io
import math
import re

import numpy as np
import pandas as pd
import pytest

from knncli import Session
from knncli.data.matrix import Matrix
from knncli.report.data.contents import StoredListing
from knncli.report.data.summaries import SampleSummary
from knncli.report.plain_text import render

from helpers import excerpt, stata, trimmed, with_data


def shown(session, commands, line_size=79):
    return trimmed(session.run(f"set linesize {line_size}\n{commands}").text)


def drawn(result):
    return trimmed("".join(render(result.blocks())))


def crossed(row_name, column_name, counts, row_values=None):
    """A session with as many rows for each pair of values as `counts` says."""
    rows, columns = np.indices(np.shape(counts)).reshape(2, -1).repeat(np.ravel(counts), axis=1)
    return with_data(
        **{row_name: np.take(row_values, rows) if row_values else rows, column_name: columns}
    )


def values_with(count, mean, sd, lowest, highest):
    """The two extremes, and the other values at two points that give this mean and sd."""
    if (lowest, highest) == (0, 1):  # an indicator, which has no room between its extremes
        return np.arange(count) < round(mean * count)
    others = count - 2
    center = (count * mean - lowest - highest) / others
    squares = (count - 1) * sd**2 - (lowest - mean) ** 2 - (highest - mean) ** 2
    spread = math.sqrt(squares / others - (center - mean) ** 2)
    for low_count in range(1, others):
        odds = math.sqrt(low_count / (others - low_count))
        low = center - spread / odds
        high = center + spread * odds
        if lowest <= low and high <= highest:
            return np.repeat([lowest, highest, low, high], [1, 1, low_count, others - low_count])
    raise AssertionError("no data have these figures")


def summarized(table, full_names):
    """Data that have the figures in a table of `summarize`."""
    columns = {}
    for line in table.splitlines()[2:]:
        if "|" in line:
            name, count, *figures = line.replace("|", "").replace(",", "").split()
            values = values_with(int(count), *map(float, figures)) if figures else []
            columns[full_names.get(name, name)] = pd.Series(values, dtype=float)
    return pd.DataFrame(columns)


def test_summarize():
    expected = excerpt("summarize")
    assert shown(Session(summarized(expected, {})), "summarize") == expected


def test_summarize_with_small_figures():
    command = "summarize yhat xb2 r sp sf hv rs rt cd rin"
    expected = excerpt("regress_predict", command)
    assert shown(Session(summarized(expected, {})), command) == expected


def test_a_short_name_keeps_its_last_number():
    expected = excerpt("short_names", "summarize")
    frame = summarized(expected, {"repair_~1978": "repair_record_1978"}).assign(make="a car")
    assert shown(Session(frame), "summarize") == expected


def test_a_short_name_stands_for_no_other_in_the_data():
    command = "sum score_math_30months if complete_scores ==1"
    expected = excerpt("short_names", command)
    frame = summarized(expected, {"s~h_30months": "score_math_30months"})
    frame = frame.assign(score_read_30months=0, complete_scores=1)
    assert shown(Session(frame), command) == expected


def test_summarize_by():
    names = ["_clus_1", "zscore_peace", "zscore_legal", "zscore_gdpgrowth"]
    session = Session(pd.DataFrame(np.nan, index=[0], columns=names))
    assert shown(session, "bysort _clus_1: summarize z*", 111) == excerpt("summarize_by")


def test_summarize_in_detail():
    session = with_data(bhat=[3441.0272, 4410.2286, 6055.0818])
    assert shown(session, "summarize, detail") == excerpt("summarize_detail")


def test_estat_summarize():
    # The log's model is `pca`, so the report is made without a command.
    expected = excerpt("estat_summarize")
    rows = [line.replace("|", "").split() for line in expected.splitlines()[5:-1]]
    figures = np.array([row[1:] for row in rows], dtype=float)
    stats = Matrix(figures, [row[0] for row in rows], ["mean", "sd", "min", "max"])
    assert drawn(SampleSummary("pca", 150, stats, None, header=True)) == expected


def test_a_heading_breaks_a_long_word():
    session = with_data(missing_scores=[0] * 5023 + [1] * 1408)
    command = "tab missing_scores"
    assert shown(session, command) == excerpt("tabulate_labels", command)


def test_a_heading_wraps_to_a_stub_that_has_room_for_unused_labels():
    # The log does not show its value labels. One of 15 characters would explain its stub.
    session = with_data(voucher_individual=[0] * 371 + [1] * 378)
    session.run("""
        label variable voucher "voucher was distributed privately to the wife"
        label define answer 0 "No" 1 "Yes" 9 "Does not answer"
        label values voucher answer
    """)
    command = "tab voucher_individual, mi"
    assert shown(session, command) == excerpt("tabulate_labels", command)


def test_column_labels_are_cut():
    session = with_data(a=[0, 0, 1, 1], b=[0, 1, 0, 1], c=[109, 122, 31, 17])
    session.run("""
        rename a Outcome; rename b Tx; rename c Count
        label define outcome 0 "No Cold" 1 "Cold"; label values Outcome outcome
        label define tx 0 "Placebo" 1 "Ascorbic Acid"; label values Tx tx
    """)
    command = "tabulate Outcome Tx [fweight = Count]"
    assert shown(session, command) == excerpt("tabulate_labels", command)


def test_row_labels_widen_the_stub():
    session = crossed("nickel", "quarter", [[104, 140], [377, 379]])
    for coin in ("nickel", "quarter"):
        session.run(f'label define {coin} 0 "tails for {coin}" 1 "heads for {coin}"')
        session.run(f"label values {coin} {coin}")
    command = "tabulate nickel quarter, row col"
    assert shown(session, command) == excerpt("tabulate_labels", command)


def test_panels_split_at_the_line_size():
    counts = [
        [131, 0, 0, 0, 0, 0],
        [1346, 0, 0, 0, 0, 0],
        [104, 1412, 4, 0, 0, 0],
        [1, 194, 1470, 7, 0, 0],
        [0, 5, 174, 1200, 8, 0],
        [0, 1, 5, 149, 1010, 9],
    ]
    session = crossed("year", "grade", counts, [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5])
    assert shown(session, "tab year grade") == excerpt("tabulate_wide", "tab year grade")


def test_variable_labels_head_a_two_way_table():
    session = crossed("inlf", "kidslt6", [[231, 72, 19, 3], [375, 46, 7, 0]])
    session.run('label variable inlf "=1 if in lab frce, 1975"')
    session.run('label variable kidslt6 "# kids < 6 years"')
    command = "tab inlf kidslt6, row"
    assert shown(session, command) == excerpt("tabulate_wide", command)


@pytest.mark.parametrize(
    ("name", "first", "second", "count"),
    [("sexo", "masc", "fem", 5), ("regiao", "norte", "sul", 4)],
)
def test_one_way_tables_with_labels(name, first, second, count):
    session = with_data(**{name: [1] * count + [2] * (10 - count)})
    session.run(f'label define both 1 "{first}" 2 "{second}"; label values {name} both')
    after_heading = stata("tab1").split(f"-> tabulation of {name}")[1]
    assert shown(session, f"tabulate {name}") == trimmed(after_heading.split("->")[0])


def declared(rows, variables):
    """A session with variables given as lines of name, type, format and perhaps value label."""
    session = Session()
    session.run(f"set obs {rows}")
    for line in variables.strip().splitlines():
        name, kind, form, *value_label = line.split()
        value = '"' + "x" * int(kind[3:]) + '"' if kind.startswith("str") else 1
        session.run(f"generate {kind} {name} = {value}")
        if value_label:
            session.run(f"label values {name} {value_label[0]}")
        session.run(f"format {name} {form}")
    return session


def test_describe():
    expected = excerpt("describe")
    session = declared(9532, "\n".join(expected.splitlines()[7:14]))
    assert shown(session, "describe", 62) == expected


def test_describe_wraps_labels_and_moves_them_down():
    session = declared(
        1,
        """
        acecount byte %8.0g
        sc_sex byte %30.0g sc_sex_lab
        sc_race_r byte %48.0g sc_race_r_lab
        higrade byte %61.0g higrade_lab
        """,
    )
    session.run("""
        label variable acecount "ace1R ace3R ace4R ace5R ace6R ace7R ace8R ace9R ace10R == 1"
        label variable sc_sex "Sex of Selected Child"
        label variable sc_race_r "Race of Selected Child, Detailed"
        label variable higrade "Highest Level of Education among Reported Adults"
    """)
    command = "describe acecount sc_sex sc_race_r higrade"
    assert shown(session, command, 96) == excerpt("describe_long", command)


def test_describe_shortens_names():
    expected = excerpt("describe_long", "describe")
    variables = "\n".join(expected.splitlines()[7:20])
    session = declared(926, variables.replace("t~30p", "te_30p").replace("r~e", "rforce"))
    session.run("save ad; use ad.dta")
    # We keep no time of saving.
    assert shown(session, "describe", 68) == re.sub(" +25 Aug 2021 10:32", "", expected)


def test_describe_some_variables():
    session = declared(6, "x float %9.0g\nxc float %9.0g")
    session.run('label variable x "Dose given"; label variable xc "Dose given"')
    assert shown(session, "describe x xc") == excerpt("clonevar_ds", "describe x xc")


def test_describe_sorted_data():
    # Stata 14 words the lines above the table in another way.
    expected = excerpt("collapse", "describe").splitlines()[4:]
    variables = [line.split(maxsplit=3) for line in expected[4:12]]
    session = declared(2, "\n".join(" ".join(words[:3]) for words in variables))
    for name, _, _, label in variables[1:]:
        session.run(f'label variable {name} "{label}"')
    assert shown(session, "sort g; describe").splitlines()[3:] == expected


def test_describe_simple():
    names = "make price mpg rep78 headroom trunk weight length turn displacement gear_ratio foreign"
    session = with_data(**{name: [1] for name in names.split()})
    assert shown(session, "describe, simple") == excerpt("short_names", "describe, simple")


def test_list_aligns_left():
    makes = [
        "Plym. Volare",
        "Pont. Catalina",
        "Pont. Firebird",
        "Pont. Grand Prix",
        "Pont. Le Mans",
    ]
    session = with_data(
        make=makes * 10,
        weight=[3330, 3700, 3470, np.nan, 3200] * 10,
        weight_cat=["Medium", "Medium", "Medium", "Heavy", "Medium"] * 10,
    )
    session.run("format make %-18s; format weight %8.0gc")
    command = "list make weight weight_cat in 46/50"
    assert shown(session, command) == excerpt("list_left", command)


def test_a_wide_list_has_a_box_for_each_observation():
    command = "list *perc in 1, abbreviate(100)"
    expected = excerpt("list_left", command)
    names = re.findall(r"[a-z]+", expected)
    values = map(float, re.findall(r"\.[0-9]+", expected))
    session = with_data(**{name: [value] for name, value in zip(names, values, strict=True)})
    assert shown(session, command) == expected


def test_a_long_label_wraps_above_a_table_of_means():
    command = "tabulate sc_race_r, summarize(yhat)"
    expected = excerpt("tabulate_summarize_long", command).replace("Std. Dev.", "Std. dev.")
    session = with_data(sc_race_r=[1, 1], yhat=[0.7, 0.8])
    session.run("""
        label variable sc_race_r "Race of Selected Child, Detailed"
        label variable yhat "Pr(depress)"
        label define race 1 "White alone"
        label values sc_race_r race
    """)
    first_mean = "   .750"
    head = expected.split(first_mean)[0]
    assert shown(session, command).startswith(head)


def test_large_sums_of_squares_have_exponents():
    command = "reg htotval hunder18"
    predictor = np.tile([-1, -1, 1, 1], 378)
    residual = np.tile([-1, 1], 756)
    outcome = predictor * math.sqrt(1.8999e11 / 1512) + residual * math.sqrt(1.60812e13 / 1512)
    session = with_data(htotval=outcome, hunder18=predictor)
    header = excerpt("regress_root_mse", command).split("\n\n")[0]
    assert shown(session, command).startswith(header)


def listed(table):
    """Data that have the cells in a table of `list`, whose columns end where their heads do."""
    head, *rows = re.findall(r"\| (.*) \|", table)
    ends = [word.end() for word in re.finditer(r"\S+", head)]
    spans = list(zip([0, *ends], ends, strict=False))
    text = io.StringIO("\n".join([head, *rows]))
    return pd.read_fwf(text, colspecs=spans, na_values=".", keep_default_na=False)


@pytest.mark.parametrize(
    ("name", "command", "number"),
    [
        ("collapse", "list", 0),
        ("collapse_expand", "list", 0),
        ("collapse_expand", "list", 1),
        ("collapse_expand", "list g x w", 0),
        ("duplicates", "list", 0),
        ("egen", "list, abbreviate(4)", 0),
        ("mark", "list x m1, noobs", 0),
        ("merge", "list", 0),
        ("merge_options", "list", 0),
        ("percentiles", "list p in 1/4", 0),
        ("percentiles", "list x q", 0),
        ("postfile", "list", 0),
        ("split_convert", "list", 0),
        ("svmat", "list", 0),
    ],
)
def test_lists_in_logs_of_other_commands(name, command, number):
    expected = excerpt(name, command, number)
    frame = listed(expected)
    if name == "mark":
        frame["x"] = frame["x"].fillna(".")  # the column is read as text, because of its .a
    assert shown(Session(frame), command, 255) == expected


def test_matrix_list_with_names():
    session = Session()
    session.run("""
        matrix FrenchSkiiers = (31, 109 \\ 17, 122)
        matrix rownames FrenchSkiiers = Placebo AscorbicAcid
        matrix colnames FrenchSkiiers = Cold NoCold
    """)
    command = "matrix list FrenchSkiiers"
    assert shown(session, command) == excerpt("svmat", command)


# The commands that stored these results are not ours, or store others, so only the layout is tried.


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("program", {"mean": 30, "N": 5, "var": "idade"}),
        ("clonevar_ds", {"varlist": "id grp x y xc"}),
    ],
)
def test_return_list(name, stored):
    assert drawn(StoredListing("r", stored)) == excerpt(name, "return list")


def test_ereturn_list():
    expected = excerpt("ereturn_discrim", "ereturn list", 1)
    stored = {name: float(value) for name, value in re.findall(r"e\((\w+)\) =  (.*)", expected)}
    stored |= dict(re.findall(r'e\((\w+)\) : "(.*)"', expected))
    for name, columns in re.findall(r"e\((\w+)\) :  1 x (.*)", expected):
        stored[name] = Matrix.plain(np.zeros((1, int(columns))))
    assert drawn(StoredListing("e", stored, has_sample=True)) == expected
