import numpy as np
import pandas as pd
import pytest

from knncli import Session
from knncli.errors import Unsupported

from helpers import assert_refused, column, failure, five_rows, gaussian, with_data


def keyed(random, name, *, unique):
    rows = random.integers(1, 30)
    frame = pd.DataFrame(
        {
            "a": random.choice([1, 2, 3, 4.5, np.nan], rows),
            "b": random.choice(["x", "y", "z"], rows),
            name: random.normal(size=rows),
        }
    )
    return frame.drop_duplicates(["a", "b"]) if unique else frame


@pytest.mark.parametrize("kind", ["1:1", "m:1", "1:m"])
@pytest.mark.parametrize("seed", range(8))
def test_against_pandas(kind, seed):
    random = np.random.default_rng(seed)
    left = keyed(random, "left", unique=kind[0] == "1")
    right = keyed(random, "right", unique=kind[-1] == "1")
    Session(right).run("save other")
    session = Session(left)
    session.run(f"merge {kind} a b using other; label values _merge .")
    expected = left.merge(right, on=["a", "b"], how="outer", indicator=True)
    expected["_merge"] = expected["_merge"].cat.codes + 1
    expected["last"] = expected["_merge"] == 2
    expected = expected.sort_values(["last", "a", "b"]).drop(columns="last")
    pd.testing.assert_frame_equal(
        session.data.reset_index(drop=True), expected.reset_index(drop=True), check_dtype=False
    )


@pytest.mark.parametrize(
    ("options", "values", "results"),
    [
        ("", [None, 2, 3, 4, None], [3, 3, 3, 3, 3]),
        ("update", [1, 2, 3, 4, None], [4, 5, 3, 3, 3]),
        ("update replace", [1, 20, 3, 4, None], [4, 5, 3, 3, 3]),
        ("update keep(match_up 5)", [1, 2], [4, 5]),
    ],
)
def test_shared_variables(options, values, results):
    with_data(v=[1, 20, 3, np.nan, np.nan]).run("save other")
    session = with_data(v=[np.nan, 2, 3, 4, np.nan])
    session.run(f"merge 1:1 _n using other, generate(m) {options}; label values m .")
    assert (column(session, "v"), column(session, "m")) == (values, results)


def test_a_conflict_beats_an_update():
    with_data(v=["b"], w=[1]).run("save other")
    session = with_data(v=["a"], w=[np.nan])
    session.run("merge 1:1 _n using other, update")
    assert column(session, "_merge") == ["Nonmissing conflict (5)"]


def test_keys_encoded_apart_are_refused_and_the_advice_works():
    with_data(g=["b", "c"], v=[20, 30]).run("encode g, generate(k); drop g; save other")
    session = five_rows()
    session.run("encode g, generate(k)")
    assert_refused(session, "merge m:1 k using other, nolabel", 106)
    Session().run("use other; decode k, generate(g); drop k; save other, replace")
    session.run("merge m:1 g using other, keep(match)")
    assert column(session, "v") == [20, 20, 20]


def test_keys_match_by_header_and_dates_by_their_moment(tmp_path):
    (tmp_path / "other.csv").write_text("Client ID,v,unwanted\n2,20,0\n1,10,0\n")
    session = with_data(**{"Client ID": [1, 2]})
    session.run('merge 1:1 "Client ID" using other.csv, keepusing(v) nogenerate')
    assert session.data.to_numpy().tolist() == [[1, 10], [2, 20]]
    with_data(day=[86_400_000], v=[7]).run("format day %tc; save days")
    session = with_data(day=[0, 1])
    session.run("format day %td; merge 1:1 day using days")
    assert column(session, "v") == [None, 7]


def test_force_and_nolabel():
    with_data(n=[1, 9], x=["p", "q"], v=[1, 1]).run(
        'label define v 1 "one"; label values v v; save other'
    )
    session = five_rows()
    assert failure(session, "merge 1:1 n using other").code == 106
    assert session.run("merge 1:1 n using other, force nolabel noreport").text == ""
    assert column(session, "x") == [3, None, 1, None, 8, None]
    assert column(session, "v") == [1, None, None, None, None, 1]


@pytest.mark.parametrize("empty", ["memory", "file"])
def test_an_empty_side(empty):
    five_rows().run(f"drop if {int(empty == 'file')}; save other")
    session = five_rows()
    session.run(f"drop if {int(empty == 'memory')}; merge 1:1 n using other, update")
    assert column(session, "g") == column(five_rows(), "g")


def test_a_model_and_its_sample_survive():
    frame = gaussian(60).assign(id=np.arange(60)[::-1])
    with_data(id=[*range(70), 59], extra=range(71)).run("save other")
    session = Session(frame)
    session.run("""
        discrim knn x0 x1 if id >= 20, group(y) k(3)
        predict before if e(sample), looclass
        merge 1:m id using other
        assert e(sample) == inrange(extra, 20, 59)
        predict after if e(sample), looclass
        assert before == after if e(sample)
    """)
    assert session.data.index[:60].tolist() == list(range(59, -1, -1))


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("merge 1:1 g using other", 459),
        ("merge m:1 g using other", 459),
        ("merge 1:1 n using other, assert(match) keep(match)", 9),
        ("merge 1:1 n using other, generate(x)", 110),
        ("merge 1:1 n using other, generate(m) nogenerate", 184),
        ("merge 1:1 n using other, replace", 198),
        ("merge 1:1 n using other, keep(all)", 198),
        ("merge m:1 _n using other", 198),
        ("merge m:1 x using other", 111),
        ("merge 1:1 n using absent", 601),
        ("merge 1:1 n using text, force", 106),
    ],
)
def test_refusals(command, code):
    five_rows().run("drop x; save other; tostring n, replace; save text")
    assert_refused(five_rows(), command, code)


@pytest.mark.parametrize("command", ["merge m:m g using other", "merge g using other"])
def test_what_only_stata_has(command):
    assert isinstance(failure(five_rows(), command), Unsupported)
