from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

from knncli import Session
from knncli.stats.random_numbers import KissStream, RandomStream

from helpers import column

KISS_70328 = pytest.approx(0.15879083, abs=5e-9)


def generated(script):
    session = Session()
    session.run(script)
    return list(column(session, "x"))


def test_binomial_draws_of_a_stata_log():
    assert generated("set obs 8; set seed 123; gen x = rbinomial(10, .5)") == [
        4,
        5,
        7,
        6,
        4,
        4,
        8,
        4,
    ]


def test_likely_successes_of_a_stata_log():
    cells = generated(
        "set obs 1000; set seed 3846; gen a = rbinomial(1, .75); gen x = 2 * a + rbinomial(1, .5)"
    )
    assert [cells.count(cell) for cell in range(4)] == [104, 140, 377, 379]


def test_binomial_draws_are_quantiles():
    drawn = generated("set obs 50; set seed 1; gen x = rbinomial(_n^3, .3)")
    assert drawn == list(binom.ppf(RandomStream(1).uniform(50), np.arange(1, 51) ** 3, 0.3))


def test_edges_of_the_binomial():
    script = "di rbinomial(5, 0) rbinomial(5, 1) rbinomial(0, .5) rbinomial(5, 2) rbinomial(., .5)"
    assert Session().run(script)["text"] == "05..."


@pytest.mark.parametrize(
    "script",
    [
        "version 13; set seed 70328; display runiform()",
        "version 12.1; set seed 70328; display uniform()",
        "set rng kiss32; set seed 70328; display runiform()",
        "set seed 70328; version 13: display runiform()",
    ],
)
def test_choosing_kiss(script):
    session = Session()
    session.run(script.replace("display", "scalar u ="))
    assert session.run("display u")["values"] == [KISS_70328]


@pytest.mark.parametrize(
    "script", ["version 14", "version 13: count", "version 13; set rng mt64", "do old"]
)
def test_leaving_kiss(script):
    Path("old.do").write_text("version 13\n")
    assert Session().run(f"{script}; display c(rng_current)")["text"] == "mt64"


def test_sample_under_an_old_version():
    kept = generated("version 13; set obs 40; gen x = _n - 1; set seed 9; sample 25")
    assert kept == list(np.argsort(KissStream(9).uniform(40))[:10])


@pytest.mark.parametrize("ending", ["", " + 100", " + runiform()"])
def test_replace_draws_a_subscript_once_for_each_row(ending):
    session = Session()
    session.run(f"set obs 30; gen x = _n; set seed 4; replace x = x[ceil(runiform()*_N)]{ending}")
    stream = RandomStream(4)
    expected = list(range(1, 31))
    for row in range(30):
        expected[row] = expected[int(stream.uniform(1)[0] * 30)]
        if "100" in ending:
            expected[row] += 100
        if "runiform" in ending:
            expected[row] += stream.uniform(1)[0]
    assert list(column(session, "x")) == expected
    assert session.run("display runiform()")["values"] == list(stream.uniform(1))


def test_replace_draws_whole_numbers_as_generate_does():
    start = "set obs 30; gen x = _n; set seed 4; "
    at_once = generated(start + "replace x = x[runiformint(1, _N)] + 1 if _n > 5")
    in_steps = generated(
        start + "gen i = runiformint(1, _N) if _n > 5; replace x = x[i] + 1 if _n > 5"
    )
    assert at_once == in_steps
