"""cluster(), time(), and what auto does by itself so that its error is that of new rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

from knncli import KNNClassifier, KNNRegressor, Session
from knncli.learning.folds import blocks_of_time, cluster_folds
from knncli.learning.sample import Sample
from tests.helpers import failure, printed, table_of


def panel(people=60, seed=0):
    """Each person's rows are alike, and nothing tells a new person's group."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(people, 3)).repeat(5, axis=0) + random.normal(size=(5 * people, 3)) / 50
    person = np.arange(people).repeat(5)
    return table_of(x, y=person % 2, id=person * 3 + 100)


def series(rows=400):
    random = np.random.default_rng(0)
    day = np.arange(rows)
    dates = pd.date_range("2020-01-01", periods=rows)
    return table_of(random.normal(size=(rows, 2)), q=np.sin(day / 20), day=dates)


def error_of(session, command, rows="folds"):
    return session.run(command)["errors"][rows]["error"]


@pytest.mark.parametrize("seed", range(5))
def test_folds_hold_whole_clusters_and_are_about_equal(seed):
    random = np.random.default_rng(seed)
    clusters = random.integers(40, size=300) * 7
    y = random.integers(2, size=300)
    sample = Sample(np.zeros((300, 1)), y, np.ones(300), np.arange(300), groups=2)
    folds = cluster_folds(sample, clusters, 4, seed)
    assert sorted(np.concatenate([fold.places for fold in folds])) == list(range(300))
    assert sum(len(set(clusters[fold.places])) for fold in folds) == len(set(clusters))
    assert [len(fold.places) for fold in folds] == pytest.approx([75] * 4, abs=15)


@pytest.mark.parametrize("seed", range(5))
def test_blocks_of_time_rise_with_the_time(seed):
    times = np.random.default_rng(seed).integers(25, size=200).astype(float)
    blocks = pd.Series(blocks_of_time(times, np.ones(200), 5)).groupby(times)
    assert (blocks.nunique() == 1).all()
    assert blocks.first().is_monotonic_increasing
    assert set(blocks.first()) == set(range(5))


def test_cluster_folds_show_that_a_new_person_is_a_guess():
    session = Session(panel(300))
    session.run("discrim knn x*, group(y) k(3) folds(5)")
    assert session.run("estat metrics, cvclass")["accuracy"] > 0.9
    assert session.run("discrim knn *, group(y) k(3) cluster(id)")["varlist"] == "x0 x1 x2"
    assert session.run("estat metrics")["accuracy"] < 0.6


def test_time_folds_are_scored_by_earlier_rows_alone():
    frame = series(120).assign(t=np.arange(120) // 2).sample(frac=1, random_state=0)
    session = Session(frame)
    session.run("knnregress q x*, k(3) folds(3) time(t)\nestimates save m")
    expected = np.full(120, np.nan)
    for start in (15, 30, 45):
        earlier = frame[frame["t"] < start]
        block = frame["t"].between(start, start + 14)
        model = KNeighborsRegressor(3).fit(earlier[["x0", "x1"]], earlier["q"])
        expected[block] = model.predict(frame.loc[block, ["x0", "x1"]])
    session.run("predict double first, cv\nestimates use m\npredict double loaded, cv")
    assert session.data["first"].to_numpy() == pytest.approx(expected, nan_ok=True)
    assert session.data["loaded"].to_numpy() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("cluster(few) folds(4)", "needs at least 4 clusters, and there are 3"),
        ("time(few) folds(3)", "needs at least 4 different times, and there are 3"),
        ("cluster(one)", "too few clusters"),
        ("time(one)", "too few different times"),
        ("time(word)", "not dates"),
        ("cluster(y)", "cannot be the cluster"),
        ("cluster(id) time(few)", "cluster"),
        ("cluster(id) folds(few)", "cluster"),
    ],
)
def test_folds_that_cannot_be_made_are_refused(options, message):
    session = Session(panel().assign(few=np.arange(300) % 3, one=1, word="a"))
    assert message in failure(session, f"discrim knn x*, group(y) k(3) {options}").message


@pytest.mark.parametrize("terms", ["*", "x*"])
@pytest.mark.parametrize("header", ["id", "Patient No", "firm_id", "subject"])
def test_auto_keeps_the_rows_of_a_repeated_key_together(terms, header):
    session = Session(panel().rename(columns={"id": header}))
    found = session.run(f"discrim knn {terms}, group(y) auto")
    assert found["varlist"] == "x0 x1 x2"
    assert found["errors"]["folds"]["high"] > 0.5
    assert "stay in one fold" in found.text
    session.run(f"predict double chosen*, pr\n{found['refit']}\npredict double again*, pr")
    assert session.data["again1"].equals(session.data["chosen1"])


@pytest.mark.parametrize("fit", ["expand n\ndiscrim knn x*", "discrim knn x* [fw = n]"])
def test_auto_keeps_copied_rows_together(fit):
    session = Session(panel(200)[::5].drop(columns="id").assign(n=np.arange(200) % 3 + 1))
    assert error_of(session, f"{fit}, group(y) auto") > 0.4


def test_coarse_rows_are_not_taken_for_copies():
    random = np.random.default_rng(0)
    frame = table_of(random.integers(4, size=(600, 3)), y=random.integers(2, size=600))
    assert "Copies" not in printed(Session(frame), "discrim knn *, group(y) auto")


KEYS = {
    "Patient No": np.arange(200) * 7 + 1000,
    "Case Number": np.arange(200) * 13,
    "counter": np.arange(200).astype(str),
    "Timestamp": pd.date_range("2024-01-01", periods=200, freq="77min").astype(str),
}


