"""Small hard inputs, choosing k, and bad input."""

import numpy as np
import pandas as pd
import pytest

from knncli import Session

from helpers import SAMPLES, column, failure, gaussian, loaded, table_of, with_data


def ask(rows, groups, queries, options, predictors="x*", predict="predict c; predict p*, pr"):
    session = Session(table_of(rows + queries, y=list(groups) + [""] * len(queries)))
    session.run(f"discrim knn {predictors}, group(y) priors(proportional) {options}; {predict}")
    return session.data[len(rows) :]


@pytest.mark.parametrize(
    ("rows", "groups", "query", "options", "winner", "chance_of_a"),
    [
        ([[1, 0], [0, 1]], "AB", [0, 0], "k(1)", None, 0.5),
        ([[0, 1], [1, 0]], "BA", [0, 0], "k(1)", None, 0.5),
        ([[0]] * 100, "A" * 10 + "B" * 90, [0], "k(5)", "B", 0.1),
        ([[0.2, 0.3, 0.7], [0.7, 0.3, 0.2]], "AB", [0, 0, 0], "k(1)", None, 0.5),
        ([[0.1], [0.3]], "AB", [0.2], "k(1)", None, 0.5),
        ([[1], [1.00001]], "AB", [0], "k(1)", "A", 1),
        ([[1700000001], [1700000003], [0]], "ABB", [1700000000], "k(1)", "A", 1),
        ([[1], [2]], "BA", [0], "k(2)", None, 0.5),
        ([[1], [2]], "BA", [0], "k(2) ties(first)", "A", 0.5),
        ([[1], [2]], "BA", [0], "k(2) ties(nearest)", "B", 0.5),
        ([[0], [1], [2], [9]], "ABBA", [0], "k(3) vote(inverse)", "A", 1),
        ([[1], [2], [3], [9]], "ABBA", [0], "k(3) vote(dudani)", "A", 2 / 3),
    ],
)
def test_small_cases(rows, groups, query, options, winner, chance_of_a):
    answer = ask(rows, groups, [query], options).iloc[0]
    assert (None if pd.isna(answer.c) else answer.c, answer.p1) == (winner, chance_of_a)


def test_distance_survives_a_large_offset():
    answer = ask(
        [[1700000001], [1700000003], [0]],
        "ABB",
        [[1700000000]],
        "k(1)",
        predict="predict d, distances",
    )
    assert answer.d.item() == 1


def test_leave_one_out_keeps_duplicates():
    session = with_data(x=[0, 0, 5], y=list("ABA"))
    session.run("discrim knn x, group(y) k(1) priors(proportional); predict c, looclass")
    assert column(session, "c")[0] == "B"


def test_held_out_rows_do_not_leak_into_scaling():
    assert ask([[0, 0], [1, 10]], "AB", [[0.9, 3], [1000, 0]], "k(1)", "std(x*)").c.iloc[0] == "B"


def test_an_incomplete_row_keeps_its_place():
    answers = ask([[0], [1]], "AB", [[0], [np.nan], [1]], "k(1)")
    assert answers.c.fillna("").tolist() == ["A", "", "B"]


def test_constant_and_tiny_columns():
    session = with_data(flat=[0.1] * 3, tiny=[1e-20, 2e-20, 3e-20], y=list("ABB"))
    fit = session.run("discrim knn std(flat tiny), group(y) k(2); predict d*, distances")
    assert "flat is constant" in fit.notes[0]
    assert column(session, "d2") == pytest.approx([1, 1, 1])


def test_a_level_unseen_in_training():
    session = with_data(v=list("abc"), y=["A", "B", ""])
    results = session.run("discrim knn i.v, group(y) k(2); predict d*, distances")
    assert "unseen" in results.notes[-1]
    assert session.data.loc[2, ["d1", "d2"]].tolist() == [1, 1]


def test_zero_priors_can_leave_no_posterior():
    session = with_data(x=[0, 9], y=[1, 2])
    session.run("discrim knn x, group(y) k(1) priors(0, 1); predict c; predict p, group(2)")
    assert (column(session, "c"), column(session, "p")) == ([None, 2], [None, 1])


def test_random_ties_are_even_and_agree_everywhere():
    session = with_data(x=np.zeros(6000), y=np.arange(6000) % 3)
    table = session.run("discrim knn x, group(y) k(1) ties(random)")["resubstitution"]["counts"]
    assert abs(table.sum() - 2000).max() < 150
    session.run("predict a; gsort -y; predict b; assert a == b")
    assert (pd.crosstab(session.data.y, session.data.a).to_numpy() == table.to_numpy()).all()
    assert session.run("estat classtable")["counts"].equals(table)


