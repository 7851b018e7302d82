import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knncli import Session
from knncli.neighbors.search import repeated

from helpers import FIXTURES, SAMPLES, column, counts, failure, gaussian, loaded, with_data


@pytest.fixture
def searches(monkeypatch):
    """The number of queries in each search so far."""
    sizes, search = [], repeated.search

    def counting(problem, *rest):
        sizes.append(len(problem.queries))
        return search(problem, *rest)

    monkeypatch.setattr(repeated, "search", counting)
    return sizes


def test_rows_are_searched_once(searches):
    session = Session(gaussian(200))
    session.run(
        "discrim knn x* in 1/150, group(y) k(1/9); discrim, priors(prop) ties(nearest) lootable;"
        "predict c; sort q; predict p*, pr; predict l, looclass; estat errorrate, pp looclass;"
        "estat classtable if !e(sample); estat list; estat metrics; estat neighbors in 1/5"
    )
    assert searches == [150, 50]


def test_changed_rows_are_searched_again(searches):
    session = with_data(x=[0, 1, 10, 11], y=list("AABB"))
    session.run("discrim knn x, group(y) k(1); predict before; replace x = 12 in 1; predict after")
    assert (column(session, "before"), column(session, "after")) == (list("AABB"), list("BABB"))
    assert searches == [4, 1]
    assert counts(session.run("estat classtable")) == "1 1 / 0 2"
    assert failure(session, "predict l, looclass").code == 459


def test_a_new_file_is_not_the_estimation_sample():
    session = with_data(x=[0, 1, 10, 11], y=list("AABB"))
    session.run("discrim knn x, group(y) k(1)")
    session.data = pd.DataFrame({"X": [11, 1, 10, 0], "y": list("AABB")})
    table = session.run("predict c; count if e(sample); assert r(N) == 0; estat classtable")
    assert column(session, "c") == list("BABA")
    assert (counts(table), "Resubstitution" in table.text) == ("1 1 / 1 1", False)
    assert failure(session, "estat classtable, looclass").code == 498


def test_the_sample_is_recognized_in_a_reordered_file():
    session = loaded(SAMPLES / "iris.csv")
    session.run("discrim knn sep* in 11/140, group(species) k(1); estimates store a")
    before = session.run("estimates compare")["table"]
    session.run("keep in 11/140; sort seplen; save again; use again")
    assert session.run("estimates compare")["table"].equals(before)
    assert session.run("drop in 1; count if e(sample)")["N"] == 129


def test_rewording_a_label_keeps_its_group():
    session = with_data(x=[0, 1, 8, 9], s=list("aabb"))
    session.run(
        'encode s, generate(g); discrim knn x, group(g) k(1); label define g 1 "A!", modify'
    )
    assert counts(session.run("predict p; assert p == g; estat classtable")) == "2 0 / 0 2"


def test_classes_are_not_rounded_to_floats():
    session = with_data(x=[0, 9], g=[0.1, 0.2])
    session.run("set type float; discrim knn x, group(g) k(1); predict p")
    assert column(session, "p") == [0.1, 0.2]


def test_leave_one_out_refuses_a_changed_outcome():
    session = with_data(x=[0, 1, 3], q=[1, 2, 3])
    assert failure(session, "knnregress q x, k(1); replace q = 100 * q; estat metrics").code == 459


def test_predict_names_notes_and_labels():
    session = with_data(x=[0, 1, 10, np.nan], y=[5, 5, 7, 7])
    session.run(
        'label define kind 5 "low" 7 "high"; label values y kind; discrim knn x, group(y) k(1)'
    )
    assert (
        session.run("predict c").text
        == "(option classification assumed; group classification)\n(1 missing value generated)\n"
    )
    assert column(session, "c") == ["low", "low", "high", None]
    session.run(
        "predict a b; predict float p1, group(#2); predict p2, group(7); "
        'predict p3, pr group("high")'
    )
    assert (
        column(session, "b")
        == column(session, "p1")
        == column(session, "p2")
        == column(session, "p3")
        == [0, 0, 1, None]
    )
    assert [
        failure(session, f"predict {rest}").code
        for rest in ("c", "z, pr", "z, group(6)", "z, residuals")
    ] == [110, 102, 111, 198]


