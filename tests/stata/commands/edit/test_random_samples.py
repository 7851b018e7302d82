"""sample and splitsample."""

from knncli import Session

from helpers import column, gaussian


def test_the_lowest_draws_form_the_first_split():
    session = Session(gaussian(100))
    session.run("set seed 5; generate u = runiform()")
    session.run("splitsample, generate(s) split(.7 .3) rseed(5)")
    assert column(session, "s") == [1 if rank <= 70 else 2 for rank in session.data.u.rank()]


def test_sample_draws_within_groups_and_keeps_rows_that_are_not_selected():
    frame = gaussian(100)
    session = Session(frame)
    session.run("sample 4 if y > 0, count by(y)")
    assert session.data.y.value_counts().to_dict() == {0: (frame.y == 0).sum(), 1: 4, 2: 4}
