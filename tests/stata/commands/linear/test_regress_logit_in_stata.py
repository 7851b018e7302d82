"""Real logs of regress, logit, mlogit and roctab, run again from their own commands."""

import math
import re

import pytest

from knncli import KnnError, Session

from helpers import stata, trimmed, with_data

NUMBER = re.compile(r"-?\d*\.?\d+(?:e[-+]\d+)?")
# Stata's steps are not Newton's, and of the matrices in e() only the size is listed.
UNTESTED = re.compile(r"Iteration [1-9]|e\((ic|k_eq_model|k_eq_base|marginsok|predict|estat_cmd)\)")
FAILING = ("display _b[x1]", "predict p0", "logit y0 x1")
NEWER_WORDS = {"coef.": "coefficient", "-asymptotic": "asymptotic", "normal--": "normal"}


def words_and_numbers(line):
    words = [NEWER_WORDS.get(word, word) for word in NUMBER.sub(" ", line.lower()).split()]
    return [word.rstrip(".") for word in words], NUMBER.findall(line)


def agree(expected, found, tolerance):
    words, numbers = words_and_numbers(expected)
    our_words, our_numbers = words_and_numbers(found)
    if words != our_words or len(numbers) != len(our_numbers):
        return False
    pairs = zip(map(float, numbers), map(float, our_numbers), strict=True)
    return all(math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-7) for a, b in pairs)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("regress", 1e-9),
        ("regress_predict", 1e-6),
        ("logit", 1e-6),
        ("mlogit", 2e-4),
        ("roc", 1e-7),
    ],
)
def test_every_line_of_the_log(name, tolerance):
    session = Session()
    session.run("set type float")
    for entry in re.split(r"^\. ", stata(name), flags=re.MULTILINE)[1:]:
        command, *lines = entry.splitlines()
        if command.startswith("input"):
            session.run("\n".join([command, *(line[5:] for line in lines[2:])]))
        elif command in FAILING:
            with pytest.raises(KnnError, match=re.escape(next(filter(None, lines)))):
                session.run(command)
        else:
            printed = session.run(command).text.splitlines()
            for line in lines:
                if line.strip() and line != "[...]" and not UNTESTED.search(line):
                    assert any(agree(line, ours, tolerance) for ours in printed), (line, printed)


def test_the_layout_of_estat_classification():
    # With one binary predictor, the fit gives back the published table's counts.
    session = with_data(low=[1, 0, 1, 0], x=[1, 1, 0, 0], n=[21, 12, 38, 118])
    session.run("logit low x [fw=n]")
    expected = stata("estat_classification").split(". estat classification")[1].split(". lroc")[0]
    assert trimmed(session.run("estat class").text) == trimmed(expected)
