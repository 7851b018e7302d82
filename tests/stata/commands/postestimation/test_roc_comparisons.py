"""roccomp, lsens and the pictures of the ROC commands."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knncli import Session

from helpers import excerpt, failure, gaussian, stata, with_data


@pytest.fixture
def session():
    session = Session(gaussian(150, groups=2))
    session.run("logit y x0 x1; predict p")
    return session


def test_roccomp_as_in_stata():
    table = np.array(re.findall(r"\d+\. (\d) (\d) (\d+)", stata("roc"))[:10], dtype=int)
    session = with_data(disease=table[:, 0], rating=table[:, 1], pop=table[:, 2])
    session.run("expand pop; set seed 1402; gen r2 = rating + (disease == 1)*(runiform() < .3)")
    command = "roccomp disease rating r2"
    results = session.run(command)
    assert results["chi2"] == pytest.approx(7.225721834978495, rel=1e-6)
    for line in excerpt("roccomp", command).splitlines()[2:]:
        assert line.replace("Ho:", "H0:") in results.text.splitlines()


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_covariances_from_every_pair(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(30) % 3 == 0
    scores = random.integers(0, 6, (3, 30))
    wins = (np.sign(scores[:, truth, None] - scores[:, None, ~truth]) + 1) / 2
    expected = np.cov(wins.mean(axis=2)) / 10 + np.cov(wins.mean(axis=1)) / 20
    session = with_data(y=truth.astype(int), a=scores[0], b=scores[1], c=scores[2])
    np.testing.assert_allclose(session.run("roccomp y a b c")["V"], expected, atol=1e-14)
    contrast = np.array([1, 0, -1])
    chi2 = (contrast @ wins.mean(axis=(1, 2))) ** 2 / (contrast @ expected @ contrast)
    found = session.run("matrix C = (1, 0, -1); roccomp y a b c, test(C)")
    assert (found["chi2"], found["df"]) == (pytest.approx(chi2), 1)


def test_scores_that_rank_alike_have_nothing_to_test(session):
    results = session.run("predict xb, xb; roccomp y p xb")
    assert results["df"] == 0
    assert re.search(r"Prob>chi2 = +\.\n", results.text)


def test_lsens_gives_each_row_the_rates_at_its_own_probability(session):
    session.run("lsens, genprob(cut) gensens(sens) genspec(spec) nograph")
    data = session.data
    np.testing.assert_allclose(data.cut, data.p)
    positive = data.cut.to_numpy() >= data.cut.to_numpy()[:, None]
    np.testing.assert_allclose(data.sens, positive[:, data.y == 1].mean(axis=1))
    np.testing.assert_allclose(data.spec, 1 - positive[:, data.y == 0].mean(axis=1))
    assert failure(session, "lsens, genprob(other) gensens(sens)").code == 110
    assert "other" not in session.data
    session.run("lsens in 1/100, gensens(sens) replace nograph")
    assert session.data.sens.count() == 100


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("lroc", "AUC"),
        ("lsens", "Specificity"),
        ("roctab y p", "Pr(y)"),
        ("roccomp y p x2", "x2, AUC"),
    ],
)
def test_pictures(session, tmp_path, command, words):
    session.run(f'{command}, saving("{tmp_path}/curve.svg") title(My title)')
    picture = (tmp_path / "curve.svg").read_text(encoding="utf-8")
    assert words in picture
    assert "My title" in picture


def test_after_knn_the_table_has_another_name(session):
    session.run("discrim knn x0 x1, group(y) k(3)")
    assert "use estat classtable" in failure(session, "estat classification").message


def test_groups_are_independent_samples(session):
    session.run("generate part = mod(_n, 2)")
    first, second = (session.run(f"roctab y p if part == {part}") for part in (0, 1))
    chi2 = (first["area"] - second["area"]) ** 2 / (first["se"] ** 2 + second["se"] ** 2)
    assert session.run("roccomp y p, by(part)")["chi2"] == pytest.approx(chi2)
    assert "does not vary" in failure(session, "roccomp y p, by(y)").message
