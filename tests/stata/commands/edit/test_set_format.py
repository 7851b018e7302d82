"""format without a format, which lists them."""

from helpers import five_rows, printed


def test_format_lists_the_formats_of_some_variables_or_all():
    session = five_rows()
    session.run("format x n %5.1f; format %-4s g")
    assert printed(session, "format g").endswith(" g %-4s")
    assert printed(session, "format").endswith(" x %5.1f g %-4s n %5.1f")