def test_equal_neighbors_come_in_row_order():
    session = with_data(x=[1, -1, 0, 1, 5], y=[0, 1, 0, 1, 0], w=[1, 1, 2, 1, 1])
    session.run("discrim knn x [fw=w], group(y) k(4); predict n*, neighbors")
    assert session.data.filter(like="n").iloc[2].tolist() == [3, 3, 1, 2]


def test_summaries_of_the_sample():
    frame = pd.read_csv(SAMPLES / "iris.csv")
    session = Session(frame)
    session.run("discrim knn std(seplen petlen), group(species) k(3)")
    found, grouped = (
        session.run("estat grsummarize, n mean median sd semean nototal"),
        frame.groupby("species")[["seplen", "petlen"]],
    )
    for ours, theirs in {
        "count": "count",
        "mean": "mean",
        "median": "median",
        "sd": "std",
        "semean": "sem",
    }.items():
        np.testing.assert_allclose(found[ours], grouped.agg(theirs).T)
    np.testing.assert_allclose(
        session.run("estat summarize")["stats"],
        frame[["seplen", "petlen"]].agg(["mean", "std", "min", "max"]).T,
    )


def test_table_options():
    session = loaded(FIXTURES / "sim1906.csv")
    session.run("discrim knn x*, group(g) k(3); predict c; predict p*, pr; egen best = rowmax(p*)")
    found = session.run("estat classtable, probabilities nopriors nocoltotals title(Mine)")
    np.testing.assert_allclose(found["avgpostprob"], session.data.pivot_table("best", "g", "c"))
    assert [word in found.text for word in ("Mine", "Total", "Priors", "Percent")] == [
        True,
        False,
        False,
        False,
    ]
    listing = session.run(
        "estat list in 1/3, cl(loo notrue) pr(nopr loopr format(%4.2f)) varlist(last) id(id)"
    ).text
    assert listing.splitlines()[4].replace("|", "").split() == [
        "id",
        "Class.",
        "LOO",
        "Cl.",
        "1",
        "2",
        "3",
        "x1",
        "x2",
        "x3",
    ]


def test_a_held_out_row_is_not_misclassified_by_leave_one_out():
    session = with_data(x=[0, 1, 2, 8, 9], y=list("AAABB"))
    session.run("discrim knn x in 2/5, group(y) k(1)")
    assert len(session.run("estat list in 1/5, misclassified classification(looclass)")["obs"]) == 0


def test_a_perfect_group_has_a_posterior_error_rate_of_zero():
    session = loaded(SAMPLES / "iris.csv")
    session.run("discrim knn pet* [fw=2], group(species) k(3)")
    assert session.run("estat errorrate, pp")["erate_unstrat"].setosa.item() == 0


def test_an_absent_group_has_no_rate():
    session = with_data(x=[0, 5, 10, 1, 4], y=[1, 2, 3, 1, 1])
    rates = session.run("discrim knn x in 1/3, group(y) k(1); estat errorrate in 4/5")[
        "erate_count"
    ]
    np.testing.assert_array_equal(rates.iloc[0], [0.5, np.nan, np.nan, 0.5])


@pytest.mark.parametrize(
    "command",
    [
        "discrim knn std(x*) i.kind [fw=w], group(y) k(1/6) ties(random) impute(mean) pca(3) "
        "mahalanobis",
        "discrim knn kind w, group(y) k(4) measure(hamming) priors(.2, .3, .5)",
        "knnregress q x*, radius(3) vote(inverse) statistic(median)",
        "discrim qda x*, group(y)",
        "discrim logistic x*, group(y)",
    ],
)
def test_a_saved_model_predicts_exactly_the_same(command):
    frame = gaussian().round(1).assign(kind=list("abcd") * 50, w=[1, 2] * 100)
    frame.loc[3, "x1"] = np.nan
    predict = "predict c" + "; predict p*, pr" * command.startswith("discrim")
    first, second = Session(frame), Session(frame[frame.columns[::-1]])
    report = first.run(command).text
    first.run(f"estimates save model; {predict}")
    second.run(f"estimates use model; {predict}")
    pd.testing.assert_frame_equal(first.data, second.data, check_like=True, check_exact=True)
    assert report.endswith(second.run(command.split()[0]).text)


def test_categories_match_by_label():
    trainer = with_data(color=["blue", "green", "red"], kind=["a", "b", "c"])
    encode = "encode color, generate(shade); encode kind, generate(y)"
    trainer.run(f"{encode}; discrim knn i.shade, group(y) k(1); estimates save model")
    scorer = with_data(color=["red", "green"], kind=["c", "b"])
    table = scorer.run(f"{encode}; estimates use model; predict c; assert c == y; estat classtable")
    assert column(scorer, "c") == ["c", "b"]
    assert counts(table) == "0 0 0 / 0 1 0 / 0 0 1"


