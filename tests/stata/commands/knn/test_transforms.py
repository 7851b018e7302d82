"""Transforms on designed data, where rounding must not decide; and in the other methods."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from knncli import Session

from helpers import gaussian

DESIGN = pd.DataFrame(
    itertools.product([0.1, 0.2, 0.3], [1.1, 2.2, 3.3], [7, 7.7, 8.4], range(2)),
    columns=["a", "b", "c", "run"],
)
DESIGN["y"] = np.random.default_rng(0).integers(0, 2, len(DESIGN))
DESIGN["d"] = DESIGN.a / 0.1 + DESIGN.b / 1.1


@pytest.mark.parametrize(
    "model",
    [
        "i.a, pca(1)",
        "std(a b c), pca(2)",
        "std(a b c), pca(2) measure(L1)",
        "std(a b d), pca(1) vote(inverse)",
        "std(a b c), measure(angular)",
        "std(a b c), measure(correlation)",
        "std(a b c), measure(Canberra)",
    ],
)
def test_row_order_changes_nothing(model):
    posteriors = []
    for seed in range(6):
        session = Session(DESIGN.sample(frac=1, random_state=seed))
        session.run(f"discrim knn {model} group(y) k(3); predict p, loopr group(1)")
        posteriors.append(session.data.p.sort_index())
    np.testing.assert_allclose(posteriors[1:], [posteriors[0]] * 5)


def test_components_tied_at_the_cut_are_all_kept():
    fit = Session(DESIGN).run("discrim knn std(a b c), group(y) k(3) pca(2) notable")
    assert fit["N_components"] == 3
    assert "keeps 3 components" in fit.notes[0]


def test_a_row_at_the_mean_has_no_direction():
    session = Session(DESIGN)
    session.run("discrim knn std(a b c), group(y) k(3) measure(cosine); predict n*, distances")
    center = session.data.query("a == 0.2 and b == 2.2 and c == 7.7")
    assert center[["n1", "n2", "n3"]].to_numpy() == pytest.approx(np.array([[0, 0, 1]] * 2))


@pytest.mark.parametrize("method", ["lda", "qda", "logistic"])
def test_indicators_and_imputing_in_the_other_methods(method):
    frame = gaussian(300).assign(job=list("abc") * 100)
    frame.loc[3, "x0"] = np.nan
    frame.loc[4, "job"] = None
    by_hand = pd.get_dummies(frame, drop_first=True, dtype=float)
    by_hand.loc[4, ["job_b", "job_c"]] = np.nan
    by_hand = by_hand.fillna(by_hand.mean())
    posteriors = []
    for data, terms in ((frame, "i.job, impute(mean)"), (by_hand, "job_*,")):
        session = Session(data)
        session.run(f"discrim {method} x* {terms} group(y) priors(proportional); predict p*")
        posteriors.append(session.data[["p1", "p2", "p3"]])
    np.testing.assert_allclose(*posteriors)
    if method == "lda":
        x = by_hand.drop(columns=["y", "q"])
        peer = LinearDiscriminantAnalysis().fit(x, frame.y)
        np.testing.assert_allclose(posteriors[0], peer.predict_proba(x), atol=0.01)
