"""What the pictures show, beside scikit-learn's answers."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knncli import KnnError, Session
from knncli.model.evaluation.decision_map import survey

NAMES = ["a", "b", "c", "d"]


def rows(count=200):
    """Only c and d bear on the group y and the quantity q."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(count, 4)) * [1, 1.5, 2, 3], columns=NAMES)
    frame["q"] = frame.c + 2 * frame.d + random.normal(size=count)
    frame["y"] = (frame.q > 0).astype(int)
    return frame


def words(session, command):
    """Give all the text in the command's picture."""
    session.run(f"{command}{' ' if ',' in command else ', '}saving(p.svg, replace)")
    return " ".join(re.findall(r">([^<]+)</text>", Path("p.svg").read_text(encoding="utf-8")))


def surveyed(session):
    model = session._workspace.current_model()
    return survey(model, [], model.fit.decision)


def test_a_map_after_pca_is_the_component_plane():
    frame = rows()
    session = Session(frame)
    session.run("discrim knn a-d, group(y) k(5) pca(2) priors(proportional)")
    drawn = surveyed(session)
    components = PCA(2).fit_transform(frame[NAMES])
    assert np.sort(abs(drawn.points), axis=0) == pytest.approx(np.sort(abs(components), axis=0))
    reference = KNeighborsClassifier(5).fit(drawn.points, drawn.outcomes)
    line = np.column_stack([drawn.across, np.full(len(drawn.across), drawn.up[150])])
    assert drawn.panels["k = 5"][150].tolist() == reference.predict(line).tolist()
    text = words(session, "knnplot map")
    assert "Principal component 2" in text
    assert "slice" not in text
    assert "Principal component 2" in words(session, "knnplot map, condensed")
    assert "slice" in words(session, "knnplot map a b")


def test_a_slice_counts_the_rows_that_it_misplaces():
    frame = rows()
    session = Session(frame)
    session.run("discrim knn a-d, group(y) k(5) priors(proportional)")
    reference = KNeighborsClassifier(5).fit(frame[NAMES], frame.y)
    in_slice = frame[NAMES].assign(c=frame.c.median(), d=frame.d.median())
    differing = (reference.predict(in_slice) != reference.predict(frame[NAMES])).sum()
    text = words(session, "knnplot map")
    assert "Predicted: y, k = 5, in a slice" in text
    assert f"They do for {differing} of 200." in text


def test_a_map_takes_the_most_relevant_predictors():
    session = Session(rows())
    session.run("discrim knn a-d, group(y) k(5) relevance(eta)")
    assert surveyed(session).names == ["d", "c"]


def test_a_map_follows_a_cutoff():
    frame = rows()
    session = Session(frame)
    session.run("discrim knn c d, group(y) k(5) priors(proportional) cutoff(.9)")
    drawn = surveyed(session)
    reference = KNeighborsClassifier(5).fit(frame[["c", "d"]].to_numpy(), frame.y)
    line = np.column_stack([drawn.across, np.full(len(drawn.across), drawn.up[150])])
    expected = reference.predict_proba(line)[:, 1] > 0.9
    assert drawn.panels["k = 5"][150].tolist() == expected.tolist()


def test_roc_curves_of_stored_models():
    frame = rows()
    session = Session(frame)
    session.run("discrim knn a c in 1/120, group(y) k(7); estimates store weak")
    session.run("discrim knn c d in 1/120, group(y) k(7) positive(0); estimates store _strong")
    text = words(session, "knnplot roc weak _strong in 121/200")
    assert "Held-out ROC curves for y = 1" in text
    for name, columns in {"weak": ["a", "c"], "_strong": ["c", "d"]}.items():
        reference = KNeighborsClassifier(7).fit(frame[columns][:120], frame.y[:120])
        area = roc_auc_score(frame.y[120:], reference.predict_proba(frame[columns][120:])[:, 1])
        assert f"{name}, AUC = {area:.4f}" in text
    assert "Scored 120 observations by leave-one-out" in words(session, "knnplot roc _all")
    with pytest.raises(KnnError, match="not allowed with names"):
        words(session, "knnplot roc _all, class")


@pytest.mark.parametrize("count", [200, 6000])
def test_actual_against_fitted(count):
    frame = rows(count)
    session = Session(frame)
    session.run("knnregress q c d, k(5)")
    left_out = KNeighborsRegressor(5).fit(frame[["c", "d"]], frame.q).predict(None)
    text = words(session, "knnplot fitted")
    assert f"R-squared = {r2_score(frame.q, left_out):.4f}" in text
    assert f"Scored {count:,} observations by leave-one-out" in text
    assert ("Observations in a cell" in text) == (count == 6000)


def test_fitted_counts_rows_without_neighbors():
    session = Session(pd.DataFrame({"x": [0, 1, 2, 50], "q": [1, 2, 4, 8]}))
    session.run("knnregress q x, radius(1.5)")
    assert "not drawn: 1 row" in words(session, "knnplot fitted")


def test_the_k_curve_of_a_search_says_that_it_flatters():
    session = Session(rows())
    session.run("discrim knn a-d, group(y) auto")
    assert "flatter" in words(session, "knnplot k")
    with pytest.raises(KnnError, match="needs a fit of a quantity"):
        words(session, "knnplot fitted")
