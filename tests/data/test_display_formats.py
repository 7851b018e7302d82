import pytest

from knncli.data.formats import general


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.25518613, ".2551861"),
        (-0.13953333, "-.1395333"),
        (15815.291, "15815.29"),
        (1746362.2, "1746362"),
        (0.03713333, ".0371333"),
        (155760, "155760"),
        (12345678, "1.23e+07"),
        (1e-7, "1.00e-07"),
        (0.99999999, "1"),
        (0, "0"),
    ],
)
def test_general_format(value, shown):
    assert general(value) == shown
