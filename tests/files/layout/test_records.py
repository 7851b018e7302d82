"""Splitting text into records, with the csv module as the reference."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from knncli.files.layout.records import is_well_quoted, records

TEXTS = st.text('a,"" \n\r^', max_size=14)
DELIMITERS = st.sampled_from(", ^")


def csv_reader(text, delimiter, **options):
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **options)


@settings(max_examples=500)
@given(TEXTS, DELIMITERS)
def test_quotes_are_judged_as_by_a_strict_csv_reader(text, delimiter):
    lenient = csv_reader(text, delimiter)
    next(lenient, None)
    first_record = "".join(io.StringIO(text, newline="").readlines()[: lenient.line_num])
    try:
        list(csv_reader(first_record, delimiter, strict=True))
    except csv.Error:
        assert not is_well_quoted(first_record, delimiter)
    else:
        assert is_well_quoted(first_record, delimiter)


def test_a_huge_cell_keeps_its_line_numbers():
    huge = "x" * 200_000 + "\ny"
    assert list(records(f'a,b\n1,"{huge}"\n2,z\n', ",")) == [
        (["a", "b"], 1, 1),
        (["1", huge], 2, 3),
        (["2", "z"], 4, 4),
    ]
