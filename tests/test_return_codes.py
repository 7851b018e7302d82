"""Programs test _rc against numbers, so the named return codes must keep theirs."""

import pytest

from knncli.errors import ReturnCode


@pytest.mark.parametrize(
    ("code", "number"),
    [
        (ReturnCode.UNSAVED_DATA, 4),
        (ReturnCode.NOT_SORTED, 5),
        (ReturnCode.ASSERTION_FALSE, 9),
        (ReturnCode.NOT_A_STRING, 107),
        (ReturnCode.TYPE_MISMATCH, 109),
        (ReturnCode.ALREADY_DEFINED, 110),
        (ReturnCode.NOT_FOUND, 111),
        (ReturnCode.UNKNOWN_FUNCTION, 133),
        (ReturnCode.SYNTAX, 198),
        (ReturnCode.FILE_NOT_FOUND, 601),
        (ReturnCode.NOTHING_PRESERVED, 622),
        (ReturnCode.PAST_LIMIT, 1000),
    ],
)
def test_numbers(code, number):
    assert code == number