@pytest.mark.parametrize("priors", ["P", ".9, .1", "(.9 \\ .1)", ".9 .1", ".904, .1005"])
def test_ways_to_write_priors(priors):
    fit = with_data(x=[0, 1], y=[1, 2]).run(
        f"matrix P = (.9, .1); discrim knn x, group(y) k(1) priors({priors})"
    )
    assert fit["grouppriors"].iloc[0].tolist() == pytest.approx([0.9, 0.1], abs=1e-4)


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("euc", "L2"),
        ("L(2)", "L2"),
        ("lpow(2)", "L2squared"),
        ("CITYB", "L1"),
        ("lpower(1)", "L1"),
        ("max", "Linfinity"),
        ("chebyshev", "linf"),
        ("minkowski(3)", "L(3)"),
        ("angle", "ang"),
        ("jac", "Jaccard"),
    ],
)
def test_aliases_of_measures(alias, name):
    session = Session(gaussian(30).round(0))
    for stub, measure in (("a", alias), ("b", name)):
        session.run(f"discrim knn x*, group(y) k(3) measure({measure}); predict {stub}*, distances")
    assert column(session, "a3") == column(session, "b3")


def test_s2d():
    session = with_data(a=[1, 1], b=[1, 0], y=[1, 2])
    for option, distance in (("standard", 1), ("oneminus", 0.5)):
        session.run(f"discrim knn a b, group(y) k(2) measure(Jaccard) s2d({option})")
        assert session.run("estat neighbors in 1")["distance"].tolist() == pytest.approx(
            [0, distance]
        )


def test_test_rows_change_neither_k_nor_the_model():
    frame = gaussian(300).assign(part=["Train", "train", "VALID", "testing"] * 75)
    tampered = frame.copy()
    tampered.loc[frame.part == "testing", ["x0", "x1", "y"]] = [1e6, np.nan, 0]
    outcomes = []
    for data in (frame, tampered):
        session = Session(data)
        fit = session.run(
            "discrim knn std(x*), group(y) k(1/20) validation(part) impute(mean) pca(2) mahalanobis"
        )
        session.run('predict p* if part != "testing", pr')
        outcomes.append(
            (fit["k_nn"], fit["N"], fit["ktable"].validation.tolist(), column(session, "p1"))
        )
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][1] == 150
    assert "Train = training, train = training, VALID = validation, testing = test" in fit.text


def test_validation_scores_are_those_of_the_held_out_tables():
    session = Session(gaussian(300).assign(part=[5, 5, 7, 9] * 75))
    fit = session.run("discrim knn x*, group(y) k(1/20) validation(part) ties(random)")
    best = fit["ktable"].loc[str(fit["k_nn"])]
    assert best.validation == fit["ktable"].validation.min()
    assert best.validation == pytest.approx(
        session.run("estat errorrate if part == 7")["error_rate"]
    )
    assert best.test == pytest.approx(fit["test"]["error_rate"])
    assert best.training == pytest.approx(session.run("estat errorrate, looclass")["error_rate"])


def test_the_smallest_k_wins_a_tie():
    session = with_data(x=[0, 1, 2, 3, 10, 11, 12, 13], y=[0] * 4 + [1] * 4)
    assert session.run("discrim knn x, group(y) k(3 2 1)")["k_nn"] == 1


def test_folds_are_stratified_and_seeded():
    from knncli.learning.folds import random_folds
    from knncli.learning.sample import Sample

    y = np.repeat([0, 1], [43, 17])
    sample = Sample(np.arange(60.0)[:, None], y, np.ones(60), np.arange(60), 2)
    held = [fold.held_out(sample) for fold in random_folds(sample, 5, 1, np.array([0]))]
    assert sorted(np.concatenate([rows.ids for rows in held])) == list(range(60))
    assert {(len(rows.y), rows.y.sum()) for rows in held} == {(12, 3), (12, 4)}
    session, command = Session(gaussian()), "discrim knn x*, group(y) k(1/5) folds(5) rseed({})"
    tables = [session.run(command.format(seed))["ktable"] for seed in (1, 1, 2)]
    assert tables[0].equals(tables[1])
    assert not tables[0].equals(tables[2])


def test_a_rare_group_keeps_its_weight_in_folds_that_lack_it():
    session = Session(gaussian(60).assign(y=[1] * 3 + [0] * 57))
    one_out = session.run("discrim knn x*, group(y) k(1 2)")["ktable"].loo[0:1]
    folded = session.run("discrim knn x*, group(y) k(1) folds(60)")["ktable"].folds
    assert folded.item() == pytest.approx(one_out.item())


