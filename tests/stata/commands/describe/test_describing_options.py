"""What the options of the reporting commands do, and layouts of which we have no log."""

import pytest

from helpers import failure, five_rows, printed, trimmed, with_data


def lines(session, commands):
    return trimmed(session.run(commands).text).splitlines()


def test_freq_is_the_default_of_tabulate():
    session = five_rows()
    assert lines(session, "tabulate g n, freq row") == lines(session, "tabulate g n, row")
    assert "may not be combined" in str(failure(session, "tabulate g n, freq nofreq"))


def test_nofreq_alone_leaves_out_the_table():
    session = five_rows()
    assert printed(session, "tabulate g, nofreq generate(d); display r(r) d2[1]") == "21"
    assert printed(session, "tabulate g n, nofreq chi2") == "Pearson chi2(4) = 5.0000 Pr = 0.287"


def test_a_long_column_heading_wraps():
    session = with_data(a=[1, 2], b=[1, 2])
    assert lines(session, 'label variable b "Highest level of education"; tabulate a b')[:3] == [
        "           |   Highest level of",
        "           |       education",
        "         a |         1          2 |     Total",
    ]


def test_table_keeps_a_wide_list_in_one_piece():
    session = with_data(**{f"column{number}": [1, 2] for number in range(10)})
    assert max(map(len, lines(session, "list"))) <= 79
    assert len(lines(session, "list, table")) == 6


def test_compress_shortens_names_to_five():
    assert printed(with_data(headroom=[1]), "list, compress clean noobs") == "hea~m 1"


def test_fullnames():
    session = with_data(a_rather_long_name=[1])
    assert printed(session, "describe, simple") == "a_rather_l~e"
    assert printed(session, "describe, simple fullnames") == "a_rather_long_name"
    assert lines(session, "describe a, fullnames")[3] == "a_rather_long_name"


def test_describe_stores_the_sort_order():
    assert five_rows().run("sort g n; describe, varlist")["sortlist"] == "g n"


def test_a_bare_format_uses_each_variables_own():
    commands = "format x %5.2f; format n %5.1f; tabstat x n, format"
    assert lines(five_rows(), commands)[2] == "    Mean |      4.00       3.0"


def test_longstub_names_each_row():
    assert lines(five_rows(), "tabstat x n, by(g) s(min max) longstub nototal") == [
        "g           Stats |         x         n",
        "------------------+--------------------",
        "a             Min |         .         2",
        "              Max |         .         4",
        "------------------+--------------------",
        "b             Min |         1         1",
        "              Max |         8         5",
        "---------------------------------------",
    ]


def test_a_star_does_not_move_its_figure():
    session = with_data(a=[1, 2, 3, 4], b=[2, 4, 6, 8], s=list("wxyz"))
    assert lines(session, "pwcorr, star(.05)") == [
        "(s ignored because string variable)",
        "",
        "             |        a        b",
        "-------------+------------------",
        "           a |   1.0000",
        "           b |   1.0000*  1.0000",
    ]


@pytest.mark.parametrize("command", ["correlate", "pwcorr, obs", "tabstat v*", "matrix list r(C)"])
def test_wide_tables_split_and_lose_no_column(command):
    session = with_data(**{f"v{number}": [1, 2, number**2] for number in range(10, 30)})
    session.run("correlate")
    table = lines(session, command)
    heads = [word for line in table if line.count("v") > 1 for word in line.split()]
    assert max(map(len, table)) <= 79
    assert [head for head in heads if head.startswith("v")] == [f"v{n}" for n in range(10, 30)]


def test_levelsof_puts_strings_in_compound_quotes():
    session = with_data(s=["a b", 'say "c"'])
    assert printed(session, "levelsof s") == """`"a b"' `"say "c""'"""
    loop = (
        "quietly levelsof s, local(all)\nforeach one of local all {\ncount if s == `\"`one'\"'\n}"
    )
    assert printed(session, loop) == "1 1"


def test_summarize_stores_results_in_statas_order():
    listing = lines(five_rows(), "quietly summarize n; return list")[1:]
    names = [line.split()[0] for line in listing]
    assert names == [
        f"r({name})" for name in ("N", "sum_w", "mean", "Var", "sd", "min", "max", "sum")
    ]
