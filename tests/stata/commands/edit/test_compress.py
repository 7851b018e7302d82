"""compress."""

from helpers import five_rows, printed


def test_a_type_changes_only_if_that_saves_room():
    session = five_rows()
    session.run("generate float big = 100000; generate double wide = 100000")
    expected = "variable wide was double now long (20 bytes saved)"  # 4 bytes in each of 5 rows
    assert printed(session, "compress big wide") == expected
