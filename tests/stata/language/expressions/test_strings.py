import pytest

from knncli import Session
from knncli.errors import Unsupported

from helpers import column, failure, with_data


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ('substr("abcdef", -3, 2)', "de"),
        ('subinstr("aaa", "a", "b", 2)', "bba"),
        ('word("a b c", -1)', "c"),
        ('string(1234.5, "%9.2fc")', "1,234.50"),
        ('regexm("ab12", "[0-9]+$")', "1"),
        ('substr("café1", 1, strlen("café1") - 1)', "café"),
        ('substr("é=1", strpos("é=1", "=") + 1, .)', "1"),
        ('length("café") strpos("éa", "a") strrpos("éaa", "a")', "534"),
        ('ustrlen("café") ustrpos("éa", "a") ustrrpos("éaa", "a")', "423"),
        ('ustrpos("éaa", "a", 3) ustrrpos("éaa", "a", 2)', "32"),
        ('usubstr("café1", 4, 2)', "é1"),
        ('substr("école", 1, 1) "|" substr("école", 2, .)', "é|cole"),
        ('substr("é", ., 1) substr("é", 3, 1) substr("é", 1, -1)', ""),
        ('strpos("ab", "") strrpos("ab", "")', "11"),
        ('strlen(trim(" a" + char(9))) strlen(ustrtrim(" a" + char(9)))', "21"),
        ('wordcount("a" + char(9) + "b  c")', "2"),
        ("char(300) uchar(55296) uchar(128512) char(.)", "😀"),
        ("string(123456789012345) string(.a)", "123456789012345.a"),
        ('upper("café")', "CAFÉ"),
        ('"ab" * 2 + 3 * "c" + "d" * .', "ababccc"),
        ('regexm("a1", "[[:digit:]]") regexm("a:", "[[:digit:]]")', "10"),
        ('regexr("ab, c", "[^[:alpha:][:space:]]", "")', "ab c"),
        ('regexm("[", "[[]") regexm("&", "[a&&b]") regexm(",", "[+--]")', "111"),
        ('regexm("]", "[]a]") regexm("[a", "\\[a") regexm("^", "[[:punct:]]")', "111"),
        ('ustrregexm("É", "é") ustrregexm("É", "é", 1) ustrregexm("1", "[[:digit:]]")', "011"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_string_functions(expression, shown):
    assert Session().run(f"display {expression}")["text"] == shown


@pytest.mark.parametrize(
    "expression",
    [
        r'ustrregexm("a", "\p{L}")',
        'ustrregexm("é", "[[:alpha:]]")',
        'ustrregexm("a", "[a-z&&[^b]]")',
        'regexm("a", "[[:vowel:]]")',
        'regexm("a", "[a")',
        'ustrupper("i", "tr")',
    ],
)
def test_what_we_cannot_honour_is_refused(expression):
    assert isinstance(failure(Session(), f"display {expression}"), Unsupported)


def test_repeating_a_string_for_each_row():
    session = with_data(s=["a", "bc"], n=[3, 2])
    session.run('generate t = s * n + "-" * n + s * 1')
    assert list(column(session, "t")) == ["aaa---a", "bcbc--bc"]
