import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knncli import KnnError, Session
from knncli.data.formats import general
from knncli.stata.commands import all_commands
from knncli.stata.language.syntax import declared_options

from helpers import failure, gaussian, with_data


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("1 + 2 * 3", "7"),
        ("-2^2", "-4"),
        ("2^3^2", "64"),
        ("2^-1", ".5"),
        ("!0 + 1", "2"),
        ("7 - 2 - 1", "4"),
        ("1 | 0 & 0", "1"),
        ("1 < 2 == 1", "1"),
        ("1/0", "."),
        (".a + 1", "."),
        ("1^.", "."),
        ("1e308 * 10", "."),
        ("1e300 < .", "1"),
        (". < .a", "1"),
        (".a == .a", "1"),
        ("!.", "0"),
        (".z", ".z"),
        ("1/3", ".33333333"),
        ('"a" + "b" < "b"', "1"),
        ("sqrt(-1)", "."),
        ("round(2.5) round(-2.5) round(1.26, .1)", "3-21.3"),
        ("mod(-1, 3)", "2"),
        ("max(1, ., 3)", "3"),
        ("int(-1.7)", "-1"),
        ("cond(., 1, 2) cond(., 1, 2, 3)", "13"),
        ("inlist(2, 1, 2) inrange(., 1, .) inrange(5, 1, .)", "101"),
        ('missing("") mi(1, .b)', "11"),
        ('substr("abcdef", -3, 2)', "de"),
        ('subinstr("aaa", "a", "b", 2)', "bba"),
        ('word("a b c", -1)', "c"),
        ('real("1e3") + strpos("abc", "c")', "1003"),
        ('string(1234.5, "%9.2fc")', "1,234.50"),
        ('regexm("ab12", "[0-9]+$")', "1"),
        ("normal(1.96)", ".9750021"),
        ("%6.2f _pi", "  3.14"),
        ("%05.0f 42", "00042"),
        ("%td 21915", "01jan2020"),
        ('as text "a" _col(4) "b" _dup(2) "-"', "a  b--"),
        ('`"say "hi""\'', 'say "hi"'),
        ("123456789", "1.235e+08"),
        ("r(nothing)", "."),
    ],
)
def test_display(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.25518613, ".2551861"),
        (-0.13953333, "-.1395333"),
        (15815.291, "15815.29"),
        (1746362.2, "1746362"),
        (0.03713333, ".0371333"),
        (155760, "155760"),
        (12345678, "1.23e+07"),
        (1e-7, "1.00e-07"),
        (0.99999999, "1"),
        (0, "0"),
    ],
)
def test_general_format(value, shown):
    assert general(value) == shown


TREES = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: st.tuples(
        inner,
        st.sampled_from("+-*/"),
        inner,
        st.sampled_from(["{} {} {}", "({}{}{})", "-{} {} {}"]),
    ).map(lambda parts: parts[3].format(*parts[:3])),
)


