import numpy as np
import pytest
from multivariate_logs import logged, simulated
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from knncli import Session
from knncli.errors import Unsupported

from helpers import failure, gaussian, printed, trimmed, with_data

FRAME = gaussian(rows=60, columns=4)
X = FRAME.filter(like="x").to_numpy()


def with_positive_sums(rows):
    return rows.T * np.sign(rows.sum(axis=1))


@pytest.mark.parametrize("options", ["components(2)", "covariance"])
def test_stata_prints_the_same(options):
    command = f"pca x1 x2 x3 x4 x5 x6, {options}"
    found = simulated().run(f"set linesize 120; {command}")
    assert trimmed(found.text) == logged("pca", command)


def test_correlation_scores_agree_with_scikit_learn():
    session = Session(FRAME)
    stored = session.run("pca x*, components(3)")
    standardized = scale(X) * np.sqrt(59 / 60)
    reference = PCA().fit(standardized)
    np.testing.assert_allclose(stored["Ev"].iloc[0], reference.explained_variance_)
    assert stored["lndet"] == pytest.approx(np.log(np.linalg.det(np.corrcoef(X.T))))
    notes = printed(session, "predict a b")
    assert notes.startswith("(score assumed) (1 component skipped) Scoring coefficients")
    expected = standardized @ with_positive_sums(reference.components_[:2])
    np.testing.assert_allclose(session.data[["a", "b"]], expected)


def test_covariance_scores_are_centred_only_if_asked():
    session = Session(FRAME)
    session.run("pca x*, covariance; predict raw*, score; predict mid*, center")
    vectors = with_positive_sums(PCA().fit(X).components_)
    np.testing.assert_allclose(session.data.filter(like="raw"), X @ vectors)
    np.testing.assert_allclose(session.data.filter(like="mid"), (X - X.mean(axis=0)) @ vectors)


def test_loadings_scaled_by_eigenvalues_rebuild_the_correlations():
    loadings = Session(FRAME).run("pca x*; estat loadings, cnorm(eigen)")["A"].to_numpy()
    np.testing.assert_allclose(loadings @ loadings.T, np.corrcoef(X.T))


@pytest.mark.parametrize(("kind", "count"), [("fweight", 120), ("aweight", 60)])
def test_weights(kind, count):
    weights = np.arange(60) % 3 + 1
    stored = Session(FRAME.assign(w=weights)).run(f"pca x* [{kind}=w], covariance")
    assert stored["N"] == count
    expected = np.cov(X.T, aweights=weights, ddof=0) * count / (count - 1)
    np.testing.assert_allclose(stored["C"], expected)


def test_incomplete_rows_constants_and_copies():
    session = with_data(a=[1, 2, 4, 9, None], b=[2, 1, 5, 3, 1], c=[7] * 5, d=[2, 4, 8, 18, 0])
    stored = session.run("pca a b c d")
    assert (stored["N"], stored["f"]) == (4, 2)
    assert "c dropped" in stored.notes[0]
    session.run("predict s*")
    assert session.data["s2"].isna().tolist() == [False] * 4 + [True]
    assert printed(session, "count if e(sample)") == "4"


def test_mineigen_keeps_the_large_components():
    large = np.count_nonzero(np.linalg.eigvalsh(np.corrcoef(X.T)) >= 1)
    assert Session(FRAME).run("pca x*, mineigen(1)")["f"] == large
    assert "lower mineigen()" in failure(Session(FRAME), "pca x*, mineigen(9)").message


@pytest.mark.parametrize("commands", ["pca x*, vce(normal)", "pca x*; predict f*, fit"])
def test_what_only_stata_has(commands):
    assert isinstance(failure(Session(FRAME), commands), Unsupported)
