"""Between strings and numbers."""

import numpy as np

from knncli.data.text.conversion import NumberReading, encoded


def strings(*texts):
    return np.array(texts, dtype=object)


def test_new_strings_are_numbered_in_order_after_the_known_labels():
    values, labels = encoded(strings("fox", "", "dog", "cat"), {7.0: "dog"})
    np.testing.assert_array_equal(values, [9, np.nan, 7, 8])
    assert labels == {7: "dog", 8: "cat", 9: "fox"}


def test_reading_names_what_would_be_lost():
    reading = NumberReading(strings("1", "NA", "two", "12345678901234567890"))
    assert reading.stray == "two"
    assert reading.too_long == "12345678901234567890"


def test_reading_with_a_decimal_comma_and_ignored_characters():
    reading = NumberReading(strings("€1.234,5", "€2"), ignored="€.", decimal_comma=True)
    assert reading.variable().values.tolist() == [1234.5, 2]


def test_one_percent_sign_makes_every_number_a_percentage():
    reading = NumberReading(strings("50%", "25"), percent=True)
    assert reading.variable().values.tolist() == [0.5, 0.25]