@settings(max_examples=100)
@given(TREES)
def test_arithmetic_agrees_with_python(expression):
    try:
        expected = eval(expression)
    except ZeroDivisionError:
        expected = math.nan
    assert Session().run(f"display {expression}")["values"] == [
        pytest.approx(expected, nan_ok=True)
    ]


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("* a; comment\ndisplay 1 // two\ndisplay /* x /* y */\n */ 2", "1 2"),
        ("display 1 + /// more\n 2", "3"),
        ("/// a note\ndisplay 1", "1"),
        ('display "a // b; /* c"', "a // b; /* c"),
        ("#delimit ;\ndisplay 1 +\n 2; * gone\n too; display 4;\n#delimit cr\ndisplay 5", "3 4 5"),
        ("local a 1 + 2\nlocal b = `a'\ndisplay `a' * 2 \" \" `b' * 2", "5 6"),
        (
            "local i 2\nlocal x2 deep\nglobal g2 wide\ndisplay \"`x`i'' ${g`i'} $g2 `none'$none\"",
            "deep wide wide",
        ),
        ("local i 1\nlocal ++i\ndisplay \"`=`i' * 2' `i++' `i'\"", "4 2 3"),
        ("local x = .1 + .2\ndisplay `x' == .1 + .2", "1"),
        ("local l a \"b c\"\ndisplay `: word count `l'' \"`: word 2 of `l''\"", "2b c"),
        ('local x : display %4.2f 1/3\ndisplay "‘x’"'.replace('"‘x’"', "“‘x’”"), "0.33"),
        ('foreach w in a "b c" {\n display "`w\'."\n}', "a. b c."),
        ('foreach v of varlist a-c {\n display "`v\'"\n}', "a b1 c"),
        ("foreach n of numlist 1(2)5 3/2 { display `n'; }", "1 3 5 3 2"),
        (
            "forvalues i = 1/9 {\n if `i' == 2 continue\n if `i' > 3 continue, break\n "
            "display `i'\n}",
            "1 3",
        ),
        ("local i 0\nwhile `i' < 2 {\n display `++i'\n}", "1 2"),
        ("if 0 {\n display 1\n}\nelse if 1 {\n display 2\n}\nelse {\n display 3\n}", "2"),
        ("if a == 9 display 1\nelse display 2", "2"),
        ("quietly {\n display 1\n noisily display 2\n}", "2"),
        ("capture drop nothing\ndisplay _rc\ncapture { count; }\ndisplay _rc r(N)", "111 01"),
        ("version 15\nset more off\ncapture log close\nscalar s = 2\ndi s * b", "4"),
        (
            "matrix M = J(2, 2, 1)\nmatrix M[2, 1] = 5\nmatrix N = M * I(2) + M\ndisplay "
            "N[2, 1] rowsof(N)",
            "102",
        ),
        ("scalar a = 5\ndisplay scalar(a) a", "51"),
        ("local i 0\nwhile `i++' < 3 {\n display `i'\n}", "1 2 3"),
        ("set varabbrev off\ncapture drop b\ndisplay _rc, b1", "111 2"),
        ('global g 1\ndisplay "\\$g"', "$g"),
        ('label define l 3 "x"\ndisplay c == "x":l', "1"),
        (
            "forvalues i = 1/3 {\n matrix R = nullmat(R) \\ (`i', 2)\n}\nmatrix S = R[2..., "
            "1..2]\ndisplay trace(S)",
            "4",
        ),
        ('local f a.csv\nlocal f : subinstr local f ".csv" ""\ndisplay "`f\'"', "a"),
        ("display 1\nexit\ndisplay 2", "1"),
    ],
)
def test_scripts(script, printed):
    assert " ".join(with_data(a=[1], b1=[2], c=[3]).run(script).text.split()) == printed


@pytest.mark.parametrize(
    ("command", "code", "underlined"),
    [
        ("display 1 +", 198, ""),
        ("generate x = (1", 132, "("),
        ("generate x = 1)", 132, ")"),
        ('list if a == "b', 132, '"'),
        ("list if a = 1", 198, "="),
        ("generate x = 1 2", 198, "2"),
        ("display sqr(2)", 133, "sqr"),
        ("display sqrt(1, 2)", 198, "sqrt"),
        ('display 1 + "a"', 109, "+"),
        ("describe if a", 101, "if"),
        ("sumarize", 199, "sumarize"),
        ("estat clastable", 199, "clastable"),
        ("summarize, detial", 198, "detial"),
        ("discrim knn a group(c) k(1)", 198, "group"),
        ("regress a c", 199, "regress"),
        ("display __import__(1)", 133, "__import__"),
    ],
)
def test_syntax_errors(command, code, underlined):
    error = failure(with_data(a=[1], c=[3]), command)
    assert (error.code, error.span.text) == (code, underlined)


def test_the_caret_counts_wide_characters():
    lines = str(failure(with_data(名前=[1]), "list 名前 oops")).splitlines()
    assert lines[1:] == ["    list 名前 oops", "              ^^^^", "r(111);"]


