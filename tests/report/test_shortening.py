"""Names and labels are shortened, but never so that two look alike."""

from hypothesis import given
from hypothesis import strategies as st

from knncli.report.plain_text.shortening import abbreviated, cut_labels, wrapped

TEXTS = st.lists(st.text("ab1_", min_size=1, max_size=12), unique=True, max_size=30)


@given(TEXTS, st.integers(5, 9))
def test_different_names_and_labels_stay_different(texts, size):
    assert len(set(abbreviated(texts, size))) == len(texts)
    assert len(set(cut_labels(texts, size))) == len(texts)


def test_names_that_differ_only_in_the_middle_stay_whole():
    names = ["people_a_in_total", "people_b_in_total", "displacement"]
    assert abbreviated(names, 8) == [*names[:2], "displa~t"]


def test_only_labels_that_would_look_alike_stay_whole():
    labels = ["Strongly agree", "Strongly against", "No opinion given", "1234567.891"]
    assert cut_labels(labels, 9) == [*labels[:2], "No opinio", "1234567.891"]


def test_a_long_word_starts_its_own_line():
    assert wrapped("RECODE of education_level", 11) == ["RECODE of", "education_l", "evel"]
