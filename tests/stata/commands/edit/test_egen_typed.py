"""egen's seq, concat, mode and anycount, and splitsample by clusters."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import assert_refused, column, five_rows, with_data


def test_the_columns_of_a_real_log():
    session = with_data(
        g=[1, 1, 1, 2, 2, 2], x=[2, 4, np.nan, 8, 6, 6], s=["a b", "c", "d e", "f", "g h", "i"]
    )
    session.run("egen mo = mode(x); egen sq = seq(), by(g); egen cc = concat(g s), punct(-)")
    assert column(session, "mo") == [6] * 6
    assert column(session, "sq") == [1, 2, 3, 1, 2, 3]
    assert column(session, "cc") == ["1-a b", "1-c", "1-d e", "2-f", "2-g h", "2-i"]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("seq(), f(3) t(1)", [3, 2, 1, 3, 2]),
        ("seq(), b(2) to(2)", [1, 1, 2, 2, 1]),
        ("seq() if n != 2", [1, None, 2, 3, 4]),
        ("seq(), by(g) from(0)", [0, 0, 1, 1, 2]),
        ("concat(x g x), p(_)", ["3_b_3", "._a_.", "1_b_1", "._a_.", "8_b_8"]),
        ("concat(n) in 1/2, f(%03.0f)", ["001", "002", None, None, None]),
        ("mode(g)", ["b"] * 5),
        ("mode(x)", [None] * 5),
        ("mode(x), nummode(2)", [3] * 5),
        ("mode(x), missing maxmode", [None] * 5),
        ("anycount(x n) if n > 1, v(1/3)", [0, 1, 2, 0, 0]),
    ],
)
def test_by_the_manual(function, expected):
    session = five_rows()
    session.run(f"egen made = {function}")
    assert column(session, "made") == expected


def test_concat_keeps_long_identifiers_apart_and_decodes():
    session = with_data(id=[12345678901, 12345678902], k=[1, 2])
    session.run('label define l 1 "first"; label values k l')
    session.run("egen key = concat(id k), decode maxlength(3)")
    assert column(session, "key") == ["12345678901fir", "123456789022"]


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([1, 2, 3, np.nan])), min_size=1))
def test_modes_by_counting(rows):
    groups, values = zip(*rows)
    session = with_data(g=groups, x=values)
    session.run("egen low = mode(x), by(g) minmode; egen high = mode(x), by(g) maxmode")
    for group, low, high in zip(groups, column(session, "low"), column(session, "high")):
        counts = Counter(x for g, x in rows if g == group and not np.isnan(x))
        modes = [x for x, count in counts.items() if count == max(counts.values())] or [None]
        assert (low, high) == (min(modes), max(modes))


@pytest.mark.parametrize(
    "function",
    ["seq(x)", "seq(), block(0)", "mode(x), minmode maxmode", "anycount(x)", "concat(x), by(g)"],
)
def test_mistakes_change_nothing(function):
    assert_refused(five_rows(), f"egen m = {function}", 184 if "maxmode" in function else 198)


def test_whole_clusters_go_to_one_split():
    firm = np.repeat(np.arange(40), np.arange(40) % 7 + 1)
    session = with_data(firm=[f"f{own}" for own in firm], big=firm % 2, n=np.arange(len(firm)))
    command = "splitsample, generate(s) split(3 1) cluster(firm) balance(big) rseed(1)"
    assert session.run(command)["N_clust"] == 40
    by_firm = session.data.groupby("firm").agg(s=("s", "min"), t=("s", "max"), big=("big", "min"))
    assert (by_firm.s == by_firm.t).all()
    assert by_firm.value_counts(["big", "s"]).sort_index().tolist() == [15, 5, 15, 5]
    session.run("rename s first; gsort -n; " + command + "; assert s == first")
    assert_refused(session, "splitsample, generate(u) cluster(firm) balance(n)", 459)
