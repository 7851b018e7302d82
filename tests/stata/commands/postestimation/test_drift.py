"""estat drift, and the columns that predict names."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.neighbors import NearestNeighbors

from knncli import Session

from helpers import SAMPLES, cli, failure, gaussian, table_of

FIT = "discrim knn std(seniority age income amount) i.home i.job, group(status) k(15)"


@pytest.fixture
def credit():
    """A session with a loaded model of half the loans, and the other half. income has gaps."""
    frame = pd.read_csv(SAMPLES / "credit.csv").sample(frac=1, random_state=0)
    Session(frame[:2200]).run(f"{FIT}; estimates save m")
    session = Session(frame[2200:])
    session.run("estimates use m")
    return session, frame[:2200], frame[2200:]


def test_the_numbers(credit):
    session, old, new = credit
    table = session.run("estat drift")["table"]
    assert table.loc["income", "missing_train"] == pytest.approx(old.income.isna().mean())
    assert table.loc["income", "missing"] == pytest.approx(new.income.isna().mean())
    old, new = (part.dropna(subset=["income", "home", "job"]) for part in (old, new))
    assert table.loc["age", "shift"] == pytest.approx(stats.ks_2samp(old.age, new.age).statistic)
    gaps = old.job.value_counts(normalize=True) - new.job.value_counts(normalize=True)
    assert table.loc["job", "shift"] == pytest.approx(gaps.abs().sum() / 2)


def test_distances_and_their_test():
    frame = gaussian(400)
    found = Session(frame).run("discrim knn x* in 1/300, group(y) k(3); estat drift in 301/400")
    x = frame.filter(like="x").to_numpy()
    search = NearestNeighbors(n_neighbors=10).fit(x[:300])
    old = search.kneighbors()[0][:, -1]
    new = search.kneighbors(x[300:])[0][:, -1]
    assert found["distance"] == pytest.approx(np.quantile(new, 0.5, method="inverted_cdf"))
    far = (new > np.quantile(old, 0.95, method="inverted_cdf")).sum()
    assert found["far"] == pytest.approx(far / 100)
    exact = stats.fisher_exact([[far, 100 - far], [15, 285]], alternative="greater")
    assert found["p_far"] == pytest.approx(exact.pvalue)


def test_fresh_rows_of_any_number_raise_no_alarm(credit):
    session, _, new = credit
    for seed, size in enumerate([1, 2, 3, 5, 10, 30, 100, 2000] * 3):
        session.data = new.sample(size, random_state=seed)
        assert session.run("estat drift, assert")["drift"] == 0
        notes = " ".join(session.run("predict p").notes)
        assert not any(alarm in notes for alarm in ("is empty", "none of its", "another scale"))


@pytest.mark.parametrize(
    ("change", "name", "note"),
    [
        ("replace amount = amount / 1000", "amount", "amount seems to be on another scale"),
        ("replace income = income * 12", "income", "income seems to be on another scale"),
        ("replace age = .", "age", "age is empty"),
        ('replace job = "j" + job', "job", "job has none of its levels"),
        ("replace age = age + 8", "age", None),
        ("replace income = . if mod(_n, 4) == 0", "income", None),
        ('replace home = "boat" if mod(_n, 10) == 0', "home", None),
    ],
)
def test_a_changed_column_is_named(credit, change, name, note):
    session, _, _ = credit
    session.run(f"keep in 1/300; {change}")
    assert session.run("estat drift")["shifted"] == name
    assert failure(session, "estat drift, assert").code == 9
    if note:
        assert note in " ".join(session.run("predict p").notes)


def test_new_combinations_of_ordinary_values():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 1)) + random.normal(0, 0.1, (600, 2))
    session = Session(table_of(x, y=np.arange(600) % 2))
    session.run("discrim knn x* in 1/400, group(y) k(3); replace x1 = -x1 in 401/600")
    found = session.run("estat drift in 401/600")
    assert (found["shifted"], found["drift"]) == ("", 1)


@pytest.mark.parametrize(
    "fit", ["discrim knn std(balance income), group(default) k(9)", "logit default balance income"]
)
def test_the_training_rows_in_another_unit(fit):
    session = Session()
    session.run(f"sysuse default; {fit}")
    assert not session.run("predict p if balance < 20").notes
    session.run("replace balance = balance / 1000")
    assert "balance seems to be on another scale" in session.run("predict q").notes[0]


def test_assert_shows_the_table_and_exits_with_1():
    fit = "sysuse iris; quietly discrim lda seplen-petwid, group(species)"
    done = cli(f"{fit}; replace petlen = petlen * 10; estat drift, assert")
    assert done.returncode == 1
    assert "clear shift in petlen" in done.stdout


def test_another_unit_in_a_column_of_mostly_zeros():
    random = np.random.default_rng(0)
    debt = random.lognormal(7, 1, 2000) * (random.random(2000) < 0.05)
    session = Session(table_of(debt[:, None], y=np.arange(2000) % 2))
    session.run("logit y x0 in 1/1000; replace x0 = x0 / 1000 in 1001/l")
    assert session.run("estat drift in 1001/l")["shifted"] == "x0"


def test_a_few_people_with_many_rows():
    random = np.random.default_rng(0)
    person = np.arange(6000) // 50
    session = Session(table_of(random.normal(size=(120, 3))[person], y=person % 2, id=person))
    session.run("discrim knn x* if id < 100, group(y) k(3)")
    assert session.run("estat drift if id >= 100")["drift"] == 1
    assert session.run("estat drift if id >= 100, cluster(id)")["drift"] == 0
    session.run("replace x0 = x0 + 3 if id >= 100")
    assert session.run("estat drift if id >= 100, cluster(id)")["shifted"] == "x0"
