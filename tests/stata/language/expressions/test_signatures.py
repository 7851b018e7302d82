import pytest

from knncli import Session

from helpers import failure, with_data


@pytest.mark.parametrize(
    ("command", "code", "underlined"),
    [
        ("display sqrt(1, 2)", 198, "sqrt"),
    ],
)
def test_mistakes_are_underlined(command, code, underlined):
    error = failure(with_data(a=[1], c=[3]), command)
    assert (error.code, error.span.text) == (code, underlined)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("sqrt()", "sqrt() takes 1 argument"),
        ("mod(1)", "mod() takes 2 arguments"),
        ("round()", "round() takes 1 to 2 arguments"),
        ("max(1)", "max() takes 2 or more arguments"),
        ('max(1, 2, "a")', "type mismatch: argument 3 of max() must be a number"),
        ("upper(1)", "type mismatch: argument 1 of upper() must be a string"),
        ('inlist(1, "a")', "type mismatch: inlist() cannot mix strings and numbers"),
    ],
)
def test_the_message_says_what_the_function_takes(call, message):
    assert failure(Session(), f"display {call}").message == message
