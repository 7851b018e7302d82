import pytest

from knncli import Session

from helpers import failure


@pytest.mark.parametrize(
    "script",
    [
        "display " + "(" * 5000 + "1" + ")" * 5000,
        "display " + "-" * 5000 + "1",
        "quietly " * 5000 + "count",
        "if 1 {\n" * 5000 + "}\n" * 5000,
        "local a x\nforvalues i = 1/99 {\nlocal a `a'`a'\n}",
        'scalar s = "x"\nforvalues i = 1/99 {\nscalar s = s + s\n}',
        "foreach n of numlist 1/1e12 {\n}",
        "do itself",
    ],
    ids=lambda script: script[:12],
)
def test_limits(tmp_path, script):
    (tmp_path / "itself.do").write_text("do itself")
    assert failure(Session(), script).code == 1000