@pytest.mark.parametrize(
    "script",
    [
        "display " + "(" * 5000 + "1" + ")" * 5000,
        "display " + "-" * 5000 + "1",
        "quietly " * 5000 + "count",
        "if 1 {\n" * 5000 + "}\n" * 5000,
        "local a x\nforvalues i = 1/99 {\nlocal a `a'`a'\n}",
        'scalar s = "x"\nforvalues i = 1/99 {\nscalar s = s + s\n}',
        "foreach n of numlist 1/1e12 {\n}",
        "do itself",
    ],
    ids=lambda script: script[:12],
)
def test_limits(tmp_path, script):
    (tmp_path / "itself.do").write_text("do itself")
    assert failure(Session(), script).code == 1000


def test_a_long_sum_is_not_deep():
    assert Session().run("display " + " + ".join(["1"] * 5000))["values"] == [5000]


def test_skipping_unsupported_commands():
    session = Session(gaussian(), skip_unsupported=True)
    results = session.run(
        "discrim knn x*, group(y) k(3); twoway (scatter x0 x1), by(y); predict c; regress q x0"
    )
    assert [note.split(",")[0] for note in results.notes[-2:]] == [
        "note: skipped twoway",
        "note: skipped regress",
    ]
    assert "regress, which was skipped" in failure(session, "predict d").message
    assert len(session.run("program drop _all; estat ic").notes) == 2
    for command in (
        "merge 1:1 y using other",
        "kdensity q, generate(a b)",
        "collapse q",
        "nonsense",
    ):
        assert failure(session, command).code == 199


# These reach outside the test's folder, wait for input, or take long.
UNFUZZED = (
    "cd",
    "while",
    "knnplot",
    "help",
    "import",
    "insheet",
    "export",
    "outsheet",
    "save",
    "log",
    "erase",
    "rm",
    "mkdir",
    "estimates save",
)
COMMANDS = [command for command in all_commands() if not command.name.startswith(UNFUZZED)]
PIECES = st.sampled_from(
    [
        "x0",
        "x*",
        "y",
        "s",
        "e",
        "new",
        "new*",
        "i.y",
        "i.s",
        "std(x0 x1)",
        "_all",
        "x0-y",
        "0",
        "1",
        "2",
        "-1",
        ".5",
        ".",
        ".a",
        "1e308",
        "1/3",
        "=",
        "= x0",
        "= s",
        "= mean(x0)",
        "= group(s)",
        "(1=2)",
        '"a"',
        '""',
        "if y",
        "if 0",
        "in 1",
        "in 2/l",
        "[fw=y]",
        "(",
        ")",
        "[",
        "]",
        ",",
        ":",
        "%9.2f",
        "%s",
        "`",
        "'",
        "$",
        "{ }",
        "\\",
        "+",
        "*",
        "^",
        "_n",
        "x0[_n-1]",
        "M",
        "M[1,1]",
        "r(N)",
        "e(sample)",
        "é",
        "using",
    ]
)


@st.composite
def commands(draw):
    command = draw(st.sampled_from(COMMANDS))
    words = [command.name, *draw(st.lists(PIECES, max_size=3))]
    options = declared_options(command.syntax.options)
    chosen = [
        option
        for option in options
        if option.required or option.name == "k" or draw(st.integers(0, len(options))) < 2
    ]
    for place, option in enumerate(chosen):
        argument = draw(
            st.sampled_from(option.choices)
            if option.choices
            else PIECES | st.sampled_from(["y", "2", "new"])
        )
        words.append("," * (place == 0) + option.name + f"({argument})" * bool(option.argument))
    return " ".join(words)


@settings(max_examples=1500)
@given(
    commands(),
    st.sampled_from(["", "drop if 1", "discrim knn x*, group(s) k(2)", "knnregress q x*, k(2)"]),
)
def test_generated_commands_end_in_results_or_user_errors(command, before):
    session = Session(gaussian(12, 2).assign(s=["a", "b", ""] * 4, e=math.nan))
    session.run(f"matrix M = (1, 2); {before}")
    try:
        assert isinstance(session.run(command).text, str)
    except KnnError as error:
        assert str(error).endswith(f"r({error.code});")
