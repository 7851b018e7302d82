"""Large tables are written in pieces, with the very text that pandas gives the whole."""

import numpy as np
import pandas as pd
import pytest

from knncli import Session
from knncli.files.csv import csv_writer


@pytest.mark.parametrize("target", ["out.csv", "-"])
def test_decimals_of_every_size(target, monkeypatch, tmp_path):
    monkeypatch.setattr(csv_writer, "CELLS_AT_ONCE", 900)
    random = np.random.default_rng(0)
    x = random.normal(size=2000) * 10.0 ** random.integers(-20, 20, 2000)
    x[:9] = [np.nan, 0, -0.0, 1e-4, 9.9e-5, 1e16, 1e15, 5e-324, 3]
    frame = pd.DataFrame({"x": x, "short": x.round(2) % 10, "text": "a,b"})
    printed = Session(frame).run(f"export delimited {target}").text
    written = printed if target == "-" else (tmp_path / target).read_text()
    assert written == frame.to_csv(index=False, lineterminator="\n")
