import pytest

from knncli import Session
from knncli.data.formats import general, parse_format
from knncli.errors import KnnError, Unsupported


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


@pytest.mark.parametrize(
    ("form", "value", "shown"),
    [("%9,2f", 1.5, "1,50"), ("%9,2fc", 1000.03, "1.000,03"), ("%9,0g", 0.25, ",25")],
)
def test_decimal_comma(form, value, shown):
    assert parse_format(form).show(value) == shown


@pytest.mark.parametrize("form", ["%tz", "%tdQQ", "%9.2ec", "%td" + "D" * 99 + "?"])
def test_invalid_formats(form):
    with pytest.raises(KnnError, match="invalid %format"):
        parse_format(form)


@pytest.mark.parametrize("form", ["%21x", "%16H", "%tbsp500"])
def test_formats_that_only_stata_has(form):
    with pytest.raises(Unsupported):
        parse_format(form)


def test_the_comma_of_a_format_does_not_start_options():
    assert "1,500" in Session().run("set obs 1\ngenerate x = 1.5\nformat x %9,3f\nlist, clean").text
