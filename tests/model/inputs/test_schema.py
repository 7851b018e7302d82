"""A model meets another file. With k(1), each answer is the group of the nearest training row."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knncli import KNNClassifier, KNNRegressor, Session
from tests.helpers import column, failure, with_data

LATE = "g,30 days late,60 days late / a,9,0 / b,0,9"
ANSWERS = "s,x / No,1 / No,2 / Yes,3 / Yes,4 / Maybe,5 / Maybe,6"


def write(name, lines):
    Path(name).write_text(lines.replace(" / ", "\n") + "\n", encoding="utf-8")


def load(session, lines, name="new.csv"):
    write(name, lines)
    session.run(f"import delimited {name}, clear varnames(1)")
    return session


@pytest.fixture(params=["one run", "saved model"])
def meet(request):
    """Fits to one file, and gives a session that has the model and another file."""

    def meeting(training, fit, new):
        session = load(Session(), training, "train.csv")
        session.run(fit)
        if request.param == "saved model":
            session.run("estimates save m, replace")
            session = Session()
            session.run("estimates use m")
        return load(session, new)

    return meeting


def knn(terms, options=""):
    return f"discrim knn {terms}, group(g) k(1) {options}"


def predicted(session, before=""):
    session.run(f"{before}\npredict p")
    return column(session, "p")


def notes(session, commands):
    return " ".join(session.run(commands).notes)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("30 days late", "60 days late"),
        ("2014", "2015"),
        ("Cost ($)", "Cost (%)"),
        ("X", "x"),
        (
            "How satisfied are you with the service at noon",
            "How satisfied are you with the service at night",
        ),
    ],
)
def test_columns_match_by_header(meet, first, second):
    training = f"{first},{second},g / 9,0,a / 0,9,b"
    names = " ".join(load(Session(), training).data.columns[:2])
    session = meet(training, knn(names), f"id,{second},{first} / 1,0,9")
    assert predicted(session) == ["a"]
    session.run("drop p; save new")
    assert predicted(session, "use new") == ["a"]
    session.run("import delimited train.csv, clear varnames(1); export delimited out.csv")
    assert predicted(session, "import delimited out.csv, clear") == ["a", "b"]


def test_another_header_with_the_same_name_is_refused_until_renamed(meet):
    session = meet(LATE, knn("dayslate v3"), "90 days late,60 days late / 9,0")
    message = failure(session, "predict p").message
    assert "30 days late" in message
    assert "90 days late" in message
    assert predicted(session, message.split("say so: ")[1]) == ["a"]


def test_case_and_separators_in_headers_do_not_matter(meet):
    session = meet("g,Sepal.Length / a,1 / b,5", knn("sepallength"), "sepal length / 4")
    assert predicted(session, "rename *, upper") == ["b"]


def test_one_column_cannot_stand_for_two(meet):
    session = meet("g,X,x / a,9,0 / b,0,9", knn("x v3"), "x / 9")
    assert "both" in failure(session, "predict p").message


def test_a_match_by_place_is_refused(meet):
    session = meet(LATE, knn("dayslate v3"), "dayslate,v3 / 9,0")
    assert failure(session, "predict p").code == 111
    assert "by its name alone" in notes(session, "rename v3 v3; predict p")


@pytest.mark.parametrize("level", ["NA", "?", "1.10", "007", "TRUE"])
@pytest.mark.parametrize("others", ["", " / EU,1", " / ,1", " / 1.1,1"])
def test_a_text_level_is_known_whatever_the_other_rows(meet, level, others):
    training = f"r,x,g / {level},1,a / {level},2,a / EU,3,b / 1.1,2.6,b"
    session = meet(training, knn("i.r x"), f"r,x / {level},2.6{others}")
    if pd.api.types.is_numeric_dtype(session.data["r"]):
        assert "stringcols(1)" in failure(session, "predict p").message
        session.run("import delimited new.csv, clear stringcols(1)")
    assert predicted(session)[0] == "a"


def test_a_workbook_that_may_hold_a_text_level_is_refused_with_advice(meet):
    session = meet("r,x,g / NA,1,a / EU,3,b", knn("i.r x"), "r,x / NA,2.2 / ,1 / EU,9")
    session.run("export excel new.xlsx in 1/2; import excel new.xlsx, firstrow clear")
    assert "stringcols(1)" in failure(session, "predict p").message
    session.run("import excel new.xlsx, firstrow clear stringcols(1)")
    assert predicted(session, "sort x") == [None, "a"]


def test_an_empty_column_holds_no_level(meet):
    session = meet("r,x,g / NA,1,a / EU,3,b", knn("i.r x"), "r,x / ,1")
    assert predicted(session) == [None]


@pytest.mark.parametrize("blanks", [0, 150])
def test_append_does_not_lose_a_column_of_words_for_missing(blanks):
    write("namibia.csv", "s,x" + " / ,1" * blanks + " / NA,1")
    session = with_data(s=["cat"])
    assert "stringcols(1)" in failure(session, "append using namibia.csv").message
    session.run("save cats; append using namibia.csv, force")
    assert column(session, "s")[-1] is None
    session.run("import delimited namibia.csv, clear stringcols(1); append using cats")
    assert column(session, "s")[-2:] == ["NA", "cat"]


@pytest.mark.parametrize("fit", [knn("i.r"), knn("r", "measure(hamming)")])
def test_a_float_matches_its_own_export(meet, fit):
    session = meet("q,g / .1,a / .2,b", f"generate float r = q; {fit}", "r / .1 / .2")
    assert predicted(session) == ["a", "b"]


@pytest.mark.parametrize("term", ["e", "i.e"])
def test_predictors_match_by_label(meet, term):
    fit = f"encode s, generate(e); generate g = s; {knn(term)}"
    session = meet(ANSWERS, fit, "s / no / yes")
    assert '"no" for the model\'s "No"' in notes(session, "encode s, generate(e); predict p")
    assert column(session, "p") == ["No", "Yes"]


def test_groups_match_by_label(meet):
    session = meet(ANSWERS, f"encode s, generate(g); {knn('x')}", "s,x / no,1 / yes,4")
    assert session.run("encode s, generate(g); predict p; count if p == g")["N"] == 2
    assert session.run("estat classtable")["counts"].to_numpy().trace() == 2


def test_an_unknown_label_is_never_taken_by_its_code(meet):
    training = "s,g / cat,a / dog,b"
    session = meet(training, f"encode s, generate(e); {knn('e')}", "s / ant / bee")
    message = failure(session, "encode s, generate(e); predict p").message
    assert '"ant"' in message
    assert predicted(session, message.split("drop the labels: ")[1]) == ["a", "b"]
    session = meet(training, f"encode s, generate(e); {knn('i.e')}", "s / ant / bee")
    assert "all its indicators are 0 there" in notes(session, "encode s, generate(e); predict p")


def test_labels_that_are_numbers_match_as_labels(meet):
    fit = f"encode s, generate(e); {knn('i.e')}"
    assert predicted(meet("s,g / 0,a / 1,b / 2+,c", fit, "e / 1 / 0")) == ["b", "a"]


def test_hamming_notes_unseen_levels(meet):
    session = meet("s,g / cat,a / dog,b", knn("s", "measure(hamming)"), "s / ant")
    assert "unseen in training in 1 row" in notes(session, "predict p")


@pytest.mark.parametrize("prepare", ["rename s job", "encode s, generate(job)"])
def test_xi_indicators_follow_their_level(meet, prepare):
    fit = f"{prepare}; xi: {knn('i.job')}"
    session = meet("s,g / b,B / c,C / d,D", fit, "s / a / b / c / d")
    assert predicted(session, f"{prepare}; xi i.job")[1:] == ["B", "C", "D"]
    assert predicted(session, "drop p; save new; use new")[1:] == ["B", "C", "D"]


@pytest.mark.parametrize("term", ["e", "i.e"])
def test_a_label_of_two_codes_is_refused(meet, term):
    fit = f'label define e 1 "Main" 2 "Other" 3 "Other"; label values e e; {knn(term)}'
    session = meet("e,g / 1,a / 2,b / 3,c", fit, "e / Main / Other")
    assert "values 2 and 3" in failure(session, "predict p").message
    assert predicted(load(session, "e / 3")) == ["c"]


def test_append_matches_headers_and_refuses_other_meanings():
    session = load(Session(), LATE, "train.csv")
    write("swapped.csv", "60 days late,30 days late / 1,2")
    session.run("append using swapped.csv")
    assert column(session, "dayslate") == [9, 0, 2]
    assert column(session, "v3") == [0, 9, 1]
    write("other.csv", "g,90 days late / a,5")
    assert "90 days late" in failure(session, "append using other.csv").message
    session.run("rename dayslate dayslate; append using other.csv")
    assert column(session, "dayslate") == [9, 0, 2, 5]


def test_append_keeps_labels_and_levels():
    session = with_data(s=["ant", "bee"])
    session.run("encode s, generate(e); save insects")
    session = with_data(s=["cat", "dog"])
    assert '"ant"' in failure(session, "encode s, generate(e); append using insects").message
    write("empty.csv", "s,x / ,1")
    session.run("append using empty.csv")
    assert column(session, "s") == ["cat", "dog", None]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,200.50", "($45)", "-$3"], [1200.5, -45, -3]),
        (["83.7%", "5 %", "-1%"], [83.7, 5, -1]),
        (["(45)", "1,200", "7"], [-45, 1200, 7]),
        (["1.200,50 €", "3 €", "2.000 €"], [1200.5, 3, 2000]),
    ],
)
def test_amounts_serve_as_predictor_and_outcome(cells, numbers):
    session = with_data(price=[*cells, "-"], x=[*numbers, 0])
    said = notes(session, "knnregress price x, k(1)")
    assert "read as amounts" in said
    assert "1 observation dropped" in said
    assert predicted(session)[:3] == numbers
    assert predicted(session, "drop p; knnregress x price, k(1)") == [*numbers, None]
    assert column(session, "price") == [*cells, "-"]


def test_new_amounts_are_read_as_in_training(meet):
    session = meet('price,g / "$1,200.50",a / $2,b', knn("price"), 'price / "$1,100" / 3')
    assert predicted(session) == ["a", "b"]
    assert "€5" in failure(load(session, "price / €5"), "predict p").message


def test_a_stray_cell_among_amounts_is_named():
    session = with_data(price=["$1", "$2", "ask"], g=[1, 2, 2])
    assert '"ask"' in failure(session, knn("price")).message


@pytest.mark.parametrize(
    ("date", "readings"),
    [
        ("2020-01-02", ["2020-01-02"]),
        ("1/31/2020", ["2020-01-31"]),
        ("31jan20", ["2020-01-31"]),
        ("Jan 5, 2020", ["2020-01-05"]),
        ("2020-03", ["2020-03-01"]),
        ("Mar 2020", ["2020-03-01"]),
        ("1/5/2020 9:30", ["2020-05-01", "2020-01-05"]),
    ],
)
def test_dates_get_advice_that_works(date, readings):
    session = with_data(d=[date, date], g=[1, 2])
    message = failure(session, knn("d")).message
    assert "i.d" not in message
    for advice, reading in zip(re.findall(r"generate .*?\)", message), readings, strict=True):
        session.run(f"capture drop days; {advice}")
        assert session.run("display %tdCCYY-NN-DD days").text.strip() == reading


def test_doubtful_levels_are_noted():
    said = notes(with_data(r=["NA", "low", "low."], g=[1, 2, 2]), knn("i.r"))
    assert '--missing "NA"' in said
    assert '"low" and "low."' in said


def test_unicode_forms_are_one_group():
    session = with_data(g=["caf\u00e9", "cafe\u0301", "tea"], x=[1, 2, 3])
    assert session.run(f"{knn('x')}; estat classtable")["counts"].shape == (2, 2)


@pytest.mark.parametrize("seed", range(4))
def test_a_prediction_depends_on_its_row_alone(seed):
    random = np.random.default_rng(seed)
    levels = ["NA", "?", "1.10", "1.1", "007", "7", "EU", "TRUE", "é"]
    frame = pd.DataFrame(
        {
            "30 days late": random.integers(0, 5, 60),
            "60 days late": random.integers(0, 5, 60),
            "2014": random.choice(levels, 60),
            "Cost ($)": [f"${cost:,.2f}" for cost in random.uniform(0, 2000, 60)],
            "Cost (%)": [f"{share:.1f}%" for share in random.uniform(0, 99, 60)],
            "q": random.normal(size=60),
        }
    )
    frame[:50].to_csv("train.csv", index=False)
    session = Session()
    session.run("import delimited train.csv; knnregress q dayslate v2 i.v3 std(cost v5), k(3)")
    session.run("estimates save m")
    new = frame[50:].drop(columns="q")
    new.to_csv("new.csv", index=False)
    expected = predicted(session, "import delimited new.csv, clear")
    assert len(set(expected)) > 5
    assert None not in expected
    session.run("drop p; export delimited out.csv; export excel out.xlsx; save out")
    session = Session()
    session.run("estimates use m")
    for loading in ("import delimited out.csv,", "import excel out.xlsx, firstrow", "use out,"):
        assert predicted(session, f"{loading} clear") == expected
    for row in range(len(new)):
        same = pytest.approx([expected[row]], rel=1e-12)  # a mean may be summed in another order
        alone = new.iloc[[row], random.permutation(5)]
        alone.to_csv("one.csv", index=False)
        level_column = list(alone).index("2014") + 1
        loading = f"import delimited one.csv, clear varnames(1) stringcols({level_column})"
        assert predicted(session, loading) == same
        session.data = alone
        assert predicted(session) == same


def test_estimators_match_columns_by_header():
    model = KNNClassifier(1).fit(pd.DataFrame({"30 days": [9, 0], "60 days": [0, 9]}), ["a", "b"])
    new = pd.DataFrame({"id": ["x"], "60 days": [0], "30 days": [9]})
    assert model.predict(new).tolist() == ["a"]
    with pytest.raises(ValueError, match="30 days"):
        model.predict(new.rename(columns={"30 days": "90 days"}))
    with pytest.raises(ValueError, match="NaN"):
        model.predict(new.assign(**{"60 days": np.nan}))


def test_estimators_read_amounts_and_categories():
    prices = pd.DataFrame({"price": ["$1,200", "$3"]})
    model = KNNRegressor(1).fit(prices, [1, 2])
    assert model.predict(pd.DataFrame({"price": [1100]})).tolist() == [1]
    pets = pd.DataFrame({"pet": ["cat", "dog"], "legs": [4, 4]})
    with pytest.raises(ValueError, match="hamming"):
        KNNClassifier(1).fit(pets, [0, 1])
    model = KNNClassifier(1, metric="hamming").fit(pets, [0, 1])
    assert model.feature_names_in_.tolist() == ["pet", "legs"]
    assert model.predict(pets.iloc[::-1, ::-1]).tolist() == [1, 0]


def test_the_advice_to_rename_works_where_names_differ_in_case():
    session = with_data(**{"Cost ($)": [1, 5], "g": ["a", "b"]})
    session.run(knn("Cost"))
    message = failure(load(session, "Cost (%) / 4"), "predict p").message
    assert predicted(session, message.split("say so: ")[1]) == ["b"]


def test_a_numeric_column_takes_amounts_but_not_percentages(meet):
    session = meet("x,g / -40,a / 5,b", knn("x"), "x / (45) / - / $4")
    assert predicted(session) == ["a", None, "b"]
    assert "percent" in failure(load(session, "x / 4%"), "predict p").message


@pytest.mark.parametrize(
    ("export", "load_again"),
    [
        ("export delimited out.csv", "import delimited out.csv, clear"),
        ("export excel out.xlsx", "import excel out.xlsx, clear firstrow"),
    ],
)
def test_headers_that_share_a_name_survive_an_export_in_another_order(meet, export, load_again):
    session = meet(LATE, knn("dayslate v3"), "id,60 days late,30 days late / 1,0,9")
    session.run(export)
    session.run(load_again)
    assert predicted(session) == ["a"]


def test_an_underscore_parts_words_as_a_blank_does(meet):
    session = meet("g,Net pay / a,1 / b,9", knn("netpay"), "Net_pay / 8")
    assert predicted(session) == ["b"]


@pytest.mark.parametrize("term", ["sex", "i.sex"])
def test_numbers_coded_from_zero_are_not_taken_for_codes_from_one(meet, term):
    fit = "encode s, generate(sex)\n" + knn(f"{term} x")
    session = meet("s,x,g / F,1,a / M,1,b", fit, "sex,x / 0,1 / 1,1")
    assert "coded otherwise" in failure(session, "predict p").message
    assert predicted(session, 'label define s 0 "F" 1 "M"\nlabel values sex s') == ["a", "b"]


@pytest.mark.parametrize(
    "headers", [("2019", "2020"), ("X", "x"), ("1", "2"), ("%", "#"), ("if", "in")]
)
@pytest.mark.parametrize("export", ["delimited out.csv", "excel out.xlsx", "parquet out.parquet"])
def test_an_export_never_swaps_columns_that_are_named_by_place(meet, headers, export):
    first, second = headers
    training = f"{first},{second},g / 9,0,a / 0,9,b"
    session = meet(training, knn("*"), f"{second},{first},g / 0,9,a / 9,0,b")
    first_row = "firstrow" if "excel" in export else ""
    session.run(f"export {export}; import {export}, clear {first_row}")
    if "parquet" in export:  # such a file has names alone
        assert failure(session, "predict p").code == 111
    else:
        assert predicted(session) == ["a", "b"]


def test_rename_says_which_column_a_place_stands_for(meet):
    session = meet("2019,2020,g / 9,0,a / 0,9,b", knn("*"), "v1,v2 / 9,0 / 0,9")
    assert "rename v1 v1" in failure(session, "predict p").message
    assert predicted(session, "rename v* v*") == ["a", "b"]
