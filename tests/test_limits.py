import tracemalloc

import numpy as np
import pytest

from knncli import Session, limits

from helpers import failure, with_data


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


def test_split_refuses_a_stray_long_string_unless_told_how_much_to_keep():
    session = with_data(s=["word " * 30_000] + ["a b"] * 10_000)
    assert failure(session, "split s").code == 1000
    assert session.run("split s, limit(3)")["nvars"] == 3
    assert with_data(s=["word " * 2500]).run("split s, limit(3000)")["nvars"] == 2500


@pytest.mark.parametrize(
    "command",
    ["split s", "tabulate x, generate(d)", "xi i.x", "input a1-a99999\nend"],
)
def test_too_many_variables_are_refused_before_they_are_made(command, monkeypatch):
    session = with_data(x=np.arange(20_000) % 1000, s=["a " * 1000] + [""] * 19_999)
    monkeypatch.setattr(limits, "VARIABLES", 500)
    tracemalloc.start()
    try:
        code = failure(session, command).code
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert code == 1000
    assert peak < 40e6  # the variables would take 160 MB
