"""What course do-files hold beside discriminant analysis, under --skip-unsupported."""

import pandas as pd
import pytest

from knncli import Session
from knncli.errors import Unsupported

from helpers import failure


@pytest.fixture
def session():
    session = Session(skip_unsupported=True)
    session.run("sysuse iris")
    return session


@pytest.mark.parametrize(
    "script",
    [
        "graph twoway (scatter seplen sepwid) (lfit seplen sepwid), name(g, replace)",
        'scatter seplen sepwid || lfit seplen sepwid, by(species); graph export "a.png", replace',
        "ssc install estout, replace; scoreplot; loadingplot; screeplot, yline(1)",
        "mvtest means sep*, by(species); manova sep* = species; hotelling sep*, by(species)",
        "ttest seplen, by(species)",
        "factor sep*, pcf; rotate; estat kmo; estat summarize; estat structure; rotate, clear",
        "ca species species; cabiplot; caprojection; estat profiles; estat inertia",
        "mca species; mcaplot; estat subinertia; mds sep*, id(species); estat stress",
        "cluster kmeans sep*, k(3) name(km); cluster list",
        "cluster wards sep*; cluster dendrogram; cluster stop; cluster generate c3 = groups(3)",
    ],
)
def test_each_is_passed_over_with_a_note(session, script):
    before = session.data
    assert len(session.run(script).notes) == len(script.split(";"))
    pd.testing.assert_frame_equal(session.data, before)


def test_what_cluster_would_have_made_is_never_taken_for_something_else(session):
    assert "cannot be skipped" in failure(session, "cluster generate sp = groups(3)").message
    session.run("cluster kmeans sep*, k(3) generate(km)")
    assert failure(session, "tabulate km").code == 111
    assert isinstance(failure(session, "capture confirm variable km"), Unsupported)
