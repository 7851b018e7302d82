import pytest

from helpers import failure, printed, with_data


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("quietly {\n display 1\n noisily display 2\n}", "2"),
        ("capture drop nothing\ndisplay _rc\ncapture { count; }\ndisplay _rc, r(N)", "111 0 1"),
    ],
)
def test_prefixes(script, expected):
    assert printed(with_data(a=[1], b1=[2], c=[3]), script) == expected


@pytest.mark.parametrize(
    "command",
    [
        "discrim knn x z, group(y) k(1) mahalanobis lootable",
        "discrim lda x z, group(y) lootable",
        "discrim knn x z, group(y) k(1) mahalanobis folds(f)",
        "discrim knn x, group(y) k(4) folds(f)",
        "discrim knn x huge, group(y) k(1)",
        "knnregress y x z, k(1) mahalanobis",
        "knnregress y x, k(4) folds(f)",
        "knnregress y x huge, k(1)",
    ],
)
def test_success_does_not_depend_on_a_reader(command):
    session = with_data(
        x=[1, 2, 4, 7, 8, 11],
        z=[1, 0, 0, 0, 0, 0],
        huge=[8e307, -8e307, 0, 1, 2, 3],
        y=[1, 1, 1, 2, 2, 2],
        f=[1, 2, 1, 2, 1, 2],
    )
    code = failure(session, command).code
    assert failure(session, f"quietly {command}").code == code
    assert printed(session, f"capture {command}; display _rc") == str(code)


@pytest.mark.parametrize(
    "command",
    [
        'generate b = runiform() + "a"',
        'matrix M = (runiform(), "a")',
        'scalar s = runiform() + "a"',
    ],
)
def test_a_failure_leaves_the_state_as_it_was(command):
    start = "set seed 1; matrix M = (1); scalar s = 1; local m 1"
    shown = "display runiform(), M[1,1], s, `m'"
    expected = printed(with_data(a=[1, 2]), f"{start}; {shown}")
    assert printed(with_data(a=[1, 2]), f"{start}; capture {command}; {shown}") == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("bysort g: quietly: count; display r(N)", "1"),
        ("quietly tab(g); display r(r)", "2"),
        ("quietly summarize(g); display r(max)", "2"),
        ("scalar s = 4; scalar li", "s = 4"),
    ],
)
def test_short_forms(script, expected):
    assert printed(with_data(g=[1, 1, 2]), script) == expected
