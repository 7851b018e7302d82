"""costs(), cutoff(), positive() and threshold(), against scikit-learn's posteriors."""

import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from knncli import Session
from tests.helpers import column, failure, gaussian

from helpers import with_data

FIT = "discrim knn x*, group(y) k(7) priors(proportional) ties(first)"
COSTS = np.array([[0, 1.1, 5.3], [2.3, 0, 1.7], [0.9, 3.1, 0]])
WRITTEN = " \\ ".join(", ".join(map(str, row)) for row in COSTS)


def posteriors(frame):
    x = frame.filter(like="x")
    return KNeighborsClassifier(7).fit(x, frame["y"]).predict_proba(x)


@pytest.fixture(params=["with the fit", "in a saved model", "afterwards"])
def classified(request):
    def classify(frame, options):
        session = Session(frame)
        if request.param == "afterwards":
            session.run(f"{FIT}\npredict class, {options}")
        elif request.param == "with the fit":
            session.run(f"{FIT} {options}\npredict class")
        else:
            session.run(f"{FIT} {options}\nestimates save m, replace")
            session = Session(frame)
            session.run("estimates use m\npredict class")
        session.run("predict p*, pr")
        assert session.data.filter(regex=r"^p\d").to_numpy() == pytest.approx(posteriors(frame))
        return column(session, "class")

    return classify


def test_costs_pick_the_class_of_least_expected_cost(classified):
    frame = gaussian()
    wanted = (posteriors(frame) @ COSTS).argmin(axis=1)
    assert classified(frame, f"costs({WRITTEN})") == wanted.tolist()


def test_a_cutoff_must_be_exceeded(classified):
    frame = gaussian(groups=2)
    votes = (posteriors(frame) * 7).round()
    assert classified(frame, f"cutoff({2 / 7!r})") == (votes[:, 1] > 2).tolist()
    assert classified(frame, "cutoff(.2) positive(0)") == (votes[:, 0] < 2).tolist()


def test_a_threshold_leaves_doubtful_rows_unclassified(classified):
    frame = gaussian()
    wanted = [row.argmax() if row.max() >= 0.6 else None for row in posteriors(frame)]
    assert None in wanted
    assert classified(frame, "threshold(.6)") == wanted


def test_tables_report_the_expected_cost():
    frame = gaussian()
    classes = (posteriors(frame) @ COSTS).argmin(axis=1)
    session = Session(frame)
    session.run(f"matrix C = ({WRITTEN})\n{FIT} costs(C)")
    found = session.run("estat classtable")
    assert found["expected_cost"] == pytest.approx(COSTS[frame["y"], classes].mean())
    assert "Expected cost" in found.text


def test_the_area_under_the_curve_is_the_same_for_either_positive_group():
    frame = gaussian(groups=2)
    session = Session(frame)
    session.run(FIT)
    wanted = roc_auc_score(frame["y"], posteriors(frame)[:, 1])
    assert session.run("estat metrics, positive(0)")["auc"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("costs(0, 1 \\ 1, 0)", "needs 3 rows"),
        ("cutoff(.3)", "needs two groups"),
        ("positive(9)", "9"),
        ("threshold(2)", "1"),
    ],
)
def test_a_decision_that_does_not_fit_the_groups_is_refused(options, cause):
    assert cause in failure(Session(gaussian()), f"{FIT} {options}").message


def tied_rows():
    return with_data(x=[0, 0, 5, 5, 9, 20], g=[0, 1, 0, 1, 0, 1], w=[7, 7, 7, 7, 1, 1])


def test_advice_on_ties_helps():
    fit = "discrim knn x, group(g) k(1)"
    session = tied_rows()
    [note] = [note for note in session.run(f"{fit} ties(nearest)").notes if "tie" in note]
    advised = re.findall(r"ties\(\w+\)", note)
    assert advised == ["ties(first)", "ties(random)"]
    for option in advised:
        assert session.run(f"{fit} {option}")["resubstitution"]["N_unclassified"] == 0


def test_rows_with_no_neighbors_get_no_advice_on_ties():
    notes = tied_rows().run("discrim knn x, group(g) radius(1) ties(first) lootable").notes
    assert "larger radius()" in " ".join(notes)
    assert "ties(" not in " ".join(notes)


@pytest.mark.parametrize(("kind", "expected"), [("pw", 4), ("fw", 28)])
@pytest.mark.parametrize(
    "report", ["estat errorrate", "estat metrics", "estat errorrate if x < 15"]
)
def test_unclassified_observations_are_counted_not_weighed(kind, expected, report):
    session = tied_rows()
    session.run(f"discrim knn x [{kind}=w], group(g) k(1)")
    results = session.run(report)
    assert results["N_unclassified"] == expected
    assert f"{expected} unclassified observations" in results.text
