import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knncli import KnnError, Session
from knncli.data.text.cells import CellOptions
from knncli.files.dataframes import from_frame

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = [sys.executable, "-m", "knncli"]
# With no bytecode kept, each of some hundreds of runs would compile the package anew.
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""}


def loaded(path, options=""):
    session = Session()
    session.run(f'import delimited "{path}", {options}')
    return session


def dataset(frame):
    return from_frame(frame, CellOptions(case="preserve"))


def with_data(**columns):
    return Session(pd.DataFrame(columns))


def five_rows():
    return with_data(
        x=[3, np.nan, 1, np.nan, 8],
        g=["b", "a", "b", "a", "b"],
        n=[1, 2, 3, 4, 5],
    )


def table_of(rows, **others):
    """Rows of predictors as x0, x1 and so on, beside other columns."""
    return pd.DataFrame(np.array(rows, dtype=float)).add_prefix("x").assign(**others)


def gaussian(rows=200, columns=3, groups=3, seed=0):
    """Overlapping groups with no ties, and an outcome q for regression."""
    random = np.random.default_rng(seed)
    y = random.integers(0, groups, rows)
    x = (random.normal(size=(rows, columns)) + 0.7 * y[:, None]) * np.arange(1, columns + 1)
    return table_of(x, y=y, q=x.sum(axis=1) + random.normal(size=rows))


def counts(results):
    """A classification table as published ones are quoted: "9617 50 / 205 128"."""
    rows = results["counts"].to_numpy().astype(int)
    return " / ".join(" ".join(map(str, row)) for row in rows)


def column(session, name):
    """With None for missing."""
    return [None if pd.isna(value) else value for value in session.data[name].tolist()]


def printed(session, commands):
    """The output, with one blank for each run of blanks and line breaks."""
    return " ".join(session.run(commands).text.split())


def failure(session, commands):
    with pytest.raises(KnnError) as caught:
        session.run(commands)
    return caught.value


def assert_refused(session, command, code):
    """The command fails with this return code, and leaves unsaved changes as they were."""
    session.run("replace n = 0 in 1")
    before = session.data
    assert failure(session, command).code == code
    pd.testing.assert_frame_equal(session.data, before)


def trimmed(text):
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def stata(name):
    return trimmed((FIXTURES / "stata" / f"{name}.txt").read_text(encoding="utf-8"))


def cli(*arguments, stdin="", **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**ENVIRONMENT, **environment},
        timeout=120,
    )


NEWER_WORDING = {
    "Std. Dev.": "Std. dev.",
    "              storage   display    value": "Variable      Storage   Display    Value",
    "variable name   type": "    name         type",
    "format     label      variable label": "format    label      Variable label",
}


def excerpt(name, command=None, number=0):
    """What a log shows after a command, or else the whole file, in the newest Stata's words."""
    text = stata(name)
    if command:
        pattern = rf"^\. (?:capture noisily )?{re.escape(command)}\n(.*?)(?=^\. |\Z)"
        text = re.findall(pattern, text, re.MULTILINE | re.DOTALL)[number]
    for old, new in NEWER_WORDING.items():
        text = text.replace(old, new)
    return trimmed(text)
