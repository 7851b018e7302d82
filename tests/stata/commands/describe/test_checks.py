"""isid, codebook, misstable and duplicates list, against pandas and real Stata's output."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knncli import Session

from helpers import (
    FIXTURES,
    assert_refused,
    column,
    excerpt,
    failure,
    five_rows,
    printed,
    trimmed,
    with_data,
)

CELLS = st.sampled_from([0, 1, 2.5, np.nan])
ROWS = st.lists(st.tuples(CELLS, st.sampled_from(["", "a", "b"])), min_size=1, max_size=8)


@pytest.fixture
def auto():
    session = Session()
    session.run(
        f'use "{FIXTURES / "auto.csv"}"; label variable rep78 "Repair record 1978";'
        'label variable price "Price"; label variable make "Make and model";'
        'label variable mpg "Mileage (mpg)"; label variable headroom "Headroom (in.)"'
    )
    return session


def shown(session, command):
    return trimmed(session.run(command).text)


@given(ROWS)
def test_isid_and_duplicates_agree_with_pandas(rows):
    frame = pd.DataFrame(rows, columns=["x", "s"])
    session = with_data(x=frame.x, s=frame.s + "z")
    repeated = frame.duplicated(keep=False)
    session.run("capture isid x s, missok; scalar code = _rc")
    assert printed(session, "display code") == ("459" if repeated.any() else "0")
    listed = session.run("duplicates list x s").text
    assert listed.count("z |") == repeated.sum()


def test_isid_refuses_missing_keys_and_changes_nothing(tmp_path):
    session = five_rows()
    assert failure(session, "isid x").message == "variable x should never be missing"
    assert "variables g x do not uniquely" in failure(session, "isid g x, missok").message
    assert_refused(session, "isid g, sort", 459)
    session.run(f'save "{tmp_path}/rows"; gsort -n; isid n, sort')
    assert column(session, "n") == [0, 2, 3, 4, 5]
    session.run(f'clear; isid n using "{tmp_path}/rows"')
    assert failure(session, f'isid g using "{tmp_path}/rows"').code == 459


def test_codebook_as_in_stata(auto):
    assert shown(auto, "codebook price") == excerpt("codebook_many", "codebook price")
    # The storage types of Stata's copy are wider than the values need.
    expected = excerpt("codebook", "codebook rep78").replace("(int)", "(byte)")
    assert shown(auto, "codebook rep78") == expected
    expected = excerpt("codebook_many", "codebook make").replace("18), but longest is str17", "17)")
    assert shown(auto, "codebook make") == expected


def test_compact_codebook_as_in_stata(auto):
    auto.run('label variable gear_ratio "Gear ratio"; generate displacement = 1')
    expected = excerpt("codebook_compact", "codebook, compact").splitlines()
    lines = shown(auto, "codebook, compact").splitlines()
    assert [line for line in lines if line not in expected] == [lines[-2]]


@pytest.mark.parametrize(
    ("values", "units"),
    [
        ([10, 250], "10"),
        ([0.1 + 0.2, 7], ".1"),
        ([2.19, 3.9], ".01"),
        ([0, 0], "1"),
        ([-3e6], "1000000"),
    ],
)
def test_units(values, units):
    assert f"Units: {units} " in printed(with_data(x=values), "codebook x")


def test_codebook_shows_labels_and_each_kind_of_missing():
    session = five_rows()
    session.run('replace x = .a in 2; label define l 1 "one" .a "refused"; label values x l')
    text = printed(session, "codebook x")
    assert "Missing .: 1/5 Unique mv codes: 2 Missing .*: 1/5" in text
    assert "Freq. Numeric Label 1 1 one 1 3 1 8 1 . 1 .a refused" in text
    assert "Mean: 4 " in printed(session, "codebook x, tabulate(2)")
    assert "Range: [.,.]" in printed(session, "codebook x if missing(x)")
    assert printed(session, 'quietly codebook n g if g == "b"; display r(cons)') == "g"


def test_misstable_as_in_stata():
    rep = [*np.resize([1, 2, 3, 4, 5], 68), *[np.nan] * 6]
    peso = [*range(2301, 2369), 3116, *[np.nan] * 5]
    session = with_data(mpg=np.resize([*range(12, 44), 46], 74), rep=rep, peso=peso, nome="a")
    assert shown(session, "misstable summarize") == excerpt("misstable", "misstable summarize")
    everything = excerpt("misstable", "misstable summarize, all").splitlines()
    assert set(shown(session, "misstable summarize, all").splitlines()) < set(everything)


def test_misstable_flags_and_results():
    session = five_rows()
    session.run("replace x = .b in 2")
    results = session.run("misstable summarize x, generate(m_)")
    assert [results[name] for name in ("N_eq_dot", "N_gt_dot", "N_lt_dot", "max")] == [1, 1, 3, 8]
    assert column(session, "m_x") == [0, 1, 0, 1, 0]
    session.run("misstable summarize x in 1/4, generate(p_, exok)")
    assert column(session, "p_x") == [0, 0, 0, 1, None]
    assert_refused(session, "misstable summarize, generate(m_)", 110)
    assert printed(session, "misstable summarize n g") == "(variables nonmissing or string)"
    assert ">500" in printed(with_data(x=np.arange(501)), "misstable summarize, all")


def test_duplicates_list_as_in_stata():
    session = with_data(nome=["ana", "bo", "ana", "cy", "ana"], x=1)
    command = "duplicates list nome x"
    assert shown(session, command) == excerpt("duplicates_list", command)
    text = printed(five_rows(), "duplicates list g if n > 1")
    assert "| 1 2 a | | 1 4 a | | 2 3 b | | 2 5 b |" in text
