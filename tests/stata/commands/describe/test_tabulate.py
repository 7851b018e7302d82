"""tabulate, and its layouts against Stata's."""

from helpers import column, five_rows, stata, trimmed, with_data


def test_new_values():
    session = five_rows()
    session.run("tabulate x, generate(d); rename d2 r")
    assert column(session, "r") == [1, None, 0, None, 0]


def test_tabulate_layouts():
    session = with_data(sexo=[1] * 4 + [2] * 5, resp=[1, 1, 2, 3, 1, 1, 2, 2, 3])
    session.run('label define s 1 "masc" 2 "fem"; label values sexo s')
    assert trimmed(session.run("tab sexo resp").text) == stata("tabulate_twoway")
    assert trimmed(session.run("tab sexo resp, row col cell").text) == stata(
        "tabulate_twoway_percents"
    )
    assert trimmed(with_data(train=[0] * 602 + [1] * 2408).run("tabulate train").text) == stata(
        "tabulate_oneway"
    )
