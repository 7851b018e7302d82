"""The whole estimator against the plain reference, and the invariances that the manual promises."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knncli import Session

import reference
from helpers import column, gaussian, table_of

MEASURES = st.sampled_from(reference.CONTINUOUS + reference.BINARY)
VOTES = st.sampled_from(["uniform", "inverse", "dudani"])
SEEDS = st.integers(0, 10**6)


def coarse(seed, rows=24):
    """Data with duplicates and ties of every kind."""
    random = np.random.default_rng(seed)
    x = random.integers(0, random.integers(2, 5), (rows, random.integers(1, 4)))
    y = np.append([0, 1], random.integers(0, 3, rows - 2))
    return table_of(x, y=y, q=random.integers(0, 6, rows) * 1.0, w=random.integers(1, 4, rows))


def predictors(frame):
    return frame.filter(like="x").to_numpy().tolist()


@settings(max_examples=200)
@given(
    SEEDS,
    MEASURES,
    st.integers(1, 7),
    VOTES,
    st.sampled_from(["equal", "proportional"]),
    st.sampled_from(["missing", "first", "nearest"]),
)
def test_classes_and_posteriors(seed, measure, k, vote, priors, ties):
    frame = coarse(seed)
    session = Session(frame)
    session.run(
        f"discrim knn x* in 1/18, group(y) k({k}) measure({measure}) vote({vote}) priors({priors}) "
        f"ties({ties}) notable; predict c; predict p*, pr; predict lc, looclass; predict lp*, loopr"
    )
    rows, groups, data = predictors(frame), frame.y.tolist()[:18], session.data
    rule = {"measure": measure, "k": k, "vote": vote, "priors": priors, "ties": ties}
    for name, posteriors, left_out in (("c", "^p", False), ("lc", "^lp", True)):
        expected = [
            reference.classify(rows[:18], groups, row, without=n if left_out else None, **rule)
            for n, row in enumerate(rows[:18] if left_out else rows)
        ]
        assert column(session, name) == [c for c, _ in expected] + [None] * (6 * left_out)
        found = data.filter(regex=posteriors).to_numpy(dtype=float)[: len(expected)]
        np.testing.assert_allclose(found, [p for _, p in expected], atol=1e-9)


@settings(max_examples=150)
@given(SEEDS, MEASURES, st.integers(1, 7), VOTES, st.sampled_from(["mean", "median"]))
def test_regression(seed, measure, k, vote, statistic):
    frame = coarse(seed)
    session = Session(frame)
    session.run(
        f"knnregress q x*, k({k}) measure({measure}) vote({vote}) statistic({statistic});"
        "predict fitted; predict left_out, loo"
    )
    rows, rule = (
        predictors(frame),
        {"measure": measure, "k": k, "vote": vote, "statistic": statistic},
    )
    for name in ("fitted", "left_out"):
        expected = [
            reference.regress(
                rows, frame.q.tolist(), row, without=n if name == "left_out" else None, **rule
            )
            for n, row in enumerate(rows)
        ]
        np.testing.assert_allclose(session.data[name], expected, atol=1e-9)


@given(SEEDS, st.sampled_from([0, 1, 1.5]), st.sampled_from(["uniform", "inverse"]))
def test_radius_by_leave_one_out(seed, radius, vote):
    frame = coarse(seed)
    session = Session(frame)
    session.run(f"discrim knn x*, group(y) radius({radius}) vote({vote}); predict c, looclass")
    session.run(f"knnregress q x*, radius({radius}) vote({vote}) stat(median); predict f, loo")
    rows, rule = predictors(frame), {"radius": radius, "vote": vote}
    classes = [
        reference.classify(rows, frame.y.tolist(), row, without=n, **rule)[0]
        for n, row in enumerate(rows)
    ]
    fitted = [
        reference.regress(rows, frame.q.tolist(), row, "median", without=n, **rule)
        for n, row in enumerate(rows)
    ]
    assert column(session, "c") == classes
    np.testing.assert_allclose(session.data.f.to_numpy(dtype=float), fitted)


@pytest.mark.parametrize(
    "measure", ["L2", "L1", "Linfinity", "L(3)", "Canberra", "angular", "correlation"]
)
@pytest.mark.parametrize("rule", [{"k": 3}, {"radius": 0.9}])
def test_mahalanobis_leaves_the_row_out_of_the_covariance(measure, rule):
    frame = gaussian(40, seed=5)
    frame = pd.concat([frame, frame[:4].assign(y=[0, 1, 2, 0])], ignore_index=True)
    session = Session(frame)
    option = "k(3)" if "k" in rule else "radius(.9)"
    session.run(
        f"discrim knn x*, group(y) {option} measure({measure}) mahalanobis vote(inverse) notable"
    )
    session.run("predict a*, loopr; predict b*, loopr noupdate")
    rows, groups = predictors(frame), frame.y.tolist()
    for stub, update in (("^a", True), ("^b", False)):
        expected = []
        for n in range(len(rows)):
            moved = reference.whitened(rows, groups, n if update else None)
            expected.append(
                reference.classify(
                    moved, groups, moved[n], vote="inverse", measure=measure, without=n, **rule
                )[1]
            )
        np.testing.assert_allclose(
            session.data.filter(regex=stub).to_numpy(dtype=float), expected, atol=1e-8
        )


@settings(max_examples=60)
@given(SEEDS, MEASURES, VOTES)
def test_shuffling_rows_and_columns_changes_nothing(seed, measure, vote):
    frame = coarse(seed, rows=40)
    names = list(frame.filter(like="x"))
    frame[names] /= 10
    outcomes = []
    for rows, order in ((frame, names), (frame.sample(frac=1, random_state=seed), names[::-1])):
        session = Session(rows)
        fit = session.run(
            f"discrim knn {' '.join(order)}, group(y) k(1/5) folds(4) measure({measure}) "
            f"vote({vote}) ties(nearest)"
        )
        session.run("predict c; predict l, looclass")
        outcomes.append((fit["ktable"], session.data.sort_index()))
    for first, second in zip(*outcomes):
        pd.testing.assert_frame_equal(first, second)


@settings(max_examples=60)
@given(
    SEEDS,
    st.sampled_from(
        [
            "discrim knn x*{}, group(y) k(4) lootable ties(nearest) priors(proportional)",
            "discrim knn std(x*){}, group(y) k(1/6) vote(dudani)",
            "discrim knn x*{}, group(y) k(1/4) folds(3) select(f1)",
            "discrim knn x*{}, group(y) k(3) mahalanobis lootable",
            "discrim knn std(x*){}, group(y) k(3) pca(1) lootable",
            "discrim lda x*{}, group(y) lootable",
            "knnregress q x*{}, k(1/5) statistic(median)",
            "knnregress q std(x*){}, k(5) vote(inverse)",
        ]
    ),
)
def test_weights_equal_copied_rows(seed, command):
    frame = coarse(seed, rows=30)
    weighted, copied = Session(frame), Session(frame.loc[frame.index.repeat(frame.w)])
    assert weighted.run(command.format(" [fweight=w]")).text == copied.run(command.format("")).text
    assert weighted.run("estat metrics").text == copied.run("estat metrics").text


def test_threads_change_nothing():
    frame = gaussian(4000, 12).round(0)
    command = "discrim knn x*, group(y) k(5) lootable"
    assert Session(frame, threads=1).run(command).text == Session(frame).run(command).text


@settings(max_examples=40)
@given(SEEDS, MEASURES, st.sampled_from(["", "nooutliers"]))
def test_prototypes_classify_every_absorbed_row(seed, measure, option):
    frame = coarse(seed, rows=40) if seed % 2 else gaussian(50, seed=seed)
    session = Session(frame)
    session.run(f"discrim knn x*, group(y) k(3) measure({measure}); predict l, looclass")
    session.run(f"estat condense, generate(role) {option}")
    data = session.data
    prototypes, absorbed = data[data.role == "prototype"], data[data.role == "absorbed"]
    for row, group in zip(predictors(absorbed), absorbed.y):
        nearest = reference.neighbors(predictors(prototypes), row, measure)
        assert {prototypes.y.iloc[i] for _, i in nearest} == {group}
    wrong = (data.l != data.y).fillna(False)
    assert not (data.role == "outlier").any() if option else (data.role[wrong] == "outlier").all()


def test_condensing_is_harts_rule_with_the_border_first(monkeypatch):
    monkeypatch.setattr("knncli.neighbors.condense.BATCH", 16)
    frame = gaussian(120, 2, seed=8)
    rows, groups = predictors(frame), frame.y.tolist()

    def nearest(row, among):
        return min(among, key=lambda other: reference.judged("L2", rows[row], rows[other]))

    def margin(row):
        enemy = nearest(row, [other for other in range(120) if groups[other] != groups[row]])
        return round(reference.judged("L2", rows[row], rows[enemy]), 9), groups[row]

    chosen, size = [], -1
    while size < len(chosen):
        size = len(chosen)
        for row in sorted(range(120), key=margin):
            if not chosen or groups[nearest(row, chosen)] != groups[row]:
                chosen.append(row)
    for data in (frame, frame[::-1]):
        session = Session(data)
        session.run("discrim knn x*, group(y) k(3); estat condense, generate(role) nooutliers")
        assert set(session.data.query("role == 'prototype'").index) == set(chosen)
