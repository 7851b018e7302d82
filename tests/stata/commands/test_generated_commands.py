import math

from hypothesis import given, settings
from hypothesis import strategies as st

from knncli import KnnError, Session
from knncli.stata.commands.table import COMMANDS
from knncli.stata.language.syntax import declared_options

from helpers import gaussian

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
COMMANDS = [command for command in COMMANDS.all() if not command.name.startswith(UNFUZZED)]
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
def spelled(draw, option):
    if not option.argument:
        return option.name
    if option.choices:
        argument = draw(st.sampled_from(option.choices))
    else:
        argument = draw(PIECES | st.sampled_from(["y", "2", "new"]))
    return f"{option.name}({argument})"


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
    written = [draw(spelled(option)) for option in chosen]
    if written:
        words.append("," + " ".join(written))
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
