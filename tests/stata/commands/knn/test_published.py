"""Tables that Stata, R and textbooks have printed."""

import numpy as np
import pytest

from knncli import Session

from helpers import FIXTURES, SAMPLES, column, counts, loaded, stata, trimmed

PASTED = """
import delimited “{path}”
generate default_num=0 if default==”No”
replace default_num=1 if default==”Yes”
egen ba_std=std(balance)
egen in_std=std(income)
discrim knn ba_std in_std, group(default_num) k(5) priors(proportional) ties(random)
"""


@pytest.mark.parametrize("storage", ["double", "float"])
def test_default_as_pasted_from_a_web_page(storage):
    results = Session().run(f"set type {storage}" + PASTED.format(path=SAMPLES / "Default.csv"))
    assert stata("default_knn") in trimmed(results.text)


def test_default_by_leave_one_out_and_with_equal_priors():
    session = loaded(SAMPLES / "Default.csv")
    fit = session.run("discrim knn std(balance income), g(default) k(5) pri(prop) loo")
    assert counts(fit["resubstitution"]) == "9617 50 / 205 128"
    assert counts(fit["loo"]) == "9585 82 / 230 103"
    assert counts(session.run("discrim knn, priors(equal)")["resubstitution"]) == "9023 644 / 0 333"


def test_knn_log():
    session = loaded(FIXTURES / "sim1906.csv")
    printed = trimmed(session.run("discrim knn x1 x2 x3, group(g) k(3) lootable").text)
    first, second = stata("knn_lootable").split("\n\nLeave-one-out")
    assert printed.startswith(f"{first}\n\n{stata('knn_errorrate')}\n\nLeave-one-out{second}")
    assert trimmed(session.run("estat errorrate").text) == stata("knn_errorrate")


@pytest.mark.parametrize(
    ("options", "command", "name"),
    [
        ("", "estat classtable, loo", "lda_classtable_loo"),
        ("", "estat errorrate, pp", "lda_errorrate_pp"),
        ("priors(proportional)", "estat classtable", "lda_classtable_proportional"),
    ],
)
def test_lda_log(options, command, name):
    session = loaded(FIXTURES / "sim1906.csv")
    session.run(f"discrim lda x1 x2 x3, group(g) {options}")
    assert trimmed(session.run(command).text) == stata(name)


def test_lda_listing():
    session = loaded(FIXTURES / "sim1906.csv")
    session.run("discrim lda x1 x2 x3, group(g)")
    printed = trimmed(session.run("estat list, misclassified").text).split("\n")
    expected = stata("lda_list_misclassified").split("\n")
    assert printed[:16] == expected[:16]
    assert [line for line in printed if "---" not in line][-6:] == [
        line for line in expected if "---" not in line
    ][-6:]


def test_qda_and_logistic_logs():
    session = loaded(FIXTURES / "sim1906.csv")
    fit = session.run("discrim qda x1 x2 x3, group(g) lootable")
    assert counts(fit["resubstitution"]) == "35 11 3 / 15 19 10 / 3 16 38"
    assert counts(fit["loo"]) == "34 12 3 / 16 14 14 / 3 19 35"
    printed = trimmed(session.run("discrim logistic x1 x2 x3, group(g)").text)
    assert stata("logistic").partition("Iteration 5:")[2] in printed


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_leave_one_out_equals_a_refit(method):
    session = loaded(FIXTURES / "sim1906.csv")
    session.run(f"discrim {method} x*, group(g); predict a*, loopr")
    session.run(f"discrim {method} x* if _n != 7, group(g); predict b*, pr")
    row = session.data.iloc[6]
    np.testing.assert_allclose(
        row[["a1", "a2", "a3"]].astype(float), row[["b1", "b2", "b3"]].astype(float)
    )


def test_head_measurements():
    session = loaded(FIXTURES / "head.csv")
    fit = session.run("discrim knn wdim-jaw, group(group) k(5) mahalanobis ties(nearest)")
    assert counts(fit["resubstitution"]) == "28 0 2 / 1 20 9 / 1 4 25"
    again = session.run("discrim, ties(missing) lootable")
    assert counts(again["resubstitution"]) == "26 0 1 3 / 1 19 9 1 / 1 4 22 3"
    assert counts(again["loo"]) == "23 0 4 3 / 1 15 12 2 / 2 6 18 4"


def test_iris_as_r_cross_validates_it():
    session = loaded(SAMPLES / "iris.csv")
    fit = session.run("discrim knn sep* pet*, group(species) k(3) priors(proportional) lootable")
    assert counts(fit["loo"]) == "50 0 0 / 0 47 3 / 0 3 47"
    session.run("predict q*, loopr; egen best = rowmax(q*)")
    expected = dict.fromkeys([111, 124], 3 / 4) | dict.fromkeys([69, 78, 134, 135, 139], 2 / 3)
    assert column(session, "best") == [expected.get(row, 1) for row in range(1, 151)]


def test_smarket_lab():
    session = loaded(FIXTURES / "Smarket.csv")
    session.run("discrim knn lag1 lag2 if year < 2005, group(direction) k(1) priors(proportional)")
    held_out = session.run("estat classtable if year == 2005")
    assert counts(held_out) == "43 68 / 58 83"
    assert "Resubstitution" not in held_out.text


def test_ties_do_not_flatter_the_error_rate():
    session = loaded(FIXTURES / "Smarket.csv")
    fit = session.run("discrim knn lag1 lag2, group(direction) k(2) priors(proportional)")
    assert fit["resubstitution"]["N_unclassified"] == 632
    assert fit["resubstitution"]["error_rate"] == pytest.approx(0.5056)
    assert "ties(" in fit.notes[-1]


def test_statas_random_stream():
    session = Session()
    drawn = session.run("set seed 12345; display runiform() runiform()")["values"]
    assert drawn == [0.35762972288842587, 0.40044261704406126]
    session.run("set obs 40; generate row = _n; set seed 310; sample 25")
    assert column(session, "row") == [16, 40, 7, 30, 22, 6, 17, 34, 36, 12]
    assert session.run("display runiform()").text == ".33797164\n"
    session.run("keep in 1/8; set seed 123; generate die = runiformint(1, 6)")
    assert column(session, "die") == [3, 5, 6, 2, 2, 3, 4, 3]


def test_the_generator_is_standard_mt19937_64():
    from knncli.stats.random_numbers import RandomStream

    stream = RandomStream(5489)
    stream.bits(1234)
    # The C++ standard gives this as the 10,000th output.
    assert stream.bits(10_000 - 1234)[-1] == 9981545732273789042
