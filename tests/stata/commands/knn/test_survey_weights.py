"""A survey weight scales a row's vote, its group's size, the transforms and the scores."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from knncli import Session

import reference
from helpers import gaussian


def survey(seed, rows=30):
    frame = gaussian(rows, 2, groups=2, seed=seed).round(0)
    return frame.assign(w=np.random.default_rng(seed).choice([0.01, 0.5, 1, 7.3], rows))


def covariance(x, weights, groups):
    """Pooled, with the weights scaled to add up to the number of rows."""
    weights = weights / weights.mean()
    gaps = x.copy()
    for group in set(groups):
        members = groups == group
        gaps[members] -= np.average(x[members], axis=0, weights=weights[members])
    return (gaps.T * weights) @ gaps / (len(x) - len(set(groups)))


def votes(x, weights, row, vote, leave_out):
    """The rows among the three nearest, and what each one's vote weighs."""
    found = reference.neighbors(x.tolist(), x[row], k=3, without=row if leave_out else None)
    members = [member for _, member in found]
    return members, np.array(reference.vote_weights(found, "L2", vote, 3)) * weights[members]


@given(st.integers(0, 10**6), st.sampled_from(["uniform", "inverse", "dudani"]), st.booleans())
def test_against_the_reference(seed, vote, leave_out):
    frame = survey(seed)
    x = frame[["x0", "x1"]].to_numpy()
    y, q, w = (frame[name].to_numpy() for name in "yqw")
    scaled = x / np.sqrt(np.diag(covariance(x, w, np.zeros(30))))
    session = Session(frame)
    model = f"std(x*) [pw=w], k(3) vote({vote})"
    loo = "loo" if leave_out else ""
    session.run(
        f"discrim knn {model} group(y); predict p, {loo}pr group(1);"
        f"knnregress q {model}; predict mean, {loo};"
        f"knnregress q {model} statistic(median); predict median, {loo}"
    )
    for row, found in session.data.iterrows():
        members, cast = votes(scaled, w, row, vote, leave_out)
        shares = np.bincount(y[members], cast, 2) / np.bincount(y, w)
        assert found.p == pytest.approx(shares[1] / shares.sum())
        assert found["mean"] == pytest.approx(np.average(q[members], weights=cast))
        for side in (q[members] < found["median"], q[members] > found["median"]):
            assert cast[side].sum() <= cast.sum() / 2 * (1 + 1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_leave_one_out_takes_the_whole_row_out_of_the_covariance(seed):
    frame = survey(seed, 40)
    x = frame[["x0", "x1"]].to_numpy()
    y = frame.y.to_numpy()
    w = frame.w.to_numpy()
    session = Session(frame)
    session.run("discrim knn x* [aw=w], group(y) k(3) mahalanobis priors(proportional)")
    session.run("predict p, loopr group(1)")
    for row, found in enumerate(session.data.p):
        kept = np.arange(40) != row
        factor = np.linalg.cholesky(np.linalg.inv(covariance(x[kept], w[kept], y[kept])))
        members, cast = votes(np.einsum("ij,jk->ik", x, factor), w, row, "uniform", leave_out=True)
        assert found == pytest.approx(np.average(y[members], weights=cast))


@pytest.mark.parametrize(
    "command",
    [
        "discrim knn std(x*) {}, group(y) k(1/5) folds(4) pca(2) mahalanobis lootable",
        "discrim knn x* {}, group(y) k(1/5) validation(part) priors(proportional) vote(dudani)",
        "knnregress q std(x*) {}, k(1/5) folds(part) statistic(median) impute(mean)",
    ],
)
def test_equal_weights_give_the_unweighted_result(command):
    frame = gaussian().round(0).assign(w=0.1, part=[1, 2] * 100)
    after = "; estat metrics in 1/150; estat summarize; estat neighbors in 1"
    plain, weighted = (
        Session(frame).run(command.format(weight) + after).text for weight in ("", "[pw=w]")
    )
    assert weighted == plain


def test_scores_are_weighted_and_folds_take_whole_rows():
    frame = survey(0, 300)
    session = Session(frame)
    fit = session.run("discrim knn x* in 1/200 [pw=w], group(y) k(9) folds(5) ties(first)")
    session.run("predict cv, cvclass; predict c; predict p, group(1); estimates save m")
    own = session.data[:200]
    expected = 1 - balanced_accuracy_score(own.y, own.cv, sample_weight=own.w)
    assert fit["cv"]["error_rate"] == pytest.approx(expected, rel=1e-12)
    assert fit["ktable"].folds.item() == pytest.approx(expected, rel=1e-12)
    assert (fit["N"], fit["wtype"]) == (200, "pweight")

    new = session.data[200:]
    session.data = frame[200:]
    found = session.run("estimates use m; estat metrics")
    assert found["auc"] == pytest.approx(roc_auc_score(new.y, new.p.round(12), sample_weight=new.w))
    assert found["accuracy"] == pytest.approx(np.average(new.y == new.c, weights=new.w))
    assert found["N"] == 100


def test_row_order_changes_nothing():
    frame = survey(1, 200)
    command = "discrim knn std(x*) [pw=w], group(y) k(1/5) folds(5)"
    tables = [Session(rows).run(command)["ktable"] for rows in (frame, frame[::-1])]
    pd.testing.assert_frame_equal(*tables)
