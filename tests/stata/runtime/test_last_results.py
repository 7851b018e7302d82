import pytest

from knncli import Session
from knncli.errors import Unsupported

from helpers import failure, printed, with_data

KNN = "discrim knn sep*, group(species) k(3)"


@pytest.mark.parametrize(
    ("script", "result"),
    [
        (f"{KNN}; capture matrix S = e(S)", "e(S)"),
        (f"{KNN}; display `e(datasignature)'", "e(datasignature)"),
        ("discrim qda sep*, group(species); display e(predict)", "e(predict)"),
        ("discrim logistic sep*, group(species); display e(dropped)", "e(dropped)"),
        ("describe; display r(width)", "r(width)"),
        ("correlate sep*, covariance; display r(Var_1)", "r(Var_1)"),
        ("label define a 1 a; summarize; label list a; display r(max)", "r(max)"),
    ],
)
def test_a_result_that_only_stata_has_is_an_error(script, result):
    error = failure(Session(), f"sysuse iris; {script}")
    assert isinstance(error, Unsupported)
    assert result in error.message


@pytest.mark.parametrize(
    "script",
    [
        "quietly summarize seplen; display r(p50)",
        "quietly correlate sep*; display r(Var_1)",
        f"quietly {KNN}; display e(r2)",
        "display e(S)",
    ],
)
def test_a_result_that_stata_lacks_too_is_missing(script):
    assert printed(Session(), f"quietly sysuse iris; {script}") == "."


def test_system_values():
    session = Session()
    assert printed(session, "display c(os)") in ("Unix", "MacOSX", "Windows")
    assert printed(session, "display c(Wdays)") == "Sun Mon Tue Wed Thu Fri Sat"
    assert printed(session, "display word(c(Months), 9), word(c(alpha), 26)") == "September z"
    assert printed(session, 'display c(level), c(dirsep), "$S_OS" == c(os)') == "95 / 1"
    assert printed(session, "version 15; display c(version)") == "15"


def test_estimates_have_statas_forms():
    session = with_data(x=[0, 1, 1, 0], y=[1, 1, 0, 0], g=[1, 2, 3, 3])
    results = session.run("discrim knn x y, group(g) k(1) measure(jaccard)")
    assert results["grouplabels"] == """`"1"' `"2"' `"3"'"""
    assert results["measure_type"] == "similarity"
    assert results["measure_binary"] == "binary"
