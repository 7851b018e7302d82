import pickle

import pytest

from knncli import KnnError
from knncli.errors import ReturnCode, Span, closest

from helpers import failure, with_data


def test_the_caret_counts_wide_characters():
    lines = str(failure(with_data(名前=[1]), "list 名前 oops")).splitlines()
    assert lines[1:] == ["    list 名前 oops", "              ^^^^", "r(111);"]


def test_an_error_survives_pickling():
    error = KnnError("variable x not found", ReturnCode.NOT_FOUND, Span("list x", 5, 6))
    error.location = "job.do:3"
    copy = pickle.loads(pickle.dumps(error))
    assert copy.message == "variable x not found"
    assert copy.code == 111
    assert copy.span == Span("list x", 5, 6)
    assert copy.location == "job.do:3"


@pytest.mark.parametrize(
    ("typed", "choice", "is_suggested"),
    [
        ("file", "while", False),
        ("freq", "nofreq", False),
        ("separator", "noseparator", False),
        ("date()", "trace()", False),
        ("frist", "first", True),
        ("sumarize", "summarize", True),
        ("grop()", "group()", True),
    ],
)
def test_suggestions_are_never_far_fetched(typed, choice, is_suggested):
    assert (closest(typed, [choice]) == choice) is is_suggested
