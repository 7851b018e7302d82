"""The text renderer, given blocks and no command."""

from functools import partial

from knncli.report.blocks import Caption, Heading, Paragraph, Picture, Table
from knncli.report.plain_text import render
from knncli.report.plain_text.common_tables import discrim


def drawn(*blocks):
    return "".join(render(blocks))


def test_a_table_is_drawn_by_its_own_drawing_which_gets_the_line_size():
    def draw(table, line_size):
        return [head.rjust(line_size) for head in table.heads]

    table = Table.from_rows(["a", "b"], [], draw=draw)
    assert list(render([table], line_size=3)) == ["  a\n", "  b\n"]


def test_a_heading_follows_a_blank_line_and_a_paragraph_does_not():
    assert drawn(Heading("Title"), Paragraph("one", "two", indent=2)) == "\nTitle\n  one\n  two\n"


def test_a_continued_paragraph_leaves_its_last_line_open():
    assert drawn(Paragraph("a", "b", continued=True), Paragraph("c")) == "a\nbc\n"


def test_text_never_draws_a_picture():
    assert drawn(Picture(figure=None, description="A map")) == ""


def test_a_plain_table_keeps_its_cells_as_they_are_written():
    table = Table.from_rows(["Name", "Score"], [["007", "1.50"], ["a\nb", "2"]], notes=["* best"])
    assert drawn(table).splitlines() == [
        "",
        "    Name      Score",
        "    ------  -------",
        "    007        1.50",
        "    a b           2",
        "    * best",
    ]


def test_a_discrim_table_has_caption_sections_gaps_totals_and_wide_characters():
    table = Table.from_rows(
        ["True a_long_variable_name", "日本", "b", "Total"],
        [["日本", "1", "2", "3"], ["b", "0", "4", "4"], ["Priors", "0.5", "0.5"]],
        draw=partial(discrim, least_width=6),
        captions=[Caption("Classified", first=1, span=2)],
        total_column=True,
        sections=[2],
        gaps=[1],
    )
    assert [line.rstrip() for line in drawn(table).splitlines()] == [
        "",
        "    True         | Classified",
        "    a_long_var~e |   日本       b |  Total",
        "    -------------+----------------+-------",
        "            日本 |      1       2 |      3",
        "                 |                |",
        "               b |      0       4 |      4",
        "    -------------+----------------+-------",
        "          Priors |    0.5     0.5 |",
    ]