@pytest.mark.parametrize("header", KEYS)
def test_a_key_that_rises_through_a_sorted_file_is_no_predictor(header):
    frame = table_of(np.random.default_rng(0).normal(size=(200, 1)), y=np.arange(200) // 100)
    session = Session(frame.assign(**{header: KEYS[header]}))
    assert session.run("discrim knn *, group(y) auto")["varlist"] == "x0"


@pytest.mark.parametrize("share", [1, 0.8])
def test_indexes_and_years_are_kept_on_any_large_part_of_the_rows(share):
    rows = np.arange(400)
    frame = series().assign(price_index=rows * 3 + 100, year=rows + 1600, row=rows + 1)
    session = Session(frame.sample(frac=share, random_state=0))
    assert session.run("knnregress q *, auto")["varlist"] == "x0 x1 day price_index year"


@pytest.mark.parametrize("as_text", [False, True])
def test_auto_uses_a_date_and_scores_the_latest_rows_too(as_text):
    frame = series()
    session = Session(frame.astype({"day": str}) if as_text else frame)
    errors = session.run("knnregress q *, auto")["errors"]
    assert errors["folds"]["error"] < 0.1
    assert errors["latest"]["size"] == 80
    session.run("estimates save m")
    assert Session(frame).run("estimates use m\nknnregress")["errors"] == errors
    session.run("knnregress q * in 1/320, auto")
    by_hand = session.run("estat metrics in 321/l")["rmse"]
    assert errors["latest"]["error"] == pytest.approx(by_hand, rel=0.1)


def test_an_estimator_uses_a_daily_date():
    frame = series()
    model = KNNRegressor(auto=True).fit(frame[["x0", "day"]], frame["q"])
    assert model.score(frame[["x0", "day"]], frame["q"]) > 0.95


def test_auto_uses_a_category_with_many_levels():
    random = np.random.default_rng(0)
    town = random.integers(150, size=1500)
    q = random.normal(size=150)[town] + random.normal(size=1500) / 4
    session = Session(pd.DataFrame({"town": [f"t{own}" for own in town], "q": q}))
    assert error_of(session, "knnregress q town, auto") < 0.3


def test_a_group_too_small_to_validate_is_refused_with_advice_that_works():
    session = Session(panel().drop(columns="id").assign(y=["unknown"] * 3 + ["a", "b", "b"] * 99))
    message = failure(session, "discrim knn x*, group(y) auto").message
    assert 'if y != "unknown", or keep them with priors(proportional)' in message
    assert session.run('discrim knn x* if y != "unknown", group(y) auto')["N_groups"] == 2
    assert session.run("discrim knn x*, group(y) auto priors(proportional)")["N_groups"] == 3


@pytest.mark.parametrize(
    ("command", "leak"),
    [
        ("discrim knn x* leak, group(y) auto", 'cond(y, "yes", "no")'),
        ("discrim knn x* leak, group(y) auto", "cond(y, ., 1)"),
        ("knnregress x0 x1 leak, auto", "exp(x0)"),
    ],
)
def test_the_report_opens_by_naming_a_column_that_recodes_the_outcome(command, leak):
    session = Session(panel())
    text = printed(session, f"generate leak = {leak}\n{command}")
    assert text.index("leak alone gives") < text.index("95% interval")
    assert "alone gives" not in printed(session, command.replace(" leak", ""))


def test_an_estimator_keeps_the_rows_of_a_repeated_key_together():
    frame = panel(200)
    y = frame.pop("y")
    assert KNNClassifier(auto=True, select="error").fit(frame, y).best_score_ < 0.62


def test_a_search_by_time_skips_the_folds_with_too_few_earlier_times():
    session = Session(series(120).assign(year=np.arange(120) // 20))
    assert session.run("knnregress q x*, k(3 5) forward time(year)")["cv"]["N"] == 60


@pytest.mark.parametrize("data", ["", "keep if mod(_n, 5) == 0\ndrop id\nexpand 3"])
def test_a_comparison_keeps_a_models_clusters_and_copies_together(data):
    session = Session(panel(200))
    session.run(f"{data}\ndiscrim knn x*, group(y) auto\nestimates store a")
    session.run("discrim knn x*, group(y) k(1) ties(first)\nestimates store b")
    assert session.run("estimates compare, folds(3)")["table"].loc["accuracy"].max() < 0.62


def test_intervals_for_later_dates_need_folds_that_look_forward():
    frame = series()
    frame["q"] = np.arange(400) / 20 + np.random.default_rng(1).normal(size=400) / 4
    session = Session(frame)
    assert "to forecast, add time(day)" in printed(session, "knnregress q * in 1/350, auto")
    assert "time(day)" in failure(session, "predict lo hi in 351/l, interval").message
    session.run("knnregress q * in 1/350, auto time(day)\npredict lo hi in 351/l, interval")
    assert session.run("count if inrange(q, lo, hi) in 351/l")["N"] >= 40
    session.run("estimates store a")
    assert "on the future" in failure(session, "estimates compare, folds(3)").message


def test_a_panel_whose_unit_has_an_ordinary_name_is_pointed_out():
    session = Session(panel().rename(columns={"id": "pig"}))
    assert "add cluster(pig)" in printed(session, "discrim knn *, group(y) auto")
    assert "add cluster" not in printed(session, "discrim knn *, group(y) auto cluster(pig)")


def test_drift_goes_by_the_fits_own_clusters():
    session = Session(panel())
    session.run("discrim knn *, group(y) auto\nestimates save m")
    new = Session(panel(12, seed=1).loc[lambda frame: frame.index.repeat(10)])
    own = new.run("estimates use m\nestat drift, assert")
    assert own.text == new.run("estat drift, cluster(id)").text
