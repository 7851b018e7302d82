"""Lists of measures and votes, relevance, forward selection and auto."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from knncli import Session
from tests.helpers import column, failure, gaussian, printed, table_of

X = ["x0", "x1", "x2"]


def with_folds(frame):
    return frame.assign(fold=np.arange(len(frame)) % 4)


def cross_validated(model, frame, names, outcome, method="predict"):
    folds = PredefinedSplit(frame["fold"])
    return cross_val_predict(model, frame[names], frame[outcome], cv=folds, method=method)


def squared_error(frame, names, **parameters):
    fitted = cross_validated(KNeighborsRegressor(**parameters), frame, names, "q")
    return np.mean((fitted - frame["q"]) ** 2)


def messy(rows=300, seed=0):
    """The group shows in `score` and `region` alone."""
    random = np.random.default_rng(seed)
    bad = random.random(rows) < 0.4
    frame = table_of(random.normal(size=(rows, 6)) * 1000).assign(
        customer_id=random.permutation(rows) * 7,
        name=[f"person {number}" for number in range(rows)],
        year=2020,
        score=random.normal(size=rows) + 2 * bad,
        region=np.where(random.random(rows) < 0.2 + 0.6 * bad, "north", "south"),
        status=np.where(bad, "bad", "good"),
    )
    frame.loc[::9, "score"] = np.nan
    return frame


@pytest.mark.parametrize("seed", range(3))
def test_lists_choose_what_scikit_learn_scores_best(seed):
    frame = with_folds(gaussian(seed=seed))
    grid = itertools.product([2, 5, 11], ["l1", "l2"], ["uniform", "distance"])
    errors = {
        (k, metric, weights): squared_error(frame, X, n_neighbors=k, metric=metric, weights=weights)
        for k, metric, weights in grid
    }
    k, metric, weights = min(errors, key=errors.get)
    found = Session(frame).run(
        "knnregress q x*, k(2 5 11) measure(l1 l2) vote(uniform inverse) folds(fold)"
    )
    assert (found["k_nn"], found["measure"].lower()) == (k, metric)
    assert found["vote"] == weights.replace("distance", "inverse")
    assert found["ktable"].iloc[:, 1].min() == pytest.approx(min(errors.values()))


@pytest.mark.parametrize(("name", "score"), [("auc", roc_auc_score), ("brier", brier_score_loss)])
def test_auc_and_brier_are_scikit_learns(name, score):
    frame = with_folds(gaussian(groups=2))
    found = Session(frame).run(
        f"discrim knn x*, group(y) k(3 9) folds(fold) priors(proportional) select({name})"
    )
    for k, ours in found["ktable"].iloc[:, :2].to_numpy():
        shares = cross_validated(KNeighborsClassifier(int(k)), frame, X, "y", "predict_proba")
        assert ours == pytest.approx(score(frame["y"], shares[:, 1]))


def test_relevance_is_learned_again_in_each_fold():
    frame = with_folds(gaussian())
    session = Session(frame)
    session.run("discrim knn x*, group(y) k(5) relevance(eta) folds(fold) priors(proportional)")
    session.run("predict p*, cvpr")
    for fold in range(4):
        training = frame[frame["fold"] != fold]
        ratio = f_classif(training[X], training["y"])[0] * 2 / (len(training) - 3)
        scaler = StandardScaler().fit(training[X])
        x = scaler.transform(frame[X]) * np.sqrt(ratio / (1 + ratio))
        held_out = (frame["fold"] == fold).to_numpy()
        theirs = KNeighborsClassifier(5).fit(x[~held_out], training["y"]).predict_proba(x[held_out])
        assert session.data.loc[held_out, ["p1", "p2", "p3"]].to_numpy() == pytest.approx(theirs)


@pytest.mark.parametrize("seed", range(3))
def test_forward_selection_follows_a_plain_greedy_search(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(200, 5))
    frame = with_folds(table_of(x, q=x @ [0, 1, 0, 2, 0.5] + random.normal(size=200) / 3))
    chosen = []
    best = np.inf
    while True:
        others = [f"x{place}" for place in range(5) if f"x{place}" not in chosen]
        errors = {name: squared_error(frame, [*chosen, name], n_neighbors=5) for name in others}
        name = min(errors, key=errors.get)
        if errors[name] >= 0.99 * best:
            break
        chosen.append(name)
        best = errors[name]
    found = Session(frame).run("knnregress q x*, k(5) forward folds(fold)")
    assert found["varlist"].split() == chosen


@pytest.mark.parametrize(
    "options", ["auto", "k(1/9) forward", "k(1/9) relevance(eta mi ridge)", "k(5) relevance(ridge)"]
)
def test_on_pure_noise_the_reported_error_is_at_chance(options):
    errors = []
    for seed in range(12):
        x = np.random.default_rng(seed).normal(size=(60, 25))
        session = Session(table_of(x, y=np.arange(60) % 2))
        session.run(f"quietly discrim knn *, group(y) {options} ties(first)")
        errors.append(1 - session.run("estat metrics")["accuracy"])
    assert np.mean(errors) == pytest.approx(0.5, abs=0.07)  # 3 standard errors


def test_auto_says_what_it_did_and_finds_the_signal():
    session = Session(messy())
    text = printed(session, "discrim knn *, group(status) auto")
    assert "Dropped as identifiers: customer_id name" in text
    assert "constant: year" in text
    assert "Coded as indicators: region" in text
    assert "Imputed, with indicators: score" in text
    assert "Scored 300 observations by cross-validation, each unseen by the search" in text
    session.run("estimates save m")
    new = Session(messy(1000, seed=1).drop(columns=["name", "year"]))
    assert new.run("estimates use m\nestat metrics")["accuracy"] > 0.8


@pytest.mark.parametrize(
    "command",
    [
        "discrim knn * if x0 > -900, group(status) auto priors(.3 .7) costs(0, 2 \\ 1, 0)",
        "discrim knn x1 score region [pw = abs(x2)], group(status) auto forward",
        "knnregress x0 * in 1/200, auto statistic(median)",
    ],
)
def test_the_command_that_auto_prints_fits_the_same_model(command):
    session = Session(messy())
    refit = session.run(command)["refit"]
    session.run(f"predict chosen\n{refit}\npredict refitted")
    assert "auto" not in refit
    assert column(session, "refitted") == column(session, "chosen")


def test_auto_keeps_what_the_user_chose():
    found = Session(messy()).run(
        "discrim knn score c.customer_id, group(status) auto k(7) measure(Linf) vote(inverse)"
    )
    assert found["varlist"] == "score customer_id"
    assert (found["k_nn"], found["measure"], found["vote"]) == (7, "Linfinity", "inverse")


def test_a_search_does_not_depend_on_the_order_of_rows_or_columns():
    frame = messy()
    shuffled = frame.sample(frac=1, random_state=0)[frame.columns[::-1]]
    tables = [
        Session(own).run("discrim knn *, group(status) auto")["ktable"] for own in (frame, shuffled)
    ]
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize("options", ["auto", "auto forward"])
def test_a_saved_search_shows_the_same_report(options):
    session = Session(messy())
    first = session.run(f"discrim knn *, group(status) {options}").text
    session.run("estimates save m")
    assert Session().run("estimates use m\ndiscrim").text == first


def test_large_data_are_tuned_on_a_sample_and_scored_apart_from_it():
    session = Session(gaussian(rows=12_000, groups=2))
    text = printed(session, "discrim knn x*, group(y) auto measure(l2) relevance(none) detail")
    assert "Scored 4,000 observations, which made the choice" in text
    # The groups lie 0.7 * sqrt(3) apart, so the least possible error is .272.
    assert session.run("estat metrics")["accuracy"] == pytest.approx(1 - 0.272, abs=0.025)


def test_wildcards_and_ranges_pass_over_variables_with_other_roles():
    frame = with_folds(gaussian()).assign(w=1, last=np.arange(200) % 7)
    session = Session(frame)
    for terms in ("*", "x0-last", "std(_all)"):
        found = session.run(f"discrim knn {terms} [fw = w], group(y) k(3) folds(fold)")
        assert found["varlist"] == "x0 x1 x2 q last"
    assert "group variable" in failure(session, "discrim knn x0 y, group(y) k(3)").message


QUICK = "auto measure(l2) relevance(none) vote(uniform) detail"


def test_a_search_is_scored_on_all_rows_of_a_rare_group():
    frame = gaussian(rows=6000).assign(y=np.arange(6000) < 10)
    session = Session(frame)
    session.run(f"quietly discrim knn x*, group(y) {QUICK} k(5)")
    assert session.run("estat classtable")["counts"].to_numpy()[1].sum() == 10


def test_a_search_is_scored_on_all_of_the_users_own_folds():
    session = Session(with_folds(gaussian(rows=6000)))
    session.run(f"quietly discrim knn x*, group(y) {QUICK} k(5) folds(fold)")
    assert session.run("estat metrics")["N_cv"] == 6000


def test_auto_keeps_a_run_of_years_and_whatever_is_named():
    session = Session(gaussian(100).assign(year=range(1900, 2000), time=range(1, 101)))
    assert session.run(f"knnregress q year-time, {QUICK}")["varlist"] == "year"
    assert session.run(f"knnregress q time, {QUICK}")["varlist"] == "time"


def test_auto_codes_numbers_with_a_stray_word_if_told_to():
    sizes = ["other", *(str(number % 20) for number in range(199))]
    session = Session(gaussian().assign(size=sizes))
    assert session.run(f"discrim knn x0 i.size, group(y) {QUICK}")["varlist"] == "x0 size"


@pytest.mark.parametrize("levels", [40, 200])
@pytest.mark.parametrize("row", [0, 199])
@pytest.mark.parametrize(
    ("stray", "cure"), [("027", "replace"), ("9007199254740993", "replace force")]
)
def test_one_cell_like_a_code_does_not_decide_what_a_column_is(levels, row, stray, cure):
    sizes = [str(number % levels * 7) for number in range(200)]
    sizes[row] = stray
    session = Session(gaussian().assign(size=sizes))
    error = failure(session, f"discrim knn x0 size, group(y) {QUICK}")
    assert f'observation {row + 1} holds "{stray}"' in error.message
    assert "std(x0 i.size)" in printed(session, f"discrim knn x0 i.size, group(y) {QUICK}")
    session.run(f"destring size, {cure}")
    assert "std(x0 size)" in printed(session, f"discrim knn x0 size, group(y) {QUICK}")


@pytest.mark.parametrize(("levels", "terms"), [(40, "std(x0 i.zip)"), (200, "std(x0)")])
def test_codes_of_one_width_are_no_quantity_however_late_their_zeros(levels, terms):
    codes = [str(20_000 + number % levels) for number in range(199)]
    session = Session(gaussian().assign(zip=[*codes, "02138"]))
    assert terms in printed(session, f"discrim knn x0 zip, group(y) {QUICK}")


def test_auto_leaves_out_earlier_predictions_and_text_dates():
    days = [f"2020-01-{number % 20 + 1:02}" for number in range(200)]
    session = Session(gaussian().assign(day=days))
    session.run("discrim knn x*, group(y) k(1)\npredict class\npredict p*, pr")
    assert session.run(f"discrim knn *, group(y) {QUICK}")["varlist"] == "x0 x1 x2 q"


def test_the_refit_leaves_out_rows_that_have_no_fold():
    session = Session(with_folds(gaussian()))
    refit = session.run(f"replace fold = . in 1\ndiscrim knn x*, group(y) {QUICK} folds(fold)")[
        "refit"
    ]
    assert session.run(refit)["N"] == 199


@pytest.mark.parametrize(
    ("commands", "note"),
    [
        (
            "save copy\nappend using copy\ndiscrim knn x*, group(y) k(1/3) forward",
            "200 rows repeat others",
        ),
        ("discrim knn x*, group(y) k(3) forward\nestat metrics, looclass", "flatters"),
        ("discrim knn x*, group(y) k(3) forward validation(v)\nestat metrics if v", "flatters"),
        ("discrim knn x*, group(y) k(3) forward\nestat list", "by resubstitution"),
    ],
)
def test_flattering_answers_say_so(commands, note):
    frame = gaussian().assign(v=np.arange(200) % 2)
    assert note in " ".join(Session(frame).run(commands).notes)


def test_a_model_with_relevance_can_be_condensed():
    session = Session(gaussian())
    found = session.run("discrim knn x*, group(y) k(3) relevance(eta)\nestat condense")
    assert found["N_outlier"] + found["N_prototype"] + found["N_absorbed"] == 200


@pytest.mark.parametrize("options", ["auto", "forward", "measure(l1 l2)"])
def test_spaces_are_not_compared_by_one_radius(options):
    assert failure(Session(gaussian()), f"knnregress q x*, radius(1) {options}").code == 184
