"""input."""

from helpers import column, five_rows


def test_new_values():
    session = five_rows()
    session.run('clear\ninput n str5 r\n1 "a b"\n. c\nend')
    assert column(session, "r") == ["a b", "c"]