def test_zeros_make_mape_undefined():
    session = with_data(x=[1, 2, 4], q=[0, 1, 2])
    assert np.isnan(session.run("knnregress q x, k(1)")["mape"])
    assert "zeros" in failure(session, "knnregress q x, k(1/2) select(mape)").message


def test_hints():
    session = loaded(SAMPLES / "Default.csv")
    session.run("replace balance = . in 1/3")
    notes = session.run("discrim knn balance income, group(default) k(3) notable").notes
    assert "3 observations dropped" in notes[0]
    assert "std(" in notes[1]


def test_long_and_wide_labels_stay_apart_and_aligned():
    from wcwidth import width

    labels = ["a very long label, first", "a very long label, second", "日本語"]
    lines = (
        with_data(x=[0, 1, 2], y=labels)
        .run("quietly discrim knn x, group(y) k(1); estat classtable")
        .text.splitlines()
    )
    assert all(any(label in line for line in lines) for label in labels)
    assert len({width(line.rpartition("|")[0]) for line in lines[11:] if "|" in line}) == 1


@pytest.mark.parametrize(
    ("command", "code", "message", "underlined"),
    [
        ("knn seplenn, group(species) k(3)", 111, "did you mean seplen?", "seplenn"),
        ("knn sep, group(species) k(3)", 111, "ambiguous", "sep"),
        ("knn seplen, grop(species) k(3)", 198, "did you mean group()?", "grop"),
        ("knn seplen, group(species)", 198, "k() is required", None),
        ("knn seplen, k(3)", 198, "group(varname) is required", None),
        ("knm seplen, group(species) k(3)", 198, "did you mean knn?", "knm"),
        ("knn seplen, group(species) k(3) measure(jacard)", 198, "did you mean jaccard?", "jacard"),
        ("knn seplen, group(species) k(3) measure(Gower)", 198, "not allowed", "Gower"),
        ("knn seplen, group(species) k(3) measure(L(.5))", 198, "at least 1", ".5"),
        ("knn seplen, group(species) k(3) ties(frist)", 198, "did you mean first?", "frist"),
        ("knn species, group(seplen) k(3)", 109, "i.species", "species"),
        ("knn seplen, group(species) k(0)", 198, "at least 1", "0"),
        ("knn seplen, group(species) k(2.5)", 198, "whole", "2.5"),
        ("knn seplen, group(species) k(151)", 198, "150 observations", "151"),
        ("knn seplen, group(species) k(150) lootable", 198, "leave-one-out", None),
        ("knn seplen, group(species) k(3) priors(.5, .5)", 198, "3 groups", ".5, .5"),
        ("knn seplen, group(species) k(3) priors(.5, .5, .5)", 198, "sum to 1", ".5, .5, .5"),
        ("knn seplen, group(species) k(3) priors(-1, 1, 1)", 198, "negative", "-1, 1, 1"),
        ("knn seplen in 1/50, group(species) k(3)", 498, "one group", "species"),
        ("knn seplen if 0, group(species) k(3)", 2000, "no observations", None),
        ("knn seplen twice, group(species) k(3) mahalanobis", 506, "twice is constant", None),
        (
            "knn seplen, group(species) k(3) mahalanobis measure(dice)",
            184,
            "cannot go with",
            "mahalanobis",
        ),
        ("knn seplen, group(species) radius(1) vote(dudani)", 184, "radius()", "dudani"),
        ("knn seplen, group(species) k(3) radius(1)", 184, "combined", "radius(1)"),
        ("knn seplen, group(species) k(3) validation(sepwid)", 198, "two or three", "sepwid"),
        ("knn seplen [fw=sepwid], group(species) k(3)", 401, "[pweight=sepwid]", "sepwid"),
        ("knn seplen [fw=-1], group(species) k(3)", 402, "negative", "-1"),
        ("lda seplen [aw=1], group(species)", 101, "only fweights", "aw"),
        ("knn seplen twice, group(twice) k(3)", 198, "cannot be a predictor", "seplen twice"),
        ("logistic seplen, group(species) lootable", 198, "not allowed", "lootable"),
        (", priors(equal)", 301, "not found", None),
    ],
)
def test_bad_input(command, code, message, underlined):
    session = loaded(SAMPLES / "iris.csv")
    session.run("generate twice = 2 * seplen")
    error = failure(session, f"discrim {command}")
    assert (error.code, error.span and error.span.text) == (code, underlined)
    assert message in error.message
    assert str(error).endswith(f"r({code});")


def test_a_continuous_group_is_refused():
    error = failure(Session(gaussian(5000)), "discrim knn x*, group(q) k(3)")
    assert (error.code, "knnregress" in error.message) == (1000, True)
