"""matlist and matrix dissimilarity."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knncli import Session

from helpers import assert_refused, excerpt, failure, five_rows, table_of, trimmed

ROWS = np.random.default_rng(3).normal(size=(12, 5))


@pytest.mark.parametrize(
    "command",
    [
        "matlist A",
        "matlist A, border(rows) rowtitle(rows) left(4)",
        "matlist 2*A, border(all) lines(none) format(%6.1f) names(rows) twidth(8) left(4) "
        "title(Guess what, a title)",
    ],
)
def test_matlist_as_in_stata(command):
    text = trimmed(Session().run(f"matrix A = (1,2 \\ 3,4 \\ 5,6)\n{command}").text)
    assert text.startswith(excerpt("matlist", command).removesuffix("[...]"))


def test_matlist_groups_equations():
    session = Session()
    session.run("matrix A = (1,2,3,4 \\ 2,5,6,7 \\ 3,6,8,9 \\ 4,7,9,10)")
    for side in ("rownames", "colnames"):
        session.run(f"matrix {side} A = y:x1 y:_cons z:x1 z:_cons")
    assert trimmed(session.run("matlist A").text) == excerpt("matlist_equations", "matlist A")


def between(rows, options):
    return Session(table_of(rows)).run(f"matrix dissimilarity D = x*, {options}; matlist D")[
        "matrix"
    ]


@pytest.mark.parametrize(
    ("options", "metric"),
    [
        ("", "euclidean"),
        ("L2squared", "sqeuclidean"),
        ("L1", "cityblock"),
        ("Linfinity", "chebyshev"),
        ("Canberra", "canberra"),
        ("cosine", "cosine"),
        ("angular dissim(oneminus)", "cosine"),
        ("correlation dissim(oneminus)", "correlation"),
    ],
)
def test_against_scipy(options, metric):
    np.testing.assert_allclose(between(ROWS, options), cdist(ROWS, ROWS, metric), atol=1e-12)
    by_variables = between(ROWS, f"variables {options}")
    np.testing.assert_allclose(by_variables, cdist(ROWS.T, ROWS.T, metric), atol=1e-12)


def test_similarities_stay_similarities():
    ones = ROWS > -0.3
    np.testing.assert_allclose(between(ones, "Jaccard"), 1 - cdist(ones, ones, "jaccard"))
    standard = between(ones, "Russell dissim(standard)")
    np.testing.assert_allclose(standard, np.sqrt(cdist(ones, ones, "hamming")), atol=1e-7)


def test_gower_as_in_a_real_log_and_with_gaps():
    found = between([[1, 0.25, 1], [0, 0.5, 0], [0, 0.25, 0], [1, np.nan, 0]], "Gower").to_numpy()
    assert [found[1, 0], found[2, 0], found[2, 1], found[3, 0]] == pytest.approx(
        [1, 2 / 3, 1 / 3, 0.5]
    )


def test_rows_keep_their_numbers_and_mistakes_are_refused():
    session = five_rows()
    found = session.run("matrix dissimilarity D = x n; matlist D")["matrix"]
    assert list(found.index) == ["obs1", "obs3", "obs5"]
    assert "unknown measure" in failure(session, "matrix dissimilarity D = n, nosuch").message
    assert_refused(session, "matrix dissimilarity D = g", 109)
    session.run("set obs 5001; replace n = _n")
    assert "limit is 5,000" in failure(session, "matrix dissimilarity D = n").message