def test_a_version_1_file_still_loads():
    iris = pd.read_csv(SAMPLES / "iris.csv")
    x = iris.drop(columns="species")
    new = x[::10] + np.random.default_rng(0).normal(0, 0.4, (15, 4))
    session = Session(new)
    stored = session.run(
        f'estimates use "{FIXTURES}/models/iris_v1.knn"; predict q*, pr; ereturn list'
    )
    model = KNeighborsClassifier(stored["k_nn"], weights="distance").fit(
        (x - x.mean()) / x.std(), iris.species
    )
    np.testing.assert_allclose(
        session.data.filter(like="q"), model.predict_proba((new - x.mean()) / x.std())
    )
    assert stored["ktable"].shape == (9, 2)


def test_damaged_and_newer_files(tmp_path):
    good = (FIXTURES / "models" / "iris_v1.knn").read_bytes()
    flipped = bytearray(good)
    flipped[len(good) // 3] ^= 1
    for content in (b"", b"not a model", good[:-40], flipped):
        (tmp_path / "bad.knn").write_bytes(content)
        assert "damaged" in failure(Session(), "estimates use bad").message
    with zipfile.ZipFile("new.knn", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "knncli-model", "version": 99}))
    assert "upgrade knncli" in failure(Session(), "estimates use new").message


def test_comparison():
    session = Session(gaussian(200))
    errors = {}
    for name, command in {"near": "knn x* in 1/150, k(5)", "line": "lda x* in 1/150,"}.items():
        session.run(f"discrim {command} group(y); estimates store {name}")
        errors[name] = [
            session.run(f"estat errorrate {rest}")["error_rate"]
            for rest in (", looclass", "in 151/200")
        ]
    for place, (rest, kind) in enumerate([("", "leave-one-out"), ("in 151/200", "held-out")]):
        found = session.run(f"estimates compare {rest}")
        assert found["table"].loc["error_rate"].to_dict() == {
            name: rates[place] for name, rates in errors.items()
        }
        assert set(found["scored_by"].values()) == {kind}
    assert "cannot be mixed" in failure(session, "estimates compare in 100/200").message
    assert session.run("estimates restore near; display e(subcmd)")["text"] == "knn"
    assert session.run("estimates drop line; estimates dir")["names"] == "near"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("map", ["Predicted: y, k = ", "$a$", "held at", "x2 = "]),
        ("map x2 x0, k(1 9)", ["k = 9", "x1 = "]),
        ("map, condensed", ["prototype", "absorbed", "outlier"]),
        ("k", ["Best: k = ", "Error rate"]),
        ("confusion", ["True: y", "&lt;b&gt;"]),
        ("roc, looclass", ["Leave-one-out ROC", "AUC = 0."]),
    ],
)
def test_pictures(tmp_path, command, words):
    frame = gaussian(groups=2)
    session = Session(frame.assign(y=frame.y.map({0: "$a$", 1: "<b>"})))
    session.run(
        f"discrim knn x*, group(y) k(1/9); knnplot {command}{',' * (',' not in command)} "
        "saving(a.svg)"
    )
    drawing = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert [word for word in words if word not in drawing] == []


def test_picture_files(tmp_path):
    session = Session(gaussian())
    session.run("knnregress q x*, k(3); knnplot map, saving(a); knnplot map, saving(a.pdf)")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    commands = ("map, saving(a.png)", "map, saving(a.gif)", "k, saving(b)", "roc, saving(b)")
    assert [failure(session, f"knnplot {rest}").code for rest in commands] == [602, 198, 321, 321]


def test_a_map_shows_what_predict_says():
    from knncli.model.evaluation.decision_map import survey

    frame = gaussian()
    session = Session(frame)
    session.run("discrim knn std(x*), group(y) k(5) ties(first)")
    model = session._workspace.current_model()
    drawn = survey(model, ["x2", "x0"], model.fit.decision)
    session.data = pd.DataFrame({"x2": drawn.across, "x0": drawn.up[100], "x1": frame.x1.median()})
    session.run("predict c")
    assert column(session, "c") == drawn.panels["k = 5"][100].tolist()
